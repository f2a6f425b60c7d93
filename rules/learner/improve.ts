/** Local search on a rule set. It gives the LP a start, and mends what selection leaves. */
import { sum } from "../../lib/numbers.ts";
import { beamSearch, type Beam } from "./beam.ts";
import { listBoth, noBits } from "./bits.ts";
import type { Budget } from "./budget.ts";
import { weightsOf } from "./dataset.ts";
import { usedColumns, type Relaxation } from "./master.ts";
import { pricesWith } from "./prices.ts";
import { charge, cheaper, room, termSetOf, without } from "./problem.ts";
import type { Problem, TermSet, Term } from "./problem.ts";

const BEAM: Beam = { width: 3, sample: 8000, count: 8 };

/** Adds the clause that helps most, by a beam search, and the next best until one overlaps. */
function addClauses(
  problem: Problem,
  terms: readonly Term[],
  seeds: readonly Term[],
  budget: Budget,
): TermSet {
  const { data, limits, penalty } = problem;
  let rules = termSetOf(problem, terms, budget);
  if (limits.some((limit) => room(limit, terms) < charge(limit, 0))) return rules;
  const longest = limits
    .filter(({ perLiteral }) => perLiteral > 0)
    .map((limit) => (room(limit, terms) - limit.perClause) / limit.perLiteral);
  const maxLiterals = Math.min(problem.maxLiterals, ...longest);

  const [uncovered, cover] = [data.positive.of.slice(), noBits(data.rows)];
  for (const term of terms) {
    const count = listBoth(data.coverOf(term, cover), data.positive.rows, data.scratch);
    for (let k = 0; k < count; k++) uncovered[data.scratch[k]] = 0;
  }
  const prices = pricesWith(penalty, weightsOf(uncovered), data.negative);
  for (const found of beamSearch(problem, prices, { ...BEAM, seeds, maxLiterals }, budget)) {
    const more = termSetOf(problem, [...rules.terms, found.term], budget);
    if (more.cost - rules.cost > 0.9 * found.reducedCost) break;
    rules = more;
  }
  return rules;
}

/** Replaces each clause by the best that the others leave room for, and adds more, while it pays. */
export function improve(problem: Problem, start: TermSet, budget: Budget): TermSet {
  let best = start;
  const gains = (terms: readonly Term[], ...seeds: Term[]) => {
    if (budget.exhausted) return false;
    const before = best.cost;
    best = cheaper(best, addClauses(problem, terms, seeds, budget));
    return best.cost < before - problem.tolerance;
  };
  for (let again = true; again;) {
    while (gains(best.terms));
    again = false;
    for (const term of best.terms) again = gains(without(best.terms, term), term) || again;
  }
  return best;
}

/** Rounds an LP's solution: its clauses are taken from the largest weight down, if they pay. */
export function roundOff(
  problem: Problem,
  { master, solution }: Relaxation,
  budget: Budget,
): TermSet {
  const penalties = master.penalties.slice();
  const taken: Term[] = [];
  for (const j of usedColumns(solution)) {
    const { term, rows, cost } = master.columns[j];
    const groups = rows.subarray(problem.limits.length);
    const fits = problem.limits.every((limit) => charge(limit, term.length) <= room(limit, taken));
    if (!fits || sum(Array.from(groups, (row) => penalties[row])) <= cost) continue;
    taken.push(term);
    for (const row of groups) penalties[row] = 0;
  }
  return termSetOf(problem, taken, budget);
}
