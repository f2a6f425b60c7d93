/** Against values that spec/record/scipy_values.py recorded. */
import { readFileSync } from "node:fs";
import { bootstrap, pearson } from "../../eval/estimates.ts";
import { holm, ranks, spearman, tTest } from "../../eval/statistics.ts";
import { mean } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { assert, assertClose, test } from "../support/harness.ts";

const lines = readFileSync(new URL("../fixtures/scipy.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n");

for (const [i, { xs, ys, ...expected }] of lines.map((line) => JSON.parse(line)).entries()) {
  test(`sample ${i} has SciPy's correlations and interval`, () => {
    assertClose([pearson(xs, ys), spearman(xs, ys)], [expected.pearson, expected.spearman], 1e-7);
    const { value, low, high } = bootstrap(xs, mean, new Random(i), 5000);
    assert.equal(value, mean(xs));
    assertClose([low, high], expected.interval, 0.04 * (high - low));
  });

  test(`sample ${i} has SciPy's paired t-test and its intervals`, () => {
    const differences = xs.map((x, k) => x - ys[k]);
    assertClose(tTest(differences).p / expected.paired.p, 1, 1e-9);
    for (const [level, alpha] of [
      ["95", 0.05],
      ["99.9", 0.001],
    ]) {
      const { low, high } = tTest(differences, alpha);
      assertClose([low, high], expected.paired[level], 1e-9 * (high - low), level);
    }
  });
}

test("ties share their ranks, and what has no value is NaN", () => {
  assert.deepEqual(ranks([5, 1, 5, 5, 0]), [4, 2, 4, 4, 1]);
  assert.deepEqual(
    [pearson([0.1, 0.1, 0.1], [1, 2, 3]), tTest([1]).p, bootstrap([], mean, new Random(0)).low],
    [NaN, NaN, NaN],
  );
});

test("Holm's adjustment steps down, never falls, and does not count a missing test", () => {
  // Sorted, they are multiplied by 5, 4, 3, 2 and 1.
  const [a, b, c, missing, d, e] = holm([0.04, 0.01, 0.011, NaN, 0.6, 0.04]);
  assertClose([a, b, c, d, e], [0.12, 0.05, 0.05, 0.6, 0.12], 1e-12);
  assert.deepEqual([missing, holm([0.9, 0.8])], [NaN, [1, 1]]);
});

test("values that are all alike, or too few, have no interval and no p-value", () => {
  for (const values of [[], [1], [1, 1, 1], [0, 0], [0.1 + 0.2, 0.3]]) {
    const { low, high, p } = tTest(values);
    assert.deepEqual([low, high, p], [NaN, NaN, NaN]);
  }
});
