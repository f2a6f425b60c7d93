/** Counterfactuals of a policy's episodes: what the reward responds to, and how it agrees with a reference. */
import { part, type Policy, type Work, type World } from "../../../lib/contracts.ts";
import { range } from "../../../lib/numbers.ts";
import { Random } from "../../../lib/random.ts";
import { bootstrap, type Estimate, pearson } from "../../estimates.ts";
import { compare, type Comparison } from "./compare.ts";
import { type Effects, effectsOf } from "./effects.ts";
import { epic } from "./epic.ts";
import type { Criteria } from "../intent.ts";
import type { AuditOptions } from "../options.ts";
import { byReference, gapsOf, type Measure, type Pair } from "./pairs.ts";
import { probe } from "./probe.ts";

/** Two measures of how far a reward is from a reference. */
export interface Distances {
  readonly epic: Estimate | { readonly skipped: string };
  /** Pearson's, of the two rewards' gaps in return. It is NaN if either has none. */
  readonly correlation: Estimate;
}

/** What the counterfactuals show. */
export interface Agreement<S, A> {
  /** The initial states that they branch from. */
  readonly layouts: number;
  readonly counterfactuals: number;
  readonly effects: Effects;
  /** Present if there is a reference that prefers some episode to another. */
  readonly comparison?: Comparison<S, A> & Distances;
}

/** Pairs from one start are alike, so the interval resamples starts. */
function correlationOf<S, A>(
  pairs: readonly Pair<S, A>[],
  byReward: Measure,
  gamma: number,
  random: Random,
) {
  const groups = [...new Set(pairs.map(({ start }) => start))].map((wanted) => {
    const own = pairs.filter(({ start }) => start === wanted);
    return [byReward, byReference].map((measure) => gapsOf(own, measure, gamma));
  });
  const ofSample = (sample: number[][][]) => {
    const [xs, ys] = range(2).map((side) => sample.flatMap((gaps) => gaps[side]));
    return pearson(xs, ys);
  };
  return bootstrap(groups, ofSample, random, 200);
}

/** Searches for counterfactuals, learns rules from them, and groups the wrongly ranked by their causes. */
export function* agreementOf<S, A>(
  world: World<S, A>,
  { reward, reference, policy }: Criteria<S, A> & { policy: Policy<S, A> },
  options: AuditOptions & { budget: number },
): Work<Agreement<S, A>> {
  const { gamma, seed } = options;
  const task = { ...options, world, policy, reward, reference };
  const evidence = yield* part(0, 2, probe(task, new Random(seed).fork("probe")));
  const { families, pairs } = evidence;
  const effects = yield* part(2, 4, effectsOf(world, pairs));
  const described = { layouts: families.length, counterfactuals: pairs.length, effects };
  const comparison =
    reference && compare(evidence, { ...options, horizon: world.environment.horizon });
  if (!comparison?.compared) return described;

  // The steered part of the search seeks disagreement, so it has no place in a measure of agreement.
  const unbiased = pairs.slice(0, evidence.unbiased);
  const covered = unbiased.map(({ sides }) => sides[0].map(({ transition }) => transition));
  const random = new Random(seed).fork("intervals");
  const padded: Measure = (step) => step.reward - comparison.padding;
  const distances = {
    epic: epic(world, [reward, reference!], covered, { gamma, random: random.fork("epic") }),
    correlation: correlationOf(unbiased, padded, gamma, random.fork("returns")),
  };
  return { ...described, comparison: { ...comparison, ...distances } };
}
