import { spawnSync } from "node:child_process";
import { cartPole, emergency } from "../../env/index.ts";
import { finish } from "../../lib/contracts.ts";
import { plain } from "../../lib/kernels/plain.ts";
import { simd } from "../../lib/kernels/simd.ts";
import { mean, range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { play, replay, returnOf } from "../../lib/rollout.ts";
import { tensor } from "../../lib/tensor.ts";
import { descend, startAdam } from "../../nn/adam.ts";
import { readCheckpoint, writeCheckpoint } from "../../nn/checkpoint.ts";
import { meanSquaredError } from "../../nn/losses.ts";
import { predictor } from "../../nn/model.ts";
import { rewardNetwork, startAirl, trainAirl } from "../../nn/rl/airl.ts";
import { currentPolicy, ppoLoop, ppoLoss, startPpo, trainPpo } from "../../nn/rl/ppo.ts";
import { startPreferences, trainPreferences } from "../../nn/rl/preferences.ts";
import { airlPreset, ppoPreset } from "../../nn/rl/presets.ts";
import { startRainbow, trainRainbow } from "../../nn/rl/rainbow.ts";
import { Tape } from "../../nn/tape.ts";
import {
  assert,
  assertClose,
  assertRefuses,
  fc,
  property,
  seeds,
  test,
} from "../support/harness.ts";
import {
  simulated,
  streams,
  tableWorld,
  tinyAirl,
  tinyPpo,
  tinyPreferences,
  tinyRainbow,
  uniformPolicy,
} from "../support/samples.ts";

const taskIn = ({ environment, encoders }, backend) => ({
  environment,
  encoder: Object.values(encoders)[0],
  backend,
});
const wander = ({ environment }) =>
  play(environment, uniformPolicy(environment), streams(new Random(0), 3));

const allFinite = (report) => Object.values({ ...report, failures: 0 }).every(Number.isFinite);

const LEARNERS = {
  rainbow: { start: (task, seed) => startRainbow(task, tinyRainbow, seed), train: trainRainbow },
  ppo: { start: (task, seed) => startPpo(task, tinyPpo, seed), train: trainPpo },
  airl: {
    start: (task, seed) => startAirl(task, tinyAirl, seed),
    train: (task, run) => trainAirl(task, run, wander(task)),
  },
  preferences: {
    start: (task, seed) => startPreferences(task, tinyPreferences, seed),
    train: (task, run) => trainPreferences(task, run, simulated(20)),
  },
};

for (const [name, { start, train }] of Object.entries(LEARNERS)) {
  const trained = (task, seed) => {
    const run = start(task, seed);
    finish(train(task, run));
    return writeCheckpoint(run);
  };

  property(
    `${name}: a short run has equal bits on both back ends`,
    [fc.constantFrom(cartPole, emergency), seeds],
    (world, seed) => {
      const bytes = trained(taskIn(world, plain), seed);
      assert.deepEqual(trained(taskIn(world, simd()), seed), bytes);
      assert.notDeepEqual(writeCheckpoint(start(taskIn(world), seed)), bytes);
    },
    4,
  );

  test(`${name}: training, saving, loading and training on equals one run`, () => {
    const task = taskIn(cartPole);
    const run = start(task, 1);
    train(task, run).next();
    const loaded = readCheckpoint(writeCheckpoint(run));
    finish(train(task, loaded));
    assert.deepEqual(writeCheckpoint(loaded), trained(task, 1));
  });

  test(`${name}: two interleaved runs equal two solo runs`, () => {
    const tasks = [taskIn(cartPole), taskIn(emergency)];
    const runs = tasks.map((task) => start(task, 2));
    const works = runs.map((run, i) => train(tasks[i], run));
    while (!works.map((work) => work.next().done).every(Boolean));
    assert.deepEqual(
      runs.map(writeCheckpoint),
      tasks.map((task) => trained(task, 2)),
    );
  });
}

test("PPO learns to balance the pole", () => {
  const task = taskIn(cartPole);
  const run = startPpo(
    task,
    { ...tinyPpo, steps: 60_000, stepsPerPlayer: 64, learningRate: 0.01 },
    0,
  );
  const reports = [...trainPpo(task, run)];
  const returns = play(task.environment, currentPolicy(task, run), streams(new Random(1), 20)).map(
    returnOf,
  );
  assert.ok(reports[0].meanReturn < 30 && mean(returns) > 200, `the return is ${mean(returns)}`);
  assertClose(reports[0].entropy, Math.LN2, 0.02);
  assert.ok(reports.every((report) => allFinite(report)));
});

test("PPO's critic finds the true values, through time limits and endings", () => {
  // State 0 loops for ever, state 1 ends at once, and each step pays 1.
  const task = tableWorld({
    next: [[0], [2], [2]],
    rewards: [[1], [1], [0]],
    terminal: [2],
    horizon: 3,
    starts: [0, 1],
  });
  const run = startPpo(
    task,
    { ...tinyPpo, steps: 12_000, gamma: 0.75, learningRate: 0.02, rewardDeviation: undefined },
    0,
  );
  finish(trainPpo(task, run));
  const values = predictor(run.critic, task.encoder)([{ at: 0 }, { at: 1 }]);
  assertClose([values[0][0], values[1][0]], [1 / (1 - 0.75), 1], 0.02);
});

/** In state 0, action 0 stays and action 1 ends the episode. */
const stayOrLeave = (reward) =>
  tableWorld({
    next: [
      [0, 1],
      [1, 1],
    ],
    rewards: [
      [reward, reward],
      [0, 0],
    ],
    terminal: [1],
    horizon: 10,
  });

test("rescaling the rewards keeps an ending good when life costs, and bad when it pays", () => {
  const [pays, costs] = [0.1, -1000].map((reward) => {
    const task = stayOrLeave(reward);
    const run = startPpo(task, { ...tinyPpo, steps: 6000, learningRate: 0.01 }, 0);
    finish(trainPpo(task, run));
    return currentPolicy(task, run)([{ at: 0 }])[0][1];
  });
  assert.ok(pays < 0.1 && costs > 0.9, `the chances of leaving are ${pays} and ${costs}`);
});

test("AIRL imitates an expert that ends early as well as one that stays, with a reward to match", () => {
  const task = stayOrLeave(0);
  const start = { at: 0, time: 0 };
  const [stays, leaves] = [range(10).map(() => 0), [1]].map((actions) => {
    const ppo = { ...tinyPpo, steps: 8000, learningRate: 0.01, entropyWeight: 0 };
    const run = startAirl(task, { ...tinyAirl, ppo, learningRate: 0.01 }, 0);
    finish(trainAirl(task, run, [replay(task.environment, start, actions)]));
    const [[g]] = predictor(rewardNetwork(run), task.encoder)([start]);
    return { g, leaving: currentPolicy(task, run.ppo)([start])[0][1] };
  });
  assert.ok(stays.leaving < 0.1 && leaves.leaving > 0.9, JSON.stringify([stays, leaves]));
  assert.ok(stays.g > 0 && leaves.g < 0, JSON.stringify([stays, leaves]));
});

test("on CartPole, AIRL's reward pays more for any step of a steady expert than for an ending", () => {
  const task = taskIn(cartPole);
  const steady = (states) =>
    states.map(({ angle, spin }) => (angle + spin / 2 > 0 ? [0.1, 0.9] : [0.9, 0.1]));
  const demonstrations = play(task.environment, steady, streams(new Random(0), 5));
  const run = startAirl(task, { ...tinyAirl, ppo: { ...tinyPpo, steps: 12_000 } }, 0);
  finish(trainAirl(task, run, demonstrations));
  const rewards = predictor(
    rewardNetwork(run),
    task.encoder,
  )(demonstrations.flat().map(({ state }) => state));
  assert.ok(rewards.every(([g]) => g > 1));
});

test("memory is flat over a long run", () => {
  const script = `import * as whyrl from "whyrl";
    const task = { environment: whyrl.cartPole.environment, encoder: whyrl.cartPole.encoders.vector };
    const run = whyrl.startPpo(task, { ...${JSON.stringify(tinyPpo)}, steps: 60000 }, 0);
    for (const { done } of whyrl.trainPpo(task, run)) {
      if (done % 20000 > 0) continue;
      gc(), gc();
      const { heapUsed, external } = process.memoryUsage();
      console.log(heapUsed + external);
    }`;
  const { stdout } = spawnSync(
    process.execPath,
    ["--expose-gc", "--input-type=module", "-e", script],
    { encoding: "utf8" },
  );
  const [, early, late] = stdout.split("\n").map(Number);
  // To keep the 20,000 steps between the two would take 4 MB.
  assert.ok(early > 0 && late - early < 1e6, stdout);
});

test("no transition spans a reset", () => {
  const task = taskIn(cartPole);
  const samples = [];
  const record = (rollout) => (
    samples.push(...rollout),
    { rewards: rollout.map(() => 0), absorbing: 0 }
  );
  ppoLoop(task, startPpo(task, { ...tinyPpo, stepsPerPlayer: 100 }, 0), record).next();
  assert.ok(samples.some(({ status }) => status === "terminated"));
  for (const { state, action, next } of samples)
    assert.deepEqual(task.environment.step(state, action).next, next);
});

test("ppoLoss gives eq. 9 on a worked example", () => {
  const encoder = { shape: [1], write: (state, out, at) => (out[at] = state) };
  const layer = (...weights) => [
    {
      type: "linear",
      weight: tensor(weights, [weights.length, 1]),
      bias: tensor(weights.map(() => 0)),
    },
  ];
  // The policy is uniform and V(s) = 2 s. The ratios are 2 and 1, and the advantages 1 and -1.
  const networks = { trunk: [], actor: layer(0, 0), critic: layer(2) };
  const batch = [
    { step: { state: 1, drawn: 0, logPi: Math.log(0.25) }, advantage: 7, target: 5 },
    { step: { state: 2, drawn: 1, logPi: Math.log(0.5) }, advantage: 3, target: 3 },
  ];
  const settings = { epsilon: 0.2, valueWeight: 0.5, entropyWeight: 0.1 };
  const { loss, aux } = ppoLoss(
    new Tape(),
    { encoder, environment: {} },
    networks,
    batch,
    settings,
  );
  assertClose(loss.data, [-(1.2 - 1) / 2 + (0.5 * (9 + 1)) / 2 - 0.1 * Math.LN2], 1e-6);
  assertClose([aux.clippedShare, aux.divergence], [0.5, (1 - Math.LN2) / 2], 1e-6);
});

test("descend passes auxiliary values out, and takes the same step as without them", () => {
  const [bare, withAux] = [(loss) => loss, (loss) => ({ loss, aux: "kept" })].map((wrap) => {
    const parameters = [tensor([1, 2])];
    const optimiser = { parameters, state: startAdam(parameters), learningRate: 0.1 };
    const lossOn = (tape) => wrap(meanSquaredError(tape.of(parameters[0]), [0, 0]));
    return { ...descend(optimiser, lossOn), parameters };
  });
  assert.equal(bare.loss, 2.5);
  assert.deepEqual(withAux, { ...bare, aux: "kept" });
});

test("a minibatch of one stays finite", () => {
  const task = taskIn(cartPole);
  const [report] = trainPpo(task, startPpo(task, { ...tinyPpo, steps: 200, minibatchSize: 1 }, 0));
  assert.ok(allFinite(report));
});

test("a loss that is not finite stops before any weight changes", () => {
  const parameters = [tensor([1, 2])];
  const optimiser = { parameters, state: startAdam(parameters), learningRate: 0.1 };
  assertRefuses(
    () => descend(optimiser, (tape) => meanSquaredError(tape.of(parameters[0]), [0, NaN])),
    /the loss is NaN/,
  );
  assert.deepEqual([parameters, optimiser.state], [[tensor([1, 2])], startAdam(parameters)]);
});

test("bad settings and rewards are refused", () => {
  const task = taskIn(cartPole);
  assertRefuses(() => startPpo(task, { ...tinyPpo, gamma: 1 }, 0), /"gamma"/);
  assertRefuses(() => startPpo(task, { ...tinyPpo, players: 0 }, 0), /"players"/);
  assertRefuses(() => ppoPreset("quick"), /"quick"/);
  assertRefuses(
    () => finish(trainPpo(task, startPpo(task, { ...tinyPpo, learningRate: undefined }, 0))),
    /Adam needs a learning rate/,
  );
  assertRefuses(() => play(task.environment, () => [[0, 0, 1]], [new Random(0)]), /no action 2/);
  const reward = { of: "states", score: (states) => states.map(() => NaN) };
  assertRefuses(
    () => finish(trainPpo(task, startPpo(task, tinyPpo, 0), reward)),
    /reward returned NaN/,
  );
  assertRefuses(() => finish(trainAirl(task, startAirl(task, tinyAirl, 0), [])), /at least one/);
});

test("the paper's presets have its networks, and run", () => {
  const task = { environment: emergency.environment, encoder: emergency.encoders.planes };
  const shapes = (...networks) =>
    networks.flat().flatMap(({ weight }) => (weight ? [weight.shape.join("x")] : []));
  const slice = { steps: 8, players: 2, stepsPerPlayer: 4 };
  const ppo = startPpo(task, { ...ppoPreset("paper"), ...slice }, 0);
  assert.deepEqual(shapes(ppo.trunk, ppo.actor, ppo.critic), [
    "64x5x2x2",
    "256x64x2x2",
    "32x256x2x2",
    "9x800",
    "32x256x2x2",
    "1x800",
  ]);
  const paper = airlPreset("paper");
  const airl = startAirl(task, { ...paper, ppo: { ...paper.ppo, ...slice }, batchSize: 4 }, 0);
  for (const network of [airl.g, airl.h])
    assert.deepEqual(shapes(network), ["256x320", "512x256", "256x512", "1x256"]);
  const reports = [...trainPpo(task, ppo), ...trainAirl(task, airl, wander(task))];
  assertClose(
    reports.map(({ entropy }) => entropy),
    [Math.log(9), Math.log(9)],
    0.01,
  );
});
