/** Weights to draw from again and again, while more are added. */
import { Random } from "../../../lib/random.ts";

/** Draws what `Random.weighted` would, but by bisecting running totals, and so in logarithmic time. */
export class GrowingWeights {
  private readonly weights: number[] = [];
  /** `totals[i]` is the sum of the weights before index i. */
  private readonly totals = [0];

  get length(): number {
    return this.weights.length;
  }

  push(weight: number): void {
    this.totals.push(this.totals[this.length] + weight);
    this.weights.push(weight);
  }

  draw(random: Random): number {
    const { totals, length } = this;
    const before = random.state;
    const point = random.uniform() * totals[length];
    let [low, high] = [0, length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (totals[middle] <= point) low = middle;
      else high = middle;
    }
    // `weighted` subtracts where this adds, so within rounding of an edge only it can tell the side.
    const rounding = 2 * length * Number.EPSILON * totals[length];
    const isClear = point - totals[low] > rounding && totals[high] - point > rounding;
    return isClear ? low : new Random(before).weighted(this.weights);
  }
}
