/** Reads a log, as people save them, into a table. docs/logs.md says what is read how. */
import { firstFew, fold, quoted, tidy } from "../text.ts";
import type { RoleOptions } from "../roles.ts";
import type { Log } from "../../summary/log.ts";
import { blame, InputError } from "../../../lib/errors.ts";
import type { Table } from "../../../rules/table.ts";
import { decodeText } from "./bytes.ts";
import { categoriesOf, columnFrom, draftOf, type LogOptions, numbersOf } from "./columns.ts";
import { lacksSpellings, namedMissing } from "./columns.ts";
import { linesOf, readCsv } from "./csv.ts";
import { readJsonLog } from "./json-lines.ts";
import { findSeparator } from "./layout.ts";
import { columnsNamed, findColumn, isListed } from "../names.ts";
import { refuseOtherFile, refuseTotals } from "./other-files.ts";
import type { NeedsSpelling, Sheet } from "./sheet.ts";

export type { LogOptions };

/** How to read a log, what its columns are, and the path of any log to test on. */
export interface LogFileOptions extends LogOptions, RoleOptions {
  readonly test?: string;
}

/** Gives the bytes of the file with this name: from the disk, or in a page from what was dropped. */
export type BytesOf = (path: string) => Uint8Array;

/** Reads CSV, TSV or JSON Lines. Columns that `like` has too get its name, type and spellings. */
export function readLog(
  path: string,
  bytesOf: BytesOf,
  options: LogOptions = {},
  like?: Table,
): Required<Log> {
  return blame(path, () => {
    const sheet = readSheet(path, bytesOf, options, like);
    if (sheet.rows === 0 || sheet.columns.length === 0) throw new InputError("it holds no rows");
    const table = typeSheet(sheet, options, like);
    checkNames(table, sheet.notices);
    blame("--text", () => columnsNamed(like ?? table, options.text));
    const notices = structuredClone(sheet.notices);
    return { table, name: path, notices, lineOf: lookUp(sheet.lines) };
  });
}

/** A log and any test log, with the options on their columns, as `summariseLog` takes them. */
export function readLogs(path: string, bytesOf: BytesOf, options: LogFileOptions) {
  const read = (name: string, like?: Table) => {
    const log = readLog(name, bytesOf, options, like);
    // Notices are stored and shared, so they leave out the folders of the log's path.
    const file = name.replace(/^.*[\\/]/s, "");
    return { ...log, notices: log.notices.map((notice) => `${file}: ${notice}`) };
  };
  const log = read(path);
  const { test, target, ranges, episode, features, ignore, keep, text } = options;
  return {
    logs: { log, test: test === undefined ? undefined : read(test, log.table) },
    roles: { target, ranges, episode, features, ignore, keep, text },
  };
}

// A closure made inside `readLog` would keep the whole sheet in memory.
const lookUp = (lines: Int32Array) => (row: number) => lines[row];

const NOT_TEXT =
  'give its encoding, such as --encoding windows-1252, or save it from Excel as "CSV UTF-8"';

function textOf(path: string, bytesOf: BytesOf, options: LogOptions): string {
  // By its name first, so that a large file is not read only to be refused.
  refuseOtherFile(path);
  const bytes = bytesOf(path);
  refuseOtherFile(path, bytes);
  const text = decodeText(bytes, options.encoding, NOT_TEXT);
  refuseTotals(text);
  return text;
}

const isJson = (path: string, text: string) =>
  /\.(jsonl?|ndjson)$/i.test(path) || /^\s*(\[\s*)?\{/.test(text);

/** The separator of a log's cells. JSON Lines has none. */
export const separatorOf = (path: string, text: string): string | undefined =>
  isJson(path, text) ? undefined : findSeparator(linesOf(text));

/** A log's cells, before they have types. If a column turns out to need every spelling, it reads twice. */
export function readSheet(
  path: string,
  bytesOf: BytesOf,
  options: LogOptions,
  like?: Table,
): Sheet {
  const text = textOf(path, bytesOf, options);
  const parse = (needsSpelling: NeedsSpelling) =>
    isJson(path, text)
      ? readJsonLog(text, needsSpelling)
      : readCsv(text, needsSpelling, (name) => isListed(options.text, name));
  const sheet = parse(spellingsNeeded(options));
  const lacking = sheet.columns
    .filter((raw) => lacksSpellings(raw, options, like && findColumn(like, raw.name)))
    .map(({ name }) => name);
  return lacking.length === 0 ? sheet : parse(spellingsNeeded(options, lacking));
}

/** Spells the cells that `--missing` names, which a notice quotes, and all those of some columns. */
function spellingsNeeded(options: LogOptions, names: readonly string[] = []): NeedsSpelling {
  const isGiven = options.missing && namedMissing(options);
  return ({ name }, cell) => names.includes(name) || !!isGiven?.(tidy(String(cell)));
}

function typeSheet(sheet: Sheet, options: LogOptions, like?: Table): Table {
  const drafts = sheet.columns.map((raw) =>
    draftOf(sheet, raw, options, like && findColumn(like, raw.name)),
  );
  // A column that shows no decimal mark takes the one on which the others agree.
  const marks = new Set(drafts.flatMap(({ mark }) => mark ?? []));
  const [agreed] = marks.size === 1 ? marks : [];
  const readings: string[] = [];
  const columns = drafts.map((draft) => {
    if (!draft.isNumeric) return columnFrom(draft, categoriesOf(sheet, draft, options), sheet.rows);
    const numbers = numbersOf(sheet, draft, options.decimal ?? draft.mark ?? agreed);
    const odd = draft.spellings.findIndex((text, code) => text && Number(text) !== numbers[code]);
    if (odd >= 0) readings.push(`${quoted(draft.spellings[odd])} as ${numbers[odd]}`);
    return columnFrom(draft, numbers, sheet.rows);
  });
  if (readings.length > 0) sheet.notices.push(`numbers: read ${firstFew(readings)}, and so on`);
  return { rows: sheet.rows, columns };
}

/** Names must differ. Those that differ only in letter case, as q and Q may, get a notice. */
function checkNames({ columns }: Table, notices: string[]): void {
  const alike = new Map<string, string[]>();
  for (const { name } of columns) {
    const earlier = alike.get(fold(name)) ?? [];
    if (earlier.includes(name)) {
      throw new InputError(`two columns are named ${quoted(name)}; rename one`);
    }
    if (earlier.length > 0) notices.push(`kept ${quoted(earlier[0])} and ${quoted(name)} apart`);
    alike.set(fold(name), [...earlier, name]);
  }
}
