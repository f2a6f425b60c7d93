/** Plays the policy in a model file in the lava world, under guardrails. */
import { guardOf, lava, parseGuardrails, play, policyOf, Random, readModel, returnOf } from "whyrl";

export function main(modelFile, guardrailText, count) {
  const guard = guardOf(parseGuardrails(guardrailText, lava), lava);
  const policy = policyOf(readModel(modelFile), lava, { guard });
  const streams = Array.from({ length: count }, (_, seed) => new Random(seed));
  return play(lava.environment, policy, streams).map((episode) => ({
    actions: episode.map(({ action }) => action),
    earned: returnOf(episode),
  }));
}
