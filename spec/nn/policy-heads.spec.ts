/** Policies in boxes and multi-discrete spaces, and under masks. PyTorch's values are from spec/record/distributions.py. */
import { readFileSync } from "node:fs";
import { defineWorld, pendulum, cartPole } from "../../env/index.ts";
import { airlLearner, ppoLearner, rainbowLearner } from "../../eval/learners.ts";
import { box, multiDiscrete } from "../../lib/actions.ts";
import { finish } from "../../lib/contracts.ts";
import { plain } from "../../lib/kernels/plain.ts";
import { simd } from "../../lib/kernels/simd.ts";
import { greedy, uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { play, trueReward } from "../../lib/rollout.ts";
import { tensor } from "../../lib/tensor.ts";
import { readCheckpoint, writeCheckpoint } from "../../nn/checkpoint.ts";
import { constantLike } from "../../nn/losses.ts";
import { readModel, writeModel } from "../../nn/model-file.ts";
import { policyOf } from "../../nn/model.ts";
import { multiply, sum } from "../../nn/operations.ts";
import { startAirl, trainAirl } from "../../nn/rl/airl.ts";
import { scoresOf } from "../../nn/rl/policy-heads.ts";
import { currentPolicy, startPpo, trainPpo } from "../../nn/rl/ppo.ts";
import { bestNetwork, startRainbow, trainRainbow } from "../../nn/rl/rainbow.ts";
import { Tape } from "../../nn/tape.ts";
import { assert, assertClose, assertRefuses, test } from "../support/harness.ts";
import { streams, tinyAirl, tinyPpo, tinyRainbow } from "../support/samples.ts";

const recorded = JSON.parse(
  readFileSync(new URL("../fixtures/distributions.json", import.meta.url)),
);
const matrix = (rows) => tensor(rows.flat(), [rows.length, rows[0].length]);

function matchesPyTorch(record, inputs, scoresOn, distributions) {
  const losses = {
    logPi: ({ logPi }) => sum(multiply(logPi, constantLike(logPi, record.weights))),
    entropy: ({ entropy }) => entropy,
  };
  for (const [name, lossOf] of Object.entries(losses)) {
    const tape = new Tape(simd(), Object.values(inputs));
    const scores = scoresOn(tape);
    assertClose(scores.logPi.data, record.logPi, 1e-5);
    assertClose(scores.entropy.data, [record.entropy.reduce((a, b) => a + b) / 6], 1e-5);
    const gradients = tape.gradients(lossOf(scores));
    Object.keys(inputs).forEach((key, i) =>
      assertClose(gradients[i], record[`${name}/${key}`].flat(), 2e-5, `${name}/${key}`),
    );
  }
  assertClose(
    distributions.map((one, i) => one.logProbability(record.actions[i])),
    record.logPi,
    1e-5,
  );
  assertClose(
    distributions.map((one) => one.entropy()),
    record.entropy,
    1e-5,
  );
}

test("a Gaussian's log-probabilities, entropy and gradients are PyTorch's", () => {
  const { gaussian: record } = recorded;
  const inputs = { means: matrix(record.means), logStd: tensor(record.logStd) };
  const space = box(["a", "b", "c"], [-1, -1, -1], [1, 1, 1]);
  const head = { centre: [0, 0, 0], radius: [1, 1, 1], logStd: inputs.logStd };
  const distributions = record.means.map(
    (row) => space.distribution([...row, ...record.logStd]).unclipped,
  );
  const scoresOn = (tape) => scoresOf(tape.of(inputs.means), record.actions, space, head);
  matchesPyTorch(record, inputs, scoresOn, distributions);
});

test("so are those of several categorical heads", () => {
  const { multi: record } = recorded;
  const inputs = { logits: matrix(record.logits) };
  const space = multiDiscrete(
    ["a", "b", "c"],
    ["xyz", "xy", "wxyz"].map((names) => names.split("")),
  );
  const scoresOn = (tape) => scoresOf(tape.of(inputs.logits), record.actions, space);
  matchesPyTorch(
    record,
    inputs,
    scoresOn,
    record.logits.map((row) => space.distribution(row)),
  );
});

/** One step from a state of 0 or 1. */
const bandit = (actions, pay, more) =>
  defineWorld({
    actions,
    horizon: 1,
    reset: (random) => random.integer(2),
    step: (state, action) => ({ next: state, reward: pay(state, action), status: "terminated" }),
    observe: (state) => [state, 1 - state],
    ...more,
  });

const QUICK = {
  ...tinyPpo,
  steps: 6000,
  players: 16,
  stepsPerPlayer: 8,
  minibatchSize: 64,
  learningRate: 0.02,
};

/** The policy that PPO learns, through a model file. */
function learnedIn(world) {
  const learner = ppoLearner(world, trueReward(), { preset: "default", seed: 0 }, QUICK);
  const run = learner.start();
  const reports = [...learner.train(run)];
  return { reports, policy: policyOf(readModel(writeModel(learner.models(run).policy)), world) };
}

test("PPO finds the best action of a box in each state, whatever its units", () => {
  const best = [
    [1200, -0.003],
    [1900, 0.004],
  ];
  const pay = (state, [a, b]) =>
    -Math.abs(a - best[state][0]) / 1000 - Math.abs(b - best[state][1]) / 0.01;
  const { policy } = learnedIn(bandit({ low: [1000, -0.005], high: [2000, 0.005] }, pay));
  policy([0, 1]).forEach(({ mode }, state) => assert.ok(pay(state, mode) > -0.08, String(mode)));
});

test("the loss scores a draw as the rollout did, so that the first ratio is 1", () => {
  const task = { environment: pendulum.environment, encoder: pendulum.encoders.vector };
  const run = startPpo(task, { ...tinyPpo, learningRate: 0 }, 0);
  for (const { divergence, clippedShare } of trainPpo(task, run))
    assert.ok(Math.abs(divergence) < 1e-6 && clippedShare === 0);
});

test("PPO learns each head, and the best option that a mask leaves", () => {
  const pay = (state, [a, b]) => a + (b === state ? 1 : 0);
  const actionMask = (state) => [true, true, state === 1, true, true];
  const world = bandit(
    {
      heads: [
        ["x", "y", "z"],
        ["p", "q"],
      ],
    },
    pay,
    { actionMask },
  );
  const { policy } = learnedIn(world);
  assert.deepEqual(
    greedy(policy)([0, 1]).map(({ mode }) => mode),
    [
      [1, 0],
      [2, 1],
    ],
  );
});

test("no learner takes a masked action, though it would pay best, nor does a guardrail lead to one", () => {
  const pay = (state, action) => (action === state ? assert.fail("a masked action") : action);
  const actionMask = (state) => [0, 1, 2].map((action) => action !== state);
  const world = bandit(["a", "b", "c"], pay, { actionMask });
  const onlyMasked = (state) => actionMask(state).map((may) => !may);
  const shown = play(
    world.environment,
    uniformPolicy(world.environment),
    streams(new Random(0), 9),
  );
  for (const guard of [undefined, onlyMasked]) {
    const task = { environment: world.environment, encoder: world.encoders.observation, guard };
    const run = startPpo(task, tinyPpo, 0);
    assert.equal([...trainPpo(task, run)].at(-1).interventions, 0);
    assert.equal(currentPolicy(task, run)([0])[0][0], 0);
    finish(trainAirl(task, startAirl(task, tinyAirl, 0), shown));
    const rainbow = startRainbow(task, tinyRainbow, 0);
    assert.equal([...trainRainbow(task, rainbow)].at(-1).interventions, 0);
    const model = {
      encoder: "observation",
      input: [2],
      output: "values",
      network: bestNetwork(rainbow),
    };
    assert.equal(policyOf(model, world)([1])[0][1], 0);
  }
});

test("in a box, PPO and AIRL resume to the same bits, on either back end", () => {
  const { environment, encoders } = pendulum;
  const shown = play(environment, uniformPolicy(environment), streams(new Random(0), 2));
  const learners = [
    [(task) => startPpo(task, tinyPpo, 1), trainPpo],
    [(task) => startAirl(task, tinyAirl, 1), (task, run) => trainAirl(task, run, shown)],
  ];
  for (const [start, train] of learners) {
    const [task, other] = [simd(), plain].map((backend) => ({
      environment,
      encoder: encoders.vector,
      backend,
    }));
    const [whole, paused] = [start(task), start(other)];
    finish(train(task, whole));
    train(other, paused).next();
    const resumed = readCheckpoint(writeCheckpoint(paused));
    assert.notDeepEqual(writeCheckpoint(resumed), writeCheckpoint(whole));
    finish(train(other, resumed));
    assert.deepEqual(writeCheckpoint(resumed), writeCheckpoint(whole));
  }
});

test("Rainbow, and a model of the other kind of action, are refused in one line", () => {
  const options = { preset: "default", seed: 0 };
  assertRefuses(() => rainbowLearner(pendulum, options), /Rainbow needs discrete actions.*PPO/);
  const learner = airlLearner(pendulum, [], options);
  const model = { ...learner.models(learner.start()).policy, world: undefined };
  assertRefuses(() => policyOf(model, cartPole), /its actions are continuous/);
});
