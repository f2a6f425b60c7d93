/** A log's cells before they have types. Each column keeps each distinct cell once. */
import { quoted } from "../text.ts";
import { InputError } from "../../../lib/errors.ts";
import { many } from "../../../lib/words.ts";

/** The most that a log may hold. A string cannot be much longer than this many bytes. */
export const LIMITS = {
  lines: 10_000_000,
  columns: 10_000,
  cells: 250_000_000,
  "distinct values": 10_000_000,
};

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
  #distinct = 0;

  constructor(lineCount: number) {
    checkLimit("lines", lineCount - 1);
    this.lines = new Int32Array(lineCount);
  }

  addColumn(name: string): RawColumn {
    const room = this.lines.length;
    checkLimit("columns", this.columns.length + 1);
    checkLimit("cells", (this.columns.length + 1) * (room - 1));
    const column = { name, cells: new Map<Cell, number>([["", 0]]), codes: new Int32Array(room) };
    this.columns.push(column);
    return column;
  }

  addRow(line: number): void {
    this.lines[this.rows++] = line;
  }

  /** Sets a cell of the newest row. */
  set({ cells, codes }: RawColumn, cell: Cell): void {
    let code = cells.get(cell);
    if (code === undefined) {
      checkLimit("distinct values", ++this.#distinct);
      cells.set(cell, (code = cells.size));
    }
    codes[this.rows - 1] = code;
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
