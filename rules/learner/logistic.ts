/** Weighted logistic regression, by Newton's method. */
import { exp, log } from "../../lib/maths.ts";
import { dot, range } from "../../lib/numbers.ts";

/** Labelled rows. An intercept is a column of ones. */
export interface Regression {
  readonly columns: readonly Float64Array[];
  /** Each row's weight, which is negative if its label is 0. */
  readonly signedWeights: Float64Array;
  /** The loss also has `ridge / 2` times the squared coefficients, so it has one finite minimum. */
  readonly ridge: number;
}

/** The best coefficients, and the loss around them to second order. */
export interface Logistic {
  readonly coefficients: readonly number[];
  readonly loss: number;
  /** The loss's derivative by each row's logit. */
  readonly residuals: Float64Array;
  /** The inverse of the loss's Hessian. */
  readonly covariance: readonly (readonly number[])[];
}

const MOST_STEPS = 40;

/** The inverse of a positive definite matrix, by Gauss-Jordan elimination in place. */
function invert(matrix: number[][]): number[][] {
  for (const [j, own] of matrix.entries()) {
    const pivot = own[j];
    own[j] = 1;
    for (let k = 0; k < own.length; k++) own[k] /= pivot;
    for (const row of matrix) {
      if (row === own) continue;
      const factor = row[j];
      row[j] = 0;
      for (let k = 0; k < row.length; k++) row[k] -= factor * own[k];
    }
  }
  return matrix;
}

/** The loss, and its first and second derivatives by each row's logit. */
function lossAt({ columns, signedWeights, ridge }: Regression, coefficients: readonly number[]) {
  const rows = signedWeights.length;
  const [logits, residuals, curvatures] = range(3).map(() => new Float64Array(rows));
  columns.forEach((column, j) => {
    const coefficient = coefficients[j];
    for (let i = 0; i < rows; i++) logits[i] += coefficient * column[i];
  });
  let loss = (ridge / 2) * dot(coefficients, coefficients);
  for (let i = 0; i < rows; i++) {
    const weight = Math.abs(signedWeights[i]);
    const margin = signedWeights[i] > 0 ? logits[i] : -logits[i];
    // ln(1 + e^-margin), in a form that cannot overflow.
    const odds = exp(-Math.abs(margin));
    const wrong = (margin > 0 ? odds : 1) / (1 + odds);
    loss += weight * (Math.max(0, -margin) + (odds < 1e-8 ? odds : log(1 + odds)));
    residuals[i] = -signedWeights[i] * wrong;
    curvatures[i] = weight * wrong * (1 - wrong);
  }
  return { coefficients, loss, residuals, curvatures };
}

/** Each column's product with a vector. Four at a time are much faster than one. */
export function products(columns: readonly Float64Array[], vector: Float64Array): number[] {
  const found: number[] = [];
  for (let j = 0; j < columns.length; j += 4) {
    const [a, b = a, c = a, d = a] = columns.slice(j, j + 4);
    let [ofA, ofB, ofC, ofD] = [0, 0, 0, 0];
    for (let i = 0; i < vector.length; i++) {
      ofA += a[i] * vector[i];
      ofB += b[i] * vector[i];
      ofC += c[i] * vector[i];
      ofD += d[i] * vector[i];
    }
    found.push(ofA, ofB, ofC, ofD);
  }
  return found.slice(0, columns.length);
}

function hessianOf({ columns, ridge }: Regression, curvatures: Float64Array): number[][] {
  const scaled = new Float64Array(curvatures.length);
  const lower = columns.map((column, j) => {
    for (let i = 0; i < scaled.length; i++) scaled[i] = curvatures[i] * column[i];
    return products(columns.slice(0, j + 1), scaled);
  });
  return lower.map((row, j) =>
    lower.map((other, k) => (row[k] ?? other[j]) + (j === k ? ridge : 0)),
  );
}

/** Minimises the loss from `start`, until a step would lower it by less than `tolerance` of itself. */
export function fitLogistic(
  regression: Regression,
  start: readonly number[] = regression.columns.map(() => 0),
  tolerance = 1e-3,
): Logistic {
  const { columns, ridge } = regression;
  let at = lossAt(regression, start);
  for (let steps = 0; ; steps++) {
    const { coefficients, loss, residuals, curvatures } = at;
    const gradient = products(columns, residuals).map(
      (slope, j) => slope + ridge * coefficients[j],
    );
    const covariance = invert(hessianOf(regression, curvatures));
    const step = covariance.map((row) => dot(row, gradient));
    const isDone = steps === MOST_STEPS || !(dot(step, gradient) / 2 > tolerance * loss);
    // Far from the minimum, a whole step can overshoot.
    for (let share = 1; !isDone && share > 1e-9 && !(at.loss < loss); share /= 2) {
      const moved = coefficients.map((value, j) => value - share * step[j]);
      at = lossAt(regression, moved);
    }
    if (!(at.loss < loss)) return { coefficients, loss, residuals, covariance };
  }
}

/**
 * The best coefficients whose product with `normal` is 0, and their loss, to second order. The rise in
 * the loss is half of Wald's statistic.
 */
export function constrained(fit: Logistic, normal: readonly number[]): Logistic {
  const along = fit.covariance.map((row) => dot(row, normal));
  const [miss, variance] = [dot(normal, fit.coefficients), dot(normal, along)];
  return {
    ...fit,
    coefficients: fit.coefficients.map((value, j) => value - (along[j] * miss) / variance),
    loss: fit.loss + (miss * miss) / (2 * variance),
    covariance: fit.covariance.map((row, j) =>
      row.map((entry, k) => entry - (along[j] * along[k]) / variance),
    ),
  };
}
