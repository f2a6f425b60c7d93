/** Integer selection: the best rule set among given clauses, by branch and bound on the master LP. */
import { argmax, sum } from "../../lib/numbers.ts";
import type { Budget } from "./budget.ts";
import { masterOf, type ClauseColumn } from "./master.ts";
import { penaltyFor, cheaper, cutoff, room, clauseSetOf } from "./problem.ts";
import type { FitProblem, ClauseSet, Conjunction } from "./problem.ts";
import { solve, type LinearProgram, type Solution } from "./simplex.ts";

/** Clauses that have been taken, and the program for choosing among those still free. */
interface Node extends LinearProgram {
  readonly columns: readonly ClauseColumn[];
  readonly taken: readonly Conjunction[];
  readonly fixedCost: number;
}

/** What a node inherits: its parent's tight rows, basic clauses and bound. */
interface Start {
  readonly rows: readonly number[];
  readonly basic: readonly ClauseColumn[];
  readonly bound: number;
}

/** Of the clauses that cover the same positives, keeps those that none beats in cost and size. */
function undominated({ data }: FitProblem, columns: readonly ClauseColumn[]): ClauseColumn[] {
  const shortest = new Map<string, number>();
  return [...columns]
    .sort((a, b) => a.cost - b.cost || data.sizeOf(a.clause) - data.sizeOf(b.clause))
    .filter(({ clause, rows }) => {
      const key = rows.join();
      if (data.sizeOf(clause) >= (shortest.get(key) ?? Infinity)) return false;
      shortest.set(key, data.sizeOf(clause));
      return true;
    });
}

/** The weight that a clause would newly cover, less its cost. */
function benefit(
  { limits }: FitProblem,
  penalties: Float64Array,
  { rows, cost }: ClauseColumn,
): number {
  let covered = 0;
  for (let k = limits.length; k < rows.length; k++) covered += penalties[rows[k]];
  return covered - cost;
}

/** Fixes a clause at 1. Its positives are covered, and clauses that no longer fit or help go. */
function take(problem: FitProblem, node: Node, column: ClauseColumn): Node {
  const { data, limits } = problem;
  const taken = [...node.taken, column.clause];
  const [demands, penalties] = [node.demands.slice(), node.penalties.slice()];
  limits.forEach((limit, l) => (demands[l] = -room(data, limit, taken)));
  for (const row of column.rows.subarray(limits.length)) penalties[row] = 0;
  return pruned(problem, {
    ...node,
    demands,
    penalties,
    taken,
    fixedCost: node.fixedCost + column.cost,
  });
}

function pruned(problem: FitProblem, node: Node): Node {
  const { data, limits } = problem;
  const fits = ({ clause }: ClauseColumn) =>
    limits.every((limit, l) => penaltyFor(limit, data.sizeOf(clause)) <= -node.demands[l]);
  const columns = node.columns.filter((c) => fits(c) && benefit(problem, node.penalties, c) > 0);
  return { ...node, columns };
}

/** The Lagrangian bound, which holds for any duals, so even where the LP was cut short. */
const boundOf = (node: Node, { duals, reducedCosts }: Solution): number =>
  node.fixedCost +
  sum(duals.map((dual, row) => dual * node.demands[row])) +
  sum(reducedCosts.map((cost) => Math.min(0, cost)));

/** The best rule set found, and a floor on the cost of any better one among these clauses. */
export function select(
  problem: FitProblem,
  clauses: readonly Conjunction[],
  incumbent: ClauseSet,
  budget: Budget,
): { best: ClauseSet; floor: number } {
  let [best, floor] = [incumbent, Infinity];

  function branch(node: Node, { rows, basic, bound }: Start): void {
    for (;;) {
      const { columns } = node;
      const start = { rows, columns: basic.map((c) => columns.indexOf(c)).filter((j) => j >= 0) };
      const solution = solve(node, budget, start);
      const { weights, reducedCosts, vertex } = solution;
      const own = boundOf(node, solution);
      bound = Math.max(bound, own);
      if (bound >= cutoff(problem, best.cost)) return;

      const rounded = columns.filter((_, j) => weights[j] > 0.5).map(({ clause }) => clause);
      best = cheaper(best, clauseSetOf(problem, [...node.taken, ...rounded], budget));
      const gap = cutoff(problem, best.cost) - own;
      if (bound >= cutoff(problem, best.cost) || columns.length === 0) return;
      if (budget.exhausted) {
        floor = Math.min(floor, bound);
        return;
      }

      // Branch on the clause that contributes most to the LP: first with it, then without.
      const stake = (w: number, j: number) =>
        w > 0 ? w * benefit(problem, node.penalties, columns[j]) : 0;
      const chosen = columns[argmax(weights.map(stake))];
      [rows, basic] = [vertex.rows, vertex.columns.map((j) => columns[j])];
      node = { ...node, columns: columns.filter((c, j) => c !== chosen && reducedCosts[j] < gap) };
      budget.spend(5000 + 3 * sum(columns.map((column) => 30 + column.rows.length)));
      branch(take(problem, node, chosen), { rows, basic, bound });
    }
  }

  const { columns, demands, penalties } = masterOf(problem, clauses, budget);
  const root = {
    columns: undominated(problem, columns),
    demands,
    penalties,
    taken: [],
    fixedCost: 0,
  };
  branch(pruned(problem, root), { rows: [], basic: [], bound: 0 });
  return { best, floor };
}
