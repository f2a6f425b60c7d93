/** Correlation and intervals. The audit needs them, so they use no package. */
import { mean, range, standardDeviation, sum } from "../lib/numbers.ts";
import type { Random } from "../lib/random.ts";

/** Pearson's correlation. It is NaN if either side is constant. */
export function pearson(xs: ArrayLike<number>, ys: ArrayLike<number>): number {
  const sides = [xs, ys].map((side) => Array.from(side));
  if (sides.some((side) => side.every((value) => value === side[0]))) return NaN;
  const [x, y] = sides.map((side) => {
    const centre = mean(side);
    return side.map((value) => value - centre);
  });
  const dot = (a: number[], b: number[]) => sum(a.map((value, i) => value * b[i]));
  return dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y));
}

/** A figure, and its 95% interval. */
export interface Estimate {
  readonly value: number;
  readonly low: number;
  readonly high: number;
}

/** So many standard errors of a mean: the margin of its interval, by the normal approximation. */
export const marginOf = (values: readonly number[], standardErrors: number): number =>
  (standardErrors * standardDeviation(values)) / Math.sqrt(values.length - 1);

/** 1 or -1 if an interval is clear of 0, and otherwise 0. */
export const clearSignOf = (estimate?: Estimate): number =>
  estimate ? Number(estimate.low > 0) - Number(estimate.high < 0) : 0;

/** The quantile of sorted values, by linear interpolation. */
function quantile(sorted: readonly number[], share: number): number {
  const at = share * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
  return below + (at - Math.floor(at)) * (above - below);
}

/** A statistic of the items, with the percentile interval of `draws` resamples. */
export function bootstrap<Item>(
  items: readonly Item[],
  statistic: (sample: Item[]) => number,
  random: Random,
  draws = 2000,
): Estimate {
  if (items.length === 0) return { value: NaN, low: NaN, high: NaN };
  // A resample may have no value, as a correlation has none when one item is drawn every time.
  const values = range(draws)
    .map(() => statistic(items.map(() => random.pick(items))))
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const [low, high] = [0.025, 0.975].map((share) => quantile(values, share));
  return { value: statistic([...items]), low, high };
}
