/** Finds a log's actions: one column, or one for each dimension, and whether each is a quantity. */
import { InputError } from "../../lib/errors.ts";
import { printLabel } from "../../rules/print.ts";
import { MOST_LABELS } from "../../rules/stages.ts";
import { type Column, isNumeric, type Table } from "../../rules/table.ts";
import { isWhole, MAX_CATEGORIES } from "./evidence.ts";
import { suggests } from "./hints.ts";
import { unpack } from "./lists.ts";
import { columnNamed, findColumn, namesOf, rejoin, without } from "./names.ts";
import { firstFew, fold } from "./text.ts";

/** What follows a name in those of its parts: a number, or a key of JSON; and else a word. */
const SUFFIXES = [/^([ _]?\d+|(\[\d+])+|\..+)$/, /^[ _]./];

/** The columns that spell out one value: `action_0` and `action_1`, `action[0]`, or `action_steer`. */
function partsOf({ columns }: Table, stem: string): Column[] {
  const start = fold(stem);
  const suffixOf = ({ name }: Column) =>
    fold(name).startsWith(start) ? fold(name).slice(start.length) : "";
  const isBeside = (one: Column) => suggests.past(one) || suggests.rewardOrOutput(one);
  const candidates = columns.filter((column) => !isBeside(column));
  const parts = SUFFIXES.map((suffix) => candidates.filter((one) => suffix.test(suffixOf(one))));
  // Numbered columns go by their numbers, wherever they stand.
  const numberOf = (column: Column) => Number(/^\W?_?(\d+)/.exec(suffixOf(column))?.[1] ?? 0);
  return parts.find(({ length }) => length > 0)?.sort((a, b) => numberOf(a) - numberOf(b)) ?? [];
}

/** The columns whose names make them the dimensions of an action. */
export const namedDimensions = (table: Table): Column[] =>
  ["action", "actions", "act"]
    .map((stem) => partsOf(table, stem))
    .find(({ length }) => length > 0) ?? [];

/** The columns of actions: those that are given, or else the only ones whose names say so. */
export function targetsOf(table: Table, given?: string | readonly string[]): Column[] {
  if (given !== undefined) {
    const names = table.columns.map(({ name }) => name);
    const items = rejoin(typeof given === "string" ? given.split(",") : given, names);
    const found = items.flatMap((item) => {
      const parts = findColumn(table, item) ? [] : partsOf(table, item);
      return parts.length > 0 ? parts : [columnNamed(table, item)];
    });
    if (found.length > 0) return [...new Set(found)];
  }
  const action = findColumn(table, "action");
  if (action) return [action];
  const usual = ["actions", "label"].flatMap((name) => findColumn(table, name) ?? []);
  if (usual.length === 0) {
    const found = namedDimensions(table);
    if (found.length > 0) return found;
    throw new InputError("name the column of actions with --target");
  }
  const rivals = without(table.columns, usual).filter(
    (column) => suggests.action(column) && !suggests.past(column),
  );
  const choices = findColumn(table, "label") ? [...rivals, ...usual] : usual;
  if (choices.length === 1) return choices;
  throw new InputError(
    `${firstFew(namesOf(choices))} may each be the actions; name one with --target`,
  );
}

/** Whether a column of actions is a quantity: it has many values, and not only whole ones. */
export function isQuantity(column: Column, ranges?: number): boolean {
  if (!isNumeric(column)) return false;
  const { name, values } = column;
  if (ranges !== undefined || (values.length > MAX_CATEGORIES && !isWhole(column))) return true;
  if (values.length <= MOST_LABELS) return false;
  throw new InputError(
    `${printLabel(name)} has ${values.length} distinct values; rules choose among at most ${MOST_LABELS} actions, so if it is a quantity, give --ranges`,
  );
}

/** The dimensions in a column of actions. Cells such as `[1]` and `(0, 1)` name discrete actions. */
export function dimensionsIn(target: Column, ranges?: number): Column[] {
  const isVaried = target.values.length > MAX_CATEGORIES;
  const mayBeLists = isVaried || target.values.some((value) => /^[\w.]*\(?\[/.test(String(value)));
  const items = mayBeLists ? unpack(target, isVaried) : undefined;
  return items && (items.length > 1 || isQuantity(items[0], ranges)) ? items : [target];
}
