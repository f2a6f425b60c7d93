/** The learner against brute force, which shares nothing with it but `holds`. */
import { finish } from "../../lib/contracts.ts";
import { range, sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { holds, namesIn } from "../../rules/condition.ts";
import { Budget } from "../../rules/learner/budget.ts";
import { listClauses } from "../../rules/learner/exact.ts";
import { fitRules } from "../../rules/learner/fit.ts";
import { Generation } from "../../rules/learner/generation.ts";
import { pricesOf } from "../../rules/learner/prices.ts";
import { problemOf, clauseSetOf } from "../../rules/learner/problem.ts";
import { Shortlist } from "../../rules/learner/shortlist.ts";
import { tableOf } from "../../rules/table.ts";
import { assert, assertClose, between, note, property, seeds, test } from "../support/harness.ts";

/** At most 16 rows, so that a set of them is a number. */
function draw(seed) {
  const random = new Random(seed);
  const pick = (...choices) => choices[random.integer(choices.length)];
  const cells = range(2 + random.integer(4)).map(() => {
    const [size, gaps, text] = [pick(2, 2, 3, 4, 7), pick(0, 0, 0.2), pick(true, false)];
    const value = (k) => (text ? `v${k}` : 1.5 * k - 3);
    return () => (random.uniform() < gaps ? null : value(random.integer(size)));
  });
  const rows = range(pick(1, 5, 12, 16, 16, 16)).map(() =>
    Object.fromEntries(cells.map((cell, c) => [`c${c}`, cell()])),
  );
  const options = {
    ...pick(
      { lambda0: pick(0, 0.001, 0.03), lambda1: pick(0, 0.001, 0.02, 0.07) },
      { complexity: random.integer(12) },
    ),
    form: pick("dnf", "cnf"),
    thresholds: pick("deciles", "labels"),
    rowWeights: pick(
      undefined,
      rows.map((_, i) => (i === 0 ? 1 : random.integer(4))),
      rows.map(() => random.uniform(0.01, 3)),
    ),
    classWeights: pick(undefined, undefined, [1, 3], [0.7, 0.1]),
    maxConditions: pick(undefined, undefined, 1, 2),
    maxRules: pick(undefined, undefined, 1, 2, 3),
  };
  return { rows, labels: Uint8Array.from(rows, () => random.integer(2)), options };
}

/** A case as a covering problem. In a CNF, a clause covers the rows where it fails. */
function covering({ rows, labels, options }) {
  const { form, rowWeights, classWeights = [1, 1], lambda0 = 0, lambda1 = 0 } = options;
  const weights = rows.map((_, i) => (rowWeights?.[i] ?? 1) * classWeights[labels[i]]);
  const scale = options.complexity === undefined ? sum(weights) : 1;
  const setOf = (isIn) => sum(rows.map((row, i) => Number(isIn(row, i)) << i));
  const weigh = (set) => sum(weights.filter((_, i) => (set >> i) & 1)) / scale;
  const targets = setOf((_, i) => labels[i] === Number(form === "dnf"));
  return {
    targets,
    weigh,
    cover: (clause) =>
      setOf((row) => clause.every((c) => holds(c, (name) => row[name]) === (form === "dnf"))),
    cost: (cover, length) => weigh(cover & ~targets) + lambda0 + lambda1 * length,
  };
}

/** Each set of rows that a clause can cover, with the length of the shortest that does. */
function everyCover({ rows, options }, { cover }) {
  const literals = Object.keys(rows[0]).flatMap((name) =>
    [null, ...rows.map((row) => row[name])].flatMap((value) =>
      (typeof value === "number" ? ["<=", ">"] : ["==", "!="]).map((operator) =>
        cover([[name, operator, value]]),
      ),
    ),
  );
  const lengths = new Map([[cover([]), 0]]);
  for (const [set, length] of lengths) {
    if (length === options.maxConditions) continue;
    for (const literal of new Set(literals)) {
      if (!lengths.has(set & literal)) lengths.set(set & literal, length + 1);
    }
  }
  return [...lengths];
}

/** A sum counts once for each term. */
const sizeOf = (clause) => clause.flatMap(([subject]) => namesIn(subject)).length;

/** The same for given candidates, which differ in size. */
function everyCoverOf(conditions, { cover }) {
  const literals = conditions.map((one) => [cover([one]), sizeOf([one])]);
  const sizes = new Map([[cover([]), 0]]);
  for (const [literal, size] of literals) {
    for (const [set, before] of sizes)
      sizes.set(set & literal, Math.min(before + size, sizes.get(set & literal) ?? Infinity));
  }
  return [...sizes];
}

/** The first target that is still open is either given up, or covered by some clause. */
function optimum({ options }, { targets, weigh, cost }, covers) {
  const clauses = covers.map(([set, length]) => ({ set, length, cost: cost(set, length) }));
  const memo = new Map();
  function best(open, complexity, rules) {
    if (open === 0) return 0;
    const [key, first] = [`${open} ${complexity} ${rules}`, open & -open];
    if (memo.has(key)) return memo.get(key);
    let least = weigh(first) + best(open ^ first, complexity, rules);
    for (const { set, length, cost } of clauses) {
      if (!(set & first) || length >= complexity || rules === 0 || cost >= least) continue;
      least = Math.min(least, cost + best(open & ~set, complexity - 1 - length, rules - 1));
    }
    memo.set(key, least);
    return least;
  }
  return best(targets, options.complexity ?? Infinity, options.maxRules ?? Infinity);
}

/** The certificate's floor holds for every clause, and its bound follows from it. */
function assertCertified({ options }, { targets, weigh, cost }, covers, certificate) {
  const { duals, mergedRow, floor, maxClauses, scale, bound } = certificate;
  const rowsOf = (merged) => sum(Array.from(mergedRow, (m, i) => Number(m === merged) << i));
  const merged = Array.from(duals.mu, (mu, m) => ({ mu, set: rowsOf(m) }));
  for (const { mu, set } of merged)
    assert.ok(mu >= 0 && mu / scale <= weigh(set & targets) + 1e-12);
  for (const [cover, length] of covers) {
    // A cut that is no candidate can part a merged row, and is then no better than one that is.
    if (merged.some(({ set }) => cover & set && ~cover & set)) continue;
    const gain = sum(merged.map(({ mu, set }) => (cover & set ? mu : 0)));
    const limits = duals.complexity * (1 + length) + duals.maxRules;
    assert.ok(
      cost(cover, length) * scale + limits - gain >= floor - 1e-12,
      "the floor is too high",
    );
  }
  const { complexity = 0, maxRules = 0 } = options;
  const value = sum(duals.mu) - complexity * duals.complexity - maxRules * duals.maxRules;
  assertClose(bound, (value + maxClauses * Math.min(0, floor)) / scale, 1e-12);
}

/** All that a fit promises, whatever its budget. */
function checkedFit(example, budget) {
  const { rows, labels, options } = example;
  const problem = covering(example);
  const fitting = (steps) => fitRules(tableOf(rows), labels, { ...options, budget: steps });
  const covers = options.sums
    ? everyCoverOf(finish(fitting(0)).certificate.conditions, problem)
    : everyCover(example, problem);
  const least = optimum(example, problem, covers);
  const work = fitting(budget);
  let step = work.next();
  for (; !step.done; step = work.next()) {
    const { lowerBound, objective, done, total } = step.value;
    assert.ok(lowerBound <= least + 1e-9 && objective >= least - 1e-9 && done <= total, "a round");
  }

  const fit = step.value;
  const { clauses, objective, lowerBound } = fit;
  const { cover, cost, weigh, targets } = problem;
  const missed = clauses.reduce((open, clause) => open & ~cover(clause), targets);
  const paid = sum(clauses.map((clause) => cost(cover(clause), sizeOf(clause))));
  assertClose(objective, weigh(missed) + paid, 1e-10, "objective");
  assert.ok(lowerBound <= least + 1e-9, `the bound ${lowerBound} is above ${least}`);
  if (fit.optimal) assertClose([objective, lowerBound], [least, least], 1e-9, "optimum");
  assertCertified(example, problem, covers, fit.certificate);

  const { maxRules = Infinity, maxConditions = Infinity, complexity = Infinity } = options;
  assert.ok(clauses.length <= maxRules && clauses.length + sizeOf(clauses.flat()) <= complexity);
  for (const clause of clauses) {
    assert.ok(clause.length <= maxConditions);
    const others = clauses.filter((other) => other !== clause);
    assert.ok(
      others.every((other) => cover(clause) & ~cover(other)),
      "a clause is subsumed",
    );
    const needed = (gone) => cover(clause.filter((c) => c !== gone)) !== cover(clause);
    assert.ok(clause.every(needed), "a condition is idle");
  }
  assert.equal(fit.whyEmpty !== undefined, clauses.length === 0);
  return fit;
}

property(
  "with the default budget, small problems are solved and proved",
  [seeds],
  (seed) => assert.equal(checkedFit(draw(seed)).optimal, true),
  250,
);

test("with tiny budgets, bounds hold and no result is called optimal wrongly", () => {
  const fits = range(360).map((seed) => {
    const example = draw(seed);
    return checkedFit(example, [0, 3e4, 1e5, 3e5, 6e5, 1e6][seed % 6]);
  });
  const open = fits.filter((fit) => !fit.optimal).length;
  note(`${open} of ${fits.length} fits with tiny budgets were left with a gap`);
  assert.ok(open > 60 && open < 300);
});

test("a sum pays for each of its terms, in the optimum and in the bound", () => {
  const fits = range(80).map((seed) => {
    const random = new Random(seed);
    const cell = () => (random.uniform() < 0.05 ? null : random.integer(4));
    const rows = range(12).map(() => ({ a: cell(), b: cell(), c: cell() }));
    const sums = ["ab", "bc", "abc"].map((names) =>
      Array.from(names, (of) => ({ weight: random.pick([-1, 0.5, 2]), of })),
    );
    const labels = Uint8Array.from(rows, () => random.integer(2));
    const options = {
      ...draw(seed).options,
      rowWeights: undefined,
      maxConditions: undefined,
      sums,
    };
    checkedFit({ rows, labels, options }, 2e5);
    return checkedFit({ rows, labels, options });
  });
  assert.ok(fits.every(({ optimal }) => optimal));
  assert.ok(
    fits.filter(({ clauses }) => sizeOf(clauses.flat()) > clauses.flat().length).length > 20,
  );
});

/** Random labels on seven bits, for which the LP is often fractional. */
function knotty(seed) {
  const random = new Random(seed);
  const rows = range(16).map(() =>
    Object.fromEntries(range(7).map((c) => [`c${c}`, random.integer(2)])),
  );
  const labels = Uint8Array.from(rows, () => Number(random.uniform() < 0.6));
  const size = seed % 3 ? { lambda0: 0.01, lambda1: 0.005 } : { complexity: 8 };
  return { rows, labels, options: { form: "dnf", ...size } };
}

test("where the LP is fractional, listing and branching close the gap, or admit to it", () => {
  let fractional = 0;
  for (let seed = 0; fractional < 15; seed++) {
    const example = knotty(seed);
    const fit = checkedFit(example);
    assert.equal(fit.optimal, true);
    if (fit.lpValue > fit.objective - 1e-6) continue;
    fractional++;
    for (const budget of [5e5, 1e6, 1.5e6, 2e6, 3e6]) checkedFit(example, budget);
  }
});

test("from poor rules, closing the gap proves the optimum, and never more when cut short", () => {
  let cutShort = 0;
  for (const example of range(12).map(knotty)) {
    const covered = covering(example);
    const problem = problemOf(tableOf(example.rows), example.labels, example.options);
    const least = problem.scale * optimum(example, covered, everyCover(example, covered));
    const search = new Generation(problem, new Budget(1e9));
    Array.from(search.run(new Budget(1e9)));
    // A whole search seldom gets this far with poor rules in hand, so they are put there.
    const closedWithin = (steps) => {
      search.best = clauseSetOf(problem, [], new Budget(0));
      search.bound = search.prover.best.bound;
      Array.from(search.closeGap(new Budget(steps)));
      return search;
    };
    for (const steps of [1e3, 1e4, 3e4, 1e5, 2e5, 4e5]) {
      const { bound, best } = closedWithin(steps);
      assert.ok(bound <= least + 1e-6, `the bound ${bound} is above ${least}`);
      cutShort += Number(best.cost > least + 1e-6);
    }
    assert.ok(closedWithin(1e9).optimal, "the gap is left open");
    assertClose(search.best.cost, least, 1e-6);
  }
  assert.ok(cutShort > 20);
});

property(
  "a listing that is cut short gives a floor on all that it left out",
  [seeds, between(1, 20), between(0, 50_000)],
  (seed, size, steps) => {
    const { rows, labels, options } = draw(seed);
    const problem = problemOf(tableOf(rows), labels, options);
    const prices = pricesOf(problem, { mu: problem.data.positive.of, limits: [0, 0] });
    const [all, some] = [new Shortlist(1e6, 1), new Shortlist(size, 1)];
    assert.equal(listClauses(problem, prices, all, new Budget(1e9)), 1);
    const floor = listClauses(problem, prices, some, new Budget(steps));
    const listed = new Set(some.best().map(({ clause }) => clause.join()));
    const missed = all.best().filter(({ clause }) => !listed.has(clause.join()));
    assert.deepEqual(
      missed.filter(({ reducedCost }) => reducedCost < floor),
      [],
    );
  },
);
