/** What the learner makes of raw columns, and what it says. */
import { finish } from "../../lib/contracts.ts";
import { range, sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { MOST_CATEGORIES } from "../../rules/learner/candidates.ts";
import { roundNumber } from "../../rules/learner/cuts.ts";
import { fitRules } from "../../rules/learner/fit.ts";
import { problemOf } from "../../rules/learner/problem.ts";
import { tidy } from "../../rules/learner/tidy.ts";
import { selectRows, tableOf } from "../../rules/table.ts";
import { assert, assertClose, assertRefuses, between, property, test } from "../support/harness.ts";

const labelsOf = (rows, label) => Uint8Array.from(rows, (row, i) => Number(label(row, i)));
const learn = (rows, label, options) =>
  finish(fitRules(tableOf(rows), labelsOf(rows, label), options));
const text = ({ clauses }) =>
  clauses.map((clause) => clause.map((c) => c.map(String).join(" ")).join(", ")).sort();
const column = (cells) => cells.map((x) => ({ x }));
const candidates = (cells, options) =>
  learn(column(cells), (_, i) => i % 2, { budget: 0, ...options }).certificate.conditions;

function letters(count, columns, seed) {
  const random = new Random(seed);
  return range(count).map(() =>
    Object.fromEntries(range(columns).map((c) => [`c${c}`, "abcd"[random.integer(4)]])),
  );
}

test("deciles are interpolated, and ten values or fewer are all cuts", () => {
  const cuts = (cells) =>
    candidates(cells, { thresholds: "deciles" })
      .filter(([, operator]) => operator === "<=")
      .map(([, , cut]) => cut);
  const squares = range(12).map((i) => i * i);
  assertClose(cuts(squares), [1.3, 5, 11.1, 19.6, 30.5, 43.8, 59.5, 77.6, 98.1], 1e-12);
  assert.deepEqual(cuts([5, 1, 1, 3]), [1, 3]);
  assert.ok(cuts([-1.7e308, ...range(10).map((i) => 1e308 + i * 1e306)]).every(Number.isFinite));
});

test("constant and repeated conditions go, and so do values that no row uses", () => {
  assert.deepEqual(candidates(["a", "a"]), []);
  assert.deepEqual(text({ clauses: [candidates([0, 1, 1])] }), ["x == 0, x == 1"]);
  const table = selectRows(tableOf(column(["a", "b", "c"])), [0, 2]);
  const { conditions } = finish(fitRules(table, Uint8Array.of(0, 1))).certificate;
  assert.deepEqual(text({ clauses: [conditions] }), ["x == a, x == c"]);
});

test("the labels find a cut between two deciles, and name it with few digits", () => {
  const rows = column(range(1000).map((i) => i / 10 + 0.037));
  const inside = ({ x }) => x > 34.5 && x <= 77;
  assert.deepEqual(text(learn(rows, inside)), ["x <= 77, x > 34.5"]);
  assert.ok(learn(rows, inside, { thresholds: "deciles" }).objective > 0.05);
  const noisy = learn(rows, (row, i) => inside(row) !== (i % 20 === 11));
  assert.deepEqual(text(noisy), ["x <= 77, x > 34.5"]);
});

property(
  "a round cut parts its two values",
  [between(-999, 999), between(1, 30), between(-320, 300)],
  (start, gap, power) => {
    const [low, high] = [start, start + gap].map((digits) => Number(`${digits}e${power}`));
    const cut = roundNumber(low, high);
    assert.ok(low <= cut && cut < high, `${cut} is outside [${low}, ${high})`);
  },
);

test("missing is a condition of its own, and satisfies no comparison", () => {
  const numbers = column([1, 2, 3, 4, null, null]);
  assert.deepEqual(text(learn(numbers, ({ x }) => x === null)), ["x == null"]);
  const low = ({ x }) => x === null || x < 3;
  assert.deepEqual(text(learn(numbers, low)), ["x <= 2", "x == null"]);
  assert.deepEqual(text(learn(numbers, low, { form: "cnf" })), ["x <= 2, x == null"]);
  const words = column(["a", "b", "c", null]);
  assert.deepEqual(text(learn(words, ({ x }) => x === "a" || x === "b")), ["x != c"]);
});

test("a column of identifiers offers few conditions", () => {
  const ids = range(5000).map((i) => `id${i}`);
  assert.equal(candidates(ids).length, 0);
  assert.equal(candidates(ids, { complexity: 5 }).length, 2 * MOST_CATEGORIES);
});

test("a class of 2% is learned", () => {
  const rare = ({ c0, c2, c3 }) => c0 === "a" && c2 === "b" && c3 === "c";
  const fit = learn(letters(2000, 6, 1), rare);
  assert.deepEqual([text(fit), fit.optimal], [["c0 == a, c2 == b, c3 == c"], true]);
});

test("a table that is learned from a sample is still costed on every row", () => {
  const [rows, random] = [letters(70_000, 12, 2), new Random(3)];
  const planted = ({ c0, c1, c5 }) => (c0 === "a" && c1 !== "b") || (c0 === "c" && c5 === "d");
  const flipped = rows.map(() => random.uniform() < 0.1);
  const fit = learn(rows, (row, i) => planted(row) !== flipped[i], { budget: 2e8 });
  assert.deepEqual(text(fit), ["c0 == a, c1 != b", "c0 == c, c5 == d"]);
  assertClose(fit.objective, sum(flipped.map(Number)) / rows.length + 0.006, 1e-12);
  assert.ok(!fit.optimal && fit.lowerBound < fit.objective);

  // Where conditions are free, rounding in a sample's sums must not make a repeated one look useful.
  const free = learn(rows, (row, i) => planted(row) !== flipped[i], {
    budget: 2e8,
    complexity: 30,
  });
  for (const clause of free.clauses) assert.equal(new Set(clause).size, clause.length);
});

test("tidying merges intervals, and drops idle conditions and subsumed clauses", () => {
  const rows = column(range(10));
  const labels = labelsOf(rows, ({ x }) => x > 1 && x <= 7);
  const problem = problemOf(tableOf(rows), labels, { thresholds: "deciles", complexity: 99 });
  const names = problem.data.literals.map(({ condition }) => `${condition[1]} ${condition[2]}`);
  const clauses = [
    ["> 1", "<= 4", "<= 8"],
    ["> 2", "<= 3"],
    ["> 4", "<= 7"],
  ].map((clause) => clause.map((name) => names.indexOf(name)));
  const tidied = tidy(problem, clauses).map((clause) => clause.map((literal) => names[literal]));
  assert.deepEqual(tidied, [["<= 7", "> 1"]]);
});

test("one class works, and an empty result says why", () => {
  const rows = column(range(10));
  const [high, middle] = [({ x }) => x > 7, ({ x }) => x === 5];
  assert.deepEqual(learn(rows, () => 1).clauses, [[]]);
  assert.deepEqual(learn(rows, () => 0, { form: "cnf" }).clauses, [[]]);
  assert.match(learn(rows, () => 0).whyEmpty, /no row .* labelled 1/);
  assert.match(learn(rows, () => 1, { form: "cnf" }).whyEmpty, /no row .* labelled 0/);
  assert.match(learn([{}, {}, {}], (_, i) => i === 0).whyEmpty, /no condition/);
  assert.match(learn(rows, high, { budget: 0 }).whyEmpty, /budget/);
  assert.match(learn(rows, high, { complexity: 1 }).whyEmpty, /no room/);
  assert.match(learn(rows, middle, { complexity: 2 }).whyEmpty, /more rows right than wrong/);
  assert.match(learn(rows, high, { lambda0: 0.3 }).whyEmpty, /lambdas/);
});

test("rounds show the LP fall and the bound rise, and a second run repeats them", () => {
  const [rows, random] = [letters(80, 4, 4), new Random(5)];
  const labels = labelsOf(rows, () => random.integer(2));
  const run = () => [...fitRules(tableOf(rows), labels, { lambda1: 0.004 })];
  const rounds = run();
  assert.deepEqual(run(), rounds);
  assert.ok(rounds[0].added.length > 0 && rounds[0].added.every((a) => a.reducedCost < 0));
  rounds.slice(1).forEach((round, i) => {
    assert.ok(round.lpValue <= rounds[i].lpValue + 1e-9 && round.done >= rounds[i].done);
    assert.ok(round.lowerBound >= rounds[i].lowerBound && round.objective <= rounds[i].objective);
    assertClose(sum(round.duals.mu) / rows.length, round.lpValue, 1e-9);
  });
  assert.equal(rounds.at(-1).lowerBound, rounds.at(-1).objective);
});

test("bad input is refused", () => {
  const table = tableOf(column([1, 2]));
  const refuses = (options, message, labels = [0, 1]) =>
    assertRefuses(() => finish(fitRules(table, Uint8Array.from(labels), options)), message);
  refuses({ lambda0: -1 }, /"lambda0"/);
  refuses({ lambda1: NaN }, /"lambda1"/);
  refuses({ complexity: 2.5 }, /"complexity"/);
  refuses({ complexity: 5, lambda1: 0 }, /not both/);
  refuses({ lambda: 1 }, /"lambda" is not a known key/);
  refuses({ rowWeights: [1] }, /1 entries for 2 rows/);
  refuses({ rowWeights: [1, Infinity] }, /entry 1 is Infinity/);
  refuses({ classWeights: [0, 0] }, /add up to 0/);
  refuses({}, /entry 1 is 2, not 0 or 1/, [1, 2]);
  assertRefuses(() => learn([], () => 0), /no rows/);
});
