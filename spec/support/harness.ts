/** What every test file uses: uvu's `test`, reporting to the runner, and a few assertions. */
import strict from "node:assert/strict";
import fc from "fast-check";
import { suite } from "uvu";

// With no message, `ok` would quote the source at the position of the compiled code: the wrong line.
const assert = {
  ...strict,
  ok: (value, message = "this is not true") => strict.ok(value, message),
};

const tests = suite();
const tell = (message) => new Promise((sent) => process.send?.(message, sent) ?? sent(null));

/** Runs the tests that were declared since the last call. */
export const runDeclared = () =>
  new Promise((done) => {
    // uvu would run the earlier files' tests again.
    globalThis.UVU_QUEUE = [[null]];
    tests.after(done);
    tests.run();
  });

// A file that is run by hand has no lane to do this.
if (!process.send) process.once("beforeExit", () => void runDeclared());

export function test(name, body) {
  void tell({ event: "declared" });
  tests(name, async () => {
    try {
      await body();
    } catch (error) {
      throw error instanceof Error ? error : new Error(String(error));
    }
    await tell({ event: "passed" });
  });
}

/** Prints a measured figure under the file's name. */
export const note = (text) => void tell({ note: text });

/** A seeded property test. */
export function property(name, arbitraries, predicate, numRuns = 100) {
  const holds = fc.property(...arbitraries, (...values) => void predicate(...values));
  test(name, () => fc.assert(holds, { seed: 20240101, numRuns, includeErrorInReport: true }));
}

export const seeds = fc.nat();
export const between = (min, max) => fc.integer({ min, max });
export const reals = (min, max) => fc.double({ min, max, noNaN: true });

/** Numbers, or lists of them, within an absolute tolerance. NaN is close to nothing. */
export function assertClose(actual, expected, tolerance, label = "value") {
  const [found, wanted] = [actual, expected].map((x) => (typeof x === "number" ? [x] : [...x]));
  assert.equal(found.length, wanted.length, `${label}: the lengths differ`);
  found.forEach((value, i) => {
    assert.ok(
      Math.abs(value - wanted[i]) <= tolerance,
      `${label}[${i}]: ${value}, not ${wanted[i]}`,
    );
  });
}

export function assertSameBits(actual, expected) {
  const bits = (array) => new Uint32Array(array.buffer, array.byteOffset, array.length);
  assert.deepEqual(bits(actual), bits(expected));
}

/** The call is refused as bad input, with a message that matches. */
export const assertRefuses = (call, message) =>
  assert.throws(call, { name: "InputError", message });

export { assert, fc };
