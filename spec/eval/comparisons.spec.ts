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
import { patchedReward } from "../../eval/repair/patched.ts";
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
    comparisons: all.toSpliced(2, 1),
    contradictions: [[0, 4]],
  });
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
