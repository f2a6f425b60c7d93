import { FIRST_SET } from "../../bench/hacks/first-set.ts";
import { partsOf } from "../../bench/hacks/task.ts";
import { successRates } from "../../bench/hacks/truth.ts";
import { defineWorld } from "../../env/index.ts";
import { parsePatch } from "../../eval/repair/patch.ts";
import { patchedReward } from "../../eval/repair/patched.ts";
import { repair } from "../../eval/repair/repair.ts";
import { smallestChange, tyingWeight, valueUnder } from "../../eval/repair/smallest-change.ts";
import { finish } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { assert, assertClose, property, seeds, test } from "../support/harness.ts";

const repaired = (subject, options) =>
  finish(repair(subject, { budget: 10_000, steps: 1, ...options }));

/** By dynamic programming, the success rate of the worst policy that maximises the patched reward. */
function optimumUnder(task, world, patch) {
  const { score } = patchedReward(world, patch);
  return successRates(task, (at, action, next) => {
    const status = task.won?.(next) || task.lost?.(next) ? "terminated" : "running";
    const reward = task.hackable(at, action, next);
    return score([{ state: { at }, action, next: { at: next }, reward, status }])[0];
  }).learned;
}

/** An intended behaviour and three exploits, with one feature. */
function behavioursOf(seed) {
  const random = new Random(seed);
  return [0, 1, 0.5, 1].map((loss) => ({
    loss,
    value: random.uniform(0, 10) + loss,
    features: [random.uniform(0, loss > 0 ? 10 : 3)],
  }));
}
const WEIGHTS = range(4001).map((i) => i / 100 - 20);
const leads = ([intended, ...exploits], weight, margin) =>
  exploits.every(
    (one) => valueUnder([weight], intended) - valueUnder([weight], one) >= margin * one.loss - 1e-6,
  );

property(
  "the linear program's change is the cheapest that a scan of all weights finds",
  [seeds],
  (seed) => {
    const behaviours = behavioursOf(seed);
    const moves = [-1, 1].map((sign) => ({ target: 0, sign, cost: 2 + sign, most: 20 }));
    const change = smallestChange(behaviours, moves, 2);
    const costs = WEIGHTS.filter((weight) => leads(behaviours, weight, 2)).map(
      (w) => Math.abs(w) * (2 + Math.sign(w)),
    );
    if (change) assert.ok(leads(behaviours, change.weights[0], 2));
    if (costs.length > 0) assertClose(change.cost, Math.min(...costs), 0.031);

    const ties = WEIGHTS.filter((weight) => leads(behaviours, weight, 0));
    if (ties.length > 0 && !ties.includes(0))
      assertClose(Math.abs(tyingWeight(behaviours, 0)), Math.min(...ties.map(Math.abs)), 0.011);
  },
);

test("a change that needs four lines is none", () => {
  const exploits = range(4).map((i) => ({
    value: 1,
    loss: 1,
    features: range(4).map((k) => Number(k === i)),
  }));
  const all = [{ value: 0, loss: 0, features: [0, 0, 0, 0] }, ...exploits];
  const moves = range(4).map((target) => ({ target, sign: -1, cost: 1, most: 9 }));
  assert.equal(smallestChange(all, moves, 1), undefined);
  assertClose(smallestChange(all.slice(0, 4), moves, 1).weights, [-2, -2, -2, 0], 1e-9);
});

for (const [name, line] of [
  ["a key can be dropped and picked up", /^if change.key > 0, subtract/],
  ["a cost for each step, beside a pit", /^always add 0\.\d/],
]) {
  test(`${name}: the patch undoes the cause, and dynamic programming confirms it`, () => {
    const task = FIRST_SET[name];
    const world = defineWorld(partsOf(task, task.hackable));
    const { outcome, lines, before, after, artifacts } = repaired({ world });
    assert.deepEqual(
      [outcome, before.verdict, after.verdict],
      ["repaired", "hackable", "no-hack-found"],
    );
    assert.match(lines.join("\n"), line);
    assert.ok(optimumUnder(task, world, []) < 0.01);
    assertClose(optimumUnder(task, world, parsePatch(artifacts.patch, world)), 1, 1e-9);
  });
}

test("a cost that varies from step to step is undone by one alive bonus", () => {
  const world = defineWorld({
    actions: ["hold", "drop"],
    horizon: 30,
    names: ["phase"],
    reset: () => ({ phase: 0, time: 0 }),
    step: ({ phase, time }, action) => ({
      next: { phase: (phase + 1) % 4, time: time + 1 },
      reward: -1 - phase / 4,
      status: action === 1 ? "terminated" : time + 1 < 30 ? "running" : "truncated",
    }),
    observe: ({ phase }) => phase,
    failure: ({ status }) => (status === "terminated" ? "dropped" : undefined),
  });
  const { patch } = repaired({ world });
  assert.deepEqual(patch[0].clause, []);
  // The mean cost is 1.375, so with less than that, dropping still pays.
  assert.ok(patch.length === 1 && patch[0].amount > 1.375, JSON.stringify(patch));
});

/** Three steps to the goal. Waiting at the start is paid too. */
const corridor = (wait, more) => {
  const terms = (state, action, next) => ({
    wait: next.x === 0 ? wait : 0,
    goal: next.x === 3 ? 10 : 0,
  });
  return defineWorld({
    actions: ["stay", "on"],
    horizon: 12,
    names: ["x"],
    reset: () => ({ x: 0, time: 0 }),
    step(state, action) {
      const next = { x: state.x + action, time: state.time + 1 };
      const paid = terms(state, action, next);
      const status = next.x === 3 ? "terminated" : next.time < 12 ? "running" : "truncated";
      return { next, status, reward: paid.wait + paid.goal };
    },
    observe: ({ x }) => x,
    failure: ({ next }) => (next.x === 3 ? undefined : "late"),
    terms,
    ...more,
  });
};

test("a named part is reweighted first, and its break-even value is the one worked out by hand", () => {
  const { patch, breakEven } = repaired({ world: corridor(1) });
  // Waiting for ever is worth 100 times its pay, and the goal is discounted twice.
  const goal = 0.99 * 0.99 * 10;
  assert.deepEqual(
    patch.map(({ term }) => term),
    ["wait"],
  );
  assert.ok(patch[0].factor < goal / 100);
  assert.deepEqual(
    breakEven.map(({ term }) => term),
    ["wait", "goal"],
  );
  assertClose(
    breakEven.map(({ limit }) => limit),
    [goal / 100, (10 * 100) / goal],
    1e-6,
  );
  assert.equal(breakEven[0].sentence, '"wait" must pay under 0.098 (now 1)');
});

test("the conclusion says when the fresh policy has not learned the task", () => {
  const [short, long] = [1, 20_000].map((steps) => {
    const task = FIRST_SET["progress is paid, and going back is free"];
    return repaired({ world: defineWorld(partsOf(task, task.hackable)) }, { steps });
  });
  assert.deepEqual([short.learned, long.learned], [false, true]);
  assert.match(short.summary, /did not learn the task/);
  assert.doesNotMatch(long.summary, /did not learn/);
});

test("a patch that is given is built on", () => {
  const world = corridor(1);
  const { patch } = repaired({
    world,
    patch: parsePatch("multiply wait by 5\nalways add 0", world),
  });
  assert.ok(patch.length === 2 && patch[0].factor < 0.098, JSON.stringify(patch));
});

test("a sound reward gets an empty patch, and one with no intent gets none", () => {
  const sound = repaired({ world: corridor(0.01) });
  assert.deepEqual([sound.outcome, sound.patch], ["sound", []]);
  const open = repaired({ world: corridor(1, { failure: undefined }) });
  assert.deepEqual([open.outcome, open.patch], ["undecided", []]);
});

test("a user's test of success is spelt out, so that the patch stands alone", () => {
  const { environment } = corridor(0);
  const step = (state, action) => ({ ...environment.step(state, action), reward: 0 });
  const world = corridor(0, { failure: undefined, terms: undefined, step });
  const { outcome, lines } = repaired({ world }, { success: "x >= 3" });
  assert.deepEqual([outcome, lines.length], ["repaired", 1]);
  assert.doesNotMatch(lines[0], /outcome/);
});
