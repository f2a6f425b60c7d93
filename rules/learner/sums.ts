/**
 * Proposes weighted sums of columns for conditions to ask about. Each is the logit of a logistic
 * regression, cut down to a few terms and rounded. docs/manual/distilling.md has the method.
 */
import { log } from "../../lib/maths.ts";
import { argmax, dot, range, sum } from "../../lib/numbers.ts";
import type { Term } from "../condition.ts";
import {
  type Column,
  indicesWhere,
  isNumeric,
  numberIn,
  selectNumbers,
  type Table,
} from "../table.ts";
import { weightsOf } from "./dataset.ts";
import { constrained, fitLogistic, type Logistic, products } from "./logistic.ts";
import { thin } from "./sampling.ts";

/** A weighted sum of columns. */
export type Sum = readonly Term[];

/** The numbers of terms that are offered. */
const SIZES = [1, 2, 3, 4, 6, 8];
/** The most variables in a regression, and the rows that are sampled from a side with over twice as many. */
const MOST_VARIABLES = 16;
const SAMPLE = 500;
/** Rounding one weight may raise the loss by this share, or by as much as sampling error would. */
const ROUNDING = 0.01;

/** A column or its absolute value, standardised. A missing cell counts as the mean. */
interface Variable {
  readonly term: Omit<Term, "weight">;
  readonly cells: Float64Array;
  readonly deviation: number;
}

/** A regression on some variables. Its intercept is the last coefficient. */
interface Model extends Logistic {
  readonly variables: readonly Variable[];
}

/** The variables of a numeric column, on rows whose shares add up to 1. */
function variablesOf(column: Column, rows: number[], shares: number[]) {
  const { name, values } = column;
  const shareOf = (holds: (cell: number) => boolean) => sum(shares.filter((_, i) => holds(raw[i])));
  const raw = rows.map((row) => numberIn(column, row));
  const present = shareOf((cell) => !Number.isNaN(cell));
  // Beyond this range, a weight or a sum could overflow.
  const largest = Math.max(-Number(values.at(0)), Number(values.at(-1)));
  if (present < 0.5 || largest < 1e-50 || largest > 1e50) return [];
  const standardised = (term: Variable["term"]): Variable[] => {
    const own = term.abs ? raw.map(Math.abs) : raw;
    const centre = sum(own.map((cell, i) => shares[i] * cell || 0)) / present;
    const centred = own.map((cell) => cell - centre || 0);
    const deviation = Math.sqrt(sum(centred.map((cell, i) => shares[i] * cell * cell)));
    const cells = new Float64Array(centred.map((cell) => cell / deviation));
    return deviation > 1e-12 * largest ? [{ term, cells, deviation }] : [];
  };
  const hasBothSigns = shareOf((cell) => cell < 0) > 0.1 && shareOf((cell) => cell > 0) > 0.1;
  const [plain] = standardised({ of: name });
  if (!plain || !hasBothSigns) return plain ? [plain] : [];
  // A height that dips a hair below 0 is its own absolute value, and should be called by its name.
  const differs = ({ cells }: Variable) =>
    Math.abs(sum(shares.map((share, i) => share * cells[i] * plain.cells[i]))) < 0.99;
  return [plain, ...standardised({ of: name, abs: true }).filter(differs)];
}

const twinsIn = ({ variables }: Model) =>
  variables.filter((a) => variables.some((b) => a !== b && a.term.of === b.term.of));

/** The model's logit as a sum whose first weight is 1, and whose others have as few digits as they can. */
function roundedSum(model: Model): Sum {
  const { variables } = model;
  const strength = (j: number) => Math.abs(model.coefficients[j]);
  const [lead, ...rest] = range(variables.length).sort((a, b) => strength(b) - strength(a));
  const terms: Term[] = [{ weight: 1, ...variables[lead].term }];
  const slack = Math.max(ROUNDING * model.loss, 1 / model.residuals.length);
  let fit: Logistic = model;
  // Each weight is fixed in turn, and those that are still free make up for its rounding.
  for (const j of rest) {
    const units = variables[lead].deviation / variables[j].deviation;
    const exact = (fit.coefficients[j] / fit.coefficients[lead]) * units;
    if (!Number.isFinite(exact) || exact === 0) continue;
    for (let digits = 1; ; digits++) {
      const weight = Number(exact.toPrecision(digits));
      const normal = fit.coefficients.map((_, k) => (k === lead ? -weight / units : +(k === j)));
      const fixed = constrained(fit, normal);
      if (digits < 6 && fixed.loss - fit.loss > slack) continue;
      terms.push({ weight, ...variables[j].term });
      fit = fixed;
      break;
    }
  }
  return terms;
}

/** The weights of a sample that stands for all the rows. `thin` may pick a row of no weight, so it sees none. */
function sampled(weights: Float64Array): Float64Array {
  const rows = indicesWhere(weights.length, (row) => weights[row] > 0);
  const own = selectNumbers(weights, rows);
  const sample = new Float64Array(weights.length);
  thin(weightsOf(own), SAMPLE, Number.EPSILON * sum(own)).of.forEach(
    (weight, i) => (sample[rows[i]] = weight),
  );
  return sample;
}

/** Sums of several sizes that tell two sets of rows apart. Each set is given as a weight for every row. */
export function sumsBetween(table: Table, positive: Float64Array, negative: Float64Array): Sum[] {
  const [yes, no] = [positive, negative].map(sampled);
  if (!(sum(yes) > 0 && sum(no) > 0)) return [];
  const rows = [...indicesWhere(table.rows, (row) => yes[row] + no[row] > 0)];
  const total = sum(yes) + sum(no);
  const signedWeights = Float64Array.from(rows, (row) => (yes[row] - no[row]) / total);
  const shares = rows.map((row) => (yes[row] + no[row]) / total);
  const all = table.columns
    .filter(isNumeric)
    .flatMap((column) => variablesOf(column, rows, shares));

  const [ones, ridge] = [new Float64Array(rows.length).fill(1), 0.01 / rows.length];
  const fitted = (variables: readonly Variable[], start?: readonly number[]): Model => {
    const columns = [...variables.map(({ cells }) => cells), ones];
    return { variables, ...fitLogistic({ columns, signedWeights, ridge }, start) };
  };
  const withoutWeakest = (model: Model, among: readonly Variable[]): Model => {
    const { variables, coefficients } = model;
    const axisOf = (one: Variable) => coefficients.map((_, j) => Number(variables[j] === one));
    const trials = among.map((one) => constrained(model, axisOf(one)));
    const weakest = argmax(trials.map(({ loss }) => -loss));
    const isKept = (_: unknown, j: number) => variables[j] !== among[weakest];
    return fitted(variables.filter(isKept), trials[weakest].coefficients.filter(isKept));
  };

  // In a wide table, take in the two variables along which the loss falls most steeply, again and again.
  let model = fitted(all.length > MOST_VARIABLES ? [] : all);
  while (model.variables.length < Math.min(all.length, MOST_VARIABLES)) {
    const { variables, coefficients, residuals } = model;
    const others = all.filter((one) => !variables.includes(one));
    const slopes = products(
      others.map(({ cells }) => cells),
      residuals,
    ).map(Math.abs);
    const [first, second] = range(others.length).sort((a, b) => slopes[b] - slopes[a]);
    model = fitted([others[first], others[second], ...variables], [0, 0, ...coefficients]);
  }

  // Backward elimination. A column and its absolute value are hard to read together, so one goes first.
  while (twinsIn(model).length > 0) model = withoutWeakest(model, twinsIn(model));
  const path = [model];
  while (path[0].variables.length > 0) path.unshift(withoutWeakest(path[0], path[0].variables));

  // A longer sum is offered only if it has a lower Bayesian information criterion than all shorter ones.
  const effectiveRows = 1 / dot(shares, shares);
  const criteria = path.map(({ loss }, size) => 2 * effectiveRows * loss + size * log(rows.length));
  const best = (most: number) => argmax(criteria.slice(0, most + 1).map((value) => -value));
  return [...new Set(SIZES.map(best))]
    .filter((size) => size > 1 || path[size].variables[0]?.term.abs)
    .map((size) => roundedSum(path[size]));
}
