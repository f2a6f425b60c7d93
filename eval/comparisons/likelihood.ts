/**
 * Bradley-Terry regression. A row is an answer, and a column holds by how much the first side has
 * more of something. The lead is linear in the columns, so their weights include the temperature.
 */
import { bradleyTerry } from "../../lib/comparisons.ts";
import { dot, range, sum } from "../../lib/numbers.ts";
import { LeastSquares, type Vector } from "../audit/comparison/least-squares.ts";

/** The share of answers that the likelihood expects to be wrong, however clear the pair. */
export const MISTAKES = 0.08;
/**
 * The weights' normal prior, for columns of unit size. It widens in these steps, since the loss is
 * not convex: a sharp fit would write off as mistakes the very answers that it should learn from.
 */
export const PRIORS = [1, 4, 15] as const;
const MOST_STEPS = 12;
const CONVERGED = 0.01;

/** Some weights, each row's lead, and the negative log-posterior. */
export interface Fit {
  readonly weights: readonly number[];
  readonly leads: readonly number[];
  readonly loss: number;
}

function fitAt(
  labels: Vector,
  columns: readonly Vector[],
  weights: readonly number[],
  prior: number,
): Fit {
  const leads = range(labels.length).map((i) =>
    columns.reduce((lead, column, k) => lead + weights[k] * column[i], 0),
  );
  const surprise = sum(leads.map((lead, i) => bradleyTerry(lead, labels[i], MISTAKES).loss));
  return { weights, leads, loss: surprise + dot(weights, weights) / (2 * prior * prior) };
}

/**
 * A step of Fisher scoring, as weighted least squares. Each weight's prior is one more row, with
 * one to spare, so that `scoreOf` can rate a further column: that is Rao's score test.
 */
function linearised(labels: Vector, columns: readonly Vector[], { leads }: Fit, prior: number) {
  const points = leads.map((lead, i) => bradleyTerry(lead, labels[i], MISTAKES));
  const roots = points.map(({ information }) => Math.sqrt(information));
  const rowsOf = (entry: (i: number) => number, k?: number) => {
    const rows = new Float64Array(leads.length + columns.length + 1);
    for (let i = 0; i < leads.length; i++) rows[i] = entry(i);
    if (k !== undefined) rows[leads.length + k] = 1 / prior;
    return rows;
  };
  const weighted = (column: Vector, k: number) => rowsOf((i) => roots[i] * column[i], k);
  const target = rowsOf((i) => roots[i] * leads[i] - points[i].slope / roots[i]);
  const squares = new LeastSquares(target, columns.map(weighted));
  return {
    weights: squares.weights(),
    scoreOf: (column: Vector) => squares.trial(weighted(column, columns.length)).gain,
  };
}

/** The most probable weights. */
export function fitWeights(
  labels: Vector,
  columns: readonly Vector[],
  priors: readonly number[] = PRIORS,
): Fit {
  let weights: readonly number[] = columns.map(() => 0);
  let fit!: Fit;
  for (const prior of priors) {
    fit = fitAt(labels, columns, weights, prior);
    for (let step = 0, gain = Infinity; step < MOST_STEPS && gain > CONVERGED; step++) {
      const { weights: from, loss } = fit;
      const to = linearised(labels, columns, fit, prior).weights;
      // A step that overshoots is halved.
      for (let share = 1; share > 0.01 && fit.loss >= loss; share /= 2) {
        const between = from.map((weight, k) => weight + share * (to[k] - weight));
        const next = fitAt(labels, columns, between, prior);
        if (next.loss < loss) fit = next;
      }
      gain = loss - fit.loss;
    }
    weights = fit.weights;
  }
  return fit;
}

/** Rates further columns by what they would add to these, without fitting each. */
export function screenFor(labels: Vector, columns: readonly Vector[]): (column: Vector) => number {
  const prior = PRIORS[1];
  return linearised(labels, columns, fitWeights(labels, columns, PRIORS.slice(0, 2)), prior)
    .scoreOf;
}
