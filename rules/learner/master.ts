/** The restricted master LP (2.2): the integer program over some clauses, with fractions allowed. */
import { range } from "../../lib/numbers.ts";
import type { LpColumn } from "./basis.ts";
import { has, listBoth, noBits, weighBoth } from "./bits.ts";
import type { Budget } from "./budget.ts";
import type { Duals } from "./prices.ts";
import { penaltyFor, roundDown, type FitProblem, type Conjunction } from "./problem.ts";
import { solve, type LinearProgram, type Solution } from "./simplex.ts";

/** A clause as a column of the LP. */
export interface ClauseColumn extends LpColumn {
  readonly clause: Conjunction;
}

/** Its rows are the limits, and then the groups: positives that the same clauses cover. */
export interface Master extends LinearProgram {
  readonly columns: readonly ClauseColumn[];
  /** The LP's row for each merged row that is positive. */
  readonly groupOf: Int32Array;
  /** A merged row of each group. */
  readonly members: readonly number[];
}

/** A master LP and its solution. */
export interface Relaxation {
  readonly master: Master;
  readonly solution: Solution;
  readonly duals: Duals;
}

/** Labels the positives, so that two have the same label just if the same clauses cover them. */
function partition({ data }: FitProblem, clauses: readonly Conjunction[], budget: Budget) {
  const { positive, scratch } = data;
  const labels = new Int32Array(data.rows);
  const cover = noBits(data.rows);
  const sizes = [listBoth(positive.rows, positive.rows, scratch)];
  const [inside, moved] = [[0], [0]];
  for (const clause of clauses) {
    const count = listBoth(data.coverOf(clause, cover), positive.rows, scratch);
    const met: number[] = [];
    for (let k = 0; k < count; k++) {
      if (inside[labels[scratch[k]]]++ === 0) met.push(labels[scratch[k]]);
    }
    // A group splits only if the clause covers a part of it.
    for (const label of met) {
      moved[label] = inside[label] === sizes[label] ? label : sizes.length;
      if (moved[label] !== label) {
        sizes[label] -= inside[label];
        sizes.push(inside[label]);
        inside.push(0);
        moved.push(0);
      }
      inside[label] = 0;
    }
    for (let k = 0; k < count; k++) labels[scratch[k]] = moved[labels[scratch[k]]];
    budget.spend(2000 + 20 * count + (2 * clause.length + 8) * cover.length);
  }
  return { labels, groups: sizes[0] > 0 ? sizes.length : 0 };
}

/** The master LP of these clauses. */
export function masterOf(
  problem: FitProblem,
  clauses: readonly Conjunction[],
  budget: Budget,
): Master {
  const { data, limits, penalty } = problem;
  const { positive, negative } = data;
  const { labels: groupOf, groups } = partition(problem, clauses, budget);
  const demands = new Float64Array(limits.length + groups).fill(1);
  const penalties = new Float64Array(demands.length);
  // A limit is the row -usage >= -most. Its penalty exceeds any clause's gain, so it is never
  // broken.
  limits.forEach(({ most }, l) => ([demands[l], penalties[l]] = [-most, 2 * problem.total]));
  const members = range(groups);
  for (let i = 0; i < data.rows; i++) {
    if (positive.of[i] === 0) continue;
    members[groupOf[i]] = i;
    penalties[(groupOf[i] += limits.length)] += positive.of[i];
  }

  const cover = noBits(data.rows);
  const listed = new Int32Array(demands.length);
  const columns = clauses.map((clause) => {
    data.coverOf(clause, cover);
    let count = 0;
    for (; count < limits.length; count++) listed[count] = count;
    for (let g = 0; g < groups; g++)
      if (has(cover, members[g])) listed[count++] = limits.length + g;
    const [rows, entries] = [listed.slice(0, count), new Float64Array(count).fill(1)];
    limits.forEach((limit, l) => (entries[l] = -penaltyFor(limit, data.sizeOf(clause))));
    const cost =
      penaltyFor(penalty, data.sizeOf(clause)) + weighBoth(cover, negative.rows, negative.of);
    return { clause, cost, rows, entries };
  });
  budget.spend(10 * data.rows + 4 * groups * clauses.length);
  return { columns, demands, penalties, groupOf, members };
}

/** Splits each group's dual among its rows by weight, so that pricing finds fewer useless clauses. */
function dualsOf({ data, limits, grain }: FitProblem, master: Master, { duals }: Solution): Duals {
  const shares = duals.map((dual, row) => dual / master.penalties[row]);
  const mu = new Float64Array(data.rows);
  for (let i = 0; i < mu.length; i++) {
    const weight = data.positive.of[i];
    if (weight > 0) mu[i] = roundDown(weight * shares[master.groupOf[i]], grain);
  }
  return { mu, limits: limits.map((_, l) => roundDown(duals[l], grain)) };
}

/** Solves the master LP of these clauses, starting from the vertex of an earlier one. */
export function relax(
  problem: FitProblem,
  clauses: readonly Conjunction[],
  earlier: Relaxation | undefined,
  budget: Budget,
): Relaxation {
  const master = masterOf(problem, clauses, budget);
  const first = problem.limits.length;
  const keys = clauses.map((clause) => clause.join());
  const start = earlier && {
    columns: earlier.solution.vertex.columns
      .map((j) => keys.indexOf(earlier.master.columns[j].clause.join()))
      .filter((j) => j >= 0),
    rows: earlier.solution.vertex.rows.map((row) =>
      row < first ? row : master.groupOf[earlier.master.members[row - first]],
    ),
  };
  const solution = solve(master, budget, start);
  return { master, solution, duals: dualsOf(problem, master, solution) };
}

/** The columns that a solution uses, by index, from the largest weight down. */
export const usedColumns = ({ weights, vertex }: Solution): number[] =>
  vertex.columns.filter((j) => weights[j] > 1e-9).sort((a, b) => weights[b] - weights[a] || a - b);

/** Their clauses. */
export const usedClauses = ({ master, solution }: Relaxation): Conjunction[] =>
  usedColumns(solution).map((j) => master.columns[j].clause);
