import { exactly, recheck } from "../../eval/recheck.ts";
import { Random } from "../../lib/random.ts";
import { fitRules } from "../../rules/learner/fit.ts";
import { tableOf } from "../../rules/table.ts";
import { assert, assertClose, fc, property, seeds, test } from "../support/harness.ts";

test("a float becomes the very fraction that it is", () => {
  assert.equal(exactly(0.1).toFraction(), "3602879701896397/36028797018963968");
  assert.equal(exactly(-3e20).toFraction(), "-300000000000000000000");
  assert.equal(exactly(Number.MIN_VALUE).d, 1n << 1074n);
});

function fitted(seed, options) {
  const random = new Random(seed);
  const rows = Array.from({ length: 40 }, () => ({
    x: random.pick([0, 1, 2, 3, null]),
    c: random.pick(["a", "b", "c"]),
  }));
  const labels = Uint8Array.from(
    rows,
    ({ x, c }) => +((x > 1 && c !== "a") !== random.uniform() < 0.15),
  );
  const table = tableOf(rows);
  const work = fitRules(table, labels, options);
  let step = work.next();
  while (!step.done) step = work.next();
  return [{ ...options, table, labels }, step.value];
}

const options = fc.record(
  {
    form: fc.constantFrom("dnf", "cnf"),
    maxRules: fc.constantFrom(1, 3),
    maxConditions: fc.constantFrom(1, 2),
    classWeights: fc.constant([0.7, 1.9]),
    budget: fc.constantFrom(1, 20_000),
  },
  { requiredKeys: [] },
);
const objectives = fc.constantFrom(
  {},
  { lambda0: 0, lambda1: 0 },
  { lambda0: 0.05 },
  { complexity: 0 },
  { complexity: 5 },
);

property("the learner's own claims hold", [seeds, options, objectives], (seed, some, objective) => {
  const [posed, fit] = fitted(seed, { ...some, ...objective });
  assertClose(recheck(posed, fit), fit.certificate.bound, 1e-12);
});

test("each kind of false claim is caught", () => {
  const [posed, fit] = fitted(1, {});
  const { duals, mergedRow } = fit.certificate;
  const fails = (claim, certificate, message, limits = {}) =>
    assert.throws(
      () =>
        recheck(
          { ...posed, ...limits },
          { ...fit, ...claim, certificate: { ...fit.certificate, ...certificate } },
        ),
      { name: "FailedCheck", message },
    );
  fails({ clauses: [] }, {}, /the objective is/);
  fails({ lowerBound: 2 }, {}, /lower bound does not fit/);
  fails({}, {}, /break a limit/, { maxRules: 0 });
  fails({}, { floor: -1 }, /the duals' bound is/);
  fails({}, { maxClauses: 1 }, /more than 1 clauses/);
  fails({}, { duals: { ...duals, mu: duals.mu.with(0, -1) } }, /dual 0 is outside/);
  fails({}, { duals: { ...duals, complexity: -1 } }, /price of complexity/);
  fails({}, { mergedRow: mergedRow.map(() => 0) }, /rows that share a dual differ/);
  fails({}, { mergedRow: mergedRow.slice(1) }, /a row has no dual/);
});
