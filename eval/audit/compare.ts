/** Sets a reward against a reference, so that scale, shift and potential shaping count for nothing. */
import { InputError } from "../../lib/errors.ts";
import { accountFor, indicatorOf, type Sample } from "./causes.ts";
import { type Finding, findingsOf, type Reason } from "./findings.ts";
import { LeastSquares, sizeOf } from "./least-squares.ts";
import type { AuditOptions } from "./options.ts";
import { due, gapsOf, type Measure, toGo } from "./pairs.ts";
import type { Evidence } from "./probe.ts";
import { type Reading, readingOf } from "./reading.ts";

/** How pairs are judged. */
export interface Judging extends Pick<AuditOptions, "gamma" | "padding" | "tolerance"> {
  readonly horizon: number;
}

/** Where a reward departs from a reference. */
export interface Comparison<S> extends Pick<Reading, "scale" | "padding"> {
  readonly findings: Finding<S>[];
  readonly tolerance: number;
  /** The pairs that the reference has an opinion on, and those that the reward ranks otherwise. */
  readonly compared: number;
  readonly opposite: number;
  /** How many it would rank otherwise if the padding paid 0. */
  readonly withoutPadding: number;
}

/** Only a clause that takes away this share of the error counts as a reason of the reference's. */
const LEAST_REASON = 0.2;

/** What the reference pays for, and what each of those things adds to the reward's return. */
function reasonsOf(sample: Sample, { padding }: Reading): Reason[] {
  const { terms } = accountFor(due, [], sample, LEAST_REASON);
  const gapsIn = (measure: Measure) => gapsOf(sample.pairs, measure, sample.gamma);
  const columns = terms.map(({ clause }) => gapsIn(indicatorOf(clause, sample.facts)));
  const worths = new LeastSquares(
    gapsIn((step) => step.paid - padding),
    columns,
  ).weights();
  return terms.map((term, j) => ({ ...term, worth: worths[j] }));
}

/** The gap in the reference's return that float32's rounding, in either reward, could turn round. */
function roundingIn({ pairs, gamma }: Sample, { scale }: Reading): number {
  const size: Measure = (step) =>
    Math.abs(step.due) + (scale > 0 ? Math.abs(step.paid) / scale : 0);
  const largest = pairs.reduce(
    (most, { sides }) => Math.max(most, toGo(sides[0], size, gamma)[0]),
    0,
  );
  // A reward that barely follows the reference must not earn a wide berth by that.
  return Math.min(1e-5 * largest, 1e-3 * sizeOf(gapsOf(pairs, due, gamma)));
}

/** Reads the reward in the reference's terms, and then groups the pairs that it ranks wrongly. */
export function compare<S>(evidence: Evidence<S>, judging: Judging): Comparison<S> {
  const { gamma, horizon } = judging;
  const sample = { pairs: evidence.pairs, facts: evidence.facts.list, gamma };
  if (sizeOf(gapsOf(sample.pairs, due, gamma)) === 0)
    throw new InputError(
      "the reference pays all episodes of a layout alike, so nothing can be compared with it",
    );
  const reading = readingOf(sample, judging.padding);
  const { scale, padding } = reading;
  const reasons = reasonsOf(sample, reading);
  // With no scale, all that the reward pays for looks like a fault, even what the reference pays for too.
  const faults = reading.faults.filter(
    ({ clause }) =>
      scale > 0 || !reasons.some((reason) => String(reason.clause) === String(clause)),
  );
  const { tolerance = roundingIn(sample, reading) } = judging;
  const found = findingsOf(evidence, {
    faults,
    reasons,
    scale,
    padding,
    horizon,
    gamma,
    tolerance,
  });
  if (found.compared === 0)
    throw new InputError(`no gap in the reference's return is above the tolerance of ${tolerance}`);
  return { scale, padding, tolerance, ...found };
}
