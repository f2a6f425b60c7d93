/** Reads a log, as people save them, into a table. docs/logs.md says what is read how. */
import { blame, InputError } from "../../lib/errors.ts";
import type { Column, Table } from "../../rules/table.ts";
import { categoriesOf, draftOf, finish, type LogOptions, numbersOf, some } from "./columns.ts";
import { readCsv } from "./csv.ts";
import { readJsonLog } from "./json-lines.ts";
import { fold, type Sheet, shown } from "./sheet.ts";

export type { LogOptions };

/** A log's table, a line on each thing that was passed over or changed, and each row's line. */
export interface Log {
  table: Table;
  notices: string[];
  lineOf: (row: number) => number;
}

/** The column of exactly this name, or else one that differs in letter case and outer spaces. */
export const findColumn = ({ columns }: Table, name: string): Column | undefined =>
  columns.find((column) => column.name === name) ??
  columns.find((column) => fold(column.name) === fold(name));

/** Gives the text of the file with this name: from the disk, or in a page from what was dropped. */
export type TextOf = (path: string) => string;

/** Reads CSV, TSV or JSON Lines. Columns that `like` has too get its name, type and spellings. */
export function readLog(path: string, textOf: TextOf, options: LogOptions = {}, like?: Table): Log {
  return blame(path, () => {
    const sheet = readSheet(path, textOf, options);
    if (sheet.rows === 0 || sheet.columns.length === 0) throw new InputError("it holds no rows");
    const table = typeSheet(sheet, options, like);
    checkNames(table, sheet.notices);
    const unknown = options.text?.find((name) => !findColumn(like ?? table, name));
    if (unknown !== undefined)
      throw new InputError(`it has no column ${shown(unknown)} for --text`);
    return { table, notices: structuredClone(sheet.notices), lineOf: lookUp(sheet.lines) };
  });
}

// Made out here, so that it keeps nothing else of the sheet alive.
const lookUp = (lines: Int32Array) => (row: number) => lines[row];

/** Stable-Baselines3's monitor.csv, with its first line or without, and its progress.csv. */
const TOTALS = /^"?#\{"+t_start|^\W*(index\W+)?r\W+l\W+t[^\w\n]*$|rollout\/ep_rew_mean/m;

function readSheet(path: string, textOf: TextOf, options: LogOptions): Sheet {
  if (/\.(onnx|safetensors)$/i.test(path))
    throw new InputError("it is a model, not a log; give it as --policy");
  if (/\.(zip|pth?|pkl)$/i.test(path)) {
    throw new InputError(
      "it is no table; unpack it, or if it is an agent, use `whyrl python export FILE --env ID --out policy.onnx` and give that as --policy",
    );
  }
  if (/\.(xls[xmb]?|ods|numbers|parquet|gz)$/i.test(path)) {
    throw new InputError("it is a workbook or a packed file; save the table as CSV");
  }
  const text = textOf(path);
  if (
    TOTALS.test(
      text
        .slice(0, 2000)
        .split(/[\r\n]+/, 2)
        .join("\n"),
    )
  ) {
    throw new InputError(
      "it holds totals of episodes, as monitor.csv does, and no states or actions; record those with `whyrl python record`, or give the agent as --policy",
    );
  }
  if (/\.(jsonl?|ndjson)$/i.test(path) || /^\s*(\[\s*)?\{/.test(text)) return readJsonLog(text);
  return readCsv(text, (name) => (options.text ?? []).map(fold).includes(fold(name)));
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
    if (!draft.isNumeric) return finish(draft, categoriesOf(sheet, draft, options), sheet.rows);
    const numbers = numbersOf(sheet, draft, options.decimal ?? draft.mark ?? agreed);
    const odd = draft.spellings.findIndex((text, code) => text && Number(text) !== numbers[code]);
    if (odd >= 0) readings.push(`${shown(draft.spellings[odd])} as ${numbers[odd]}`);
    return finish(draft, numbers, sheet.rows);
  });
  if (readings.length > 0) sheet.notices.push(`numbers: read ${some(readings)}, and so on`);
  return { rows: sheet.rows, columns };
}

/** Names must differ. Those that differ only in letter case, as q and Q may, get a notice. */
function checkNames({ columns }: Table, notices: string[]): void {
  const alike = new Map<string, string[]>();
  for (const { name } of columns) {
    const earlier = alike.get(fold(name)) ?? [];
    if (earlier.includes(name)) {
      throw new InputError(`two columns are named ${shown(name)}; rename one`);
    }
    if (earlier.length > 0) notices.push(`kept ${shown(earlier[0])} and ${shown(name)} apart`);
    alike.set(fold(name), [...earlier, name]);
  }
}
