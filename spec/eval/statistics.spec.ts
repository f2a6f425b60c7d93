/** Against values that spec/record/scipy_values.py recorded. */
import { readFileSync } from "node:fs";
import { bootstrap, pearson } from "../../eval/estimates.ts";
import { ranks, spearman, welch } from "../../eval/statistics.ts";
import { mean } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { assert, assertClose, test } from "../support/harness.ts";

const lines = readFileSync(new URL("../fixtures/scipy.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n");

for (const [i, { xs, ys, ...expected }] of lines.map((line) => JSON.parse(line)).entries()) {
  test(`sample ${i} has SciPy's correlations, Welch's test and interval`, () => {
    assertClose([pearson(xs, ys), spearman(xs, ys)], [expected.pearson, expected.spearman], 1e-7);
    const found = welch(xs, ys);
    for (const name of ["t", "degrees", "p"])
      assertClose(found[name] / expected.welch[name], 1, 1e-5, name);
    const { value, low, high } = bootstrap(xs, mean, new Random(i), 5000);
    assert.equal(value, mean(xs));
    assertClose([low, high], expected.interval, 0.04 * (high - low));
  });
}

test("ties share their ranks, and what has no value is NaN", () => {
  assert.deepEqual(ranks([5, 1, 5, 5, 0]), [4, 2, 4, 4, 1]);
  assert.deepEqual(
    [
      pearson([0.1, 0.1, 0.1], [1, 2, 3]),
      welch([1], [1, 2]).p,
      bootstrap([], mean, new Random(0)).low,
    ],
    [NaN, NaN, NaN],
  );
});
