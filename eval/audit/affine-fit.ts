/**
 * Fits a reward as scale * reference + a few faults. A constant shift is one of those faults, with
 * an empty clause: a learner is paid nothing after termination, so a shift pays for longer episodes.
 */
import { mean } from "../../lib/numbers.ts";
import { accountFor, gapsIn, type PairSample, type WeightedClause } from "./causes.ts";
import { dot, LeastSquares, rootMeanSquare } from "./least-squares.ts";
import { alive, due, type Measure, type ScoredStep } from "./pairs.ts";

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
function isUnshaped(paid: Measure, running: readonly ScoredStep<unknown>[]): boolean {
  const [target, ...columns] = [paid, alive, due].map((measure) => running.map(measure));
  return new LeastSquares(target, columns).error <= ROUNDING * ROUNDING * dot(target, target);
}

/** Then the shift is read off those steps, and cannot pass for a bonus at the ending. */
function shiftInSteps(
  paid: Measure,
  running: readonly ScoredStep<unknown>[],
  unit: number,
  sample: PairSample,
): Shifted {
  const [usuallyPaid, usuallyDue] = [paid, due].map((measure) => mean(running.map(measure)));
  const varying: Measure = (step) => due(step) - usuallyDue;
  const fit = accountFor((step) => paid(step) - usuallyPaid, [varying], sample);
  const varies =
    rootMeanSquare(gapsIn(sample, varying)) > ROUNDING * rootMeanSquare(gapsIn(sample, due));
  const unshifted = usuallyPaid / usuallyDue;
  const scale = varies ? fit.weights[0] : unshifted > 0 ? unshifted : unit;
  return { scale, shift: usuallyPaid - scale * usuallyDue, faults: fit.terms, error: fit.error };
}

/** Under shaping, only returns can show the shift: it pays for a longer episode. */
function shiftInReturns(paid: Measure, unit: number, sample: PairSample): Shifted {
  const byLength = new LeastSquares(gapsIn(sample, paid), [gapsIn(sample, alive)]);
  const varies = byLength.trial(gapsIn(sample, due)).novelty > 0;
  const { weights, terms, error } = varies
    ? accountFor(paid, [alive, due], sample)
    : accountFor((step) => paid(step) - unit * due(step), [alive], sample);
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
export function affineFit(paid: Measure, sample: PairSample): AffineFit {
  // Where the reference pays for length alone, any positive scale has a shift that suits it.
  const unit = rootMeanSquare(gapsIn(sample, paid)) / rootMeanSquare(gapsIn(sample, due)) || 1;
  const settled = <Fit extends AffineFit>(fit: Fit) =>
    fit.scale > ROUNDING * unit ? fit : { ...fit, scale: 0 };

  const { weights, terms, error } = accountFor(paid, [due], sample);
  const plain = settled({ scale: weights[0], faults: terms, error });
  const isExact = plain.scale > 0 && plain.faults.length === 0 && plain.error === 0;
  if (isExact || rootMeanSquare(gapsIn(sample, alive)) === 0) return plain;
  const running = sample.pairs.flatMap(({ sides, from }) => sides[0].slice(from, -1));
  const { shift, ...shifted } = settled(
    running.length > 0 && isUnshaped(paid, running)
      ? shiftInSteps(paid, running, unit, sample)
      : shiftInReturns(paid, unit, sample),
  );
  if (!beats(shifted, plain)) return plain;
  return { ...shifted, faults: [...shifted.faults, { clause: [], weight: shift }] };
}
