/** The rows of a table in which a rule fires. */
import { type Clause, type Formula, satisfies } from "./condition.ts";
import { subjectColumn } from "./subject-column.ts";
import type { Table } from "./table.ts";

/** 1 in each row where a clause fires. Each condition is tried once for each distinct value. */
export function firing(table: Table, form: Formula["form"], clause: Clause): Uint8Array {
  const fired = new Uint8Array(table.rows).fill(1);
  for (const condition of clause) {
    const column = subjectColumn(table, condition[0]);
    // Shifted by one, so that a missing cell comes first.
    const passes = Uint8Array.from([null, ...column.values], (value) =>
      Number(satisfies(value, condition) === (form === "dnf")),
    );
    for (let i = 0; i < table.rows; i++) fired[i] &= passes[column.codes[i] + 1];
  }
  return fired;
}
