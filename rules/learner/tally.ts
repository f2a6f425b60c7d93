import { listBoth, type Bits } from "./bits.ts";
import type { Budget } from "./budget.ts";
import type { Dataset, RowWeights } from "./dataset.ts";

/**
 * Weighs all the ways to add a literal to a clause at once. One pass over the clause's rows fills a
 * histogram for each column, and a literal's weight is then a difference of running sums.
 */
export class Tally {
  private readonly data: Dataset;
  private readonly weights: RowWeights;
  /** The budget counts the work as on all of these rows, of which `data` may be a sample. */
  private readonly whole: Dataset;
  /** Column c's running sums start at `starts[c]`, with a 0. */
  private readonly starts: Int32Array;
  private readonly sums: Float64Array;
  /** The columns that were asked about. */
  private readonly columns: Int32Array;
  /** Each literal's column, and its runs as four places in `sums`. */
  private readonly columnOf: Int32Array;
  private readonly runs: Int32Array;

  constructor(data: Dataset, weights: RowWeights, whole = data) {
    const { literals, sizes } = data;
    this.data = data;
    this.weights = weights;
    this.whole = whole;
    this.starts = new Int32Array(sizes.length + 1);
    sizes.forEach((size, c) => (this.starts[c + 1] = this.starts[c] + size + 1));
    this.sums = new Float64Array(this.starts[sizes.length]);
    this.columns = new Int32Array(sizes.length);
    this.columnOf = new Int32Array(literals.length);
    this.runs = new Int32Array(4 * literals.length);
    literals.forEach(({ column, runs }, l) => {
      this.columnOf[l] = column;
      for (let k = 0; k < 4; k++) this.runs[4 * l + k] = this.starts[column] + runs[k];
    });
  }

  /**
   * For some literals, at least one and in ascending order, sets `within` to the weight of the
   * cover's rows where each holds. Returns the weight of the whole cover.
   */
  weigh(cover: Bits, literals: readonly number[], within: Float64Array, budget: Budget): number {
    const { starts, sums, columns, columnOf, runs } = this;
    let width = 0;
    for (let k = 0; k < literals.length; k++) {
      const column = columnOf[literals[k]];
      if (width === 0 || columns[width - 1] !== column) columns[width++] = column;
    }
    const count = listBoth(cover, this.weights.rows, this.data.scratch);
    this.fillHistograms(count, width);

    let total = 0;
    for (let j = 0; j < width; j++) {
      total = 0;
      for (let b = starts[columns[j]], end = starts[columns[j] + 1]; b < end; b++) {
        sums[b] = total += sums[b];
      }
    }
    for (let k = 0; k < literals.length; k++) {
      const at = 4 * literals[k];
      const first = sums[runs[at + 1]] - sums[runs[at]];
      within[literals[k]] = first + (sums[runs[at + 3]] - sums[runs[at + 2]]);
    }
    // The rows of a large table must be fetched from beyond the cache.
    const { bins, everyRow } = this.whole;
    const perRow = width + (bins.length > 2e6 ? 30 : 4);
    budget.spend(200 + 3 * everyRow.length + count * perRow + sums.length + 6 * literals.length);
    return total;
  }

  /** Takes four rows at a time, which is over twice as fast as one. The last four may be padded. */
  private fillHistograms(count: number, width: number): void {
    const { starts, columns } = this;
    const { bins, scratch: listed } = this.data;
    const stride = this.data.sizes.length;
    const { of } = this.weights;
    const sums = this.sums.fill(0);
    for (let k = 0; k < count; k += 4) {
      const a = listed[k];
      const b = k + 1 < count ? listed[k + 1] : a;
      const c = k + 2 < count ? listed[k + 2] : a;
      const d = k + 3 < count ? listed[k + 3] : a;
      const ofA = of[a];
      const ofB = b === a ? 0 : of[b];
      const ofC = c === a ? 0 : of[c];
      const ofD = d === a ? 0 : of[d];
      for (let j = 0; j < width; j++) {
        const column = columns[j];
        const first = starts[column] + 1;
        sums[first + bins[a * stride + column]] += ofA;
        sums[first + bins[b * stride + column]] += ofB;
        sums[first + bins[c * stride + column]] += ofC;
        sums[first + bins[d * stride + column]] += ofD;
      }
    }
  }
}
