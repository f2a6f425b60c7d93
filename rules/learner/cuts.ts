/** Where to cut a column of numbers. A cut at t offers the conditions `<= t` and `> t`. */
import { argmax } from "../../lib/numbers.ts";

/** A column's distinct values, with each one's number of rows and its weight under each label. */
export interface ValueCounts {
  readonly values: Float64Array;
  readonly rows: Int32Array;
  readonly negative: Float64Array;
  readonly positive: Float64Array;
}

/** The labels choose at most this many cuts in a column. */
const MOST_CUTS = 32;

/** The nine deciles, interpolated, each with the index of the last value that is not above it. */
function deciles({ values, rows }: ValueCounts): { cut: number; below: number }[] {
  let last = -1;
  for (let i = 0; i < rows.length; i++) last += rows[i];
  const found: { cut: number; below: number }[] = [];
  for (let k = 1, below = 0, passed = rows[0]; k <= 9; k++) {
    const rank = (last * k) / 10;
    const whole = Math.floor(rank);
    while (passed <= whole) passed += rows[++below];
    const [low, high] = [values[below], values[whole + 1 < passed ? below : below + 1]];
    const cut = low + (rank - whole) * (high - low);
    // Rounding or overflow must not carry a cut past the next value.
    found.push({ cut: cut < high ? cut : low, below });
  }
  return found;
}

/** The cuts of AIX360's `FeatureBinarizer`: every value if there are at most ten, else deciles. */
export const decileCuts = (counts: ValueCounts): number[] =>
  counts.values.length <= 10
    ? [...counts.values.subarray(0, -1)]
    : deciles(counts).map(({ cut }) => cut);

/** A number with the fewest digits in [low, high), and of those the nearest to the middle. */
export function roundNumber(low: number, high: number): number {
  if (low <= 0 && high > 0) return 0;
  for (let digits = 1; digits < 17; digits++) {
    for (const near of [low / 2 + high / 2, low]) {
      const cut = Number(near.toPrecision(digits));
      if (low <= cut && cut < high) return cut;
    }
  }
  return low;
}

/** The gap among values [from, to) whose cut lowers Gini's impurity most. The first wins a tie. */
function bestSplit({ negative, positive }: ValueCounts, from: number, to: number) {
  const impurity = (a: number, b: number) => (a + b > 0 ? a * (b / (a + b)) : 0);
  let [no, yes] = [0, 0];
  for (let i = from; i < to; i++) {
    no += negative[i];
    yes += positive[i];
  }
  const [whole, best] = [impurity(no, yes), { from, to, below: from, fall: 0 }];
  for (let i = from, a = 0, b = 0; i < to - 1; i++) {
    a += negative[i];
    b += positive[i];
    const fall = whole - impurity(a, b) - impurity(no - a, yes - b);
    if (fall > best.fall) {
      best.below = i;
      best.fall = fall;
    }
  }
  return best;
}

/** The deciles, for columns that matter only together with others, and a decision tree's splits. */
function chosenGaps(counts: ValueCounts): number[] {
  const count = counts.values.length;
  const gaps = new Set(deciles(counts).map(({ below }) => below));
  gaps.delete(count - 1);
  const leaves = [bestSplit(counts, 0, count)];
  while (gaps.size < MOST_CUTS) {
    const [{ from, to, below, fall }] = leaves.splice(argmax(leaves.map((leaf) => leaf.fall)), 1);
    if (fall === 0) break;
    gaps.add(below);
    leaves.push(bestSplit(counts, from, below + 1), bestSplit(counts, below + 1, to));
  }
  return [...gaps].sort((a, b) => a - b);
}

/**
 * Supervised cuts. A cut inside a run of one label can move to the run's end at no loss, so only
 * the borders between labels matter. If there are few, all are used. To be rounder, a cut may
 * pass rows that weigh less than `slack`.
 */
export function labelCuts(counts: ValueCounts, slack = 0): number[] {
  const { values, negative, positive } = counts;
  const borders: number[] = [];
  for (let i = 0; i < values.length - 1 && borders.length <= MOST_CUTS; i++) {
    if (negative[i] + negative[i + 1] > 0 && positive[i] + positive[i + 1] > 0) borders.push(i);
  }
  const gaps = borders.length <= MOST_CUTS ? borders : chosenGaps(counts);
  const reach = (from: number, step: number, end: number) => {
    let [i, passed] = [from, 0];
    while (i !== end && (passed += negative[i] + positive[i]) < slack) i += step;
    return values[i];
  };
  const cuts = gaps.map((i) => roundNumber(reach(i, -1, 0), reach(i + 1, 1, values.length - 1)));
  return [...new Set(cuts)].sort((a, b) => a - b);
}
