/**
 * The integer program (Dash et al., 2.1), with costs in units of row weight:
 *
 *     minimise  weight of uncovered positives + sum over clauses of (negatives covered + penalty)
 */
import { InputError } from "../../lib/errors.ts";
import { sum } from "../../lib/numbers.ts";
import type { Table } from "../table.ts";
import { weighBoth } from "./bits.ts";
import type { Budget } from "./budget.ts";
import { datasetOf, type Dataset } from "./dataset.ts";
import type { FitOptions } from "./options.ts";

/** A clause of the DNF, as the indices of its literals in ascending order. */
export type Conjunction = readonly number[];

/** A cost of size: so much for each clause, and so much for each literal. */
export interface ComplexityPenalty {
  readonly perClause: number;
  readonly perLiteral: number;
}

/** A cap on what all the clauses together may use. */
export interface Limit extends ComplexityPenalty {
  readonly name: "complexity" | "maxRules";
  readonly most: number;
}

/** What is to be minimised, and within which limits. */
export interface FitProblem {
  readonly data: Dataset;
  /** Where each row of the table is among the data's rows. */
  readonly mergedRow: Int32Array;
  readonly penalty: ComplexityPenalty;
  readonly limits: readonly Limit[];
  readonly maxLiterals: number;
  /** The weight of all rows. */
  readonly total: number;
  /** A cost divided by this is a value of the caller's objective. */
  readonly scale: number;
  /** Weights and prices are multiples of this power of two, so that float64 adds them exactly. */
  readonly grain: number;
  /** Costs closer than this count as equal. */
  readonly tolerance: number;
  /** Whether every rule set costs a whole number. */
  readonly integral: boolean;
}

/** Clauses and their cost. */
export interface ClauseSet {
  readonly clauses: readonly Conjunction[];
  readonly cost: number;
}

/** The complexity penalty of a clause with this many literals. */
export const penaltyFor = (
  { perClause, perLiteral }: ComplexityPenalty,
  literals: number,
): number => perClause + perLiteral * literals;

/** The largest multiple of `grain` that is not above x. */
export const roundDown = (x: number, grain: number): number => Math.floor(x / grain) * grain;

/** A clause with one more literal. */
export const extend = (clause: Conjunction, literal: number): Conjunction =>
  [...clause, literal].sort((a, b) => a - b);

/** A clause without a literal, or a rule set without a clause. */
export const without = <T>(items: readonly T[], gone: T): T[] =>
  items.filter((item) => item !== gone);

/** The clauses, each once, in order. */
export const distinct = (clauses: readonly Conjunction[]): Conjunction[] => [
  ...new Map(clauses.map((clause) => [clause.join(), clause])).values(),
];

/** States the problem for checked input. Rounding only lowers costs, so bounds on them hold. */
export function problemOf(table: Table, labels: Uint8Array, options: FitOptions): FitProblem {
  const { lambda0 = 0.001, lambda1 = 0.001, complexity, maxRules, rowWeights } = options;
  const { form = "dnf", thresholds = "labels", sums = [], classWeights = [1, 1] } = options;
  const weights = new Float64Array(table.rows);
  for (let i = 0; i < table.rows; i++)
    weights[i] = (rowWeights?.[i] ?? 1) * classWeights[labels[i]];
  const total = sum(weights);
  if (!(total >= 1e-100 && total <= 1e100)) {
    throw new InputError(`the weights add up to ${total}, which is not between 1e-100 and 1e100`);
  }
  // Sums up to twice the total then fit in 53 bits.
  let grain = Number.EPSILON;
  while (grain > total * Number.EPSILON) grain /= 2;
  while (grain < total * Number.EPSILON) grain *= 2;
  for (let i = 0; i < table.rows; i++) weights[i] = roundDown(weights[i], grain);

  const bounded = complexity !== undefined;
  const priced = (lambda: number) => (bounded ? 0 : roundDown(lambda * total, grain));
  const penalty = { perClause: priced(lambda0), perLiteral: priced(lambda1) };
  const limits: Limit[] = [];
  if (bounded) limits.push({ name: "complexity", perClause: 1, perLiteral: 1, most: complexity });
  if (maxRules !== undefined) {
    limits.push({ name: "maxRules", perClause: 1, perLiteral: 0, most: maxRules });
  }
  const targets = form === "dnf" ? labels : labels.map((label) => 1 - label);
  const examples = { targets, weights, thresholds, sums, perLiteral: penalty.perLiteral };
  return {
    ...datasetOf(table, examples, form),
    penalty,
    limits,
    maxLiterals: options.maxConditions ?? Infinity,
    total,
    scale: bounded ? 1 : total,
    grain,
    tolerance: 1e-9 * total,
    integral:
      [penalty.perClause, penalty.perLiteral].every(Number.isInteger) &&
      weights.every(Number.isInteger),
  };
}

/** How much of a limit these clauses leave. */
export const room = (data: Dataset, limit: Limit, clauses: readonly Conjunction[]): number =>
  limit.most - sum(clauses.map((clause) => penaltyFor(limit, data.sizeOf(clause))));

/** The cost of some clauses, which is infinite if they break a limit. */
export function clauseSetOf(
  problem: FitProblem,
  clauses: readonly Conjunction[],
  budget: Budget,
): ClauseSet {
  const { data, penalty, limits } = problem;
  if (limits.some((limit) => room(data, limit, clauses) < 0)) return { clauses, cost: Infinity };
  const uncovered = data.everyRow.slice();
  const cover = data.everyRow.slice();
  let cost = 0;
  for (const clause of clauses) {
    data.coverOf(clause, cover);
    cost +=
      penaltyFor(penalty, data.sizeOf(clause)) +
      weighBoth(cover, data.negative.rows, data.negative.of);
    for (let w = 0; w < cover.length; w++) uncovered[w] &= ~cover[w];
    budget.spend(100 + (clause.length + 6) * cover.length);
  }
  budget.spend(1000 + data.rows);
  return { clauses, cost: cost + weighBoth(uncovered, data.positive.rows, data.positive.of) };
}

/** The cheaper of two rule sets. The first wins a tie. */
export const cheaper = (a: ClauseSet, b: ClauseSet): ClauseSet => (b.cost < a.cost ? b : a);

/** Only a cost below this improves on `cost`. */
export const cutoff = ({ integral, tolerance }: FitProblem, cost: number): number =>
  integral && tolerance < 0.5 ? cost - 1 + tolerance : cost - tolerance;
