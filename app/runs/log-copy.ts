/**
 * Removes the columns that the user leaves out from a log's text. The rules are learned from what is
 * left, which is also the folder's copy: so no result can quote those columns, and a rerun agrees.
 */
import Papa from "papaparse";
import { fold, tidy } from "../../eval/logs/text.ts";
import { cached } from "../../lib/cached.ts";
import { blame } from "../../lib/errors.ts";
import { parseJson } from "../../lib/schema.ts";
import { MISSING } from "../../rules/table.ts";
import { decodeText } from "../../eval/logs/parse/bytes.ts";
import { readBytes } from "../load/files.ts";
import type { Run } from "../run.ts";
import { mendNumbers } from "../../eval/logs/parse/json-lines.ts";
import { findHeader, reach, unpadQuotes } from "../../eval/logs/parse/layout.ts";
import { listNameOf } from "../../eval/logs/lists.ts";
import { columnsNamed, findColumn, rejoin } from "../../eval/logs/names.ts";
import {
  type BytesOf,
  type LogFileOptions,
  readLog,
  readLogs,
  readSheet,
  separatorOf,
} from "../../eval/logs/parse/read.ts";
import { rolesIn } from "../../eval/logs/roles.ts";

/** What stands in the copy for a cell of a column. `undefined` leaves it out. */
type Edit = (name: string, cell: unknown, row: number) => unknown;

function editCsv(source: string, delimiter: string, edit: Edit): string {
  const text = unpadQuotes(source.replace(/" +$/, '"'), delimiter);
  const { titles, names } = findHeader(text, delimiter);
  const kept = [...names.keys()].filter((j) => edit(names[j], "", 0) !== undefined);
  const breaksIn = (line: string) => line.split("\n").length;
  const lines: string[] = [];
  // The header is row -1.
  let next = -titles - 1;
  const step = ({ data: cells }: Papa.ParseStepResult<string[]>) => {
    const row = reach(cells) === 0 ? -Infinity : next++;
    const edited = kept.map((j) => (row < 0 ? names[j] : edit(names[j], cells[j], row)));
    const line = Papa.unparse([row < -1 ? cells : edited], { delimiter });
    // Each row stays on its line, by which notices and counter-examples name it.
    lines.push(line + "\n".repeat(Math.max(0, breaksIn(cells.join()) - breaksIn(line))));
  };
  Papa.parse(text, { delimiter, newline: "\n", fastMode: false, step });
  return lines.join("\n");
}

function editJsonLines(text: string, edit: Edit): string {
  let row = -1;
  // An item that is left out of a list becomes null, so that the others keep their names.
  const walk = (name: string, value: unknown): unknown => {
    if (value === null || typeof value !== "object") return edit(name, value, row);
    if (Array.isArray(value)) return value.map((item, i) => walk(`${name}[${i}]`, item));
    const nameOf = (key: string) => `${name}${name && "."}${tidy(key)}`;
    return Object.fromEntries(Object.entries(value).map(([k, item]) => [k, walk(nameOf(k), item)]));
  };
  return text.replace(/^[^\S\n]*\S[^\n]*/gm, (line) => {
    row++;
    return JSON.stringify(walk("", parseJson(mendNumbers(line.trim()))));
  });
}

/** The edits of a log and of its test log. */
function editsFor(path: string, bytesOf: BytesOf, options: LogFileOptions): [Edit, Edit] {
  const { table } = readLog(path, bytesOf, options);
  const ignored = blame(path, () => columnsNamed(table, options.ignore));
  // Given the features, `rolesIn` spares itself their examination.
  const all = table.columns.map(({ name }) => name);
  const roles = blame(path, () => rolesIn(table, { features: all, ...options }));
  const { targets, episode, endings, features } = roles;
  const used = [
    ...targets,
    ...endings,
    ...features,
    ignored.includes(episode!) ? undefined : episode,
  ];
  const editOf = (name: string): ((cell: unknown) => unknown) => {
    const column = findColumn(table, name);
    // The other log may have a column's items where this one has a list, or the reverse.
    const isUsed = used.some(
      (one) => one && (one === column || one.name === name || listNameOf(one.name) === name),
    );
    if (isUsed || !(column ?? options.features)) return (cell) => cell;
    // Beside `x`, an ignored `X` stays as an empty column, or `--ignore X` would come to mean `x`.
    const blank = used.some((one) => one && fold(one.name) === fold(name)) ? "" : undefined;
    return () => blank;
  };
  const editFor = cached(editOf);
  const leaveOut: Edit = (name, cell) => editFor(name)(cell);
  // An ignored column that names the episodes is still needed to hold them out, but its names are not.
  const renumber: Edit = (name, cell, row) => {
    if (name !== episode?.name || used.includes(episode)) return leaveOut(name, cell, row);
    return episode.codes[row] === MISSING ? "" : `e${episode.codes[row]}`;
  };
  return [renumber, leaveOut];
}

/** Reads the logs, and gives their copies. The run records these in place of the originals. */
function copiesOf(run: Run, path: string, options: LogFileOptions): BytesOf {
  const paths = [...new Set([path, options.test ?? path])];
  const files = new Map<string, Uint8Array>();
  const bytesOf = (name: string) =>
    files.get(name) ?? files.set(name, readBytes(run, name)).get(name)!;
  const edits = editsFor(path, bytesOf, options);
  for (const [i, name] of paths.entries()) {
    // The first log has been read, and its faults named.
    if (i > 0) blame(name, () => readSheet(name, bytesOf, options));
    const source = decodeText(bytesOf(name), options.encoding);
    const [separator, text] = [separatorOf(name, source), source.replace(/\r\n?/g, "\n")];
    const edited = separator ? editCsv(text, separator, edits[i]) : editJsonLines(text, edits[i]);
    // The copy is UTF-8, and a byte-order mark overrides `--encoding`.
    files.set(name, Buffer.from(options.encoding ? `\ufeff${edited}` : edited));
    run.provenance?.read.get(name)?.set(name, bytesOf(name));
  }
  return bytesOf;
}

/** The items of a list such as that of `--ignore` that name a column of the copy. */
const stillAmong = (names: readonly string[], items: readonly string[]) =>
  rejoin(items, names).filter((item) => names.some((name) => fold(item) === fold(name)));

/** The logs, read from their copies. A rerun is given the copy itself. */
export function logsInCopy(
  run: Run,
  path: string,
  options: LogFileOptions,
): ReturnType<typeof readLogs> {
  const original = (name: string) => readBytes(run, name);
  if (!options.ignore && !options.features) return readLogs(path, original, options);
  const bytesOf = run.sandbox ? original : copiesOf(run, path, options);
  const namesIn = ({ columns }: { columns: readonly { name: string }[] }) =>
    columns.map(({ name }) => name);
  const text =
    options.text &&
    stillAmong(namesIn(blame(path, () => readSheet(path, bytesOf, options))), options.text);
  const { logs, roles } = readLogs(path, bytesOf, { ...options, text });
  const [ignore, features, keep] = [roles.ignore, roles.features, roles.keep].map(
    (items) => items && stillAmong(namesIn(logs.log.table), items),
  );
  return { logs, roles: { ...roles, ignore, features, keep } };
}
