/** Carries clauses that were learned from other rows over to a problem's own candidates. */
import { argmax } from "../../lib/numbers.ts";
import type { Clause, Condition } from "../condition.ts";
import type { Conjunction, FitProblem } from "./problem.ts";

const kindOf = ([subject, operator, value]: Condition) =>
  JSON.stringify([subject, operator, operator === "<=" || operator === ">" ? 0 : value]);

/** The clauses as literals, with each threshold moved to the nearest cut. A clause that has no match is left out. */
export function seedsIn({ data }: FitProblem, clauses: readonly Clause[]): Conjunction[] {
  if (clauses.length === 0) return [];
  const kinds = data.literals.map(({ condition }) => kindOf(condition));
  const nearest = (condition: Condition): number | undefined => {
    const kind = kindOf(condition);
    const alike = kinds.flatMap((other, l) => (other === kind ? [l] : []));
    const nearness = (l: number) =>
      -Math.abs(Number(data.literals[l].condition[2]) - Number(condition[2]));
    return alike[argmax(alike.map(nearness))];
  };
  return clauses
    .map((clause) => clause.map(nearest))
    .filter((literals) => literals.every((literal) => literal !== undefined))
    .map((literals) => [...new Set(literals)].sort((a, b) => a - b));
}
