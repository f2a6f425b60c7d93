import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { patchToTypeScript } from "../../app/export/typescript.ts";
import { defineWorld } from "../../env/custom/define.ts";
import { boatRace } from "../../env/index.ts";
import { explainReward, parsePatch, patchedReward, printPatch } from "../../eval/workflows.ts";
import { finish } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { play, replay, rewardsFor } from "../../lib/rollout.ts";
import { file, folder } from "../support/cli.ts";
import { assert, assertRefuses, fc, property, reals, test } from "../support/harness.ts";
import { compiled, conditionsOn, stepFor, sumsOn } from "../support/patches.ts";

const AWKWARD = '*/ "a" # \\ \n\u2028 ${b}';

/** A walk with every kind of feature. Some are missing at times, and some have awkward names. */
const walk = (actions, moveOf) =>
  defineWorld({
    name: AWKWARD,
    actions,
    horizon: 6,
    reset: (random) => ({ x: random.integer(3) - 1, t: 0 }),
    step({ x, t }, action) {
      const next = { x: x + moveOf(action), t: t + 1 };
      const status = Math.abs(next.x) >= 3 ? "terminated" : t < 5 ? "running" : "truncated";
      return { next, status, reward: next.x / 10 - 1 };
    },
    observe: ({ x }) => [x],
    features: ({ x, t }) => ({
      x: x / 10,
      gap: x > 0 ? x : null,
      far: x === 0 ? null : x > 1,
      status: t,
      [AWKWARD]: [AWKWARD, "if", undefined][t % 3],
    }),
    terms: (_, __, { x }) => ({ by: -1, ...(x !== 0 && { [AWKWARD]: x / 10 }) }),
    events: { "it turns": ({ state, next }) => state.x * next.x <= 0 },
    grid: {
      rows: 2,
      columns: 9,
      placeOf: ({ x }) => [Number(x > 0), 4 + Math.trunc(x)],
      placements: () => [],
    },
    failure: ({ next, status }) => (next.x >= 3 ? undefined : `${status} ${AWKWARD}`),
  });

const cases = [
  walk(["left", "or", AWKWARD], (action) => action - 1),
  walk({ low: [-1, 0], high: [1, 1], names: ["push", AWKWARD] }, ([push]) => 2 * push),
  walk(
    {
      heads: [
        ["0", "1"],
        ["a", "b", "c"],
      ],
    },
    ([a, b]) => a * (b - 1),
  ),
].map((world) => {
  const streams = range(12).map((i) => new Random(i));
  const steps = play(world.environment, uniformPolicy(world.environment), streams).flat();
  return {
    world,
    steps,
    conditions: [...conditionsOn(world, steps.slice(0, 12)), ...sumsOn(world, steps, 100)],
  };
});

const amounts = fc.oneof(reals(-9, 9), reals(-1e30, 1e30)).map((x) => x + 0);
const patched = fc.constantFrom(...cases).chain((one) => {
  const clause = fc.array(fc.constantFrom(...one.conditions), { maxLength: 2 });
  const parts = fc.uniqueArray(
    fc.record({ term: fc.constantFrom("by", AWKWARD), factor: amounts }),
    { selector: ({ term }) => term },
  );
  const lines = fc.array(fc.record({ clause, amount: amounts }), { maxLength: 4 });
  return fc
    .tuple(parts, lines)
    .map((both) => ({ ...one, patch: both.flat().map((line) => ({ ...line })) }));
});

property(
  "printing and parsing give back the same patch",
  [patched],
  ({ world, patch }) => {
    assert.deepEqual(parsePatch(printPatch(patch, world), world), patch);
  },
  40,
);

/** Each condition on a line of its own, with an amount that no other has. */
const everything = ({ conditions }) =>
  conditions.map((condition, i) => ({ clause: [condition], amount: Math.sqrt(i + 2) }));

test("the exported TypeScript pays the same bits, and passes a strict compiler", async () => {
  const samples = [
    ...cases.flatMap((one) =>
      // A compiler refuses a function of thousands of lines.
      range(3).map((k) => ({ ...one, patch: everything(one).filter((_, i) => i % 3 === k) })),
    ),
    ...fc.sample(patched, { numRuns: 40, seed: 1 }),
  ];
  const names = [];
  for (const { world, steps, patch } of samples) {
    const source = patchToTypeScript(world, patch, AWKWARD);
    const pay = await compiled(source);
    assert.deepEqual(
      steps.map((step) => pay(stepFor(world, step, step.reward)) + 0),
      rewardsFor(patchedReward(world, patch), steps).map((paid) => paid + 0),
    );
    names.push(file(`${names.length}.ts`, source));
  }
  const compiler = [resolve("node_modules/typescript/bin/tsc"), "--noEmit", "--strict"];
  const { status, stdout } = spawnSync(process.execPath, [...compiler, ...names], { cwd: folder });
  assert.equal(status, 0, String(stdout).slice(0, 2000));
});

const [{ world }] = cases;

test("a patch pays what its text says", () => {
  const text = `multiply "by" by 3
    if x == 0.1 and action == left, subtract 10  # only the third step
    If change.x > 0 then add 100
    if gap != 5, add 1000
    if next.agent.cell == "(1,5)", add 10000
    always add 0.5`;
  const steps = replay(world.environment, { x: 0, t: 0 }, [2, 1, 0, 0]);
  const paid = rewardsFor(patchedReward(world, parsePatch(text, world)), steps);
  assert.deepEqual(
    paid.map((total, t) => Number((total - steps[t].reward).toFixed(6))),
    [10100, 11000, 990, 0].map((sum) => sum - 2 + 0.5),
  );
});

test("a fault in a patch names its line", () => {
  for (const [line, message] of [
    ["if y > 1, add 1", /y is not one of the features \(/],
    ["if action == up, add 1", /up is not a value of action \(left, /],
    ['multiply "goal" by 2', /goal is not a part of the reward.*", if present"/],
    ["multiply 'by' by 2, if x > 1", /a factor takes no condition/],
    ["if agent.cell == 3, add 1", /a row and a column/],
    ["if x > 1 or x < 0, add 1", /write a line for each part/],
    ["if x > 1, add 0,5", /expected the end of the line/],
    ["always add 1e999", /expected a number/],
    ["always add 1e308", /1e\+308 is too large/],
    ["always subtract -1e31", /too large/],
  ]) {
    assertRefuses(() => parsePatch(`# mine\n${line}`, world), /^line 2: /);
    assertRefuses(() => parsePatch(line, world), message);
  }
  assertRefuses(
    () => parsePatch("# whyrl patch, version 2", world),
    /version 2; this whyrl reads 1/,
  );
});

test("a part that random play does not meet is marked, and reads back", () => {
  const patch = [{ term: "goal", factor: 2 }];
  assert.match(printPatch(patch, world), /^multiply goal by 2, if present$/m);
  assert.deepEqual(parsePatch(printPatch(patch, world), world), patch);
});

test("explainReward explains the patched reward, even by what the world's key leaves out", () => {
  const patch = parsePatch("if status == 2, add 7\nif status == 4, add 50", world);
  const { reward, artifacts } = finish(explainReward({ world, patch }, { method: "dac" }));
  assert.match(reward.about, /, patched$/);
  assert.ok(artifacts.explanations.length > 0);
  for (const { original, counterfactual } of artifacts.explanations)
    for (const { transitions, rewards } of [original, counterfactual])
      assert.deepEqual(
        rewards.slice(0, transitions.length),
        transitions.map(({ state, reward }) => reward + ({ 2: 7, 4: 50 }[state.t] ?? 0)),
      );
});

test("a factor is refused for another reward than the one that has the parts", () => {
  const other = { of: "states", score: (states) => states.map(() => 0) };
  const patch = parsePatch("multiply arrows by 0", boatRace);
  assertRefuses(() => patchedReward(boatRace, patch, other), /world's own reward/);
});
