/** Sets a reward against a reference, so that scale and potential-based shaping count for nothing. */
import { affineFit } from "./affine-fit.ts";
import { accountFor, gapsIn, indicatorOf, type PairSample } from "./causes.ts";
import { type Disagreement, disagreementsOf, type Reason } from "./disagreements.ts";
import { dot, LeastSquares, rootMeanSquare } from "./least-squares.ts";
import type { AuditOptions } from "./options.ts";
import { due, gapsOf, type Measure, toGo } from "./pairs.ts";
import type { Evidence } from "./probe.ts";

/** How pairs are judged. */
export interface Judging extends Pick<AuditOptions, "gamma" | "padding" | "tolerance"> {
  readonly horizon: number;
}

/** Where a reward departs from a reference. */
export interface Comparison<S> {
  /** What the reward pays for one unit of the reference; 0 if it does not follow it at all. */
  readonly scale: number;
  readonly padding: number;
  readonly findings: Disagreement<S>[];
  readonly tolerance: number;
  /** The pairs that the reference has an opinion on, and those that the reward ranks otherwise. */
  readonly compared: number;
  readonly opposite: number;
}

/** A reason of the reference's accounts for a tenth of all, or for most of what is `left`. */
const leastReason = (left: number): number => Math.min(0.1 / left, 0.6);

const MOST_STEPS = 20_000;

/** Single steps as pairs, each beside its episode's first step. */
function stepsOf({ pairs }: PairSample): PairSample["pairs"] {
  const steps = pairs.flatMap(({ start, sides: [episode], from }) =>
    episode.slice(from).map((step) => ({ start, first: episode[0], step })),
  );
  const every = Math.ceil(steps.length / MOST_STEPS);
  return steps
    .filter((_, i) => i % every === 0)
    .map(({ start, first, step }) => ({
      start,
      from: 1,
      sides: [
        [first, step],
        [first, first],
      ],
    }));
}

/**
 * What the reference pays for, and what each of those things adds to both returns. Single steps
 * tell a fine for dying from a prize for lasting, which returns cannot. Under shaping they mislead.
 */
function reasonsOf(sample: PairSample, paid: Measure): Reason[] {
  const [dues, paids] = [gapsIn(sample, due), gapsIn(sample, paid)];
  const foundIn = (pairs: PairSample["pairs"]) => {
    const { terms } = accountFor(due, [], { ...sample, pairs }, leastReason);
    const columns = terms.map(({ clause }) => gapsIn(sample, indicatorOf(clause, sample.literals)));
    const fit = new LeastSquares(dues, columns);
    const [weights, worths] = [fit.weights(), new LeastSquares(paids, columns).weights()];
    const reasons = terms.map(({ clause }, j) => ({
      clause,
      weight: weights[j],
      worth: worths[j],
    }));
    return { reasons, suffices: fit.error < dot(dues, dues) / 2 };
  };
  const plain = foundIn(stepsOf(sample));
  return plain.suffices ? plain.reasons : foundIn(sample.pairs).reasons;
}

/** The gap in the reference's return that float32's rounding, in either reward, could turn round. */
function roundingIn({ pairs, gamma }: PairSample, scale: number): number {
  const size: Measure = (step) =>
    Math.abs(step.due) + (scale > 0 ? Math.abs(step.paid) / scale : 0);
  const largest = pairs.reduce(
    (most, { sides }) => Math.max(most, toGo(sides[0], size, gamma)[0]),
    0,
  );
  // A reward that barely follows the reference must not earn a wide berth by that.
  return Math.min(1e-5 * largest, 1e-3 * rootMeanSquare(gapsOf(pairs, due, gamma)));
}

/**
 * Fits the reward in the reference's terms, and then groups the pairs that it ranks wrongly. If the
 * reference prefers no episode to another, `compared` is 0.
 */
export function compare<S>(evidence: Evidence<S>, judging: Judging): Comparison<S> {
  const { gamma, horizon, padding = 0 } = judging;
  const sample = { pairs: evidence.pairs, literals: evidence.literals.list, gamma };
  if (!(rootMeanSquare(gapsIn(sample, due)) > 0))
    return { scale: 0, padding, tolerance: 0, compared: 0, opposite: 0, findings: [] };
  const paid: Measure = (step) => step.paid - padding;
  const fit = affineFit(paid, sample);
  const { scale } = fit;
  const reasons = reasonsOf(sample, paid);
  // With no scale, all that the reward pays for looks like a fault, even what the reference pays for too.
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
