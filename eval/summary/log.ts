/** Summarises a log of decisions as rules: picks its features, holds out episodes, and learns. */
import type { Work } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { range } from "../../lib/numbers.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import { printLabel } from "../../rules/print.ts";
import type { Vocabulary } from "../../rules/statement.ts";
import { type Column, MISSING, type Row, type Table, tableOf } from "../../rules/table.ts";
import { columnNamed, namesOf } from "../logs/names.ts";
import { episodesOf, type RoleOptions, type Roles, rolesIn } from "../logs/roles.ts";
import { type RuleOptions, type RuleSummary, summariseSplit } from "./rules.ts";
import { type Place, type PlacedDecisions, splitByGroup, type TrainTestSplit } from "./split.ts";

/** A table with a row for each decision. One from a file also has the rest. */
export interface Log {
  readonly table: Table;
  /** What error messages call it. */
  readonly name?: string;
  /** What its reader skipped or changed. */
  readonly notices?: readonly string[];
  readonly lineOf?: (row: number) => number;
}

/** What is summarised. With a `test` log, all of the first is fitted. */
export interface SummarisedLog {
  readonly log: Log | readonly Row[];
  readonly test?: Log | readonly Row[];
}

/** How to summarise a log. */
export interface LogSummaryOptions extends RuleOptions, RoleOptions {}

/** A log's rules, and the columns that served as its actions and its features. */
export interface LogSummary extends RuleSummary {
  readonly target: string;
  readonly features: string[];
}

const FEATURES_SHOWN = 100;

function rolesNotice({ target, features, episode, endings }: Roles): string {
  const more = features.length - FEATURES_SHOWN;
  const shown = [
    ...namesOf(features.slice(0, FEATURES_SHOWN)),
    ...(more > 0 ? [`${more} more`] : []),
  ];
  const marks = namesOf(episode ? [episode] : endings).join(", ");
  return `Target: ${printLabel(target.name)}. Features: ${shown.join(", ")}.${marks && ` Episodes: by ${marks}.`}`;
}

function completed(given: SummarisedLog["log"], name: string) {
  const log: Log = "table" in given ? given : { table: blame(name, () => tableOf(given)) };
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

function decisionsIn(log: Completed, { target, features }: Roles): PlacedDecisions {
  const { table, placeOf } = log;
  const [actions, ...columns] = blame(log.name, () =>
    [target, ...features].map(({ name }) => columnNamed(table, name)),
  );
  checkFilled(log, actions);
  return { features: { rows: table.rows, columns }, actions, placeOf };
}

/** The decisions in a log, as training rows and test rows. */
export function loggedDecisions(
  subject: SummarisedLog,
  options: LogSummaryOptions,
  chooseRoles = rolesIn,
): TrainTestSplit {
  const log = completed(subject.log, "log");
  const roles = blame(log.name, () => chooseRoles(log.table, options));
  const all = decisionsIn(log, roles);
  const notices = [...log.notices, rolesNotice(roles), ...roles.notices];
  if (subject.test) {
    const test = completed(subject.test, "test");
    return { train: all, test: decisionsIn(test, roles), notices: [...notices, ...test.notices] };
  }
  if (roles.episode) checkFilled(log, roles.episode);
  const episodes = episodesOf(roles);
  if (!episodes)
    notices.push("No column marks episodes, so each row counts as one; --episode can name one.");
  const groups = episodes ?? Int32Array.from(range(log.table.rows));
  const split = splitByGroup(all, groups, episodes ? "episode" : "row", options.seed ?? 0);
  return { ...split, notices: [...notices, ...split.notices] };
}

/** The actions and categories in the rows. It is open, since rules may name what no row has. */
function vocabularyOf({ train, test = train }: TrainTestSplit): Vocabulary {
  const valuesOf = (a: Column, b: Column) => [...new Set([...a.values, ...b.values])];
  const kinds = train.features.columns.map((column, j) => [
    column.name,
    typeof column.values[0] === "string" ? valuesOf(column, test.features.columns[j]) : "number",
  ]);
  return {
    actions: valuesOf(train.actions, test.actions),
    kinds: Object.fromEntries(kinds) as Vocabulary["kinds"],
    open: true,
  };
}

/** What `whyrl rules FILE` does. */
export function* summariseLog(
  subject: SummarisedLog,
  { target, episode, features, ignore, keep, text, ...options }: LogSummaryOptions = {},
): Work<LogSummary> {
  const seed = blame("seed", () => check(wholeNumber(0), options.seed ?? 0));
  const split = loggedDecisions(subject, { target, episode, features, ignore, keep, text, seed });
  return {
    ...(yield* summariseSplit(split, vocabularyOf(split), options)),
    target: split.train.actions.name,
    features: split.train.features.columns.map(({ name }) => name),
  };
}
