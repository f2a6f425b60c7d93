/** Gives each column a type, judged by its distinct spellings, and each spelling a value. */
import { firstFew, fold, quoted, tidy } from "../text.ts";
import { type Column, columnOf, numericColumn, type Value } from "../../../rules/table.ts";
import { isListed } from "../names.ts";
import { isAmount, isNumeral, type Mark, markOf, parseNumber } from "./numerals.ts";
import { type RawColumn, type Sheet, UNSPELLED } from "./sheet.ts";

/** Options for a log that could be read in two ways. */
export interface LogOptions {
  /** A label of the WHATWG Encoding Standard. The default is UTF-8. */
  encoding?: string;
  decimal?: Mark;
  /** Columns that are categories whatever they look like. */
  readonly text?: readonly string[];
  /** Further words that mean a missing value. */
  missing?: readonly string[];
  letterCase?: "merge" | "keep";
}

/** What tools write in place of a number. */
const NO_NUMBER = /^(#?n\/?a|n\.a\.|<na>|-?nan|null|none|nil|missing|\\n|[-–—?.]|--)$/i;

/** A column whose type is known. `spellings` has each distinct cell's text by its code, and "" if missing. */
export interface Draft extends RawColumn {
  readonly spellings: readonly string[];
  readonly isNumeric: boolean;
  /** The decimal mark that its own cells show. */
  readonly mark?: Mark;
  /** The training table's values. */
  readonly known: Column["values"];
}

/** Tells the cells that `--missing` names, by their spelling or by their number. */
export function namedMissing({ missing = [] }: LogOptions): (text: string) => boolean {
  if (missing.length === 0) return () => false;
  const words = new Set(missing.map(fold));
  const numbers = missing.map((word) => parseNumber(word, ".")).filter(Number.isFinite);
  return (text) =>
    words.has(fold(text)) || (numbers.length > 0 && numbers.includes(parseNumber(text, ".")));
}

/** Decides a column's type. `like` is the training table's column of the same name. */
function typeOf(raw: RawColumn, options: LogOptions, like?: Column) {
  const { name, values: known } = like ?? { name: raw.name, values: [] };
  const written = Array.from(raw.cells.keys(), (cell) => tidy(String(cell)));
  const isGiven = namedMissing(options);
  const present = written.filter((text) => text && !NO_NUMBER.test(text) && !isGiven(text));
  const amounts = present.filter(isAmount);
  const isText = isListed(options.text, name);
  const looksNumeric = amounts.length > 0 && 2 * amounts.length >= present.length;
  const isNumeric = known.length > 0 ? typeof known[0] === "number" : !isText && looksNumeric;
  return { name, known, written, amounts, isGiven, isText, isNumeric };
}

/** Whether a column needs the spellings that it did not keep: it may be text, or hold 007 beside 7. */
export function lacksSpellings(raw: RawColumn, options: LogOptions, like?: Column): boolean {
  if (!raw.numbers) return false;
  const { isNumeric, amounts } = typeOf(raw, options, like);
  return !isNumeric || amounts.some((text) => /^-?0+[1-9]\d*$/.test(text));
}

/** A column with its type, and with a notice of what is read as missing or as text. */
export function draftOf(sheet: Sheet, raw: RawColumn, options: LogOptions, like?: Column): Draft {
  const { name, known, written, amounts, isGiven, isText, isNumeric } = typeOf(raw, options, like);
  const note = (text: string) => sheet.notices.push(`column ${quoted(name)}: ${text}`);
  const isMissing = (text: string) => isGiven(text) || (isNumeric && NO_NUMBER.test(text));
  const spellings = written.map((text) => (isMissing(text) ? "" : text));

  const gaps = written.filter((text, code) => text !== spellings[code]);
  if (gaps.length > 0) note(`read ${firstFew(gaps.map(quoted))} as missing`);
  if (!isNumeric && !isText && !like && amounts.length > 0) {
    note(`read as text, though it holds ${firstFew(amounts.map(quoted))}`);
  }
  if (!sheet.separator && !isText) checkJsonTypes(sheet, raw, spellings, isNumeric);
  const mark = isNumeric ? markOf(spellings) : undefined;
  return { ...raw, name, spellings, isNumeric, mark, known };
}

/** JSON states its types, and a column must keep to one. Long whole numbers come in quotes. */
function checkJsonTypes(sheet: Sheet, raw: RawColumn, spellings: string[], isNumeric: boolean) {
  let type: string | undefined;
  for (const [cell, code] of raw.cells) {
    if (/^(-?\d{16,})?$/.test(spellings[code])) continue;
    if (typeof cell === (type ??= typeof cell)) continue;
    const fix = "keep to one type, or use --text or --missing";
    throw sheet.fault(raw, code, `is a ${typeof cell} among ${type}s; ${fix}`);
  }
  if (isNumeric && type === "string") {
    sheet.notices.push(`column ${quoted(raw.name)}: read its strings as numbers`);
  }
}

/** The number that each spelling means. Without a `mark`, it must mean the same with either. */
export function numbersOf(sheet: Sheet, draft: Draft, mark?: Mark): Value[] {
  const wholes = new Map<number, string>();
  return Array.from(draft.cells.keys(), (cell, code) => {
    const text = draft.spellings[code];
    if (text === "") return null;
    const fault = (problem: string) => sheet.fault(draft, code, problem);
    const value = parseNumber(text, typeof cell === "number" ? "." : (mark ?? "."));
    if (Number.isNaN(value)) {
      const problem = isNumeral(text) && mark ? ` with the decimal mark "${mark}"` : "";
      throw fault(`is not a plain number${problem}; correct it, or use --missing or --text`);
    }
    // A point is a decimal point in JSON and between commas. Elsewhere it may separate thousands.
    const doubtful = (sheet.separator ?? ",") === "," ? /,/ : /[.,]/;
    if (!mark && doubtful.test(text)) {
      const readings = `${value} or ${parseNumber(text, ",")}`;
      throw fault(`may be ${readings}; give --decimal . or --decimal ,`);
    }
    // Codes such as 007 and 7, or very long ones, would become one number.
    if (/^-?(?!0+$)\d+$/.test(text)) {
      const twin = wholes.get(value) ?? text;
      if (twin !== text) throw fault(`would be the same number as ${quoted(twin)}; use --text`);
      wholes.set(value, text);
    }
    return value;
  });
}

/** The category of each spelling. Spellings that differ only in case become the commonest of them. */
export function categoriesOf(sheet: Sheet, draft: Draft, { letterCase }: LogOptions): Value[] {
  const { name, spellings, codes } = draft;
  if (letterCase === "keep") return spellings.map((text) => text || null);
  const counts = new Map<string, number>();
  const rows = new Int32Array(spellings.length);
  for (let i = 0; i < sheet.rows; i++) rows[codes[i]]++;
  spellings.forEach((text, code) => counts.set(text, (counts.get(text) ?? 0) + rows[code]));
  const ranked = [...counts.keys()].sort((a, b) => counts.get(b)! - counts.get(a)!);

  const known = new Set(draft.known as readonly string[]);
  const preferred = [...known, "true", "false", ...ranked];
  const usual = new Map(preferred.reverse().map((text) => [fold(text), text]));
  const merged = new Set<string>();
  const categories = spellings.map((text, code) => {
    const category = known.has(text) ? text : usual.get(fold(text))!;
    if (category === text) return text || null;
    if (text.length === 1 && !letterCase) {
      const fix = "give --letter-case merge or --letter-case keep";
      throw sheet.fault(draft, code, `may or may not be the same as ${quoted(category)}; ${fix}`);
    }
    merged.add(`${quoted(text)} as ${quoted(category)}`);
    return category;
  });
  if (merged.size > 0) sheet.notices.push(`column ${quoted(name)}: read ${firstFew([...merged])}`);
  return categories;
}

/** The finished column, given the value of each spelling. It overwrites the draft's codes. */
export function columnFrom(
  { name, codes, numbers }: Draft,
  values: readonly Value[],
  rows: number,
): Column {
  if (numbers) {
    for (let i = 0; i < rows; i++)
      if (codes[i] !== UNSPELLED) numbers[i] = Number(values[codes[i]] ?? NaN);
    return numericColumn(structuredClone(name), numbers.subarray(0, rows), codes.subarray(0, rows));
  }
  // A copy, or slices of the file's text would keep all of it in memory.
  const column = structuredClone(columnOf(name, values));
  for (let i = 0; i < rows; i++) codes[i] = column.codes[codes[i]];
  return { ...column, codes: codes.subarray(0, rows) };
}
