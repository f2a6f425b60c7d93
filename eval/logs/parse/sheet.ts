/**
 * A log's cells before they have types. Each column keeps each distinct spelling once. That costs
 * hundreds of bytes, so a column of many numbers keeps most of them _unspelled_, as bare doubles.
 */
import { quoted } from "../text.ts";
import { InputError } from "../../../lib/errors.ts";
import { many } from "../../../lib/words.ts";
import { markOf, plainMarkOf } from "./numerals.ts";

/** The most that a log may hold. A string cannot be much longer than this many bytes. */
export const LIMITS = {
  lines: 10_000_000,
  columns: 10_000,
  cells: 250_000_000,
  "distinct values": 10_000_000,
};

/** A column keeps this many spellings before it keeps any number unspelled. */
const SPELLED = 1000;

/** The code of a cell that is kept as a number. */
export const UNSPELLED = -1;

/** Refuses a count above its limit. */
function checkLimit(unit: keyof typeof LIMITS, count: number): void {
  if (count <= LIMITS[unit]) return;
  const most = many(LIMITS[unit]);
  throw new InputError(`it has more than ${most} ${unit}, the most that is read; use a part of it`);
}

/** A cell as the file gives it. Only JSON has numbers and booleans. */
export type Cell = string | number | boolean;

/** A column, whose row i holds the key of `cells` with the code `codes[i]`. Code 0 is empty. */
export interface RawColumn {
  readonly name: string;
  readonly cells: Map<Cell, number>;
  readonly codes: Int32Array;
  /** The forms of number that may go unspelled, and by row, the numbers that did. */
  readonly forms: Set<string>;
  numbers?: Float64Array;
}

/** Whether a cell's spelling is needed, whatever it looks like. */
export type NeedsSpelling = (column: RawColumn, cell: Cell) => boolean;

/** How a plain number is written: as text that is whole or has a decimal mark, or as a number of JSON. */
function formOf(cell: Cell): string | undefined {
  if (typeof cell === "string") return plainMarkOf(cell);
  if (typeof cell === "boolean" || Math.abs(cell) >= 1e15) return undefined;
  return Number.isInteger(cell) ? "integer" : "fraction";
}

/** Filled row by row, with room for a row on every line of the file. */
export class Sheet {
  rows = 0;
  columns: RawColumn[] = [];
  /** The cells' separator. JSON Lines has none. */
  separator?: string;
  readonly notices: string[] = [];
  /** The line on which each row starts. */
  readonly lines: Int32Array;
  readonly #oddities = new Map<string, { at: number; first: number; more: number }>();
  readonly #needsSpelling: NeedsSpelling;
  #distinct = 0;

  constructor(lineCount: number, needsSpelling: NeedsSpelling) {
    checkLimit("lines", lineCount - 1);
    this.lines = new Int32Array(lineCount);
    this.#needsSpelling = needsSpelling;
  }

  addColumn(name: string): RawColumn {
    const room = this.lines.length;
    checkLimit("columns", this.columns.length + 1);
    checkLimit("cells", (this.columns.length + 1) * (room - 1));
    const cells = new Map<Cell, number>([["", 0]]);
    const column = { name, cells, codes: new Int32Array(room), forms: new Set<string>() };
    this.columns.push(column);
    return column;
  }

  addRow(line: number): void {
    this.lines[this.rows++] = line;
  }

  /** Sets a cell of the newest row. */
  set(column: RawColumn, cell: Cell): void {
    const { cells, codes } = column;
    if (cells.size > SPELLED && this.#setNumber(column, cell)) return;
    let code = cells.get(cell);
    if (code === undefined) {
      checkLimit("distinct values", ++this.#distinct);
      cells.set(cell, (code = cells.size));
    }
    codes[this.rows - 1] = code;
  }

  /**
   * Keeps a plain number unspelled, if an earlier cell of its form is spelled. That one stands for it:
   * it has the same type and decimal mark, so any fault or notice comes up there first.
   */
  #setNumber(column: RawColumn, cell: Cell): boolean {
    const form = formOf(cell);
    if (form === undefined || this.#needsSpelling(column, cell)) return false;
    if (!column.forms.has(form)) {
      // A fraction such as 1.234 does not show its mark, so it cannot stand for others.
      const text = String(cell).trim();
      if (/^-?\d+$/.test(text) || markOf([text])) column.forms.add(form);
      return false;
    }
    column.numbers ??= new Float64Array(this.lines.length);
    column.numbers[this.rows - 1] = Number(form === "," ? String(cell).replace(",", ".") : cell);
    column.codes[this.rows - 1] = UNSPELLED;
    return true;
  }

  /** Notes something about a line. All lines of one kind share a notice. */
  noteLine(line: number, what: string): void {
    const seen = this.#oddities.get(what) ?? { at: this.notices.length, first: line, more: -1 };
    this.#oddities.set(what, seen);
    this.notices[seen.at] =
      `line ${seen.first}${++seen.more ? ` and ${seen.more} more` : ""}: ${what}`;
  }

  /** An error that points at the first cell with this code. */
  fault({ name, cells, codes }: RawColumn, code: number, problem: string): InputError {
    const [line, cell] = [this.lines[codes.indexOf(code)], [...cells.keys()][code]];
    return new InputError(`line ${line}: ${quoted(cell)} in column ${quoted(name)} ${problem}`);
  }
}
