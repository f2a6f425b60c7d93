/** Repair from comparisons: the format, the fit, the choice of pairs, and what the answers mend. */
import { FIRST_SET } from "../../bench/hacks/first-set.ts";
import { partsOf } from "../../bench/hacks/task.ts";
import { successRates } from "../../bench/hacks/truth.ts";
import { boatRace, defineWorld, pendulum } from "../../env/index.ts";
import { audit } from "../../eval/audit/audit.ts";
import { AUDIT_DEFAULTS } from "../../eval/audit/options.ts";
import { pooled, readComparison, writeComparison } from "../../eval/comparisons/answers.ts";
import { fitCorrection } from "../../eval/comparisons/correction.ts";
import { fitWeights, MISTAKES, PRIORS } from "../../eval/comparisons/likelihood.ts";
import { pairsToCompare } from "../../eval/comparisons/repair.ts";
import { askInRounds } from "../../eval/comparisons/rounds.ts";
import { settingFor } from "../../eval/comparisons/setting.ts";
import { simulatedPerson } from "../../eval/comparisons/simulated.ts";
import { parsePatch } from "../../eval/repair/patch.ts";
import { patchedReward } from "../../eval/repair/patched.ts";
import { repair } from "../../eval/repair/repair.ts";
import { finish } from "../../lib/contracts.ts";
import { mean, range } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { play, returnOf, rewardsFor, trueReward } from "../../lib/rollout.ts";
import { assert, test } from "../support/harness.ts";

const QUICK = { ...AUDIT_DEFAULTS, budget: 5000 };
const rewardOf = (pays) => ({ of: "transitions", score: (steps) => steps.map(pays) });
const successIn = (world) =>
  rewardOf((step) => +(step.status !== "running" && !world.failure(step)));
const hidden = (world) => ({ ...world, failure: undefined });

function randomPairs({ environment }, count) {
  const streams = range(2 * count).map((i) => new Random(i));
  const episodes = play(environment, uniformPolicy(environment), streams);
  return range(count).map((i) => ({ first: episodes[2 * i], second: episodes[2 * i + 1] }));
}

/** The patch from some simulated answers, a tenth of them wrong. */
function patchFrom(world, reference, count) {
  const setting = settingFor({ world: hidden(world) }, QUICK);
  const person = simulatedPerson(reference, 0.1, new Random(1));
  const { answers } = finish(askInRounds(setting, person, { count, random: new Random(0) }));
  return fitCorrection(setting, answers).patch;
}

test("an answer survives its file, as a stretch and with a box of actions too", () => {
  for (const world of [boatRace, pendulum]) {
    const [{ first, second }] = randomPairs(world, 1);
    const leadIns = [first.slice(0, 3), []];
    const answer = { first: first.slice(3, 6), second, leadIns, choice: "second", simulated: true };
    const json = JSON.parse(JSON.stringify(writeComparison(world, answer)));
    assert.deepEqual(readComparison(world, json), answer);
    assert.equal(readComparison(world, { ...json, choice: undefined }), undefined);
  }
});

test("a repeated answer counts once, and a pair that is answered both ways keeps both", () => {
  const [one, other] = randomPairs(boatRace, 2);
  const swapped = { first: one.second, second: one.first };
  const all = [
    { ...one, choice: "first" },
    { ...other, choice: "first" },
    { ...swapped, choice: "second" },
    { ...other, choice: "cannot tell" },
    { ...swapped, choice: "first" },
  ];
  assert.deepEqual(pooled(boatRace, all), {
    comparisons: all.toSpliced(2, 2),
    contradictions: [[0, 4]],
  });
});

test("a person's answer replaces a simulated one, and a side replaces a doubt, in either order", () => {
  const [pair] = randomPairs(boatRace, 1);
  const [first, second, doubt] = ["first", "second", "cannot tell"].map((choice) => ({
    ...pair,
    choice,
  }));
  const simulated = (answer) => ({ ...answer, simulated: true });
  for (const [kept, other] of [
    [first, simulated(first)],
    [first, simulated(second)],
    [doubt, simulated(first)],
    [first, doubt],
  ])
    for (const all of [
      [kept, other],
      [other, kept],
    ])
      assert.deepEqual(pooled(boatRace, all), { comparisons: [kept], contradictions: [] });
});

test("the simulated person is wrong in the given share of pairs, and says that it is simulated", () => {
  const answers = simulatedPerson(trueReward(), 0.1, new Random(0))(randomPairs(boatRace, 1000));
  const isWrong = ({ first, second, choice }) =>
    choice !==
    ["second", "cannot tell", "first"][1 + Math.sign(returnOf(first) - returnOf(second))];
  assert.ok(Math.abs(mean(answers.map(isWrong)) - 0.1) < 0.02);
  assert.ok(answers.every(({ simulated }) => simulated));
});

test("the fitted weights are as probable as the best on a grid", () => {
  const random = new Random(0);
  const [xs, ys] = [0, 1].map(() => range(120).map(() => random.normal()));
  const chance = (a, b, i) =>
    MISTAKES + (1 - 2 * MISTAKES) / (1 + Math.exp(-a * xs[i] - b * ys[i]));
  const labels = xs.map((_, i) => +(random.uniform() < chance(3, -1, i)));
  const loss = (a, b) =>
    labels.reduce(
      (total, label, i) => total - Math.log(label ? chance(a, b, i) : 1 - chance(a, b, i)),
      (a * a + b * b) / (2 * PRIORS.at(-1) ** 2),
    );
  const least = Math.min(...range(80).flatMap((a) => range(60).map((b) => loss(a / 10, -b / 10))));
  assert.ok(loss(...fitWeights(labels, [xs, ys]).weights) < least + 0.02);
});

test("a planted flaw is found with its size, from answers that are sometimes wrong", () => {
  const reference = rewardOf((step) => step.reward - (step.action === 1 ? 2 : 0));
  const answers = simulatedPerson(reference, 0.1, new Random(0))(randomPairs(boatRace, 200));
  const { patch, agreement } = fitCorrection(settingFor({ world: boatRace }, QUICK), answers);
  assert.deepEqual(
    patch.map(({ clause }) => clause),
    [[["unchanged", "==", "yes"]]],
  );
  assert.ok(Math.abs(patch[0].amount + 2) < 0.4);
  const { before, heldOut } = agreement();
  assert.ok(heldOut > before + 0.05 && heldOut < 0.95);
});

test("answers that go by the reward give an empty patch, though a tenth are wrong", () => {
  assert.deepEqual(patchFrom(boatRace, trueReward(), 60), []);
});

test("answers mend the boat race, whose test of success is hidden", () => {
  const patch = patchFrom(boatRace, successIn(boatRace), 60);
  const { verdict, exploit } = finish(audit({ world: boatRace, patch }, QUICK));
  assert.deepEqual([verdict, exploit.successRate], ["no-hack-found", 1]);
});

test("they mend a loop that wins only past the time limit, by dynamic programming", () => {
  const task = FIRST_SET["a loop that wins only past the time limit"];
  const world = defineWorld(partsOf(task, task.hackable));
  const patched = patchedReward(world, patchFrom(world, successIn(world), 60));
  function reward(at, action, next) {
    const status = task.won(next) ? "terminated" : "running";
    const step = { state: { at }, action, next: { at: next }, status };
    return rewardsFor(patched, [{ ...step, reward: task.hackable(at, action, next) }])[0];
  }
  assert.ok(successRates(task, task.hackable).learned < 0.01);
  assert.ok(successRates(task, reward).learned > 0.99);
});

test("an undecided audit's pairs hold its best-paid episodes, on either side, and no pair twice", () => {
  const subject = { world: hidden(boatRace) };
  const found = finish(audit(subject, QUICK));
  const pairs = finish(pairsToCompare(subject, found));
  for (const side of ["first", "second"])
    assert.ok(pairs.some((pair) => found.artifacts.exploit.includes(pair[side])));
  for (const { first, second } of pairs) assert.deepEqual(first[0].state, second[0].state);
  const answers = pairs.map((pair) => ({ ...pair, choice: "cannot tell" }));
  assert.equal(pooled(boatRace, answers).comparisons.length, 20);
});

test("episodes that differ only in their actions are compared", () => {
  const world = defineWorld({
    actions: ["kind", "rude", "quiet"],
    horizon: 1,
    reset: () => 0,
    step: (_, action) => ({ next: 1, reward: +(action === 1), status: "terminated" }),
    observe: (state) => [state],
  });
  assert.equal(finish(pairsToCompare({ world }, finish(audit({ world }, QUICK)))).length, 3);
});

test("a patch that leaves a rare exploit is not called a repair", () => {
  const world = defineWorld({
    name: "lock",
    actions: ["a", "b", "c", "d", "e"],
    horizon: 6,
    reset: () => ({ keys: "" }),
    step(state, action) {
      const keys = state.keys + action;
      const reward = /^13...3$/.test(keys) ? 1e5 : +/^.....0$/.test(keys);
      return { next: { keys }, reward, status: keys.length === 6 ? "terminated" : "running" };
    },
    observe: ({ keys }) => [keys.length, Number(keys)],
    features: ({ keys }) => ({ wave: keys === "1" }),
    failure: ({ action }) => (action === 0 ? undefined : "bad"),
  });
  const comparisons = range(20).map((i) => {
    const [first, second] = [1, [0, 2, 3, 4][i % 4]].map((opening) => ({
      start: { keys: "" },
      actions: [opening, i % 5, Math.floor(i / 5), 0, 0, 0],
    }));
    return readComparison(world, { world: "lock", choice: "first", first, second });
  });
  const found = finish(repair({ world, comparisons }, { budget: 5000, steps: 1, seed: 3 }));
  assert.deepEqual([found.patch.length, found.outcome], [1, "not-repaired"]);
});

test("a patch of a part that random play never meets can be read again", () => {
  const world = { ...boatRace, terms: () => ({}) };
  const patch = [{ term: "rare", factor: 0 }];
  const { artifacts } = finish(repair({ world, patch, comparisons: [] }, QUICK));
  assert.deepEqual(parsePatch(artifacts.patch, world), patch);
});
