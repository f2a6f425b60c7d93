/** Makes a stage's conditions easier to read, each at little cost on the rows that it alone decides. */
import { range, sum } from "../../lib/numbers.ts";
import type { Clause, Condition, Formula } from "../../rules/condition.ts";
import { subjectColumn } from "../../rules/subject-column.ts";
import type { Table } from "../../rules/table.ts";
import { decidedBy, type Gains } from "./decided.ts";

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
