/** Sets a reward against a reference, so that scale and potential-based shaping count for nothing. */
import { dot, sum } from "../../../lib/numbers.ts";
import { affineFit } from "./affine-fit.ts";
import { fitClauses, gapsIn, indicatorOf, type PairSample } from "./causes.ts";
import { type Disagreement, disagreementsOf, type Reason } from "./disagreements.ts";
import { LeastSquares, rootMeanSquare } from "./least-squares.ts";
import type { AuditOptions } from "../options.ts";
import { byReference, gapsOf, type Measure, sumFrom } from "./pairs.ts";
import type { Evidence } from "./probe.ts";

/** How pairs are judged. */
export interface Judging extends Pick<AuditOptions, "gamma" | "padding" | "tolerance"> {
  readonly horizon: number;
}

/** Where a reward departs from a reference. */
export interface Comparison<S, A> {
  /** What the reward pays for one unit of the reference; 0 if it does not follow it at all. */
  readonly scale: number;
  readonly padding: number;
  readonly findings: Disagreement<S, A>[];
  readonly tolerance: number;
  /** The pairs that the reference has an opinion on, and those that the reward ranks otherwise. */
  readonly compared: number;
  readonly opposite: number;
}

/** Keep a clause if it explains 10% of the variance, or 60% of the share that is `left`. */
const leastReason = (left: number): number => Math.min(0.1 / left, 0.6);

const MOST_STEPS = 20_000;

/** A sample of single steps as pairs, each beside its episode's first step. */
function stepsOf({ pairs }: PairSample): PairSample["pairs"] {
  const count = sum(pairs.map(({ sides: [episode], from }) => episode.length - from));
  const every = Math.ceil(count / MOST_STEPS);
  let met = 0;
  return pairs.flatMap(({ start, sides: [episode], from }) => {
    const [first, kept] = [episode[0], episode.slice(from).filter(() => met++ % every === 0)];
    return kept.map((step) => ({
      start,
      from: 1,
      sides: [
        [first, step],
        [first, first],
      ],
    }));
  });
}

/**
 * The clauses that the reference pays for, and what each adds to both returns. Single steps are tried
 * first, since only they tell a fine for dying from a bonus for living. If the reference is shaped,
 * they explain little, and whole returns are used.
 */
function reasonsOf(sample: PairSample, byReward: Measure): Reason[] {
  const [references, rewards] = [gapsIn(sample, byReference), gapsIn(sample, byReward)];
  const foundIn = (pairs: PairSample["pairs"]) => {
    const { terms } = fitClauses(byReference, [], { ...sample, pairs }, leastReason);
    const columns = terms.map(({ clause }) => gapsIn(sample, indicatorOf(clause, sample.literals)));
    const fit = new LeastSquares(references, columns);
    const [weights, worths] = [fit.weights(), new LeastSquares(rewards, columns).weights()];
    const reasons = terms.map(({ clause }, j) => ({
      clause,
      weight: weights[j],
      worth: worths[j],
    }));
    return { reasons, suffices: fit.error < dot(references, references) / 2 };
  };
  const plain = foundIn(stepsOf(sample));
  return plain.suffices ? plain.reasons : foundIn(sample.pairs).reasons;
}

/** The gap in the reference's return that float32's rounding, in either reward, could turn round. */
function roundingIn({ pairs, gamma }: PairSample, scale: number): number {
  const size: Measure = (step) =>
    Math.abs(step.reference) + (scale > 0 ? Math.abs(step.reward) / scale : 0);
  const largest = pairs.reduce(
    (most, { sides }) => Math.max(most, sumFrom(0, sides[0], size, gamma)),
    0,
  );
  // A tiny scale would make that tolerance huge, so it is capped.
  return Math.min(1e-5 * largest, 1e-3 * rootMeanSquare(gapsOf(pairs, byReference, gamma)));
}

/**
 * Fits the reward in the reference's terms, and then groups the pairs that it ranks wrongly. If the
 * reference prefers no episode to another, `compared` is 0.
 */
export function compare<S, A>(evidence: Evidence<S, A>, judging: Judging): Comparison<S, A> {
  const { gamma, horizon, padding = 0 } = judging;
  const sample = { pairs: evidence.pairs, literals: evidence.literals.list, gamma };
  if (!(rootMeanSquare(gapsIn(sample, byReference)) > 0))
    return { scale: 0, padding, tolerance: 0, compared: 0, opposite: 0, findings: [] };
  const byReward: Measure = (step) => step.reward - padding;
  const fit = affineFit(byReward, sample);
  const { scale } = fit;
  const reasons = reasonsOf(sample, byReward);
  // With a scale of 0, everything that the reward pays for looks like a fault. Drop what the reference pays for too.
  const faults = fit.faults.filter(
    ({ clause }) =>
      scale > 0 || !reasons.some((reason) => String(reason.clause) === String(clause)),
  );
  const { tolerance = roundingIn(sample, scale) } = judging;
  const found = disagreementsOf(evidence, {
    faults,
    reasons,
    scale,
    padding,
    horizon,
    gamma,
    tolerance,
  });
  return { scale, padding, tolerance, ...found };
}
