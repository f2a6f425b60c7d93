/** Tables of raw features. A column keeps each distinct value once, so a long log stays small. */
import { InputError } from "../lib/errors.ts";
import { sortedRows } from "./radix-sort.ts";

/** A cell: a finite number, a category, or null if it is missing. */
export type Value = number | string | null;

/** One situation, by the names of its features. What is absent is missing, and a boolean is its word. */
export type Row = Readonly<Record<string, Value | boolean | undefined>>;

/** The code of a missing cell. */
export const MISSING = -1;

/** A column, whose row i holds `values[codes[i]]`. */
export interface Column {
  readonly name: string;
  /** Distinct, ascending, and either all numbers or all text. Not every one need be in use. */
  readonly values: readonly number[] | readonly string[];
  readonly codes: Int32Array;
}

/** Columns of one length, with distinct names. */
export interface Table {
  readonly rows: number;
  readonly columns: readonly Column[];
}

/** A row's value of a feature. Only the row's own keys count, so any name is an ordinary name. */
export function valueOf(row: Row, name: string): Value {
  const value = Object.hasOwn(row, name) ? row[name] : null;
  if (typeof value === "boolean") return String(value);
  return value === undefined || Number.isNaN(value) ? null : value;
}

/**
 * What a code stands for. Where one `values[code]` meets both numbers and text, V8 boxes every number
 * of the list, which triples its size. It does not for `at`.
 */
export const valueAt = ({ values }: Column, code: number): Value =>
  code === MISSING ? null : values.at(code)!;

/** Whether a column holds numbers. */
export const isNumeric = (column: Column): boolean => typeof valueAt(column, 0) === "number";

/** The cell of a column in row i. */
export const cellOf = (column: Column, i: number): Value => valueAt(column, column.codes[i]);

/** The same in a column of numbers, and NaN if it is missing. */
export const numberIn = (column: Column, i: number): number => Number(cellOf(column, i) ?? NaN);

/** Row i of a table. */
export const rowOf = ({ columns }: Table, i: number): Row =>
  Object.fromEntries(columns.map((column) => [column.name, cellOf(column, i)]));

/**
 * A column of numbers, in which NaN is missing. It sorts them, since a Map of a million numbers is
 * slow and large. It can be given room for its `codes`.
 */
export function numericColumn(
  name: string,
  cells: Float64Array,
  codes: Int32Array = new Int32Array(cells.length),
): Column {
  const { keys, rows } = sortedRows(
    cells,
    indicesWhere(cells.length, (i) => !Number.isNaN(cells[i])),
  );
  codes.fill(MISSING);
  let count = 0;
  for (let i = 0; i < rows.length; i++) {
    if (i === 0 || keys[i] > keys[count - 1]) keys[count++] = keys[i];
    codes[rows[i]] = count - 1;
  }
  // `Array.from` would box each number, and `push` would copy the array as it grows.
  const values = Array<number>(count);
  for (let code = 0; code < count; code++) values[code] = keys[code];
  return { name, values, codes };
}

/** A column of these cells. Text is ordered by its UTF-16 code units, which no locale changes. */
export function columnOf(name: string, cells: readonly Value[]): Column {
  const isText = typeof cells.find((cell) => cell !== null) === "string";
  const fits = (cell: Value) => (isText ? typeof cell === "string" : Number.isFinite(cell));
  if (cells.findIndex((cell) => cell !== null && !fits(cell)) >= 0) {
    throw new InputError(`column "${name}" must hold only finite numbers, or only text`);
  }
  if (!isText)
    return numericColumn(
      name,
      new Float64Array(cells.length).map((_, i) => Number(cells[i] ?? NaN)),
    );
  const values = [...new Set(cells)].filter((cell) => typeof cell === "string").sort();
  const codeOf = new Map<Value, number>();
  values.forEach((value, code) => codeOf.set(value, code));
  const codes = new Int32Array(cells.length).map((_, i) => codeOf.get(cells[i]) ?? MISSING);
  return { name, values, codes };
}

/** A table of rows. Its columns are in the order that their names first appear. */
export function tableOf(rows: readonly Row[]): Table {
  const names = new Set<string>();
  for (const row of rows) for (const name of Object.keys(row)) names.add(name);
  const cells = (name: string) => rows.map((row) => valueOf(row, name));
  return { rows: rows.length, columns: [...names].map((name) => columnOf(name, cells(name))) };
}

/** The indices below `count` that pass a test. A typed array's `filter` takes several times the time and memory. */
export function indicesWhere(count: number, passes: (index: number) => unknown): Int32Array {
  const indices = new Int32Array(count);
  let found = 0;
  for (let i = 0; i < count; i++) if (passes(i)) indices[found++] = i;
  return indices.subarray(0, found);
}

/** Numbers the groups of rows that share a key, from 0, in the order of their first rows. */
export function groupsOf(keys: ArrayLike<number>): { groupOf: Int32Array; groups: number } {
  const { values, codes } = numericColumn("", new Float64Array(keys));
  const numbers = new Int32Array(values.length + 1);
  let groups = 0;
  return { groupOf: codes.map((code) => (numbers[code - MISSING] ||= ++groups) - 1), groups };
}

/** The numbers at these indices. */
export const selectNumbers = (all: ArrayLike<number>, indices: ArrayLike<number>): Float64Array =>
  new Float64Array(indices.length).map((_, i) => all[indices[i]]);

/** The table of the rows with these indices. */
export const selectRows = ({ columns }: Table, indices: ArrayLike<number>): Table => ({
  rows: indices.length,
  columns: columns.map(({ name, values, codes }) => {
    const selected = new Int32Array(indices.length);
    for (let i = 0; i < indices.length; i++) selected[i] = codes[indices[i]];
    return { name, values, codes: selected };
  }),
});
