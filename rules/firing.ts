/** The rows of a table in which a rule fires. */
import { type Clause, type Condition, type Formula, satisfies } from "./condition.ts";
import { subjectColumn } from "./subject-column.ts";
import { type Column, MISSING, type Table, valueAt } from "./table.ts";

/** How many of a column's values lie below a condition's, by binary search. */
function countBelow(column: Column, [subject, , value]: Condition): number {
  let [low, high] = [0, column.values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (satisfies(valueAt(column, middle), [subject, "<", value])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** 1 in each row where a clause fires. */
export function firing(table: Table, form: Formula["form"], clause: Clause): Uint8Array {
  const fired = new Uint8Array(table.rows).fill(1);
  for (const condition of clause) {
    const column = subjectColumn(table, condition[0]);
    const [{ values, codes }, below] = [column, countBelow(column, condition)];
    // A condition has one answer for a missing cell, and one each below, at and above its own value.
    const passes = new Uint8Array(values.length + 1);
    for (const code of [MISSING, 0, below, below + 1].filter((code) => code < values.length)) {
      const holds = satisfies(valueAt(column, code), condition);
      passes.fill(Number(holds === (form === "dnf")), code - MISSING);
    }
    for (let i = 0; i < table.rows; i++) fired[i] &= passes[codes[i] - MISSING];
  }
  return fired;
}
