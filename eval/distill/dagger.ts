/**
 * DAgger with VIPER's weights (Bastani et al., 2018): the rules play, the policy labels the states
 * that they reach, and the rules are fitted again. docs/manual/distilling.md has the method.
 */
import type { Policy, Work, World } from "../../lib/contracts.ts";
import { clamp, sum } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { conditionsOf, rulePolicy, type RuleSet } from "../../rules/rule-set.ts";
import { sizeOfRules } from "../summary/rules.ts";
import { choose, type Tried } from "./choice.ts";
import { Labels } from "./labels.ts";
import { type Learning, refit } from "./refit.ts";
import { playUntil, type Returns, type Scale, scaleOf, verdictOn } from "./trials.ts";

/** One rule set, and how it played in its trial. */
export interface DistillationRound extends Tried {
  readonly penalty: number;
  readonly rules: number;
  readonly conditions: number;
  /** A plain condition has one. */
  readonly terms: number;
}

/** How the rules were chosen. The chosen round's own return flatters it, since luck helped it to win. */
export interface Distillation extends Scale {
  readonly rounds: readonly DistillationRound[];
  /** An index into `rounds`. */
  readonly chosen: number;
}

/** The search ends after so many rounds, or steps of the rules' play, or rounds that found nothing smaller. */
const MOST = { rounds: 24, steps: 500_000, idleRounds: 6 };

/** The complexity penalty, and what each verdict multiplies it by. */
const PENALTY = { first: 0.02, least: 5e-5, most: 0.2 };
const FACTORS = { worse: 0.6, unsure: 1, "as well": 1.8, "not smaller": 1.8 };

function countsOf(ruleSet: RuleSet) {
  const { rules, conditions: terms } = sizeOfRules(ruleSet);
  return { rules, conditions: conditionsOf(ruleSet).length, terms };
}

/** Searches for the smallest rules that play as well as the policy. */
export function* dagger<S, A>(
  world: World<S, A>,
  policy: Policy<S, A>,
  { random, ranges, ...learning }: Learning & { random: Random; ranges?: number },
): Work<{ rules: RuleSet; distillation: Distillation }> {
  const { environment } = world;
  const { scale, states: own } = scaleOf(environment, policy, random);
  const labels = new Labels(world, policy, own, ranges);
  const tried = [];
  let [penalty, dimensions]: [number, RuleSet[]] = [PENALTY.first, []];
  let smallest = { size: Infinity, round: Infinity };

  for (let round = 0, done = 0; done < 1; round++) {
    yield { done, total: 1 };
    // 1. Fit rules to all the states so far.
    dimensions = labels.byDimension().map((one, d) => refit(one, penalty, dimensions[d], learning));
    const rules = environment.space
      ? { actions: environment.actions, stages: [], dimensions }
      : dimensions[0];
    const counts = countsOf(rules);
    const [player, size] = [rulePolicy(rules, world), counts.rules + counts.terms];

    // 2. Let them play new episodes: until there is a verdict, if they could be kept.
    const judge = (returns: Returns) =>
      size < smallest.size ? verdictOn(returns, scale) : "not smaller";
    const { returns, states } = playUntil(environment, player, random.fork(round), judge);
    const trial: Tried = { ...returns, verdict: judge(returns)! };
    tried.push({ rules, player, size, penalty, counts, trial });
    if (trial.verdict === "as well") smallest = { size, round };

    // 3. The policy labels the states that they reached, and the next rules get more room or less.
    labels.add(states);
    penalty = clamp(penalty * FACTORS[trial.verdict], PENALTY.least, PENALTY.most);
    done = Math.max(
      tried.length / MOST.rounds,
      sum(tried.map((one) => one.trial.steps)) / MOST.steps,
      Number(round - smallest.round >= MOST.idleRounds),
    );
  }
  const { chosen, trials } = choose(environment, tried, scale, random);
  const rounds = tried.map((one, i) => ({ penalty: one.penalty, ...one.counts, ...trials[i] }));
  return { rules: tried[chosen].rules, distillation: { ...scale, rounds, chosen } };
}
