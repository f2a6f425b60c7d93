// Its one-file build loads in a fraction of the time that its modules take.
import oracle from "mathjs/lib/browser/math.js";
import { cos, exp, log, pow, sin, softmax, tanh } from "../../lib/maths.ts";
import { assert, assertClose, between, fc, property, reals, test } from "../support/harness.ts";

// toPrecision gives the double's own digits, where String gives only enough to tell it apart.
// oxlint-disable-next-line number-arg-out-of-range -- the limit has been 100 since ES2018
const big = (x) => oracle.bignumber(x.toPrecision(60));
const evenly = (low, high) => between(0, 1e9).map((k) => low + ((high - low) * k) / 1e9);

function assertRelative(actual, exact, tolerance) {
  const error = big(actual).minus(exact).abs();
  assert.ok(error.lte(exact.abs().times(tolerance)), `${actual} is not ${exact.toPrecision(20)}`);
}

const ULP = Number.EPSILON;

property("exp is within 2 ulp of 64-digit arithmetic", [evenly(-700, 709)], (x) => {
  assertRelative(exp(x), oracle.exp(big(x)), 2 * ULP);
});

property("log is within 2 ulp", [fc.oneof(reals(5e-324, 1e308), evenly(0.5, 2))], (x) => {
  assertRelative(log(x), oracle.log(big(x)), 2 * ULP);
});

property("sin and cos are within 2 ulp", [fc.oneof(evenly(-7, 7), evenly(-1e6, 1e6))], (x) => {
  assertRelative(sin(x), oracle.sin(big(x)), 2 * ULP);
  assertRelative(cos(x), oracle.cos(big(x)), 2 * ULP);
});

property("pow", [evenly(0.01, 10), fc.oneof(evenly(-5, 5), between(-20, 20))], (x, y) => {
  assertRelative(pow(x, y), oracle.pow(big(x), big(y)), 32 * ULP);
});

test("tanh is within 5e-7, relatively, and never beyond 1", () => {
  for (let x = 1e-30; x < 1e3; x *= 1.001) {
    const exact = Math.tanh(Math.fround(x));
    assertClose(tanh(x) / exact, 1, 5e-7);
    assert.ok(tanh(x) <= 1);
    assert.equal(tanh(-x), -tanh(x));
  }
});

test("the edges are IEEE 754's", () => {
  const exps = [-Infinity, -800, -745, 0, 709.9, Infinity, NaN];
  assert.deepEqual(exps.map(exp), [0, 0, 5e-324, 1, Infinity, Infinity, NaN]);
  assert.deepEqual([-1, 0, 1, Infinity, NaN].map(log), [NaN, -Infinity, 0, Infinity, NaN]);
  assert.deepEqual([pow(0, 0), pow(0, 0.5), pow(-2, 3), pow(-2, 0.5)], [1, 0, -8, NaN]);
  assert.deepEqual([sin(Infinity), cos(NaN), tanh(NaN), tanh(0)], [NaN, NaN, NaN, 0]);
});

test("softmax survives large logits", () => {
  assertClose(softmax([1000, 1000 + Math.log(3), -1000]), [0.25, 0.75, 0], 1e-12);
});
