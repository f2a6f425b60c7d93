/** Local search on a rule set, for the warm start and after integer selection. */
import { sum } from "../../lib/numbers.ts";
import { beamSearch, type Beam } from "./beam.ts";
import { listBoth, noBits } from "./bits.ts";
import type { Budget } from "./budget.ts";
import { weightsOf } from "./dataset.ts";
import { usedColumns, type Relaxation } from "./master.ts";
import { pricesWith } from "./prices.ts";
import { penaltyFor, cheaper, room, clauseSetOf, without } from "./problem.ts";
import type { FitProblem, ClauseSet, Conjunction } from "./problem.ts";

const BEAM: Beam = { width: 3, sample: 8000, count: 8 };

/** Adds the clause that helps most, by a beam search, and the next best until one overlaps. */
function addClauses(
  problem: FitProblem,
  clauses: readonly Conjunction[],
  seeds: readonly Conjunction[],
  budget: Budget,
): ClauseSet {
  const { data, limits, penalty } = problem;
  let rules = clauseSetOf(problem, clauses, budget);
  if (limits.some((limit) => room(data, limit, clauses) < penaltyFor(limit, 0))) return rules;
  const longest = limits
    .filter(({ perLiteral }) => perLiteral > 0)
    .map((limit) => (room(data, limit, clauses) - limit.perClause) / limit.perLiteral);
  const maxLiterals = Math.min(problem.maxLiterals, ...longest);

  const [uncovered, cover] = [data.positive.of.slice(), noBits(data.rows)];
  for (const clause of clauses) {
    const count = listBoth(data.coverOf(clause, cover), data.positive.rows, data.scratch);
    for (let k = 0; k < count; k++) uncovered[data.scratch[k]] = 0;
  }
  const prices = pricesWith(penalty, weightsOf(uncovered), data.negative);
  for (const found of beamSearch(problem, prices, { ...BEAM, seeds, maxLiterals }, budget)) {
    const more = clauseSetOf(problem, [...rules.clauses, found.clause], budget);
    if (more.cost - rules.cost > 0.9 * found.reducedCost) break;
    rules = more;
  }
  return rules;
}

/** Adds clauses, and replaces each by the best alternative, until the cost stops falling. */
export function improve(problem: FitProblem, start: ClauseSet, budget: Budget): ClauseSet {
  let best = start;
  const gains = (clauses: readonly Conjunction[], ...seeds: Conjunction[]) => {
    if (budget.exhausted) return false;
    const before = best.cost;
    best = cheaper(best, addClauses(problem, clauses, seeds, budget));
    return best.cost < before - problem.tolerance;
  };
  for (let again = true; again;) {
    while (gains(best.clauses));
    again = false;
    for (const clause of best.clauses)
      again = gains(without(best.clauses, clause), clause) || again;
  }
  return best;
}

/** Rounds an LP's solution: takes its clauses by falling weight, if each lowers the cost. */
export function roundOff(
  problem: FitProblem,
  { master, solution }: Relaxation,
  budget: Budget,
): ClauseSet {
  const { data } = problem;
  const penalties = master.penalties.slice();
  const taken: Conjunction[] = [];
  for (const j of usedColumns(solution)) {
    const { clause, rows, cost } = master.columns[j];
    const groups = rows.subarray(problem.limits.length);
    const fits = problem.limits.every(
      (limit) => penaltyFor(limit, data.sizeOf(clause)) <= room(data, limit, taken),
    );
    if (!fits || sum(Array.from(groups, (row) => penalties[row])) <= cost) continue;
    taken.push(clause);
    for (const row of groups) penalties[row] = 0;
  }
  return clauseSetOf(problem, taken, budget);
}
