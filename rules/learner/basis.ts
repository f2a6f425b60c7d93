/**
 * A basis of the simplex method: k columns that may be above 0, and k tight rows that fix their
 * values. k is about the number of clauses in use, however many rows and columns there are.
 */

import { argmax } from "../../lib/numbers.ts";

/** A sparse column, whose rows ascend. */
export interface LpColumn {
  readonly cost: number;
  readonly rows: Int32Array;
  readonly entries: Float64Array;
}

/** The basic columns and the tight rows, by index. */
export interface Vertex {
  readonly columns: readonly number[];
  readonly rows: readonly number[];
}

/** A smaller pivot is taken for rounding error. */
export const LEAST_PIVOT = 1e-7;

/**
 * Like `map`, but the result is stored as floats even if its entries are whole. Vectors of mixed
 * storage made V8 compile the pivot eight times over, which took longer than a small fit.
 */
export function vectorOf(source: readonly number[], entry: (x: number) => number): number[] {
  const vector = [0.5].slice(1);
  for (const x of source) vector.push(entry(x));
  return vector;
}

/** The dot product of two vectors. */
export function dot(a: readonly number[], b: readonly number[]): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/** Adds a multiple of one vector to another. */
function addTo(target: number[], factor: number, source: readonly number[]): void {
  if (factor !== 0) for (let i = 0; i < source.length; i++) target[i] += factor * source[i];
}

function entryOf({ rows, entries }: LpColumn, row: number): number {
  let low = 0;
  for (let high = rows.length; low < high;) {
    const middle = (low + high) >> 1;
    if (rows[middle] < row) low = middle + 1;
    else high = middle;
  }
  return low < rows.length && rows[low] === row ? entries[low] : 0;
}

/** A vertex, and the inverse of its k x k matrix. A pivot is one `open` call, then one `close`. */
export class Basis implements Vertex {
  readonly columns: number[] = [];
  readonly rows: number[] = [];
  /** The inverse: moving the basic columns by `edges[p]` adds 1 to tight row p, and 0 to the rest. */
  readonly edges: number[][] = [];
  private readonly matrix: readonly LpColumn[];

  /** Gauss-Jordan elimination. It keeps as much of the vertex as is independent. */
  constructor(matrix: readonly LpColumn[], { columns, rows }: Vertex) {
    this.matrix = matrix;
    this.columns.push(...columns);
    const open = columns.map((column, p) => ({ p, edge: this.unit(column) }));
    for (const row of rows) {
      const normal = this.normalOf(row);
      const rates = open.map(({ edge }) => dot(normal, edge));
      const steepest = largest(rates);
      if (!(Math.abs(rates[steepest]) > LEAST_PIVOT)) continue;
      const [[{ edge }], [rate]] = [open.splice(steepest, 1), rates.splice(steepest, 1)];
      open.forEach((other, q) => addTo(other.edge, -rates[q] / rate, edge));
      this.closeAtRow(edge, row, normal);
    }
    for (const { p } of open.reverse()) this.forget(p);
  }

  /** The basic columns' values, if each row i that is tight adds up to `demands[i]`. */
  solve(demands: ArrayLike<number>): number[] {
    const values = vectorOf(this.columns, () => 0);
    this.rows.forEach((row, p) => addTo(values, demands[row], this.edges[p]));
    return values;
  }

  /** Makes a column basic. Returns the edge that raises it by 1, and keeps the tight rows tight. */
  openColumn(column: number): number[] {
    this.columns.push(column);
    const edge = this.unit(column);
    this.rows.forEach((row, p) => {
      this.edges[p].push(0);
      addTo(edge, -entryOf(this.matrix[column], row), this.edges[p]);
    });
    return edge;
  }

  /** Releases tight row p, and returns the edge along which it changes. */
  openRow(p: number): number[] {
    this.rows.splice(p, 1);
    return this.edges.splice(p, 1)[0];
  }

  /** Ends a move along the open edge where a row becomes tight. */
  closeAtRow(edge: readonly number[], row: number, normal = this.normalOf(row)): void {
    const rate = dot(normal, edge);
    for (const other of this.edges) addTo(other, -dot(normal, other) / rate, edge);
    this.rows.push(row);
    this.edges.push(vectorOf(edge, (step) => step / rate));
  }

  /** Ends a move along the open edge where basic column p falls to 0. */
  closeAtColumn(edge: readonly number[], p: number): void {
    for (const other of this.edges) addTo(other, -other[p] / edge[p], edge);
    this.forget(p);
  }

  /** Removes basic column p, and the tight row with the largest pivot for it. */
  drop(p: number): void {
    this.closeAtColumn(this.openRow(largest(this.edges.map((edge) => edge[p]))), p);
  }

  private normalOf(row: number): number[] {
    return vectorOf(this.columns, (j) => entryOf(this.matrix[j], row));
  }

  private unit(column: number): number[] {
    return vectorOf(this.columns, (j) => (j === column ? 1 : 0));
  }

  private forget(p: number): void {
    this.columns.splice(p, 1);
    for (const edge of this.edges) edge.splice(p, 1);
  }
}

const largest = (values: readonly number[]): number => argmax(values.map(Math.abs));
