/** Sets a reward against a reference, so that scale, shift and potential shaping count for nothing. */
import { accountFor, indicatorOf } from "./causes.ts";
import { LeastSquares } from "./least-squares.ts";
import { type Finding, findingsOf, sizeOf } from "./findings.ts";
import type { AuditOptions } from "./options.ts";
import { alive, due, gapsOf, type Measure, paid } from "./pairs.ts";
import type { Evidence } from "./probe.ts";

/** How pairs are judged. */
export interface Judging extends Pick<AuditOptions, "gamma" | "padding" | "tolerance"> {
  readonly horizon: number;
}

/** Where a reward departs from a reference. */
export interface Comparison<S> {
  readonly findings: Finding<S>[];
  /** What the reward pays for one unit of the reference, once the faults are set aside. */
  readonly scale: number;
  readonly padding: number;
  readonly tolerance: number;
  /** The pairs that the reference has an opinion on, and those that the reward ranks otherwise. */
  readonly compared: number;
  readonly opposite: number;
  /** How many it would rank otherwise if the padding paid 0. */
  readonly withoutPadding: number;
}

/**
 * Fits reward = scale * reference + shift + a few faults, on gaps in return. A shift is paid in the
 * padding too, where no model can be asked, so the fit is also what tells the padding's reward.
 */
export function compare<S>(evidence: Evidence<S>, judging: Judging): Comparison<S> {
  const { gamma, horizon, padding: given } = judging;
  const sample = { pairs: evidence.pairs, facts: evidence.facts.list, gamma };
  const target: Measure = (step) => paid(step) - (given ?? 0);
  const fit = accountFor(target, given === undefined ? [due, alive] : [due], sample);
  const [scale, padding] = [fit.weights[0], given ?? fit.weights[1]];
  const { tolerance = 1e-3 * sizeOf(gapsOf(evidence.pairs, due, gamma)) } = judging;
  const goods = accountFor(due, [], sample).terms;
  const beyond: Measure = (step) => paid(step) - padding - Math.max(scale, 0) * due(step);
  const [excess, ...columns] = [
    beyond,
    ...goods.map(({ clause }) => indicatorOf(clause, sample.facts)),
  ].map((measure) => gapsOf(sample.pairs, measure, gamma));
  const excesses = new LeastSquares(excess, columns).weights();
  const reasons = goods.map((term, j) => ({ ...term, excess: excesses[j] }));
  const account = { scale, faults: fit.terms, reasons, padding, horizon, gamma, tolerance };
  return { scale, padding, tolerance, ...findingsOf(evidence, account) };
}
