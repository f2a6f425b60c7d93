import { lava } from "../../env/index.ts";
import { finish } from "../../lib/contracts.ts";
import { range, sum } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { Random } from "../../lib/random.ts";
import { tensor } from "../../lib/tensor.ts";
import { duelling, expectation } from "../../nn/heads.ts";
import { predictor } from "../../nn/model.ts";
import { RAINBOW_WITHOUT, rainbowPreset } from "../../nn/rl/presets.ts";
import { takeNStepTransitions, project } from "../../nn/rl/q-formulas.ts";
import { noisyLogits, qParameters, noiselessNetwork } from "../../nn/rl/q-network.ts";
import { bestNetwork, learn, startRainbow, targetsOf, trainRainbow } from "../../nn/rl/rainbow.ts";
import { remember, sample, setPriority, slotAt, startReplay } from "../../nn/rl/replay.ts";
import { Tape } from "../../nn/tape.ts";
import {
  assert,
  assertClose,
  between,
  fc,
  property,
  reals,
  seeds,
  test,
} from "../support/harness.ts";
import { tableWorld, tinyRainbow } from "../support/samples.ts";

const quarters = (low, high) =>
  fc.oneof(
    reals(low, high),
    between(4 * low, 4 * high).map((k) => k / 4),
  );

property(
  "the projection is Bellemare's eq. 7, and keeps its mass on an atom and at the edges",
  [between(2, 9), quarters(-4, 4), quarters(0, 1), seeds],
  (atoms, reward, discount, seed) => {
    const random = new Random(seed);
    const weights = range(atoms).map(() => random.uniform());
    const masses = weights.map((weight) => weight / sum(weights));
    const gap = 2 / (atoms - 1);
    const z = range(atoms).map((j) => -1 + j * gap);
    const moved = z.map((value) => Math.min(Math.max(reward + discount * value, -1), 1));
    const expected = z.map((value) =>
      sum(masses.map((mass, j) => mass * Math.max(0, 1 - Math.abs(moved[j] - value) / gap))),
    );
    const projected = project(masses, { reward, discount }, { atoms, low: -1, high: 1 });
    assertClose([...projected, sum(projected)], [...expected, 1], 1e-12);
  },
  300,
);

const episodes = fc.array(fc.tuple(between(1, 7), fc.constantFrom("terminated", "truncated")), {
  maxLength: 5,
});

property(
  "every step gets its n-step return, and none crosses into the next episode",
  [episodes, between(1, 5), reals(0, 1)],
  (list, n, gamma) => {
    const all = list.map(([length, ending], e) =>
      range(length).map((t) => ({
        state: `${e} ${t}`,
        action: t,
        next: `${e} ${t + 1}`,
        reward: Math.sin(9 * e + t),
        status: t < length - 1 ? "running" : ending,
      })),
    );
    const recent = [];
    const batch = all
      .flat()
      .flatMap((step) => (recent.push(step), takeNStepTransitions(recent, n, gamma)));
    const windows = all.flatMap((episode) => episode.map((_, t) => episode.slice(t, t + n)));
    assert.equal(batch.length, windows.length);
    windows.forEach((steps, i) => {
      const { state, action, next, reward, discount } = batch[i];
      assert.deepEqual([state, action, next], [steps[0].state, steps[0].action, steps.at(-1).next]);
      const left = steps.at(-1).status === "terminated" ? 0 : gamma ** steps.length;
      assertClose(
        [reward, discount],
        [sum(steps.map((step, k) => gamma ** k * step.reward)), left],
        1e-12,
      );
    });
  },
);

property(
  "the priority tree gives each slot its share, and never an empty one, at any capacity",
  [between(1, 40), between(1, 90), seeds],
  (capacity, added, seed) => {
    const random = new Random(seed);
    const replay = startReplay(capacity);
    for (const item of range(added)) remember(replay, item);
    assert.deepEqual(new Set(replay.items), new Set(range(added).slice(-capacity)));
    const priorities = replay.items.map(() => 10 ** random.uniform(-5, 3));
    priorities.forEach((priority, slot) => setPriority(replay, slot, priority));

    const shares = priorities.map(() => 0);
    for (const i of range(2000)) shares[slotAt(replay, (i + 0.5) / 2000)] += 1 / 2000;
    assertClose(
      shares,
      priorities.map((priority) => priority / sum(priorities)),
      1 / 1000,
    );
    for (const edge of [0, 1 - 2 ** -53, 1, 1.001]) assert.ok(slotAt(replay, edge) in replay.items);

    const { slots, weights } = sample(replay, 8, 0.7, random);
    const raw = slots.map(
      (slot) => (priorities.length * (priorities[slot] / sum(priorities))) ** -0.7,
    );
    assertClose(
      weights,
      raw.map((weight) => weight / Math.max(...raw)),
      1e-6,
    );
  },
);

test("the duelling and expectation layers, worked out", () => {
  const row = (...values) => new Tape().of(tensor(values, [1, values.length]));
  assertClose(duelling(row(10, 20, 1, 2, 3, 8), 2).data, [9, 17, 11, 23], 0);
  assertClose(
    expectation(row(0, 0, 0, 0, 0, Math.log(2)), { atoms: 3, low: -1, high: 3 }).data,
    [1, 1.5],
    1e-6,
  );
});

// Action 0 goes back and action 1 goes on. State 3 ends it; the time limit must not count as an end.
const NEXT = [
  [0, 1],
  [0, 2],
  [1, 3],
  [3, 3],
];
const REWARDS = [
  [0.1, -0.2],
  [0.3, 0],
  [-0.5, 1],
  [0, 0],
];
const chain = tableWorld({
  next: NEXT,
  rewards: REWARDS,
  terminal: [3],
  horizon: 4,
  starts: [0, 1, 2],
});
const STATES = range(3).map((at) => ({ at }));

function valueIteration(gamma, allowed = () => true) {
  let q = REWARDS;
  const value = (at) =>
    at === 3 ? 0 : Math.max(...q[at].filter((_, action) => allowed(at, action)));
  for (let i = 0; i < 200; i++)
    q = NEXT.map((row, at) => row.map((next, action) => REWARDS[at][action] + gamma * value(next)));
  return q.slice(0, 3);
}

function learnedValues(task, changes) {
  const settings = {
    ...tinyRainbow,
    steps: 6000,
    gamma: 0.7,
    learningRate: 0.02,
    nSteps: 1,
    finalEpsilon: 0.5,
    ...changes,
  };
  const run = startRainbow(task, settings, 0);
  finish(trainRainbow(task, run));
  return predictor(noiselessNetwork(run.online), task.encoder)(STATES).map((row) => [...row]);
}

const { "n-step": _, ...switches } = RAINBOW_WITHOUT;
for (const [part, changes] of Object.entries({
  nothing: {},
  ...switches,
  anything: Object.assign({}, ...Object.values(switches)),
})) {
  test(`without ${part}, the values are those of value iteration`, () => {
    assertClose(learnedValues(chain, changes).flat(), valueIteration(0.7).flat(), 0.02);
  });
}

test("with three steps, and once exploration has ended, the best actions' values are too", () => {
  const best = (rows) => rows.map((row) => Math.max(...row));
  const learned = learnedValues(chain, {
    nSteps: 3,
    finalEpsilon: 0,
    capacity: 500,
    explorationSteps: 2000,
  });
  assertClose(best(learned), best(valueIteration(0.7)), 0.03);
});

test("a forbidden action is never taken, and never enters a target", () => {
  const allowed = (at, action) => !(at === 2 && action === 1);
  const task = { ...chain, guard: ({ at }) => [0, 1].map((action) => allowed(at, action)) };
  const pick = (rows) => rows.flatMap((row, at) => row.filter((_, action) => allowed(at, action)));
  assertClose(pick(learnedValues(task, {})), pick(valueIteration(0.7, allowed)), 0.02);

  // Even if both networks think that action by far the best.
  for (const double of [true, false]) {
    const run = startRainbow(
      task,
      { ...tinyRainbow, double, duelling: false, support: undefined },
      0,
    );
    for (const network of [run.online, run.target]) network.mu.bias.data[1] = 100;
    const batch = [1, 2].map((at) => ({ reward: 0, discount: 1, next: { at } }));
    const [[open], [barred]] = targetsOf(task, run, batch, new Random(0));
    assert.ok(open > 90 && barred < 10);
  }
});

test("double: the online network chooses, and the target network values", () => {
  const [chosen, greatest] = [true, false].map((double) => {
    const run = startRainbow(
      chain,
      { ...tinyRainbow, double, duelling: false, support: undefined },
      0,
    );
    run.online.mu.bias.data.set([50, 0]);
    run.target.mu.bias.data.set([10, 20]);
    return targetsOf(
      chain,
      run,
      [{ reward: 0, discount: 1, next: STATES[0] }],
      new Random(0),
    )[0][0];
  });
  assertClose([chosen, greatest], [10, 20], 2);
});

test("noise is drawn afresh in both networks, is learned, and is off in evaluation; beta anneals", () => {
  const run = startRainbow(chain, tinyRainbow, 0);
  const random = new Random(0);
  for (const network of [run.online, run.target]) {
    const pass = () =>
      noisyLogits(network, new Tape().of(observe(chain.encoder, STATES)), random).data;
    assert.notDeepEqual(pass(), pass());
  }
  const sigma = run.online.sigma.weight.data.slice();
  const betas = [...trainRainbow(chain, run)].map(({ beta }) => beta);
  assert.notDeepEqual(run.online.sigma.weight.data, sigma);
  const values = predictor(bestNetwork(run), chain.encoder);
  assert.deepEqual(values(STATES), values(STATES));
  assert.ok(
    betas[0] < 0.7 &&
      betas.at(-1) === 1 &&
      betas.every((beta, i) => i === 0 || beta > betas[i - 1]),
  );
});

test("training stops early on a plateau, and keeps the best network", () => {
  const run = startRainbow(
    chain,
    { ...tinyRainbow, steps: 1e6, stepsPerEpoch: 200, patience: 3 },
    0,
  );
  const scores = [...trainRainbow(chain, run)].flatMap(({ validation }) => validation ?? []);
  assert.ok(scores.length < 30);
  assert.ok(scores.slice(-3).every((score) => score < scores.at(-4) + tinyRainbow.leastGain));
  assert.equal(run.best.score, Math.max(...scores));
});

test("the paper's preset has Tables A.1 and A.2", () => {
  const { pixels } = lava.encoders;
  const settings = rainbowPreset("paper", pixels.shape, lava.valueRange);
  const { support, noise, duelling, alpha, learningRate, nSteps } = settings;
  assert.deepEqual(
    [support.atoms, noise, duelling, alpha, learningRate, nSteps],
    [13, 0.1, true, 0.4955, 0.00183, 1],
  );
  const { online } = startRainbow({ environment: lava.environment, encoder: pixels }, settings, 0);
  const shapes = qParameters(online).flatMap(({ shape }) =>
    shape.length > 1 ? [shape.join("x")] : [],
  );
  assert.deepEqual(shapes, ["16x3x4x4", "32x16x4x4", "64x32x3x3", "128x2304", "52x128", "52x128"]);
});

test("an update weighs its errors by importance, and their KL divergences become priorities", () => {
  const task = { ...tableWorld({ next: [[0]], horizon: 1 }), scratch: [] };
  const support = { atoms: 3, low: 0, high: 2 };
  const run = startRainbow(
    task,
    { ...tinyRainbow, support, noise: 0, capacity: 2, batchSize: 4, alpha: 0.7, beta: 0.5 },
    0,
  );
  // Each atom then has a third, so any target's cross-entropy is ln 3.
  for (const { data } of qParameters(run.online)) data.fill(0);
  const state = { at: 0, time: 0 };
  for (const reward of [1, 0.5])
    remember(run.replay, { state, action: 0, reward, discount: 0, next: state });
  setPriority(run.replay, 1, 3);
  // Stratified, the batch is the first transition once and the second three times.
  assertClose(learn(task, run, new Random(0)), (Math.log(3) * (1 + 3 / Math.sqrt(3))) / 4, 1e-6);
  assertClose(run.replay.tree.slice(2), [Math.log(3) ** 0.7, Math.log(3 / 2) ** 0.7], 1e-6);
});
