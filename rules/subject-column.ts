/** What a condition asks about, in each row of a table. */
import { InputError } from "../lib/errors.ts";
import { clamp } from "../lib/numbers.ts";
import { namesIn, type Subject, valueOfSubject } from "./condition.ts";
import { printLabel, printSubject } from "./print.ts";
import { cellOf, type Column, columnOf, type Table } from "./table.ts";

/** A table's own column, or for a sum, a new one that is named by the sum's text. */
export function subjectColumn(table: Table, subject: Subject): Column {
  if (typeof subject === "string") {
    const column = table.columns.find(({ name }) => name === subject);
    if (column) return column;
    throw new InputError(`the rules ask about "${subject}", which is no feature here`);
  }
  const columns = new Map(namesIn(subject).map((name) => [name, subjectColumn(table, name)]));
  for (const [name, { values }] of columns)
    if (typeof values[0] === "string")
      throw new InputError(`${printLabel(name)} holds categories, so it cannot be in a sum`);
  const cells = Array.from({ length: table.rows }, (_, i) => {
    const sum = valueOfSubject(subject, (name) => cellOf(columns.get(name)!, i));
    // A sum can overflow, and a column cannot.
    return typeof sum === "number" ? clamp(sum, -Number.MAX_VALUE, Number.MAX_VALUE) : sum;
  });
  return columnOf(printSubject(subject), cells);
}
