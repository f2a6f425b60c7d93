/**
 * Column generation as Dash et al. state it (Section 2), for small tables. Read this first:
 * `fitRules` solves the same program fast, and is tested against it.
 */
import { argmax, range, sum } from "../../lib/numbers.ts";
import { Budget } from "./budget.ts";
import type { ClauseColumn } from "./master.ts";
import { solve } from "./simplex.ts";

/** The master LP: cover each positive row with fractions of clauses, or pay its penalty. */
const solveMaster = (columns: readonly ClauseColumn[], penalties: Float64Array) =>
  solve({ columns, demands: penalties.map(() => 1), penalties }, new Budget(Infinity));

type Choice = { chosen: ClauseColumn[]; cost: number };

/** The integer program. While the LP uses a fraction of a clause, try both with it and without. */
function solveInteger(columns: readonly ClauseColumn[], penalties: Float64Array): Choice {
  const { weights, value } = solveMaster(columns, penalties);
  const fractional = columns.find((_, k) => weights[k] > 1e-6 && weights[k] < 1 - 1e-6);
  if (!fractional) return { chosen: columns.filter((_, k) => weights[k] > 0.5), cost: value };
  const others = columns.filter((column) => column !== fractional);
  const remaining = penalties.map((penalty, i) => (fractional.rows.includes(i) ? 0 : penalty));
  const [without, withIt] = [solveInteger(others, penalties), solveInteger(others, remaining)];
  const cost = withIt.cost + fractional.cost;
  return cost < without.cost ? { chosen: [fractional, ...withIt.chosen], cost } : without;
}

/**
 * Learns a DNF. `rows[i][j]` says whether condition j holds on row i, and a clause is a list of
 * conditions. The objective is the mean Hamming loss, plus lambda0 a clause and lambda1 a condition.
 */
export function textbookRules(
  rows: readonly (readonly boolean[])[],
  labels: readonly boolean[],
  { lambda0, lambda1 }: { lambda0: number; lambda1: number },
) {
  const [positives, negatives] = [true, false].map((y) => rows.filter((_, i) => labels[i] === y));
  const penalties = new Float64Array(positives.length).fill(1 / rows.length);

  /** A clause's column has a 1 for each positive that it covers. It pays for each negative. */
  function columnOf(clause: number[]): ClauseColumn {
    const covers = (row: readonly boolean[]) => clause.every((j) => row[j]);
    const covered = range(positives.length).filter((i) => covers(positives[i]));
    const cost = negatives.filter(covers).length / rows.length + lambda0 + lambda1 * clause.length;
    const entries = new Float64Array(covered.length).fill(1);
    return { clause, cost, rows: Int32Array.from(covered), entries };
  }
  let everyClause: number[][] = [[]];
  for (const j of range(rows[0].length)) everyClause = everyClause.flatMap((c) => [c, [...c, j]]);
  const candidates = everyClause.map(columnOf);

  const columns: ClauseColumn[] = [];
  for (;;) {
    // 1. Solve the master over the columns so far. A row's dual is the worth of covering it.
    const { duals, value: lpValue } = solveMaster(columns, penalties);
    // 2. Price: find the clause of least reduced cost, here by trying them all.
    const reducedCosts = candidates.map((c) => c.cost - sum(Array.from(c.rows, (i) => duals[i])));
    const best = argmax(reducedCosts.map((cost) => -cost));
    // 3. If it would lower the LP, add its column and repeat.
    if (reducedCosts[best] < -1e-9) {
      columns.push(candidates[best]);
      continue;
    }
    // 4. No clause would, so `lpValue` bounds every DNF. Solve the integer program on the columns.
    const { chosen, cost } = solveInteger(columns, penalties);
    return { clauses: chosen.map(({ clause }) => clause), objective: cost, lpValue };
  }
}
