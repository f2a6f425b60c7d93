/** Whether rules can stand in for their policy: their return, between random play's and the policy's. */
import { part, type Work, type World } from "../../lib/contracts.ts";
import { rulePolicy, type RuleSet } from "../../rules/rule-set.ts";
import { compareBy, evaluate, evaluateRandomPlay, type Evaluation } from "../returns.ts";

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

/** Plays the rules, and random actions, in the trial of this seed in which the policy was evaluated. */
export function* playRules<S, A>(
  world: World<S, A>,
  ruleSet: RuleSet,
  policy: Evaluation,
  seed: number,
): Work<RulesInPlay> {
  const trial = { count: policy.episodes, seed };
  const rules = yield* part(0, 2, evaluate(world, rulePolicy(ruleSet, world), trial));
  const random = yield* part(1, 2, evaluateRandomPlay(world, trial));
  const gap = policy.meanReturn - random.meanReturn;
  const isClear = compareBy(policy, random, "meanReturn") > 0;
  const share = isClear ? (rules.meanReturn - random.meanReturn) / gap : NaN;
  return { policy, rules, random, share };
}
