/** What a condition asks about, in each row of a table. */
import { InputError } from "../lib/errors.ts";
import { clamp } from "../lib/numbers.ts";
import type { Subject } from "./condition.ts";
import { printLabel, printSubject } from "./print.ts";
import { type Column, numberIn, numericColumn, type Table, valueAt } from "./table.ts";

function columnNamed({ columns }: Table, name: string): Column {
  const column = columns.find((one) => one.name === name);
  if (column) return column;
  throw new InputError(`the rules ask about "${name}", which is no feature here`);
}

/** `valueOfSubject` for every row at once, to the same bits. NaN is missing. */
function numbersOf(table: Table, subject: Subject): Float64Array {
  const numbers = new Float64Array(table.rows);
  if (typeof subject === "string") {
    const column = columnNamed(table, subject);
    if (typeof valueAt(column, 0) === "string")
      throw new InputError(`${printLabel(subject)} holds categories, so it cannot be in a sum`);
    for (let i = 0; i < numbers.length; i++) numbers[i] = numberIn(column, i);
    return numbers;
  }
  for (const { weight, of, abs, divisor = 1 } of subject) {
    const own = of === undefined ? new Float64Array(table.rows).fill(1) : numbersOf(table, of);
    for (let i = 0; i < numbers.length; i++)
      numbers[i] += (weight * (abs ? Math.abs(own[i]) : own[i])) / divisor;
  }
  return numbers;
}

/** A table's own column, or for a sum, a new one that is named by the sum's text. */
export function subjectColumn(table: Table, subject: Subject): Column {
  if (typeof subject === "string") return columnNamed(table, subject);
  const sums = numbersOf(table, subject);
  // A sum can overflow, and a column cannot.
  for (let i = 0; i < sums.length; i++)
    sums[i] = clamp(sums[i], -Number.MAX_VALUE, Number.MAX_VALUE);
  return numericColumn(printSubject(subject), sums);
}
