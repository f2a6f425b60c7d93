/**
 * The simplex method, for linear programs whose rows may fall short at a price:
 *
 *     minimise  cost . w + sum over rows of penalty_i * max(0, demand_i - (A w)_i),  with w >= 0
 *
 * The shortfalls are the paper's slacks xi, and a high penalty makes a row a hard constraint. Every
 * w is feasible, so there is no first phase. A step passes all the rows that it pays to pass, as in
 * Barrodale and Roberts' method for least absolute deviations.
 */
import { clamp, sum } from "../../lib/numbers.ts";
import { Basis, dot, LEAST_PIVOT, vectorOf, type LpColumn, type Vertex } from "./basis.ts";
import type { Budget } from "./budget.ts";

/** Costs and penalties are 0 or more, so there is always an optimum. */
export interface LinearProgram {
  readonly columns: readonly LpColumn[];
  readonly demands: Float64Array;
  readonly penalties: Float64Array;
}

/** Where the simplex method stopped. */
export interface Solution {
  /** It is, unless the budget ran out. */
  readonly optimal: boolean;
  readonly weights: Float64Array;
  /** The objective at `weights`. */
  readonly value: number;
  /** One for each row, between 0 and its penalty. */
  readonly duals: Float64Array;
  readonly reducedCosts: Float64Array;
  /** A warm start for a program like this one. */
  readonly vertex: Vertex;
}

/** Each demand is perturbed by up to this, which breaks ties between rows and so prevents cycling. */
const JITTER = 1e-8;
/** Pivots between two fresh inversions of the basis, which shed rounding error. */
const REFRESH = 200;

function columnDot({ rows, entries }: LpColumn, values: Float64Array): number {
  let total = 0;
  for (let k = 0; k < rows.length; k++) total += entries[k] * values[rows[k]];
  return total;
}

/** Solves a program, from w = 0 or from any vertex: the nearer the optimum, the fewer the pivots. */
export function solve(
  { columns, demands, penalties }: LinearProgram,
  budget: Budget,
  start: Vertex = { columns: [], rows: [] },
): Solution {
  const tolerance = 1e-12 * sum(penalties);
  const weights = new Float64Array(columns.length);
  const reducedCosts = new Float64Array(columns.length);
  const rates = new Float64Array(demands.length);
  const distances = new Float64Array(demands.length);
  // demand - A w, which is below 0 where a row has more than it asks.
  const shortfalls = demands.map((demand, i) => demand - JITTER * noise(i));

  // A start from another program may put columns below 0. They leave, the lowest first.
  let basis = invert(start);
  let initial = basis.solve(shortfalls);
  while (initial.some((value) => value < -100 * JITTER)) {
    basis.drop(initial.indexOf(Math.min(...initial)));
    initial = basis.solve(shortfalls);
  }
  basis.columns.forEach((j, p) => (weights[j] = Math.max(0, initial[p])));
  rowRates(initial).forEach((supply, i) => (shortfalls[i] -= supply));
  // A row's penalty if it falls short, 0 if it has more, and what the basis implies if tight.
  const duals = penalties.map((penalty, i) => (shortfalls[i] > 0 ? penalty : 0));

  for (let pivots = 1; ; pivots++) {
    price();
    if (budget.exhausted || !pivot()) return solution();
    if (pivots % REFRESH === 0) basis = invert(basis);
  }

  /** The current vertex, for the demands without their jitter. */
  function solution(): Solution {
    const values = vectorOf(basis.solve(demands), (value) => Math.max(0, value));
    weights.fill(0);
    basis.columns.forEach((j, p) => (weights[j] = values[p]));
    let value = dot(
      values,
      vectorOf(basis.columns, (j) => columns[j].cost),
    );
    rowRates(values).forEach((supply, i) => {
      value += penalties[i] * Math.max(0, demands[i] - supply);
    });
    duals.forEach((dual, i) => (duals[i] = clamp(dual, 0, penalties[i])));
    columns.forEach((column, j) => (reducedCosts[j] = column.cost - columnDot(column, duals)));
    const vertex = { columns: basis.columns, rows: basis.rows };
    return { optimal: !budget.exhausted, weights, value, duals, reducedCosts, vertex };
  }

  function invert(vertex: Vertex): Basis {
    const k = vertex.columns.length;
    budget.spend(3000 + 40 * rates.length + k * k * (2 * k + 60));
    return new Basis(columns, vertex);
  }

  /** Sets `rates` to A w, for these values of the basic columns. */
  function rowRates(values: readonly number[]): Float64Array {
    rates.fill(0);
    basis.columns.forEach((j, p) => {
      const { rows, entries } = columns[j];
      const value = values[p];
      if (value === 0) return;
      for (let k = 0; k < rows.length; k++) rates[rows[k]] += value * entries[k];
      budget.spend(2 * rows.length);
    });
    return rates;
  }

  /** Sets the tight rows' duals so that the basic columns' reduced costs are 0, and prices all. */
  function price(): void {
    for (const row of basis.rows) duals[row] = 0;
    const residual = vectorOf(basis.columns, (j) => columns[j].cost - columnDot(columns[j], duals));
    basis.rows.forEach((row, p) => (duals[row] = dot(residual, basis.edges[p])));
    let steps = 1000 + 6 * residual.length * (residual.length + 20) + 6 * duals.length;
    for (let j = 0; j < columns.length; j++) {
      reducedCosts[j] = columns[j].cost - columnDot(columns[j], duals);
      steps += 10 + 2 * columns[j].rows.length;
    }
    for (const j of basis.columns) reducedCosts[j] = 0;
    budget.spend(steps);
  }

  /** Moves along the edge that falls fastest, if any falls. Rows, then the first, win a tie. */
  function pivot(): boolean {
    // Edges 0 to k - 1 let go of a tight row, whose dual has left its range; the rest raise a column.
    const k = basis.rows.length;
    let steepest = -1;
    let slope = -tolerance;
    for (let e = 0; e < k + reducedCosts.length; e++) {
      const row = e < k ? basis.rows[e] : 0;
      const fall = e < k ? Math.min(duals[row], penalties[row] - duals[row]) : reducedCosts[e - k];
      if (fall >= slope) continue;
      steepest = e;
      slope = fall;
    }
    if (steepest < 0) return false;
    return move(steepest < k ? release(steepest) : basis.openColumn(steepest - k), slope);
  }

  /** Lets tight row p exceed its demand if its dual is below 0, and otherwise fall short. */
  function release(p: number): number[] {
    const row = basis.rows[p];
    const exceeds = duals[row] < 0;
    duals[row] = exceeds ? 0 : penalties[row];
    shortfalls[row] = 0;
    const edge = basis.openRow(p);
    return exceeds ? edge : vectorOf(edge, (step) => -step);
  }

  /** Follows an edge until the objective stops falling, or a basic column reaches 0. */
  function move(edge: readonly number[], slope: number): boolean {
    let leaving = -1;
    let length = Infinity;
    for (let p = 0; p < edge.length; p++) {
      const distance = Math.max(0, weights[basis.columns[p]]) / -edge[p];
      if (edge[p] >= -LEAST_PIVOT || distance >= length) continue;
      leaving = p;
      length = distance;
    }
    rowRates(edge);
    const stop = passRows(slope, length);
    if (stop >= 0) length = distances[stop];
    // With no cost below 0, only rounding error can make an edge fall for ever.
    if (length === Infinity) {
      basis = invert(basis);
      return false;
    }
    for (let p = 0; p < edge.length; p++) weights[basis.columns[p]] += length * edge[p];
    for (let i = 0; i < rates.length; i++) shortfalls[i] -= length * rates[i];
    if (stop >= 0) basis.closeAtRow(edge, stop);
    else basis.closeAtColumn(edge, leaving);
    return true;
  }

  /** The long-step ratio test: each row crossed flattens the slope. Returns the row that stops it. */
  function passRows(slope: number, length: number): number {
    for (const row of basis.rows) rates[row] = 0;
    const ahead: number[] = [];
    for (let i = 0; i < rates.length; i++) {
      if (penalties[i] === 0 || (duals[i] > 0 ? rates[i] : -rates[i]) <= LEAST_PIVOT) continue;
      distances[i] = Math.max(0, shortfalls[i] / rates[i]);
      if (distances[i] < length) ahead.push(i);
    }
    ahead.sort((a, b) => Math.sign(distances[a] - distances[b]));
    budget.spend(100 * ahead.length);
    for (const i of ahead) {
      slope += penalties[i] * Math.abs(rates[i]);
      if (slope >= -tolerance || (length === Infinity && i === ahead.at(-1))) return i;
      duals[i] = penalties[i] - duals[i];
    }
    return -1;
  }
}

/** A fixed number in (0, 1] for each row, with no pattern that sums of rows could share. */
function noise(i: number): number {
  const mixed = Math.imul(i + 1, 0x9e3779b1);
  return ((Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 0) + 1) / 4294967296;
}
