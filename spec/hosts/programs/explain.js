/** A model and MCTO: explains the reward in one model file, on episodes of the policy in another. */
import { calibrate, emergency, explain, finish, mcto, play, Random } from "whyrl";
import { policyOf, readModel, rewardOf } from "whyrl";

export function main(policyFile, rewardFile) {
  const policy = policyOf(readModel(policyFile), emergency);
  const subject = { ...emergency, policy, reward: rewardOf(readModel(rewardFile), emergency) };
  const episodes = play(emergency.environment, policy, [new Random(1), new Random(2)]);
  const bounds = finish(calibrate(subject, episodes));
  const { explanations } = finish(explain(subject, episodes, { bounds, method: mcto() }));
  return explanations.map(({ counterfactual }) => emergency.describe(counterfactual.transitions));
}
