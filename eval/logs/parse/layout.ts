/** Where the table lies in a delimited file, judged by its first rows. */
import Papa from "papaparse";
import { tidy } from "../text.ts";
import { InputError } from "../../../lib/errors.ts";
import { argmax } from "../../../lib/numbers.ts";
import { isNumeral } from "./numerals.ts";

/** Commas come after the others and lose a tie, as they may be decimal commas. */
const SEPARATORS = ["\t", ";", "|", ","];

type Rows = readonly (readonly string[])[];

/** Takes away spaces before quoted cells: papaparse sees a quote only at the very start of a cell. */
export function unpadQuotes(text: string, separator: string): string {
  const start = `(?<=^|[\\${separator}])[ \u00a0]`;
  if (!text.includes('"') || !new RegExp(`${start}+"`, "m").test(text)) return text;
  return text.replace(new RegExp(`${start}*("[^"]*(?:""[^"]*)*")`, "gm"), "$1");
}

const startOf = (text: string) => text.slice(0, 1 << 20);

function firstRows(text: string, delimiter: string): Rows {
  const { data } = Papa.parse<string[]>(startOf(text), { delimiter, newline: "\n", preview: 200 });
  return data.filter((cells) => reach(cells) > 0).map((cells) => cells.map(tidy));
}

/** The number of cells up to the last that is not empty. */
export const reach = (cells: readonly string[]): number =>
  cells.findLastIndex((cell) => cell.trim() !== "") + 1;

/** The commonest of some widths, and how often it occurs. The widest wins a tie. */
function commonest(widths: number[]): { width: number; count: number } {
  widths.sort((a, b) => b - a);
  const counts = widths.map((width) => widths.lastIndexOf(width) - widths.indexOf(width) + 1);
  return { width: widths[argmax(counts)] ?? 0, count: Math.max(0, ...counts) };
}

/** The separator that Excel's `sep=` line names, or else the one that parts most rows alike. */
export function findSeparator(text: string): string {
  const agreement = SEPARATORS.map((separator) => {
    const widths = firstRows(unpadQuotes(startOf(text), separator), separator).map(
      (cells) => cells.length,
    );
    return commonest(widths.filter((width) => width > 1)).count;
  });
  return /^"?sep=([^"\r\n])/i.exec(text)?.[1] ?? SEPARATORS[argmax(agreement)];
}

/** Whether a cell of row i looks like data: it is a number, or comes again in its column. */
const isData = (rows: Rows, i: number) => (cell: string, j: number) =>
  isNumeral(cell) || rows.some((cells, k) => k > i && cells[j] === cell);

/** A title fills half a row at most. A longer one, or a comment, needs clear names below it. */
function isTitle(rows: Rows, i: number, width: number): boolean {
  const [cells, next] = [rows[i], rows.at(i + 1) ?? []];
  const filled = cells.filter(Boolean).length;
  if (filled <= width / 2) return true;
  const isComment = cells[0].startsWith("#");
  if (isComment && next[0]?.startsWith("#")) return true;
  const namesFollow = reach(next) >= width && !next.filter(Boolean).some(isData(rows, i + 1));
  return namesFollow && (isComment || (filled < width && cells[0] !== ""));
}

/** R's `write.table` gives no header cell to its row names, which it quotes or counts from 1. */
const hasRowNames = (text: string, body: Rows, named: number): boolean =>
  body.some((cells) => reach(cells) === named + 1) &&
  new Set(body.map(([name]) => name)).size === body.length &&
  body.every(
    ([name, ...cells], i) =>
      cells.length === named && (name === `${i + 1}` || startOf(text).includes(`\n"${name}"`)),
  );

/** How many rows that are not empty stand above the header, and the columns' names. */
export function findHeader(text: string, separator: string): { titles: number; names: string[] } {
  const rows = firstRows(text, separator);
  if (rows.length === 0) throw new InputError("it holds no header and no rows");
  const widths = rows.map((cells) => cells.filter(Boolean).length);
  const { width } = commonest(widths.filter((filled) => filled > 1));
  const titles = rows.findIndex((_, i) => !isTitle(rows, i, width));
  if (width === 0 || titles < 0) {
    throw new InputError(
      "it has no header of two or more names; part them by commas, semicolons or tabs",
    );
  }
  const names = rows[titles].slice(0, reach(rows[titles]));
  const below = rows.slice(titles + 1, titles + 11);
  // NumPy writes its header as a comment.
  names[0] = names[0].replace(/^# /, "");
  return { titles, names: hasRowNames(text, below, names.length) ? ["", ...names] : names };
}
