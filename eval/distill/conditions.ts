/** Improves a stage's conditions one at a time, each on the rows that it alone decides. */
import { range, sum } from "../../lib/numbers.ts";
import { firing } from "../../rules/firing.ts";
import { type Clause, type Condition, type Formula, namesIn } from "../../rules/condition.ts";
import { type Sum, sumsBetween } from "../../rules/learner/sums.ts";
import { subjectColumn } from "../../rules/subject-column.ts";
import type { Table } from "../../rules/table.ts";

/** The rows of a stage. A row's gain is how much less regret its positive side has than its negative one. */
export interface Gains {
  readonly table: Table;
  readonly gains: Float64Array;
}

/** For each rule's conditions, the rows where its other conditions pass and no other rule fires. */
function decidedBy({ form, clauses }: Formula, table: Table) {
  const rows = range(table.rows);
  const passes = clauses.map((clause) => clause.map((one) => firing(table, form, [one])));
  const fired = passes.map((own) => rows.map((i) => Number(own.every((bits) => bits[i]))));
  const firings = rows.map((i) => sum(fired.map((bits) => bits[i])));
  const decided = passes.map((own, k) =>
    own.map((free) =>
      rows.filter(
        (i) => firings[i] === fired[k][i] && own.every((bits) => bits === free || bits[i]),
      ),
    ),
  );
  return { decided, uncovered: rows.filter((i) => firings[i] === 0) };
}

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

/** `x > 1 and x <= 2` as `x == 2`, where the column has only whole numbers. */
function withEqualities(clause: Clause, table: Table): Clause {
  const isWhole = (name: string) => subjectColumn(table, name).values.every(Number.isInteger);
  const closes = ([name, operator, low]: Condition, [other, closing, high]: Condition) =>
    typeof name === "string" &&
    name === other &&
    [operator, closing].join() === ">,<=" &&
    Math.floor(Number(high)) - Math.floor(Number(low)) === 1 &&
    isWhole(name);
  return clause
    .filter((one) => !clause.some((other) => closes(one, other)))
    .map((one) =>
      clause.some((other) => closes(other, one)) ? [one[0], "==", Math.floor(Number(one[2]))] : one,
    );
}

/** The formula, easier to read. Each threshold loses as many digits as it can for `slack` more regret. */
export function rounded(formula: Formula, { table, gains }: Gains, slack: number): Formula {
  const { form } = formula;
  const { decided } = decidedBy(formula, table);
  const round = (condition: Condition, rows: readonly number[]): Condition => {
    const [subject, operator, exact] = condition;
    if (typeof exact !== "number" || operator === "==") return condition;
    const { values, codes } = subjectColumn(table, subject);
    const isBelow = (i: number, cut: number) => Number(Number(values[codes[i]]) <= cut);
    const sign = operator === "<=" ? 1 : -1;
    const lossAt = (cut: number) =>
      sign * sum(rows.map((i) => gains[i] * (isBelow(i, exact) - isBelow(i, cut))));
    const shorter = [0, ...range(6).map((digits) => Number(exact.toPrecision(digits + 1)))];
    return [subject, operator, shorter.find((cut) => lossAt(cut) <= slack) ?? exact];
  };
  const clauses = formula.clauses.map((clause, k) =>
    clause.map((one, j) => round(one, decided[k][j])),
  );
  return {
    form,
    clauses: form === "dnf" ? clauses.map((one) => withEqualities(one, table)) : clauses,
  };
}
