/** Logistic regression, and the sums that it proposes. */
import { readFileSync } from "node:fs";
import { finish } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { namesIn } from "../../rules/condition.ts";
import { constrained, fitLogistic } from "../../rules/learner/logistic.ts";
import { proposeSums } from "../../rules/linear.ts";
import { printRules, printSubject } from "../../rules/print.ts";
import { summarise } from "../../rules/stages.ts";
import { columnOf, tableOf } from "../../rules/table.ts";
import { assert, assertClose, fc, property, test } from "../support/harness.ts";

const recorded = readFileSync(new URL("../fixtures/logistic.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test("logistic regression gives scikit-learn's coefficients, from far away too", () => {
  for (const { name, coefficients, ...regression } of recorded) {
    for (const start of [undefined, [-300, 200, 50]])
      assertClose(fitLogistic(regression, start, 1e-15).coefficients, coefficients, 1e-5, name);
  }
});

test("a constraint near the minimum costs what a refit under it does", () => {
  const [{ columns, signedWeights }] = recorded;
  const fit = fitLogistic({ columns, signedWeights, ridge: 0 }, undefined, 1e-15);
  const ratio = (1.02 * fit.coefficients[1]) / fit.coefficients[0];
  const joined = columns[0].map((x, i) => x + ratio * columns[1][i]);
  const refit = fitLogistic({ columns: [joined, columns[2]], signedWeights, ridge: 0 }, [0, 0], 0);
  const rise = constrained(fit, [-ratio, 1, 0]).loss - fit.loss;
  assertClose(rise / (refit.loss - fit.loss), 1, 0.03);
});

const SIDES = { positive: ["yes"], negative: ["no"] };

function planted(rowOf, isYes, count = 1500) {
  const random = new Random(1);
  const rows = range(count).map(() => rowOf(random));
  const labels = rows.map((row) => (isYes(row, random) ? "yes" : "no"));
  return { features: tableOf(rows), actions: columnOf("action", labels) };
}

const pole = (random) => ({
  position: random.uniform(-2, 2),
  angle: random.uniform(-0.2, 0.2),
  spin: random.uniform(-0.3, 0.3),
});
const leans = ({ angle, spin }) => angle + 0.5 * spin > 0.02;
const textsOf = (decisions, weights?) =>
  proposeSums(decisions, SIDES, weights).map((sum) => printSubject(sum));

test("a planted linear condition comes back as it was written", () => {
  const decisions = planted(pole, leans);
  const rules = finish(summarise(decisions, { sums: proposeSums(decisions, SIDES) }));
  assert.equal(printRules(rules).trim(), "if angle + 0.5 * spin > 0.02, then yes\notherwise no");
});

test("constant, copied, huge, missing and text columns do no harm, nor do a hundred of noise", () => {
  const messy = (random) => {
    const row = pole(random);
    const noise = Object.fromEntries(range(100).map((i) => [`noise${i}`, random.uniform()]));
    const odd = { one: 1, copy: row.position, huge: 1e300 * random.uniform(), word: "a" };
    return { ...noise, ...odd, ...row, gappy: random.pick([null, 1, 2]), none: null };
  };
  assert.equal(textsOf(planted(messy, leans))[0], "angle + 0.5 * spin");
});

test("an absolute value is found, and rows of no weight are ignored", () => {
  const decisions = planted(pole, ({ position, angle, spin }) =>
    position > 0 ? Math.abs(angle) - 0.2 * spin > 0.1 : spin > 0,
  );
  const { values, codes } = decisions.features.columns[0];
  const weights = Array.from(codes, (code) => Number(Number(values[code]) > 0));
  assert.deepEqual(textsOf(decisions, weights), ["abs(angle)", "abs(angle) - 0.2 * spin"]);
});

test("a height that dips just below 0 is not called by its absolute value", () => {
  const grounded = (random) => ({
    y: Math.max(random.uniform(-0.5, 1), -0.01),
    speed: random.uniform(-1, 1),
  });
  const texts = textsOf(planted(grounded, ({ y, speed }) => Math.abs(y) + 0.2 * speed > 0.3));
  assert.deepEqual(texts, ["y + 0.2 * speed"]);
});

test("a sample of many rows keeps each on its own side, so a sharp boundary gets its digits", () => {
  const decisions = planted(pole, ({ angle, spin }) => angle + 0.45 * spin > 0.02, 5000);
  assertClose(proposeSums(decisions, SIDES)[0][1].weight, 0.45, 0.015);
});

test("noise, one column and one action give no sum", () => {
  assert.deepEqual(textsOf(planted(pole, (_, random) => random.uniform() < 0.5)), []);
  assert.deepEqual(textsOf(planted(pole, ({ angle }) => angle > 0.05)), []);
  assert.deepEqual(textsOf(planted(pole, () => true)), []);
});

const cell = fc.oneof(
  fc.constantFrom(null, 0, 1),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
);

property(
  "any numbers give finite sums that lead with 1, and that the learner takes",
  [
    fc.array(fc.record({ a: cell, b: cell, c: cell }), {
      minLength: 2,
      maxLength: 60,
      size: "max",
    }),
  ],
  (rows) => {
    const labels = rows.map(({ a, b }) => ((a ?? 0) > (b ?? 0) ? "yes" : "no"));
    const decisions = { features: tableOf(rows), actions: columnOf("action", labels) };
    const sums = proposeSums(decisions, SIDES);
    for (const terms of sums) {
      assert.ok(terms[0].weight === 1 && terms.every(({ weight }) => Number.isFinite(weight)));
      assert.ok(namesIn(terms).length <= 8);
    }
    finish(summarise(decisions, { sums, budget: 1e5 }));
  },
);
