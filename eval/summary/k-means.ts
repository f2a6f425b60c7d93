/** Optimal k-means in one dimension, by dynamic programming (Wang and Song, 2011). */
import { sum } from "../../lib/numbers.ts";

/** Cluster c holds the values from index `bounds[c]` up to `bounds[c + 1]`. */
export interface Clustering {
  readonly bounds: readonly number[];
  /** The sum of squared distances from the clusters' means. */
  readonly cost: number;
}

/** The best clustering into 1, 2, 3, ... clusters of some ascending values, each with its count. */
export function* clusterings(
  values: readonly number[],
  counts: readonly number[],
): Generator<Clustering, void> {
  const n = values.length;
  // Prefix sums of 1, x and x^2. They are centred, since the cost subtracts one from another.
  const centre = sum(values.map((value, i) => value * counts[i])) / sum(counts);
  const [ones, xs, squares] = [0, 1, 2].map(() => new Float64Array(n + 1));
  values.forEach((value, i) => {
    const x = value - centre;
    ones[i + 1] = ones[i] + counts[i];
    xs[i + 1] = xs[i] + counts[i] * x;
    squares[i + 1] = squares[i] + counts[i] * x * x;
  });
  const costOf = (from: number, to: number) => {
    const total = xs[to] - xs[from];
    return squares[to] - squares[from] - (total * total) / (ones[to] - ones[from]);
  };

  // D(k, end) = min over start of D(k - 1, start) + cost(start, end), for the first `end` values.
  let costs = new Float64Array(n + 1).fill(Infinity, 1);
  const starts: Int32Array[] = [];
  for (let k = 1; k <= n; k++) {
    const [earlier, best] = [costs, new Int32Array(n + 1)];
    costs = new Float64Array(n + 1).fill(Infinity);
    // The best start never falls as the end rises, so the middle end divides the search: O(n log n).
    const solve = (firstEnd: number, lastEnd: number, firstStart: number, lastStart: number) => {
      if (firstEnd > lastEnd) return;
      const end = (firstEnd + lastEnd) >> 1;
      for (let start = firstStart; start <= lastStart && start < end; start++) {
        const cost = earlier[start] + costOf(start, end);
        if (cost < costs[end]) {
          costs[end] = cost;
          best[end] = start;
        }
      }
      solve(firstEnd, end - 1, firstStart, best[end]);
      solve(end + 1, lastEnd, best[end], lastStart);
    };
    solve(k, n, k - 1, n - 1);
    starts.push(best);
    const bounds = starts.reduceRight((later, start) => [start[later[0]], ...later], [n]);
    yield { bounds, cost: costs[n] };
  }
}
