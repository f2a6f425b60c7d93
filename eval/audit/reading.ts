/**
 * Reads a reward as scale * reference + shift + a few faults. A shift is paid in the padding too,
 * where no model can be asked, so the reading is also what tells the padding's reward.
 */
import { mean } from "../../lib/numbers.ts";
import { accountFor, gapsIn, type Sample, type Term } from "./causes.ts";
import { dot, LeastSquares, rootMeanSquare } from "./least-squares.ts";
import { alive, due, type Measure, type Noted, paid } from "./pairs.ts";

/** One way to see a reward. */
export interface Reading {
  /** What it pays for one unit of the reference. It is 0 if it does not follow the reference at all. */
  readonly scale: number;
  readonly padding: number;
  readonly faults: readonly Term[];
  /** The squares of the gaps in return that are left over. */
  readonly error: number;
}

/** What float32 can leave of a number, as a share of it. */
const ROUNDING = 1e-5;
/** Errors within this factor of each other fit alike. */
const ALIKE = 1.1;

/** The padding pays what is given. */
function paddedWith(padding: number, sample: Sample): Reading {
  const { weights, terms, error } = accountFor((step) => paid(step) - padding, [due], sample);
  return { scale: weights[0], padding, faults: terms, error };
}

/** With no shaping, steps that go on are paid just scale * reference + shift. */
function isUnshaped(running: readonly Noted<unknown>[]): boolean {
  const [target, ...columns] = [paid, alive, due].map((measure) => running.map(measure));
  return new LeastSquares(target, columns).error <= ROUNDING * ROUNDING * dot(target, target);
}

/** Then the shift is read off those steps, and cannot pass for a bonus at the ending. */
function shiftedPlainly(running: readonly Noted<unknown>[], unit: number, sample: Sample): Reading {
  const [usuallyPaid, usuallyDue] = [paid, due].map((measure) => mean(running.map(measure)));
  const varying: Measure = (step) => due(step) - usuallyDue;
  const fit = accountFor((step) => paid(step) - usuallyPaid, [varying], sample);
  const varies =
    rootMeanSquare(gapsIn(sample, varying)) > ROUNDING * rootMeanSquare(gapsIn(sample, due));
  const unshifted = usuallyPaid / usuallyDue;
  const scale = varies ? fit.weights[0] : unshifted > 0 ? unshifted : unit;
  return { scale, padding: usuallyPaid - scale * usuallyDue, faults: fit.terms, error: fit.error };
}

/** Under shaping, only returns can show the shift: it pays for a longer episode. */
function shiftedUnseen(unit: number, sample: Sample): Reading {
  const byLength = new LeastSquares(gapsIn(sample, paid), [gapsIn(sample, alive)]);
  const varies = byLength.trial(gapsIn(sample, due)).novelty > 0;
  const { weights, terms, error } = varies
    ? accountFor(paid, [alive, due], sample)
    : accountFor((step) => paid(step) - unit * due(step), [alive], sample);
  return { scale: weights[1] ?? unit, padding: weights[0], faults: terms, error };
}

/** Whether `a` is a better reading than `b`: it follows the reference, fits, or needs fewer faults. */
function beats(a: Reading, b: Reading): boolean {
  if (a.scale > 0 !== b.scale > 0) return a.scale > 0;
  return (
    ALIKE * a.error < b.error || (a.error <= ALIKE * b.error && a.faults.length < b.faults.length)
  );
}

/** The best reading. Unless the padding is given, a shift must earn its place. */
export function readingOf(sample: Sample, padding?: number): Reading {
  // Where the reference pays for length alone, any positive scale has a shift that suits it.
  const unit = rootMeanSquare(gapsIn(sample, paid)) / rootMeanSquare(gapsIn(sample, due)) || 1;
  const settled = (reading: Reading) =>
    reading.scale > ROUNDING * unit ? reading : { ...reading, scale: 0 };

  const plain = settled(paddedWith(padding ?? 0, sample));
  const isExact = plain.scale > 0 && plain.faults.length === 0 && plain.error === 0;
  if (padding !== undefined || isExact || rootMeanSquare(gapsIn(sample, alive)) === 0) return plain;
  const running = sample.pairs.flatMap(({ sides, from }) => sides[0].slice(from, -1));
  const shifted = settled(
    running.length > 0 && isUnshaped(running)
      ? shiftedPlainly(running, unit, sample)
      : shiftedUnseen(unit, sample),
  );
  return beats(shifted, plain) ? shifted : plain;
}
