/** Summarises a log of decisions as rules: picks its features, holds out episodes, and learns. */
import type { Work } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import { printLabel } from "../../rules/print.ts";
import type { Vocabulary } from "../../rules/statement.ts";
import {
  type Column,
  isNumeric,
  MISSING,
  type Row,
  type Table,
  tableOf,
} from "../../rules/table.ts";
import { listNameOf, unpack } from "../logs/lists.ts";
import { columnNamed, findColumn, namesOf } from "../logs/names.ts";
import { episodesOf, type RoleOptions, type Roles, rolesIn } from "../logs/roles.ts";
import { summariseDataset } from "./dimensions.ts";
import type { RuleOptions, RuleSummary } from "./rules.ts";
import {
  type Dataset,
  type Place,
  type PlacedDecisions,
  splitByGroup,
  type TrainTestSplit,
} from "./split.ts";

/** A table with a row for each decision. One from a file also has the rest. */
export interface Log {
  readonly table: Table;
  /** What error messages call it. */
  readonly name?: string;
  /** What its reader skipped or changed. */
  readonly notices?: readonly string[];
  readonly lineOf?: (row: number) => number;
}

/** A decision. A list becomes columns such as `action[0]`. */
export type LoggedRow = Readonly<Record<string, Row[string] | readonly number[]>>;

/** What is summarised. With a `test` log, all of the first is fitted. */
export interface SummarisedLog {
  readonly log: Log | readonly LoggedRow[];
  readonly test?: Log | readonly LoggedRow[];
}

/** How to summarise a log. */
export interface LogSummaryOptions extends RuleOptions, RoleOptions {}

/** A log's rules, and the columns that served as its actions and its features. */
export interface LogSummary extends RuleSummary {
  /** The names of several columns are joined by commas. */
  readonly target: string;
  readonly features: string[];
}

const FEATURES_SHOWN = 100;

function rolesNotice({ targets, features, episode, endings }: Roles): string {
  const more = features.length - FEATURES_SHOWN;
  const shown = [
    ...namesOf(features.slice(0, FEATURES_SHOWN)),
    ...(more > 0 ? [`${more} more`] : []),
  ];
  const marks = namesOf(episode ? [episode] : endings).join(", ");
  return `Target: ${namesOf(targets).join(", ")}. Features: ${shown.join(", ")}.${marks && ` Columns that tell episodes apart: ${marks}.`}`;
}

function flattened(row: LoggedRow): Row {
  if (!Object.values(row).some(Array.isArray)) return row as Row;
  const cells = Object.entries(row).flatMap(([name, cell]) =>
    Array.isArray(cell) ? cell.map((item, i) => [`${name}[${i}]`, item]) : [[name, cell]],
  );
  return Object.fromEntries(cells) as Row;
}

function completed(given: SummarisedLog["log"], name: string) {
  const log: Log =
    "table" in given ? given : { table: blame(name, () => tableOf(given.map(flattened))) };
  if (log.table.rows === 0) throw new InputError(`${name}: it holds no rows`);
  const { lineOf } = log;
  const placeOf = (row: number): Place => (lineOf ? { line: lineOf(row) } : { row });
  return { name, notices: [], ...log, placeOf };
}

type Completed = ReturnType<typeof completed>;

function checkFilled(log: Completed, { name, codes }: Column): void {
  const gap = codes.indexOf(MISSING);
  if (gap < 0) return;
  const place = Object.entries(log.placeOf(gap)).flat().join(" ");
  throw new InputError(`${log.name}: ${place} has no ${printLabel(name)}`);
}

/** The decisions in each dimension, from a log's columns of these names, or from the items of its lists. */
function decisionsIn(
  log: Completed,
  { targets, features }: Roles,
  unpacked?: readonly Column[],
): PlacedDecisions[] {
  const { placeOf } = log;
  const names = [...targets, ...features].map(({ name }) => name);
  const columns = blame(log.name, () => {
    const lacking = names.filter((name) => !findColumn(log.table, name));
    const lists = [...new Set(lacking.map((name) => findColumn(log.table, listNameOf(name))))];
    const items = unpacked ?? lists.flatMap((list) => (list && unpack(list, true)) ?? []);
    const table = { ...log.table, columns: [...log.table.columns, ...items] };
    return names.map((name) => columnNamed(table, name));
  });
  const table = { rows: log.table.rows, columns: columns.slice(targets.length) };
  return columns.slice(0, targets.length).map((actions) => {
    checkFilled(log, actions);
    return { features: table, actions, placeOf };
  });
}

/** Another log's episodes, if it has the columns that mark the first one's. */
function episodesLike({ table }: Completed, { episode, endings }: Roles) {
  return episodesOf({
    episode: episode && findColumn(table, episode.name),
    endings: endings.flatMap(({ name }) => findColumn(table, name) ?? []),
  });
}

function splitsOf(log: Completed, roles: Roles, subject: SummarisedLog, seed: number) {
  const all = decisionsIn(log, roles, [...roles.targets, ...roles.features]);
  const episodes = episodesOf(roles);
  if (subject.test) {
    const test = completed(subject.test, "test");
    const splits = decisionsIn(test, roles).map((side, i) => ({
      train: { ...all[i], episodes },
      test: { ...side, episodes: episodesLike(test, roles) },
    }));
    const words = splits.find(
      (one, i) => roles.quantities.includes(roles.targets[i]) && !isNumeric(one.test.actions),
    );
    if (words)
      throw new InputError(
        `${test.name}: ${printLabel(words.test.actions.name)} must hold numbers`,
      );
    return { splits, notices: test.notices };
  }
  if (roles.episode) checkFilled(log, roles.episode);
  if (episodes) return splitByGroup(all, episodes, "episode", seed);
  const rows = new Int32Array(log.table.rows).map((_, row) => row);
  const { splits, notices } = splitByGroup(all, rows, "row", seed);
  const unmarked = "No column marks episodes, so each row counts as one; --episode can name one.";
  return { splits, notices: [unmarked, ...notices] };
}

/** The actions and categories in the rows. It is open, since rules may name what no row has. */
function vocabularyOf(splits: readonly TrainTestSplit[]): Vocabulary {
  const valuesOf = (a: Column, b: Column) => [...new Set([...a.values, ...b.values])];
  const [{ train, test = train, isReal }] = splits;
  const kinds = train.features.columns.map((column, j) => [
    column.name,
    typeof column.values[0] === "string" ? valuesOf(column, test.features.columns[j]) : "number",
  ]);
  const common = { kinds: Object.fromEntries(kinds) as Vocabulary["kinds"], open: true };
  if (splits.length === 1 && !isReal)
    return { ...common, actions: valuesOf(train.actions, test.actions) };
  return {
    ...common,
    actions: splits.map((one) => one.train.actions.name),
    dimensions: splits.map((one) =>
      one.isReal ? "number" : valuesOf(one.train.actions, (one.test ?? one.train).actions),
    ),
  };
}

/** The decisions in a log, as training rows and test rows. */
export function loggedDecisions(
  subject: SummarisedLog,
  options: LogSummaryOptions,
  chooseRoles = rolesIn,
): Dataset {
  const log = completed(subject.log, "log");
  const roles = blame(log.name, () => chooseRoles(log.table, options));
  const divided = splitsOf(log, roles, subject, options.seed ?? 0);
  const splits = divided.splits.map((split, i) => ({
    ...split,
    isReal: roles.quantities.includes(roles.targets[i]),
  }));
  const notices = [...log.notices, rolesNotice(roles), ...roles.notices, ...divided.notices];
  return { splits, vocabulary: vocabularyOf(splits), notices };
}

/** What `whyrl rules FILE` does. */
export function* summariseLog(
  subject: SummarisedLog,
  { target, episode, features, ignore, keep, text, ...options }: LogSummaryOptions = {},
): Work<LogSummary> {
  const seed = blame("seed", () => check(wholeNumber(0), options.seed ?? 0));
  const roles = { target, episode, features, ignore, keep, text, ranges: options.ranges };
  const dataset = loggedDecisions(subject, { ...roles, seed });
  return {
    ...(yield* summariseDataset(dataset, options)),
    target: dataset.splits.map(({ train }) => train.actions.name).join(),
    features: dataset.splits[0].train.features.columns.map(({ name }) => name),
  };
}
