/** Statistics for the experiments. mathjs is slow to import, so load this module only when needed. */
import * as math from "mathjs/number";
import { range } from "../lib/numbers.ts";
import { pearson } from "./estimates.ts";

type Numbers = ArrayLike<number>;

const meanOf = (values: number[]): number => math.mean(values);
const varianceOf = (values: number[]): number => Number(math.variance(values));

/** Ranks from 1. Equal values share the mean of theirs. */
export function ranks(values: Numbers): number[] {
  const order = range(values.length).sort((a, b) => values[a] - values[b]);
  const result = range(values.length);
  for (let first = 0, end = 0; first < order.length; first = end) {
    for (end = first + 1; end < order.length && values[order[end]] === values[order[first]];) end++;
    for (let i = first; i < end; i++) result[order[i]] = (first + end + 1) / 2;
  }
  return result;
}

/** Spearman's correlation: Pearson's, of the ranks. */
export const spearman = (xs: Numbers, ys: Numbers): number => pearson(ranks(xs), ranks(ys));

/** The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22). */
function incompleteBeta(x: number, a: number, b: number): number {
  if (x > (a + 1) / (a + b + 2)) return 1 - incompleteBeta(1 - x, b, a);
  let fraction = 1;
  // It converges in about the root of a steps, and is summed from its far end.
  for (let m = 100 + Math.ceil(10 * Math.sqrt(a)); m >= 0; m--) {
    const odd = (-(a + m) * (a + b + m) * x) / ((a + 2 * m) * (a + 2 * m + 1));
    const even = ((m + 1) * (b - m - 1) * x) / ((a + 2 * m + 1) * (a + 2 * m + 2));
    fraction = 1 + odd / (1 + even / fraction);
  }
  const logBeta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b);
  return Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta) / (a * fraction);
}

/** Welch's test of equal means, two-sided. Its `p` may differ between engines in the last digits. */
export function welch(xs: Numbers, ys: Numbers): { t: number; degrees: number; p: number } {
  const [x, y] = [xs, ys].map((side) => Array.from(side));
  if (x.length < 2 || y.length < 2) return { t: NaN, degrees: NaN, p: NaN };
  const [vx, vy] = [x, y].map((side) => varianceOf(side) / side.length);
  const t = (meanOf(x) - meanOf(y)) / Math.sqrt(vx + vy);
  const degrees =
    ((vx + vy) * (vx + vy)) / ((vx * vx) / (x.length - 1) + (vy * vy) / (y.length - 1));
  return {
    t,
    degrees,
    p: Number.isFinite(t) ? incompleteBeta(degrees / (degrees + t * t), degrees / 2, 0.5) : NaN,
  };
}
