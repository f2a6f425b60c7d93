/**
 * The pricing problem (2.2). With duals mu on the positives, a clause's reduced cost is
 *
 *     its complexity penalty + the weight of its negatives - the mu of its positives
 */
import { weighBoth } from "./bits.ts";
import type { Budget } from "./budget.ts";
import { weightsOf, type Dataset, type RowWeights } from "./dataset.ts";
import { penaltyFor } from "./problem.ts";
import type { ComplexityPenalty, Conjunction, FitProblem } from "./problem.ts";

/** Multipliers, each 0 or more. Any that keep mu within the positive weights give a bound. */
export interface Duals {
  /** What covering each merged row is worth. */
  readonly mu: Float64Array;
  /** The price of a unit of each limit. */
  readonly limits: readonly number[];
}

/** The terms of a reduced cost: the complexity penalty, and each covered row's gain and loss. */
export interface Prices extends ComplexityPenalty {
  readonly gain: RowWeights;
  readonly loss: RowWeights;
}

/** The one constructor of prices, since a single object shape keeps V8's compiled code valid. */
export const pricesWith = (
  { perClause, perLiteral }: ComplexityPenalty,
  gain: RowWeights,
  loss: RowWeights,
): Prices => ({ perClause, perLiteral, gain, loss });

/** The prices that duals set. */
export function pricesOf({ data, penalty, limits }: FitProblem, duals: Duals): Prices {
  let { perClause, perLiteral } = penalty;
  limits.forEach((limit, l) => {
    perClause += duals.limits[l] * limit.perClause;
    perLiteral += duals.limits[l] * limit.perLiteral;
  });
  return pricesWith({ perClause, perLiteral }, weightsOf(duals.mu), data.negative);
}

/** The same reduced costs, with no row that both gains and loses. That tightens the searches. */
export function netted(prices: Prices): Prices {
  const { gain, loss } = prices;
  if (gain.rows.every((word, w) => (word & loss.rows[w]) === 0)) return prices;
  const excess = (a: Float64Array, b: Float64Array) => {
    const over = new Float64Array(a.length);
    for (let i = 0; i < a.length; i++) over[i] = Math.max(0, a[i] - b[i]);
    return weightsOf(over);
  };
  return pricesWith(prices, excess(gain.of, loss.of), excess(loss.of, gain.of));
}

/** What each literal costs beyond a plain one, which is nothing unless it is about a sum. */
export const surchargesOf = ({ literals }: Dataset, { perLiteral }: Prices): Float64Array =>
  Float64Array.from(literals, ({ size }) => (size - 1) * perLiteral);

/** The reduced cost of one clause. */
export function reducedCost(
  data: Dataset,
  prices: Prices,
  clause: Conjunction,
  budget: Budget,
): number {
  const { gain, loss } = prices;
  const cover = data.coverOf(clause);
  budget.spend(500 + (clause.length + 12) * cover.length);
  const balance = weighBoth(cover, loss.rows, loss.of) - weighBoth(cover, gain.rows, gain.of);
  return penaltyFor(prices, data.sizeOf(clause)) + balance;
}

/** Whether a reduced cost is further below 0 than the LP's own rounding could put it. */
export const lowers = ({ tolerance }: FitProblem, cost: number): boolean => cost < -tolerance / 100;
