/** Whether rules can stand in for their policy: their return, between random play's and the policy's. */
import { part, type Work, type World } from "../../lib/contracts.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { rulePolicy, type RuleSet } from "../../rules/rule-set.ts";
import { evaluate, type Evaluation } from "../returns.ts";

/** How a policy, its rules and random play do from the same initial states. */
export interface RulesInPlay {
  readonly policy: Evaluation;
  readonly rules: Evaluation;
  /** On the first 100 of those states at most. */
  readonly random: Evaluation;
  /** The rules' normalised return: 0 is random play's, and 1 the policy's. NaN unless the policy clearly beats random play. */
  readonly share: number;
}

/** Rules with this share can play. */
export const ENOUGH_SHARE = 0.95;

/** Random play only marks the scale's zero, and its episodes can be far longer than the policy's. */
const RANDOM_EPISODES = 100;

const varianceOfMean = ({ returnDeviation, episodes }: Evaluation) =>
  (returnDeviation * returnDeviation) / episodes;

/** Plays the rules, and random actions, in the trial of this seed in which the policy was evaluated. */
export function* playRules<S, A>(
  world: World<S, A>,
  ruleSet: RuleSet,
  policy: Evaluation,
  seed: number,
): Work<RulesInPlay> {
  const trial = { count: policy.episodes, seed };
  const rules = yield* part(0, 2, evaluate(world, rulePolicy(ruleSet, world), trial));
  const few = { count: Math.min(trial.count, RANDOM_EPISODES), seed };
  const random = yield* part(1, 2, evaluate(world, uniformPolicy(world.environment), few));
  const gap = policy.meanReturn - random.meanReturn;
  const isClear = gap > 2 * Math.sqrt(varianceOfMean(policy) + varianceOfMean(random));
  const share = isClear ? (rules.meanReturn - random.meanReturn) / gap : NaN;
  return { policy, rules, random, share };
}
