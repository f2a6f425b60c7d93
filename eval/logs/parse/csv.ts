/** Reads CSV, TSV and other delimited text. Every line becomes a row, a notice or an error. */
import Papa from "papaparse";
import { countBreaks, quoted, tidy, withLineFeeds } from "../text.ts";
import { InputError } from "../../../lib/errors.ts";
import { counted } from "../../../lib/words.ts";
import { findHeader, findSeparator, reach, unpadQuotes } from "./layout.ts";
import { isNumeral } from "./numerals.ts";
import { type NeedsSpelling, type RawColumn, Sheet } from "./sheet.ts";

const TOTAL = /^((grand |sub)?totals?|sum|summe|gesamt|mean|average)\b/i;

/** Visits each record with the lines on which it starts and ends. */
function eachRecord(
  text: string,
  delimiter: string,
  visit: (cells: string[], line: number, lastLine: number) => void,
): void {
  let [line, start] = [1, 0];
  const step = ({ data, errors, meta }: Papa.ParseStepResult<string[]>) => {
    if (errors.length > 0) {
      const found = quoted(text.slice(start).split("\n", 1)[0]);
      const fix = 'close it, and write a quote inside a cell as ""';
      throw new InputError(`line ${line}: ${found} has a quote that does not end its cell; ${fix}`);
    }
    const lastLine = line + countBreaks(text.slice(start, meta.cursor - 1));
    if (start < text.length) visit(data, line, lastLine);
    [line, start] = [lastLine + 1, meta.cursor];
  };
  // Its fast mode would hold every line at once.
  Papa.parse(text, { delimiter, newline: "\n", fastMode: false, step });
}

/** A text as it is parsed. papaparse refuses spaces after the last quote. */
export const linesOf = (source: string): string => withLineFeeds(source).replace(/" +$/, '"');

/** The cells of a delimited file. `isText` tells the columns in which any word may stand. */
export function readCsv(
  source: string,
  needsSpelling: NeedsSpelling,
  isText: (name: string) => boolean,
): Sheet {
  const lines = linesOf(source);
  const sheet = new Sheet(countBreaks(lines) + 1, needsSpelling);
  const separator = (sheet.separator = findSeparator(lines));
  const text = unpadQuotes(lines, separator);
  const { titles, names } = findHeader(text, separator);
  const columns = names.map((name) => sheet.addColumn(name));

  let [above, header, last] = [0, { line: 0, cells: names }, names];
  eachRecord(text, separator, (cells, line, lastLine) => {
    const fault = (problem: string) =>
      new InputError(`line ${line}: ${quoted(cells.join(separator).trim())} ${problem}`);
    const used = reach(cells);
    if (used === 0) return sheet.noteLine(line, "passed over as empty");
    if (above++ < titles) return sheet.noteLine(line, "passed over above the header");
    if (header.line === 0) return void (header = { line, cells: cells.map(tidy) });
    if (cells.every((cell, j) => cell.trim() === header.cells[j])) {
      throw fault(`repeats the header on line ${header.line}; delete it, or add a true header`);
    }
    if (cells.length < names.length || used > names.length) {
      const widths = `${counted(cells.length, "cell")}, but the header on line ${header.line}`;
      const fix =
        used > names.length ? `quote any cell that holds ${quoted(separator)}` : "fill it";
      throw fault(`has ${widths} has ${names.length}; ${fix}, or delete the line`);
    }
    if (cells.length > names.length) sheet.noteLine(line, "has spare empty cells");
    if (lastLine > line) sheet.noteLine(line, "has a line break inside quotes");
    sheet.addRow(line);
    columns.forEach((column, j) => sheet.set(column, cells[j]));
    last = cells;
  });

  checkHeader(sheet, header.line);
  if (sheet.rows > 1) checkFooter(sheet, last.map(tidy), isText);
  sheet.columns = columns.filter((column, j) => isNamed(sheet, column, j));
  return sheet;
}

/** Refuses a header that looks like data: a name is a decimal, or all are numbers or occur as cells. */
function checkHeader({ columns }: Sheet, line: number): void {
  const isFraction = ({ name }: RawColumn) => isNumeral(name) && /[.,]/.test(name);
  const isValue = ({ name, cells }: RawColumn) => isNumeral(name) || cells.has(name);
  if (!columns.some(isFraction) && !columns.every(isValue)) return;
  const found = quoted(columns.map(({ name }) => name).join());
  throw new InputError(`line ${line}: ${found} looks like data; add a header with column names`);
}

/** Refuses a last row that looks like a footer: its first cell is unique, and says "total" or stands alone. */
function checkFooter(sheet: Sheet, last: string[], isText: (name: string) => boolean): void {
  const j = last.findIndex(Boolean);
  const [column, row] = [sheet.columns[j], sheet.rows - 1];
  if (j < 0 || isText(column.name) || column.codes.indexOf(column.codes[row]) < row) return;
  if (TOTAL.test(last[j]) || (reach(last) === j + 1 && !isNumeral(last[j]))) {
    const fix = "delete the line, or name the column in --text";
    throw sheet.fault(column, column.codes[row], `looks like a total or a footer; ${fix}`);
  }
}

/** A column without a name must be empty or an index, and is then passed over. */
function isNamed(sheet: Sheet, column: RawColumn, j: number): boolean {
  if (!/^(Unnamed: [\d.]+)?$/i.test(column.name)) return true;
  const code = [...column.cells.keys()].findIndex((cell) => tidy(String(cell)) !== "");
  const isIndex = j === 0 || /: 0/.test(column.name);
  if (code >= 0 && !isIndex) throw sheet.fault(column, code, `needs a name for column ${j + 1}`);
  sheet.notices.push(`column ${j + 1}: passed over as ${code < 0 ? "empty" : "an unnamed index"}`);
  return false;
}
