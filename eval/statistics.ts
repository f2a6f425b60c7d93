/** Statistics for the experiments. mathjs is slow to import, so load this module only when needed. */
import * as math from "mathjs/number";
import { exp, log } from "../lib/maths.ts";
import { range } from "../lib/numbers.ts";
import { type Estimate, pearson } from "./estimates.ts";

type Numbers = ArrayLike<number>;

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

/** ln Γ(x), by Stirling's series (DLMF 5.11.1). mathjs's would differ between engines. */
function logGamma(x: number): number {
  if (x < 20) return logGamma(x + 1) - log(x);
  const r = 1 / (x * x);
  const series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r / 1680))) / x;
  return (x - 0.5) * log(x) - x + log(2 * Math.PI) / 2 + series;
}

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
  const logBeta = logGamma(a) + logGamma(b) - logGamma(a + b);
  return exp(a * log(x) + b * log(1 - x) - logBeta) / (a * fraction);
}

/** The chance that Student's t is further from 0 than `t`. */
const twoSided = (t: number, degrees: number): number =>
  Number.isFinite(t) ? incompleteBeta(degrees / (degrees + t * t), degrees / 2, 0.5) : NaN;

/** The t whose two-sided p-value is `alpha`, by bisection. */
function criticalValue(alpha: number, degrees: number): number {
  let [low, high] = [0, 1];
  while (twoSided(high, degrees) > alpha) high *= 2;
  for (let i = 0; i < 50; i++) {
    const middle = (low + high) / 2;
    if (twoSided(middle, degrees) > alpha) low = middle;
    else high = middle;
  }
  return high;
}

/**
 * The mean of independent values, its Student's t interval at level 1 - `alpha`, and the two-sided
 * p-value of a mean of 0. For a paired test, give the differences. Values that are all alike say
 * nothing of their spread, so they have no interval and no p-value.
 */
export function tTest(sample: Numbers, alpha = 0.05): Estimate & { readonly p: number } {
  const values = Array.from(sample);
  const degrees = values.length - 1;
  const value = values.length > 0 ? math.mean(values) : NaN;
  const error = degrees > 0 ? Math.sqrt(Number(math.variance(values)) / values.length) : 0;
  if (!(error > 1e-12 * Math.abs(value))) return { value, low: NaN, high: NaN, p: NaN };
  const margin = criticalValue(alpha, degrees) * error;
  return { value, low: value - margin, high: value + margin, p: twoSided(value / error, degrees) };
}

/** Holm's adjustment: with those under 0.05, the chance of any false claim is at most 5%. NaN stays. */
export function holm(ps: readonly number[]): number[] {
  const sorted = ps.filter((p) => !Number.isNaN(p)).sort((a, b) => a - b);
  let highest = 0;
  const adjusted = sorted.map((p, i) => (highest = Math.max(highest, (sorted.length - i) * p)));
  return ps.map((p) => Math.min(1, adjusted[sorted.indexOf(p)] ?? NaN));
}
