/** The duals of the matching bound, against every clause and against HiGHS. */
import loadHighs from "highs";
import { objectiveAsText } from "../../app/text/rules.ts";
import { recheck } from "../../eval/recheck.ts";
import { finish } from "../../lib/contracts.ts";
import { range, sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { holds, namesIn } from "../../rules/condition.ts";
import { safeDuals } from "../../rules/learner/bound.ts";
import { Budget } from "../../rules/learner/budget.ts";
import { fitRules } from "../../rules/learner/fit.ts";
import { matchedDuals } from "../../rules/learner/pairs/duals.ts";
import { makeFeasible } from "../../rules/learner/pairs/feasible.ts";
import { neighboursOf } from "../../rules/learner/pairs/neighbours.ts";
import { netted, pricesOf } from "../../rules/learner/prices.ts";
import { problemOf, roundDown } from "../../rules/learner/problem.ts";
import { tableOf } from "../../rules/table.ts";
import { assert, assertClose, property, seeds, test } from "../support/harness.ts";

const highs = await loadHighs();

/** Noisy labels on numbers and text, with missing cells, under any objective. */
function draw(seed, count) {
  const random = new Random(seed);
  const pick = (...choices) => random.pick(choices);
  const [gaps, noise] = [pick(0, 0, 0.1), pick(1, 3, 30)];
  const cell = (size) => (random.uniform() < gaps ? null : random.integer(size));
  const rows = range(count).map(() => ({
    a: cell(8),
    b: cell(6),
    c: cell(4),
    d: pick("x", "y", "z"),
  }));
  const labels = Uint8Array.from(rows, ({ a, b }) => Number(a + b + noise * random.normal() > 6));
  const sums = [[1, -1].map((weight, k) => ({ weight, of: "ac"[k] }))];
  const options = {
    ...pick(
      { lambda0: pick(0, 0.002, 0.02), lambda1: pick(0, 0.002, 0.01) },
      { lambda0: 0.004, lambda1: 0.004 },
      { complexity: 8 },
    ),
    form: pick("dnf", "cnf"),
    thresholds: "deciles",
    sums: count < 30 ? pick([], sums) : [],
    rowWeights: pick(
      undefined,
      rows.map(() => random.uniform(0.01, 3)),
    ),
    maxConditions: pick(undefined, undefined, 1, 2),
    maxRules: pick(undefined, undefined, 2),
  };
  return { rows, options, random, problem: problemOf(tableOf(rows), labels, options) };
}

/** Every clause's merged rows, and the least size that covers just those. */
function everyClause({ rows, options, problem: { data, mergedRow } }) {
  const setOf = (isIn) =>
    rows.reduce((set, row, i) => (isIn(row) ? set | (1n << BigInt(mergedRow[i])) : set), 0n);
  const literals = data.literals.map(({ condition }) => [
    setOf((row) => holds(condition, (name) => row[name]) === (options.form === "dnf")),
    namesIn(condition[0]).length,
  ]);
  const sizes = new Map([[setOf(() => true), 0]]);
  let level = [...sizes];
  for (let length = 0; level.length > 0 && length !== options.maxConditions; length++) {
    const next = new Map();
    for (const [set, size] of level) {
      for (const [literal, terms] of literals) {
        const both = set & literal;
        if (size + terms >= (sizes.get(both) ?? Infinity)) continue;
        for (const map of [sizes, next]) map.set(both, size + terms);
      }
    }
    level = [...next];
  }
  return Array.from(sizes, ([set, size]) => {
    const bits = set.toString(2).split("").reverse();
    return { covered: range(bits.length).filter((i) => bits[i] === "1"), size };
  });
}

/** Duals that are far from feasible. */
const highestDuals = ({ problem: { data, limits, grain }, random }) => ({
  mu: data.positive.of.slice(),
  limits: limits.map(() => roundDown(random.uniform(), grain)),
});

/** With no tolerance, since the sums are exact. */
function assertFeasible({ data, limits, penalty, grain }, clauses, { mu, limits: prices }) {
  assert.ok(mu.every((dual, i) => dual >= 0 && dual <= data.positive.of[i] && dual % grain === 0));
  for (const { covered, size } of clauses) {
    const charge = ({ perClause, perLiteral }) => perClause + perLiteral * size;
    const cost = charge(penalty) + sum(limits.map((limit, l) => prices[l] * charge(limit)));
    const balance = sum(covered.map((i) => data.negative.of[i] - mu[i]));
    assert.ok(cost + balance >= 0, `a clause has the reduced cost ${cost + balance}`);
  }
}

/** The LP over all the clauses, from its dual. */
function lpValue({ data, penalty }, clauses) {
  const terms = (rows) => rows.map((i) => `mu${i}`).join(" + ");
  const constraints = clauses
    .filter(({ covered }) => covered.length > 0)
    .map(({ covered, size }) => {
      const loss = sum(covered.map((i) => data.negative.of[i]));
      return `${terms(covered)} <= ${penalty.perClause + penalty.perLiteral * size + loss}`;
    });
  const bounds = range(data.rows).map((i) => `0 <= mu${i} <= ${data.positive.of[i]}`);
  const lines = ["Maximize", terms(range(data.rows)), "Subject To", ...constraints];
  return highs.solve([...lines, "Bounds", ...bounds, "End"].join("\n")).ObjectiveValue;
}

property(
  "no clause has a negative reduced cost, wherever the budget runs out",
  [seeds],
  (seed) => {
    const example = draw(seed, [1, 12, 25, 70][Math.abs(seed) % 4]);
    const clauses = everyClause(example);
    const { problem } = example;
    const safe = safeDuals(problem).mu;
    for (const steps of [0, 1e5, 4e5, 5e6]) {
      const duals = highestDuals(example);
      assertFeasible(problem, clauses, matchedDuals(problem, duals, new Budget(steps)));

      const prices = netted(pricesOf(problem, duals));
      const neighbours = neighboursOf(problem.data, prices, new Budget(1e9));
      if (!makeFeasible(problem, prices, neighbours, new Budget(steps))) continue;
      const mu = safe.map((dual, i) => dual + prices.gain.of[i]);
      assertFeasible(problem, clauses, { ...duals, mu });
    }
  },
  24,
);

test("the bound is never above HiGHS's value of the whole LP, and is most of it", () => {
  const examples = range(16).map((seed) => draw(seed, 20));
  const gaps = examples
    .filter(({ problem }) => problem.limits.length === 0)
    .map((example) => {
      const clauses = everyClause(example);
      const { mu } = matchedDuals(example.problem, highestDuals(example), new Budget(5e6));
      const [bound, lp] = [sum(mu), lpValue(example.problem, clauses)];
      assert.ok(bound <= lp + 1e-7, `the bound ${bound} is above ${lp}`);
      const safe = sum(safeDuals(example.problem).mu);
      return [bound - safe, lp - safe];
    });
  assert.ok(sum(gaps.map(([bound]) => bound)) > 0.5 * sum(gaps.map(([, lp]) => lp)));
});

test("on noisy real numbers, a fit proves much of its objective, and its certificate checks", () => {
  const random = new Random(0);
  const rows = range(3000).map(() =>
    Object.fromEntries(range(5).map((c) => [`c${c}`, random.normal()])),
  );
  const labels = Uint8Array.from(rows, ({ c0, c1 }) => Number(c0 + c1 + 2 * random.normal() > 1));
  const table = tableOf(rows);
  const options = { thresholds: "deciles", lambda0: 0.003, lambda1: 0.003, budget: 1e8 };
  const fit = finish(fitRules(table, labels, options));
  assert.ok(!fit.optimal && fit.certificate.bound > fit.objective / 2);
  assertClose(recheck({ ...options, table, labels }, fit), fit.certificate.bound, 1e-12);
});

test("a bound under half of the objective is not printed", () => {
  const said = (lowerBound) =>
    objectiveAsText({ objective: 0.2, lowerBound, optimal: false }).join();
  assert.match(said(0.1), /not proven optimal; .* no rule set has an objective below 0\.1\./);
  assert.match(said(0.09), /not proven optimal; no useful lower bound was proven\D+$/);
});
