/** Rules for actions that are lists: of real numbers, or of several choices. */
import { clusterings } from "../../eval/summary/k-means.ts";
import { levelsOf } from "../../eval/summary/ranges.ts";
import { columnOf, defineWorld, finish, parseRules, predict, printRules } from "../../index.ts";
import { Random, rulePolicy, summariseLog, summarisePolicy } from "../../index.ts";
import { clamp, mean, range, sum } from "../../lib/numbers.ts";
import { assert, assertClose, assertRefuses, between, fc, property } from "../support/harness.ts";
import { test } from "../support/harness.ts";

const squaresAround = (xs) => sum(xs.map((x) => (x - mean(xs)) * (x - mean(xs))));

property(
  "k-means costs no more than any assignment of the values to clusters",
  [fc.uniqueArray(between(-50, 50), { minLength: 1, maxLength: 7 }), between(0, 1)],
  (unsorted, far) => {
    const values = unsorted.map((x) => x + far * 1e9).sort((a, b) => a - b);
    const counts = unsorted.map((x) => 1 + (Math.abs(x) % 3));
    const costOf = (k, clusterOf) =>
      sum(
        range(k).map((c) =>
          squaresAround(
            values.flatMap((x, i) => (clusterOf(i) === c ? Array(counts[i]).fill(x) : [])),
          ),
        ),
      );
    [...clusterings(values, counts)].slice(0, 3).forEach(({ bounds, cost }, i) => {
      const k = i + 1;
      const assignments = range(values.reduce((count) => count * k, 1)).map((code) =>
        code.toString(Math.max(k, 2)).padStart(values.length, "0"),
      );
      const least = Math.min(...assignments.map((digits) => costOf(k, (j) => +digits[j])));
      const own = costOf(k, (j) => bounds.findLastIndex((bound) => bound <= j));
      assertClose([cost, own], [least, least], 1e-6);
    });
  },
  25,
);

test("levels are few and round, and bounds come out as they are", () => {
  const random = new Random(0);
  const levels = (draw, wanted) => levelsOf(columnOf("a", range(3000).map(draw)), wanted);
  const bangBang = () => Math.fround(random.pick([-0.785, 0.785]));
  assert.deepEqual(levels(bangBang), [-0.785, 0.785]);
  assert.deepEqual(levels(bangBang, 4), [-0.785, 0.785]);
  assert.deepEqual(
    levels(() => clamp(random.uniform(-6, 6), -2, 2)),
    [-2, 0, 2],
  );
  assert.deepEqual(levels(() => Math.max(0, random.uniform(-3, 1)), 2)[0], 0);
  assert.deepEqual(
    levels(() => random.uniform(1000, 1004), 2),
    [1001, 1003],
  );
  assert.deepEqual(
    levels(() => 0.25),
    [0.25],
  );
  assert.equal(levels(() => random.normal()).length, 5);
});

const point = (actions, more = {}) =>
  defineWorld({
    actions,
    horizon: 1,
    reset: (random) => ({ x: random.integer(20) / 20, y: random.integer(20) / 20 }),
    step: (state, [a]) => ({ next: state, reward: a * (state.x - 0.475), status: "terminated" }),
    observe: ({ x, y }) => [x, y],
    names: ["x", "y"],
    ...more,
  });
const BOX = { low: [-2, -2], high: [2, 2], names: ["push", "turn"] };
const meansAt = ({ x, y }) => [x < 0.5 ? -1 : 1, y < 0.2 ? 0 : y < 0.7 ? 0.5 : 1];

test("the noise of a policy's draws is reported, and is no error of the rules", () => {
  const world = point(BOX);
  const { distribution } = world.environment.space;
  const policy = (states) =>
    states.map((state) => distribution([...meansAt(state), Math.log(0.3), Math.log(0.1)]));
  const { dimensions, play, artifacts } = finish(
    summarisePolicy({ world, policy }, { count: 600 }),
  );
  assert.deepEqual(
    dimensions.map(({ name, test: held }) => [name, held.error]),
    [
      ["push", 0],
      ["turn", 0],
    ],
  );
  assertClose(
    dimensions.map(({ noise }) => noise),
    [0.3, 0.1],
    0.02,
  );
  assertClose([dimensions[0].test.baselineError, play.rules.meanReturn], [1, 0.25], 0.02);
  const state = { x: 0.9, y: 0.3 };
  assert.deepEqual(rulePolicy(artifacts.rules, world)([state])[0].mode, meansAt(state));
});

test("each head has its rules, which go round what the mask forbids", () => {
  const heads = {
    heads: [
      ["stay", "go"],
      ["low", "mid", "high"],
    ],
    names: ["move", "gear"],
  };
  const policy = (state) => [Number(state.x >= 0.5), 2 * meansAt(state)[1]];
  const { dimensions, text, play } = finish(
    summarisePolicy({ world: point(heads, { policy }) }, { count: 400 }),
  );
  assert.deepEqual(
    dimensions.map(({ test: held }) => held.accuracy),
    [1, 1],
  );
  assert.deepEqual(play.rules, play.policy);
  assert.match(text, /^for move\nif x [^]*\n\nfor gear\nif y <= 0.1\d*, then low\n/);
  const masked = point(heads, { actionMask: () => [1, 0, 0, 1, 1] });
  const [output] = rulePolicy(parseRules(text), masked)([{ x: 0.9, y: 0 }]);
  assert.deepEqual([output.mode, output.entropy() + 0], [[0, 1], 0]);
});

test("rules that play take their next choice, or else any that the mask allows", () => {
  const world = (mask) => point(["a", "b", "c", "d"], { actionMask: () => mask });
  const rules = parseRules("if true, then a\notherwise b or c\nif x > 0, then c\notherwise b");
  const under = (mask) => rulePolicy(rules, world(mask))([{ x: 1, y: 0 }])[0];
  assert.deepEqual(under([0, 1, 1, 1]), [0, 0, 1, 0]);
  assert.deepEqual(under([0, 1, 0, 1]), [0, 1, 0, 0]);
  assert.deepEqual(under([0, 0, 0, 1]), [0, 0, 0, 1]);
});

test("rule text with dimensions is checked against the world", () => {
  const world = point(BOX, { policy: meansAt });
  const scored = (rules) => finish(summarisePolicy({ world }, { count: 10, rules }));
  const { artifacts } = scored("FOR Turn # first\nalways 0.5\nfor push\nalways 7");
  assert.equal(printRules(artifacts.rules), "for push\nalways 7\n\nfor turn\nalways 0.5\n");
  assert.deepEqual(rulePolicy(artifacts.rules, world)([{ x: 0, y: 0 }])[0].mode, [2, 0.5]);
  assertRefuses(() => predict(artifacts.rules, {}), /dimensions/);
  assertRefuses(() => rulePolicy(artifacts.rules, point(["a"])), /different dimensions/);
  for (const [rules, message] of [
    ["always 1", /line 1: expected a dimension, as in "for push"/],
    ["for push\nalways 1", /no rules for the dimension "turn"/],
    ["for push\nalways hard", /line 2: expected a number/],
    ["for pull\nalways 1", /line 1: pull is not one of the action's dimensions/],
    ["for push\nfor turn\nalways 1", /line 1: rules must follow/],
    ["for push\nalways 1\nfor push\nalways 2", /line 3: this dimension has rules already/],
  ])
    assertRefuses(() => scored(rules), message);
});

const random = new Random(1);
const steps = range(400).map((n) => {
  const [x, y] = [random.integer(20) / 20, random.integer(20) / 20];
  const [a, b] = meansAt({ x, y }).map((m) => +(m + 0.05 * random.normal()).toFixed(4));
  return { episode: Math.floor(n / 20), x, y, a, b };
});
const logged = (actions, options) => {
  const log = steps.map((step) => ({
    episode: step.episode,
    x: step.x,
    y: step.y,
    ...actions(step),
  }));
  return finish(summariseLog({ log }, { budget: 1e7, ...options }));
};
const figuresOf = ({ dimensions }) => dimensions.map((one) => [one.stages, one.ranges, one.test]);

test("the errors are those of the rules' own answers, on rows that were not fitted", () => {
  const rows = steps.map(({ x, a }) => ({ x, action: a }));
  const [log, held] = [rows.slice(0, 300), rows.slice(300)];
  const rules = "for action\nif x > 0.6, then 0.9\notherwise -1";
  const [{ test: scores, ranges }] = finish(
    summariseLog({ log, test: held }, { rules }),
  ).dimensions;
  const rms = (answer) => Math.sqrt(mean(held.map((row) => Math.pow(answer(row) - row.action, 2))));
  assertClose(
    [scores.error, scores.baselineError, scores.leastError],
    [
      rms(({ x }) => (x > 0.6 ? 0.9 : -1)),
      rms(() => mean(log.map(({ action }) => action))),
      rms(({ action }) => (action > 0 ? 0.9 : -1)),
    ],
    1e-12,
  );
  assert.deepEqual([ranges[0].upTo, ranges[1].above], [-0.05, -0.05]);
});

test("a log's actions may be columns, lists, or lists as text", () => {
  const plain = logged(({ a, b }) => ({ action_0: a, action_1: b }));
  assert.deepEqual([plain.target, plain.features], ["action_0,action_1", ["x", "y"]]);
  assert.ok(plain.dimensions.every(({ test: held }) => held.error < 0.07));
  for (const [actions, options] of [
    [({ a, b }) => ({ push: a, turn: b }), { target: "push, turn" }],
    [({ a, b }) => ({ action_10: b, action_9: a })],
    [({ a, b }) => ({ action_push: a, action_turn: b, action_log_prob: -a * a })],
    [({ a, b }) => ({ action: [a, b] })],
    [({ a, b }) => ({ "action.push": a, "action.turn": b })],
    [({ a, b }) => ({ action: `[${a}, ${b}]` })],
    [({ a, b }) => ({ actions: `[[ ${a.toExponential()}\n  ${b} ]]` })],
    [({ a, b }) => ({ u: `array([${a}, ${b}], dtype=float32)` }), { target: "u" }],
    [({ a, b }) => ({ action: `(np.float32(${a}), np.float32(${b}))` })],
  ])
    assert.deepEqual(figuresOf(logged(actions, options)), figuresOf(plain));
  for (const cell of ["[0.5]", "[0.5, oops]", "[0.5, 0.", "[0,5 0,5]"]) {
    const actions = ({ a, b }) => ({ action: a === steps[7].a ? cell : `[${a} ${b}]` });
    assertRefuses(() => logged(actions), /column action holds lists of 2 numbers, but also/);
  }
  const gap = ({ a, b }) => ({ action: `[${a} ${a === steps[7].a ? "nan" : b}]` });
  assertRefuses(() => logged(gap), /row 7 has no action\[1]/);
});

test("no dimension, and no copy of one, is a feature", () => {
  const both = ({ a, b }) => ({ action_0: a, action_1: b });
  assert.deepEqual(logged(both, { target: "action_1" }).features, ["x", "y"]);
  const worded = ({ a, b }) => ({ action_push: a, action_turn: b });
  assert.deepEqual(logged(worded, { target: "action_turn" }).features, ["x", "y"]);
  const withMean = (step) => ({ ...both(step), action_mean_1: meansAt(step)[1] });
  assert.deepEqual(logged(withMean).features, ["x", "y"]);
  const smooth = ({ episode, a }) => ({ action: Math.sin(999 * a + episode) });
  const withCopy = (step) => ({ ...smooth(step), volts: 12 * smooth(step).action });
  assertRefuses(() => logged(withCopy), /column volts may follow from the action/);
});

test("a few values stay discrete, and many whole ones need --ranges", () => {
  for (const action of [({ y }) => meansAt({ y })[1], ({ x }) => `[${Number(x > 0.5)}]`])
    assert.equal(logged((step) => ({ action: action(step) })).dimensions, undefined);
  const whole = ({ a }) => ({ action: Math.round(500 * a) });
  assertRefuses(() => logged(whole), /if it is a quantity, give --ranges/);
  assert.equal(logged(whole, { ranges: 3 }).dimensions[0].ranges.length, 3);
  assertRefuses(() => logged(() => ({ action: "go" }), { ranges: 2 }), /--ranges needs/);
  assertRefuses(
    () => logged(({ a }) => ({ action: a > 0 ? 1e200 : a })),
    /too large for an action/,
  );
  const mixed = logged(({ a, y }) => ({ action: [a, 2 * meansAt({ y })[1]] }));
  assert.deepEqual(
    mixed.dimensions.map(({ ranges }) => ranges?.length),
    [2, undefined],
  );
});

test("long episodes are played only until there are enough steps", () => {
  const world = defineWorld({
    actions: { low: [0], high: [1] },
    horizon: 400,
    reset: () => ({ t: 0 }),
    step: ({ t }) => ({ next: { t: t + 1 }, status: t < 399 ? "running" : "truncated" }),
    observe: ({ t }) => [t % 2],
    policy: ({ t }) => [t % 2],
  });
  const { play } = finish(summarisePolicy({ world }));
  assert.deepEqual([play.policy.episodes, play.rules.episodes], [100, 100]);
});
