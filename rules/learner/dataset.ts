/** A table as the learner sees it. Rows that no literal tells apart are merged into one. */
import { MISSING, type Table } from "../table.ts";
import type { Formula } from "../condition.ts";
import { printSubject } from "../print.ts";
import { subjectColumn } from "../subject-column.ts";
import { intersect, noBits, support, type Bits } from "./bits.ts";
import { candidatesOf, type Examples } from "./candidates.ts";
import { holds, literalsOf, type Literal } from "./literals.ts";

/** A weight for each row, and the set of the rows where it is not 0. */
export interface RowWeights {
  readonly of: Float64Array;
  readonly rows: Bits;
}

/** Pairs weights with their set of rows. */
export const weightsOf = (of: Float64Array): RowWeights => ({ of, rows: support(of) });

/** Moves the distinct rows of `bins` to its front, in order, and says where each row went. */
function mergeEqualRows(bins: Uint16Array, width: number, weights: Float64Array) {
  const mergedRow = new Int32Array(weights.length).fill(-1);
  const shift = Math.clz32(weights.length | 1) - 1;
  const slots = new Int32Array(1 << (32 - shift)).fill(-1);
  const equal = (i: number, j: number) => {
    for (let c = 0; c < width; c++) if (bins[i * width + c] !== bins[j * width + c]) return false;
    return true;
  };
  let rows = 0;
  for (let i = 0; i < weights.length; i++) {
    if (weights[i] === 0) continue;
    let hash = 0;
    for (let c = 0; c < width; c++) {
      hash = Math.imul((hash ^ (hash >>> 15)) + bins[i * width + c] + 1, 0x9e3779b1);
    }
    let slot = hash >>> shift;
    while (slots[slot] >= 0 && !equal(slots[slot], i)) slot = (slot + 1) & (slots.length - 1);
    if (slots[slot] < 0) {
      if (rows < i) bins.copyWithin(rows * width, i * width, (i + 1) * width);
      slots[slot] = rows++;
    }
    mergedRow[i] = slots[slot];
  }
  return { rows, mergedRow };
}

/** The literals, and how many bins each column has. Columns with no literal are left out. */
interface BinnedColumns {
  readonly literals: readonly Literal[];
  readonly sizes: readonly number[];
}

/** Merged rows, their weights, and the literals on them. */
export class Dataset implements BinnedColumns {
  readonly literals: readonly Literal[];
  readonly sizes: readonly number[];
  readonly rows: number;
  /** The bin of row i in column c, at `i * sizes.length + c`. */
  readonly bins: Uint16Array;
  /** The weight that clauses should cover, and should not. A merged row can have both. */
  readonly positive: RowWeights;
  readonly negative: RowWeights;
  readonly everyRow: Bits;
  /** Room for a list of rows, which any function may overwrite. */
  readonly scratch: Int32Array;
  private readonly bitsets: (Bits | undefined)[];

  constructor(
    binned: BinnedColumns,
    bins: Uint16Array,
    positive: Float64Array,
    negative: Float64Array,
  ) {
    this.literals = binned.literals;
    this.sizes = binned.sizes;
    this.rows = positive.length;
    this.bins = bins;
    this.positive = weightsOf(positive);
    this.negative = weightsOf(negative);
    this.everyRow = this.positive.rows.map((word, w) => word | this.negative.rows[w]);
    this.scratch = new Int32Array(this.rows);
    this.bitsets = this.literals.map(() => undefined);
  }

  /** The rows where a literal holds. They are computed lazily, as most literals are never used. */
  bitsOf(literal: number): Bits {
    return (this.bitsets[literal] ??= this.findRows(this.literals[literal]));
  }

  /** How many literals these count as: a sum counts once for each term. */
  sizeOf(literals: readonly number[]): number {
    let size = 0;
    for (const literal of literals) size += this.literals[literal].size;
    return size;
  }

  /** The rows where all of these literals hold. */
  coverOf(literals: readonly number[], out = noBits(this.rows)): Bits {
    out.set(this.everyRow);
    for (const literal of literals) intersect(out, this.bitsOf(literal), out);
    return out;
  }

  private findRows(literal: Literal): Bits {
    const { rows, bins, sizes } = this;
    const truth = new Uint8Array(sizes[literal.column]).map((_, bin) =>
      Number(holds(literal, bin)),
    );
    const bits = noBits(rows);
    for (let i = 0, at = literal.column; i < rows; i++, at += sizes.length) {
      bits[i >> 5] |= truth[bins[at]] << i;
    }
    return bits;
  }
}

/** Bins and merges a table's rows. `mergedRow` says where each went: -1 if it has no weight. */
export function datasetOf(
  table: Table,
  examples: Examples,
  form: Formula["form"],
): { data: Dataset; mergedRow: Int32Array } {
  const [literals, sizes]: [Literal[], number[]] = [[], []];
  const sums = new Map(examples.sums.map((sum) => [printSubject(sum), sum]));
  const subjects = [...table.columns.map(({ name }) => name), ...sums.values()];
  const columns = subjects.flatMap((subject, i) => {
    const column = table.columns[i] ?? subjectColumn(table, subject);
    const candidates = candidatesOf(subject, column, examples);
    const own = literalsOf(candidates, sizes.length, form);
    if (own.length === 0) return [];
    literals.push(...own);
    sizes.push(candidates.cells.length);
    return [{ codes: column.codes, binOf: candidates.binOf }];
  });
  const width = columns.length;
  const bins = new Uint16Array(table.rows * width);
  columns.forEach(({ codes, binOf }, c) => {
    for (let i = 0; i < codes.length; i++) bins[i * width + c] = binOf[codes[i] - MISSING];
  });

  const { targets, weights } = examples;
  const { rows, mergedRow } = mergeEqualRows(bins, width, weights);
  const [positive, negative] = [new Float64Array(rows), new Float64Array(rows)];
  mergedRow.forEach((row, i) => {
    if (row >= 0) (targets[i] === 1 ? positive : negative)[row] += weights[i];
  });
  return { data: new Dataset({ literals, sizes }, bins, positive, negative), mergedRow };
}
