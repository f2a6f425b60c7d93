/**
 * Each positive's nearest negatives. A literal separates a positive from a negative if it holds on
 * the first and not on the second, and their distance is how many literals do.
 */
import { range } from "../../../lib/numbers.ts";
import { countWord, intersect, listBoth, noBits, type Bits } from "../bits.ts";
import type { Budget } from "../budget.ts";
import type { Dataset } from "../dataset.ts";
import type { Prices } from "../prices.ts";
import { Tally } from "../tally.ts";

/** How many negatives each positive keeps. */
const NEAREST = 32;
/** In a cell with fewer negatives than this, the nearest are too far to be worth finding. */
const LEAST_CELL = 128;

/** The literals of each row, as a set of `words` words. Row i's starts at `i * words`. */
export interface RowLiterals {
  readonly words: number;
  readonly holding: Bits;
}

/** The positives, and the negatives near each. */
export interface Neighbours extends RowLiterals {
  /** Those with the nearest negatives come first. */
  readonly positives: readonly number[];
  /** By merged row, from the nearest negative on. */
  readonly nearest: readonly (readonly number[])[];
}

/** The rows of both sets. */
const rowsOf = ({ scratch }: Dataset, a: Bits, b: Bits): Int32Array =>
  scratch.slice(0, listBoth(a, b, scratch));

function rowLiteralsOf(data: Dataset, words: number): RowLiterals {
  const holding = new Int32Array(data.rows * words);
  for (let l = 0; l < data.literals.length; l++) {
    const count = listBoth(data.bitsOf(l), data.everyRow, data.scratch);
    for (let k = 0; k < count; k++) holding[data.scratch[k] * words + (l >> 5)] |= 1 << l;
  }
  return { words, holding };
}

/** Halves the rows by a literal, as a k-d tree does, until no cell has over `size` negatives. */
function* cellsOf(data: Dataset, { loss }: Prices, size: number, budget: Budget): Generator<Bits> {
  const all = range(data.literals.length);
  const [tally, kept] = [new Tally(data, loss), new Float64Array(all.length)];
  for (const cells = [data.everyRow]; cells.length > 0 && !budget.exhausted;) {
    const cell = cells.pop()!;
    if (listBoth(cell, loss.rows, data.scratch) <= size) {
      yield cell;
      continue;
    }
    const half = tally.weigh(cell, all, kept, budget) / 2;
    const evenest = all.reduce((a, b) =>
      Math.abs(kept[b] - half) < Math.abs(kept[a] - half) ? b : a,
    );
    const bits = data.bitsOf(evenest);
    const outside = cell.map((word, w) => word & ~bits[w]);
    cells.push(intersect(cell, bits, noBits(data.rows)), outside);
  }
}

/** The nearest of some negatives to positive i, by an insertion sort, and their distances. */
function nearestTo(
  { words, holding }: RowLiterals,
  i: number,
  negatives: Int32Array,
  budget: Budget,
): { rows: number[]; distances: number[] } {
  const [rows, distances]: number[][] = [[], []];
  let radius = 32 * words + 1;
  let steps = 0;
  for (const j of negatives) {
    let distance = 0;
    for (let w = 0; w < words && distance < radius; w++, steps++) {
      distance += countWord(holding[i * words + w] & ~holding[j * words + w]);
    }
    if (distance >= radius) continue;
    let at = Math.min(rows.length, NEAREST - 1);
    for (; at > 0 && distances[at - 1] > distance; at--, steps++) {
      rows[at] = rows[at - 1];
      distances[at] = distances[at - 1];
    }
    rows[at] = j;
    distances[at] = distance;
    if (rows.length === NEAREST) radius = distances[NEAREST - 1];
  }
  budget.spend(200 + 2 * steps);
  return { rows, distances };
}

/**
 * The neighbours among the rows that gain and those that lose, unless the budget is too small for
 * the table. A positive looks only in its own cell, which is as large as the budget allows.
 */
export function neighboursOf(
  data: Dataset,
  prices: Prices,
  budget: Budget,
): Neighbours | undefined {
  const { gain, loss } = prices;
  const words = noBits(data.literals.length).length;
  const positives = Array.from(rowsOf(data, gain.rows, gain.rows));
  const size = budget.total / (10 * words * positives.length);
  budget.spend(3 * data.rows * data.literals.length);
  if (size < LEAST_CELL || budget.exhausted) return undefined;

  const literals = rowLiteralsOf(data, words);
  const nearest = range(data.rows).map((): number[] => []);
  const least = new Int32Array(data.rows);
  for (const cell of cellsOf(data, prices, size, budget)) {
    const negatives = rowsOf(data, cell, loss.rows);
    for (const i of rowsOf(data, cell, gain.rows)) {
      const { rows, distances } = nearestTo(literals, i, negatives, budget);
      [nearest[i], least[i]] = [rows, distances[0] ?? 0];
    }
  }
  return { ...literals, nearest, positives: positives.sort((a, b) => least[a] - least[b]) };
}
