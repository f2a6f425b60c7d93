import { cartPole, defineWorld, fromGym } from "../../env/index.ts";
import { observe } from "../../lib/observe.ts";
import { Random } from "../../lib/random.ts";
import { play, replay } from "../../lib/rollout.ts";
import { assert, assertRefuses, property, seeds, test } from "../support/harness.ts";
import { streams, uniformPolicy } from "../support/samples.ts";

/** Our own CartPole made mutable, with one buffer for all its observations. */
function mutableCartPole(answer) {
  let state;
  const buffer = new Float64Array(4);
  const look = () => (buffer.set(Object.values(cartPole.features.of(state))), buffer);
  return {
    reset(seed) {
      state = cartPole.environment.reset(new Random(seed));
      return [look(), {}];
    },
    step(action) {
      const { next, reward, status } = cartPole.environment.step(state, action);
      state = next;
      return answer(look(), reward, status === "terminated");
    },
  };
}

const ANSWERS = [
  (observation, reward, over) => [observation, reward, over, false, {}],
  (observation, reward, over) => [observation, reward, over, {}],
  (observation, reward, terminated) => ({ observation, reward, terminated }),
  (observation, reward, done) => ({ observation, reward, done }),
];
const adapted = (make, horizon = 12) =>
  defineWorld(fromGym(make, { actions: ["left", "right"], horizon }));

property(
  "an adapted environment branches as the pure one does, in each style of answer",
  [seeds],
  (seed) => {
    const { environment } = adapted(() => mutableCartPole(ANSWERS[seed % 4]));
    const random = new Random(seed);
    for (const episode of play(environment, uniformPolicy(environment), streams(random, 3))) {
      const t = random.integer(episode.length);
      const actions = episode.slice(0, t + 1).map(({ action }, i) => (i < t ? action : 1 - action));
      const pure = replay(
        cartPole.environment,
        cartPole.environment.reset(new Random(episode[0].state.seed)),
        actions,
      )[t];
      const { next, status } = environment.step(episode[t].state, actions[t]);
      assert.deepEqual(next.observation, Object.values(cartPole.features.of(pure.next)));
      assert.equal(status, t === 11 && pure.status === "running" ? "truncated" : pure.status);
    }
  },
  20,
);

property(
  "an adapted environment with a box of actions replays them to the last bit",
  [seeds],
  (seed) => {
    const make = () => {
      let place;
      return {
        reset: () => (place = [0, 0]),
        step: (push) => [(place = place.map((x, i) => x + push[i])), 0, false],
      };
    };
    const actions = { low: [-1, -1e-300], high: [1, 1e300] };
    const { environment } = defineWorld(fromGym(make, { actions, horizon: 5 }));
    const [episode] = play(environment, uniformPolicy(environment), [new Random(seed)]);
    assert.equal(episode.length, 5);
    for (const { state, action, next } of episode)
      assert.deepEqual(environment.step(state, action).next, next);
  },
  20,
);

test("a state that 0.1.0 stored is replayed, keeps its form, and ends at the horizon", () => {
  const make = () => {
    let count;
    return { reset: () => [(count = 0)], step: (action) => [[(count += action)], 0, false] };
  };
  const { environment } = adapted(make, 4);
  const { next, status } = environment.step({ seed: 0, history: "101", observation: [2] }, 1);
  assert.deepEqual([next, status], [{ seed: 0, history: "1011", observation: [3] }, "truncated"]);
});

test("randomness that does not come from the seed is caught, and so is a shared environment", () => {
  let calls = 0;
  const drifting = { reset: () => [calls++], step: () => [[0], 0, false] };
  const { environment } = adapted(() => ({ ...drifting }));
  const state = environment.reset(new Random(0));
  environment.step(state, 0);
  assert.throws(() => environment.step(state, 1), { name: "FailedCheck" });
  assertRefuses(() => adapted(() => drifting), /a new environment each time/);
});

const parts = {
  actions: ["on"],
  horizon: 4,
  reset: () => 0,
  step: (at) => ({ next: at + 1, status: at === 3 ? "truncated" : "running" }),
  observe: (at) => [
    [at, 1000 * at],
    [true, 0],
  ],
};

test("an observation keeps its shape, and the default distance has no unit", () => {
  const { encoders, distance, features } = defineWorld(parts);
  assert.deepEqual(observe(encoders.observation, [2]), {
    shape: [1, 2, 2],
    data: Float32Array.of(2, 2000, 1, 0),
  });
  assert.ok(Math.abs(distance(1, 2) - 2 / Math.sqrt(1.25)) < 1e-12);
  assert.deepEqual(features.of(1), { obs_0: 1, obs_1: 1000, obs_2: 1, obs_3: 0 });
  assertRefuses(() => defineWorld({ ...parts, names: ["a"] }), /1 names for an observation of 4/);
});

test("the kinds of a function's features are read from play", () => {
  const { features } = defineWorld({
    ...parts,
    features: (at) => ({ at, side: at < 2 ? "near" : "far", lost: false, gap: at ? 1 : undefined }),
  });
  assert.deepEqual(features.kinds, {
    at: "number",
    side: ["far", "near"],
    lost: ["false", "true"],
    gap: "number",
  });
  assert.deepEqual(features.of(0), { at: 0, side: "near", lost: "false", gap: null });
});

test("every step and every observation is checked, however many fitted before", () => {
  const worldOf = (result, observation = [0, 0]) =>
    defineWorld({
      actions: ["a", "b"],
      horizon: 2,
      reset: () => 0,
      step: () => result,
      observe: (state) => (state === 0 ? [0, 0] : observation),
    });
  const stepOf = (result) => worldOf(result).environment.step(0, 0);
  assert.deepEqual(stepOf({ next: null }), { next: null, reward: 0, status: "running" });
  const faults = [
    { next: undefined },
    { reward: null },
    { reward: Infinity },
    { reward: "1" },
    { status: "done" },
    { done: true },
  ];
  for (const result of [undefined, null, 1, [1], ...faults.map((fault) => ({ next: 1, ...fault }))])
    assertRefuses(() => stepOf(result), /^what step returns/);

  const seen = (observation) => [
    ...observe(worldOf({}, observation).encoders.observation, [1]).data,
  ];
  assert.deepEqual([[1, 2], Int8Array.of(1, 2), [true, 2]].map(seen), [
    [1, 2],
    [1, 2],
    [1, 2],
  ]);
  for (const observation of [[1], [1, 2, 3], [1, NaN], [1, "2"], { length: 2 }, [[1], [2]], 1])
    assertRefuses(() => seen(observation), /^an observation/);
});
