import { assess, columnOf, finish, parseRules, Random, summariseLog } from "../../index.ts";
import { summarise, tableOf } from "../../index.ts";
import { mean, range } from "../../lib/numbers.ts";
import { intervalOf } from "../../rules/interval.ts";
import { foldsOf } from "../../rules/validation/folds.ts";
import { assert, assertClose, between, fc, property, test } from "../support/harness.ts";

/** Rows of two uniform features, with whatever `more` adds to each. */
function logOf(rows, more, seed = 1) {
  const random = new Random(seed);
  return range(rows).map((i) => {
    const [x, y] = [0, 1].map(() => random.integer(100) / 100);
    return { x, y, ...more({ x, y, i, chance: (p) => random.uniform() < p }) };
  });
}
const summary = (log, options) => finish(summariseLog({ log }, { budget: 3e7, ...options }));
const rulesOf = ({ stages }) => stages.flatMap(({ rules }) => rules.map((one) => one.conditions));

function assertRules(found, expected, tolerance = 0.03) {
  const rules = rulesOf(found);
  const shapeOf = (all) => all.map((rule) => rule.map(([name, operator]) => name + operator));
  assert.deepEqual(shapeOf(rules), shapeOf(expected), found.text);
  rules.flat().forEach(([, , value], i) => {
    const wanted = expected.flat()[i][2];
    assert.ok(value === wanted || Math.abs(value - wanted) <= tolerance, found.text);
  });
}

const noisy = (seed) =>
  logOf(600, ({ x, i, chance }) => ({ episode: i >> 3, action: +(x > 0.5 !== chance(0.1)) }), seed);

test("a noisy threshold is one rule, where a set penalty fits the noise", () => {
  for (const seed of [1, 2, 3]) assertRules(summary(noisy(seed)), [[["x", ">", 0.5]]]);
  const set = summary(noisy(1), { lambda0: 0.0005, lambda1: 0.0005 });
  assert.ok(rulesOf(set).flat().length > 1 && !set.stages[0].validation);
});

test("an exact rule that one episode alone shows is kept, unless it only memorises that episode", () => {
  const rulesFor = (more) => {
    const rows = logOf(600, (row) => ({ episode: Math.floor(row.i / 100), ...more(row) }));
    const decisions = {
      features: tableOf(rows.map(({ x, y }) => ({ x, y }))),
      actions: columnOf(
        "action",
        rows.map(({ action }) => action),
      ),
      episodes: Int32Array.from(rows, ({ episode }) => episode),
    };
    return finish(summarise(decisions, { validate: true })).stages[0].clauses;
  };
  const far = ({ x, i }) => (i < 100 && x > 0.5 ? { x: x + 1, action: 1 } : { action: 0 });
  assert.deepEqual(
    rulesFor(far).map((clause) => clause.map((condition) => condition.slice(0, 2))),
    [[["x", ">"]]],
  );
  assert.deepEqual(
    rulesFor(({ x, i }) => (i < 100 ? { x: x + 1, action: 1 } : { action: 0 })),
    [],
  );
});

test("a limit on a rule's conditions is not got round by a sum", () => {
  const log = logOf(600, ({ x, y }) => ({ action: +(x + y > 1) }));
  const hasSum = (found) =>
    rulesOf(found)
      .flat()
      .some(([subject]) => typeof subject !== "string");
  assert.deepEqual([summary(log), summary(log, { maxConditions: 1 })].map(hasSum), [true, false]);
});

test("the test rows take no part in the choice", () => {
  const learned = (held) =>
    finish(summariseLog({ log: noisy(1), test: held }, { budget: 3e7 })).artifacts.rules;
  assert.deepEqual(learned(noisy(2)), learned(noisy(3).map((row) => ({ ...row, action: 1 }))));
});

test("what holds only within episodes gets no rule", () => {
  // Each episode has its own x and its own action, so x predicts the action in any episode that was seen.
  const episodes = logOf(30, ({ chance }) => ({ action: +chance(0.3) }));
  const rows = episodes.flatMap((row) => range(10).map(() => row));
  const decisions = {
    features: tableOf(rows.map(({ x }) => ({ x }))),
    actions: columnOf(
      "action",
      rows.map(({ action }) => action),
    ),
  };
  const sizeOf = (given) => finish(summarise(given, { validate: true })).stages[0].clauses.length;
  assert.equal(sizeOf({ ...decisions, episodes: rows.map((_, i) => Math.floor(i / 10)) }), 0);
  assert.ok(sizeOf(decisions) > 2);
});

for (const balanced of [false, true]) {
  const how = balanced ? ", with balanced weights" : "";
  test(`an action of one row in a thousand keeps its rule${how}`, () => {
    const log = logOf(8000, ({ x, i, chance }) => {
      const usual = x > 0.3 !== chance(0.05) ? "go" : "turn";
      const danger = i % 1000 === 7;
      return { episode: i >> 5, danger: danger ? "yes" : "no", action: danger ? "brake" : usual };
    });
    assertRules(summary(log, { balanced }), [[["danger", "==", "yes"]], [["x", "<=", 0.3]]]);
  });

  test(`a rare action keeps a rule that is right 40% of the time, and no other${how}`, () => {
    const log = logOf(6000, ({ x, y, chance }) => ({
      action: +chance(x > 0.8 && y < 0.1 ? 0.4 : 0.003),
    }));
    const found = summary(log, { balanced });
    assertRules(found, [
      [
        ["x", ">", 0.8],
        ["y", "<=", 0.1],
      ],
    ]);
    const [low, high] = found.stages[0].rules[0].interval;
    assert.ok(low < 0.4 && 0.4 < high);
  });

  test(`a rare action that nothing predicts gets none${how}`, () => {
    const found = summary(
      logOf(2000, ({ chance }) => ({ action: +chance(0.01) })),
      { balanced },
    );
    assert.equal(rulesOf(found).flat().length, 0);
  });
}

test("exact rules that help only together are kept, in either form", () => {
  const log = range(243).map((i) => {
    const [a, b, c, d, e] = [1, 3, 9, 27, 81].map((unit) => "pqr"[Math.floor(i / unit) % 3]);
    return { a, b, c, d, e, action: +((a === "p") !== (b === "p")) };
  });
  for (const form of ["dnf", "cnf"]) {
    const found = summary(log, { form });
    assert.deepEqual([found.test.accuracy, rulesOf(found).flat().length], [1, 4]);
  }
});

test("a sum is used where it is clearly better, and never with a set penalty", () => {
  const log = logOf(500, ({ x, y, chance }) => ({ action: +(x + y > 1 !== chance(0.03)) }));
  const hasSum = (found) =>
    rulesOf(found)
      .flat()
      .some(([subject]) => Array.isArray(subject));
  const found = summary(log);
  assert.ok(hasSum(found) && rulesOf(found).flat().length === 1, found.text);
  assert.ok(!hasSum(summary(log, { lambda0: 0.01 })));
});

test("one episode is validated in blocks, and a tiny table not at all", () => {
  const one = summary(noisy(1).map((row) => ({ ...row, episode: 0 })));
  assertRules(one, [[["x", ">", 0.5]]]);
  assert.equal(one.stages[0].validation.byEpisodes, false);
  const tiny = summary(
    range(6).map((x) => ({ x, action: +(x > 2) })),
    { features: ["x"] },
  );
  assert.match(tiny.notices.join(), /too few to validate/);
  assert.equal(rulesOf(tiny).length, 1);
});

property(
  "any small log gets rules within its limits",
  [
    fc.array(fc.tuple(between(0, 3), between(0, 5), between(0, 2)), {
      minLength: 1,
      maxLength: 40,
      size: "max",
    }),
    fc.boolean(),
  ],
  (rows, balanced) => {
    const log = rows.map(([episode, x, action]) => ({ episode, x, action }));
    const { stages } = summary(log, { features: ["x"], balanced, maxRules: 1 });
    assert.ok(stages.every(({ rules }) => rules.length <= 1));
  },
  40,
);

property(
  "folds keep episodes whole, and validate each row once, on rules that never saw it",
  [fc.array(fc.tuple(between(0, 12), between(0, 1)), { minLength: 2, maxLength: 80 })],
  (rows) => {
    const episodes = rows.map(([episode]) => episode);
    const { folds, byEpisodes } = foldsOf(
      episodes,
      Uint8Array.from(rows, ([, label]) => label),
    );
    const sorted = (some) => some.toSorted((a, b) => a - b);
    assert.deepEqual(sorted(folds.flatMap(({ held }) => [...held])), range(rows.length));
    assert.equal(byEpisodes, new Set(episodes).size >= 3);
    for (const { train, held, starts } of folds) {
      assert.deepEqual(sorted([...train, ...held]), range(rows.length));
      assert.deepEqual([starts[0], starts.at(-1)], [0, held.length]);
      if (!byEpisodes) continue;
      const seen = new Set(Array.from(train, (row) => episodes[row]));
      for (const [group, end] of starts.subarray(1).entries()) {
        const own = new Set(Array.from(held.subarray(starts[group], end), (row) => episodes[row]));
        assert.ok(own.size === 1 && !seen.has([...own][0]));
        seen.add([...own][0]);
      }
    }
  },
);

test("for independent rows, the interval is SciPy's Wilson interval", () => {
  assertClose(
    intervalOf(Int32Array.from(range(27)), (row) => row < 12),
    [0.27586, 0.62687],
    1e-4,
  );
});

test("the interval covers the truth 19 times in 20, where rows counted alone would not", () => {
  const [random, rows] = [new Random(0), Int32Array.from(range(400))];
  const episodes = rows.map((row) => row / 20);
  const trials = range(400).map(() => {
    const chances = range(20).map(() => random.pick([0.4, 1]));
    const hits = Array.from(rows, (row) => random.uniform() < chances[episodes[row]]);
    return [episodes, undefined]
      .map((groups) => intervalOf(rows, (row) => hits[row], groups))
      .map(([low, high]) => Number(low < 0.7 && 0.7 < high));
  });
  const [byEpisodes, byRows] = [0, 1].map((k) => mean(trials.map((trial) => trial[k])));
  assert.ok(byEpisodes > 0.92 && byEpisodes < 0.99 && byRows < 0.6, `${byEpisodes}, ${byRows}`);
});

test("`otherwise` and each action have their own figures", () => {
  const { stages, recalls } = assess(parseRules("if x == 1, then a\notherwise b"), {
    features: tableOf([1, 1, 0, 0, 0, 0].map((x) => ({ x }))),
    actions: columnOf("action", ["a", "a", "b", "a", "b", "b"]),
  });
  const { support, agreement, counterExamples } = stages[0].otherwise;
  assert.deepEqual([support, agreement, counterExamples.map(({ row }) => row)], [4, 0.75, [3]]);
  assert.deepEqual(
    recalls.map(({ action, rows, recall }) => [action, rows, recall]),
    [
      ["a", 3, 2 / 3],
      ["b", 3, 1],
    ],
  );
});
