/** Sums that may improve a stage, each fitted on the rows that one condition alone decides. */
import { range } from "../../lib/numbers.ts";
import { type Formula, namesIn } from "../../rules/condition.ts";
import { type Sum, sumsBetween } from "../../rules/learner/sums.ts";
import { decidedBy, type Gains } from "./decided.ts";

/**
 * Candidates for the next fit: a formula's own sums, and new ones in the place of each condition and
 * for one more rule. So sums can follow a boundary that bends, which no single regression does.
 */
export function sumsNear(formula: Formula, { table, gains }: Gains): Sum[] {
  const sumsIn = (rows: readonly number[]) => {
    const [positive, negative] = range(2).map(() => new Float64Array(table.rows));
    for (const i of rows) (gains[i] > 0 ? positive : negative)[i] = Math.abs(gains[i]);
    return sumsBetween(table, positive, negative);
  };
  const { decided, uncovered } = decidedBy(formula, table);
  const replacements = formula.clauses.flatMap((clause, k) =>
    clause.flatMap(([subject], j) => {
      // Each candidate costs time, so a condition changes by a few terms in a round.
      const size = namesIn(subject).length;
      const near = sumsIn(decided[k][j]).filter(({ length }) => Math.abs(length - size) <= 2);
      return typeof subject === "string" ? near : [subject, ...near];
    }),
  );
  return [...replacements, ...sumsIn(uncovered)];
}
