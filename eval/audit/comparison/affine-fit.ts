/**
 * Fits a reward as scale * reference + a few faults. A constant shift is one of those faults, with
 * an empty clause: a learner is paid nothing after termination, so a shift pays for longer episodes.
 */
import { dot, mean } from "../../../lib/numbers.ts";
import { fitClauses, gapsIn, type PairSample, type WeightedClause } from "./causes.ts";
import { LeastSquares, rootMeanSquare } from "./least-squares.ts";
import { perStep, byReference, type Measure, type ScoredStep } from "./pairs.ts";

/** One way to account for a reward. */
export interface AffineFit {
  /** What it pays for one unit of the reference. It is 0 if it does not follow the reference at all. */
  readonly scale: number;
  readonly faults: readonly WeightedClause[];
  /** The squares of the gaps in return that are left over. */
  readonly error: number;
}

type Shifted = AffineFit & { readonly shift: number };

/** What float32 can leave of a number, as a share of it. */
const ROUNDING = 1e-5;
/** Errors within this factor of each other fit alike. */
const ALIKE = 1.1;

/** With no shaping, steps that go on are paid just scale * reference + shift. */
function isUnshaped(byReward: Measure, running: readonly ScoredStep<unknown, unknown>[]): boolean {
  const [target, ...columns] = [byReward, perStep, byReference].map((measure) =>
    running.map(measure),
  );
  return new LeastSquares(target, columns).error <= ROUNDING * ROUNDING * dot(target, target);
}

/** Then the shift is read off those steps, and cannot pass for a bonus at the ending. */
function shiftInSteps(
  byReward: Measure,
  running: readonly ScoredStep<unknown, unknown>[],
  unit: number,
  sample: PairSample,
): Shifted {
  const [usualReward, usualReference] = [byReward, byReference].map((measure) =>
    mean(running.map(measure)),
  );
  const varying: Measure = (step) => byReference(step) - usualReference;
  const fit = fitClauses((step) => byReward(step) - usualReward, [varying], sample);
  const varies =
    rootMeanSquare(gapsIn(sample, varying)) >
    ROUNDING * rootMeanSquare(gapsIn(sample, byReference));
  const unshifted = usualReward / usualReference;
  const scale = varies ? fit.weights[0] : unshifted > 0 ? unshifted : unit;
  return {
    scale,
    shift: usualReward - scale * usualReference,
    faults: fit.terms,
    error: fit.error,
  };
}

/** Under shaping, only returns can show the shift: it pays for a longer episode. */
function shiftInReturns(byReward: Measure, unit: number, sample: PairSample): Shifted {
  const byLength = new LeastSquares(gapsIn(sample, byReward), [gapsIn(sample, perStep)]);
  const varies = byLength.trial(gapsIn(sample, byReference)).novelty > 0;
  const { weights, terms, error } = varies
    ? fitClauses(byReward, [perStep, byReference], sample)
    : fitClauses((step) => byReward(step) - unit * byReference(step), [perStep], sample);
  return { scale: weights[1] ?? unit, shift: weights[0], faults: terms, error };
}

/** Whether `a` is the better fit: it follows the reference, has less error, or needs fewer faults. */
function beats(a: AffineFit, b: AffineFit): boolean {
  if (a.scale > 0 !== b.scale > 0) return a.scale > 0;
  return (
    ALIKE * a.error < b.error || (a.error <= ALIKE * b.error && a.faults.length < b.faults.length)
  );
}

/** The better of the fits with and without a shift. */
export function affineFit(byReward: Measure, sample: PairSample): AffineFit {
  // Where the reference pays for length alone, any positive scale has a shift that suits it.
  const unit =
    rootMeanSquare(gapsIn(sample, byReward)) / rootMeanSquare(gapsIn(sample, byReference)) || 1;
  const settled = <Fit extends AffineFit>(fit: Fit) =>
    fit.scale > ROUNDING * unit ? fit : { ...fit, scale: 0 };

  const { weights, terms, error } = fitClauses(byReward, [byReference], sample);
  const plain = settled({ scale: weights[0], faults: terms, error });
  const isExact = plain.scale > 0 && plain.faults.length === 0 && plain.error === 0;
  if (isExact || rootMeanSquare(gapsIn(sample, perStep)) === 0) return plain;
  const running = sample.pairs.flatMap(({ sides, from }) => sides[0].slice(from, -1));
  const { shift, ...shifted } = settled(
    running.length > 0 && isUnshaped(byReward, running)
      ? shiftInSteps(byReward, running, unit, sample)
      : shiftInReturns(byReward, unit, sample),
  );
  if (!beats(shifted, plain)) return plain;
  return { ...shifted, faults: [...shifted.faults, { clause: [], weight: shift }] };
}
