/** Finds the columns that an option names. */
import { InputError } from "../../lib/errors.ts";
import { printLabel } from "../../rules/print.ts";
import type { Column, Table } from "../../rules/table.ts";
import { fold } from "./text.ts";

/** The column of exactly this name, or else one that differs in letter case and outer spaces. */
export const findColumn = ({ columns }: Table, name: string): Column | undefined =>
  columns.find((column) => column.name === name) ??
  columns.find((column) => fold(column.name) === fold(name));

/** As `findColumn`, but the column must be there. */
export function columnNamed(table: Table, name: string): Column {
  const column = findColumn(table, name);
  if (column) return column;
  const names = table.columns.slice(0, 30).map(({ name }) => printLabel(name));
  throw new InputError(`there is no column ${printLabel(name)}; it has ${names.join(", ")}`);
}

/** A form of a name that is unchanged by quoting it, or by splitting it at commas and trimming. */
const keyOf = (name: string): string => fold(name).replace(/ ?, ?/g, ",").replace(/^"|"$/g, "");

/** Rejoins the items of a comma-separated list that together spell a column's name. */
export function rejoin(items: readonly string[], names: readonly string[]): string[] {
  const withCommas = names.filter((name) => name.includes(","));
  const widthOf = (name: string) => name.split(",").length;
  withCommas.sort((a, b) => widthOf(b) - widthOf(a));
  const joined: string[] = [];
  for (let i = 0; i < items.length;) {
    const name = withCommas.find(
      (name) => keyOf(name) === keyOf(items.slice(i, i + widthOf(name)).join()),
    );
    joined.push(name ?? items[i]);
    i += name ? widthOf(name) : 1;
  }
  return joined;
}

/** Whether a list such as that of `--text` holds this name. */
export const isListed = (items: readonly string[] | undefined, name: string): boolean =>
  rejoin(items ?? [], [name]).some((item) => fold(item) === fold(name));

/** The columns of a list such as that of `--ignore`. */
export function columnsNamed(table: Table, items: readonly string[] = []): Column[] {
  const names = table.columns.map(({ name }) => name);
  return rejoin(items, names).map((name) => columnNamed(table, name));
}

/** The columns' names, as rule text writes them. */
export const namesOf = (columns: readonly Column[]): string[] =>
  columns.map(({ name }) => printLabel(name));

/** The columns that are in none of the other lists. */
export function without(
  columns: readonly Column[],
  ...lists: (readonly (Column | undefined)[])[]
): Column[] {
  const gone = new Set(lists.flat());
  return columns.filter((column) => !gone.has(column));
}
