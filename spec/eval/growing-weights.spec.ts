import { GrowingWeights } from "../../eval/audit/comparison/growing-weights.ts";
import { sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { assert, between, fc, property, reals, seeds, test } from "../support/harness.ts";

function assertSameDraws(weights, seed) {
  const [growing, own, other] = [new GrowingWeights(), new Random(seed), new Random(seed)];
  weights.forEach((weight, i) => {
    growing.push(weight);
    assert.equal(growing.draw(own), other.weighted(weights.slice(0, i + 1)));
  });
  assert.deepEqual(own.state, other.state);
}

const weight = fc.oneof(fc.constant(Number.MIN_VALUE), reals(1e-300, 1e6), between(1, 9));

property(
  "bisection draws what a scan of the weights does",
  [fc.array(weight, { maxLength: 60 }), seeds],
  assertSameDraws,
);

test("so it does where the point falls within rounding of an edge", () => {
  for (let seed = 0; seed < 300; seed++) {
    const random = new Random(seed).fork("weights");
    const first = Array.from({ length: 20 }, () => random.uniform());
    const weights = [...first, sum(first) / new Random(seed).uniform() - sum(first)];
    const growing = new GrowingWeights();
    for (const one of weights) growing.push(one);
    assert.equal(growing.draw(new Random(seed)), new Random(seed).weighted(weights));
  }
});
