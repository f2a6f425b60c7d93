/** The rows of a table in which a rule fires. */
import { type Clause, type Formula, satisfies } from "./condition.ts";
import { subjectColumn } from "./subject-column.ts";
import { MISSING, type Table, valueAt } from "./table.ts";

/** 1 in each row where a clause fires. Each condition is tried once for each distinct value. */
export function firing(table: Table, form: Formula["form"], clause: Clause): Uint8Array {
  const fired = new Uint8Array(table.rows).fill(1);
  for (const condition of clause) {
    const column = subjectColumn(table, condition[0]);
    const { values, codes } = column;
    const passes = new Uint8Array(values.length + 1);
    // Shifted by one, so that a missing cell comes first.
    for (let code = MISSING; code < values.length; code++)
      passes[code - MISSING] = Number(
        satisfies(valueAt(column, code), condition) === (form === "dnf"),
      );
    for (let i = 0; i < table.rows; i++) fired[i] &= passes[codes[i] - MISSING];
  }
  return fired;
}
