/** A confidence interval for a share of rows, where the rows of one episode are not independent. */
import { clamp } from "../lib/numbers.ts";

/** A 95% interval. Both ends are NaN where there are no rows. */
export type Interval = readonly [low: number, high: number];

const Z = 1.96;

/** Student's t for that level, by its expansion in 1 / degrees. Under three degrees it is too small. */
const studentT = (degrees: number) => Z + (2.372 + (2.823 + 2.556 / degrees) / degrees) / degrees;

/** Wilson's score interval for the share `p` of `n` independent trials. */
function wilson(p: number, n: number): Interval {
  const k = (Z * Z) / n;
  const [centre, margin] = [p + k / 2, Math.sqrt(k * p * (1 - p) + (k * k) / 4)];
  return [p === 0 ? 0 : (centre - margin) / (1 + k), p === 1 ? 1 : (centre + margin) / (1 + k)];
}

/**
 * The interval for the share of `rows` that are hits: Wilson's, at the effective sample size. That is
 * how many independent rows would give the variance that is seen between the episodes.
 */
export function intervalOf(
  rows: Int32Array,
  isHit: (row: number) => boolean,
  episodes?: ArrayLike<number>,
): Interval {
  const tallies = new Map<number, { rows: number; hits: number }>();
  let hits = 0;
  for (const row of rows) {
    const hit = Number(isHit(row));
    hits += hit;
    if (!episodes) continue;
    const tally = tallies.get(episodes[row]);
    if (!tally) tallies.set(episodes[row], { rows: 1, hits: hit });
    else [tally.rows, tally.hits] = [tally.rows + 1, tally.hits + hit];
  }
  const [n, p] = [rows.length, hits / rows.length];
  if (n === 0) return [NaN, NaN];
  if (!episodes) return wilson(p, n);

  let [sizes, residuals] = [0, 0];
  for (const tally of tallies.values()) {
    sizes += tally.rows * tally.rows;
    residuals += (tally.hits - p * tally.rows) * (tally.hits - p * tally.rows);
  }
  // At worst each episode is a single trial. Where all rows are alike, nothing shows that it is more.
  const [least, degrees] = [(n * n) / sizes, tallies.size - 1];
  if (p === 0 || p === 1 || degrees === 0) return wilson(p, least);
  const variance = (residuals / (n * n)) * (tallies.size / degrees);
  // A variance from few episodes is itself uncertain.
  const discount = Z / studentT(degrees);
  return wilson(p, Math.max(least, discount * discount * clamp((p * (1 - p)) / variance, 0, n)));
}
