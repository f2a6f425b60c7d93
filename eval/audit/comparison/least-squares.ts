/** Least squares that grows by one column at a time, by the Gram-Schmidt process. */
import { dot, range } from "../../../lib/numbers.ts";

/** A number for each row. */
export type Vector = ArrayLike<number>;

/** The root of the mean square. */
export const rootMeanSquare = (vector: Vector): number =>
  Math.sqrt(dot(vector, vector) / vector.length);

/** Takes the part along the unit vector `axis` out of `vector`, and gives that part's length. */
function remove(vector: Float64Array, axis: Vector): number {
  const length = dot(vector, axis);
  for (let i = 0; i < vector.length; i++) vector[i] -= length * axis[i];
  return length;
}

/** A column that has less than this share of its squares to itself only repeats the others. */
const REPEATS = 1e-9;

/** The best weights, with no intercept, for the columns that have been added. */
export class LeastSquares {
  readonly residual: Float64Array;
  /** For each column: its own direction, its parts along all directions so far, and the target's. */
  private readonly terms: { axis: Float64Array; parts: number[]; target: number }[] = [];

  constructor(target: Vector, columns: readonly Vector[] = []) {
    this.residual = Float64Array.from(target);
    for (const column of columns) this.add(column);
  }

  /** The sum of the squared residuals. */
  get error(): number {
    return dot(this.residual, this.residual);
  }

  /** How far a column would lower the error, and the share of it that the others do not span. */
  trial(column: Vector): { gain: number; novelty: number } {
    const squares = dot(column, column);
    let own = squares;
    for (const { axis } of this.terms) {
      const part = dot(column, axis);
      own -= part * part;
    }
    if (!(own > REPEATS * squares)) return { gain: 0, novelty: 0 };
    const along = dot(column, this.residual);
    return { gain: (along * along) / own, novelty: own / squares };
  }

  /** Adds a column. One that only repeats the others gets the weight 0. */
  add(column: Vector): void {
    const isNew = this.trial(column).novelty > 0;
    const own = Float64Array.from(column);
    const parts = this.terms.map(({ axis }) => remove(own, axis));
    const length = isNew ? Math.sqrt(dot(own, own)) : Infinity;
    const axis = own.map((value) => value / length);
    this.terms.push({ axis, parts: [...parts, length], target: remove(this.residual, axis) });
  }

  /** The weight of each column, by back substitution. */
  weights(): number[] {
    const weights = this.terms.map(({ target }) => target);
    for (const j of range(weights.length).reverse()) {
      const { parts } = this.terms[j];
      weights[j] /= parts[j];
      for (let i = 0; i < j; i++) weights[i] -= weights[j] * parts[i];
    }
    return weights;
  }
}
