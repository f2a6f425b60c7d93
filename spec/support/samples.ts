/** Small random inputs and settings that several test files use. */
import { simulatedPerson } from "../../eval/comparisons/simulated.ts";
import { trueReward } from "../../lib/rollout.ts";
import { range } from "../../lib/numbers.ts";
import { zeros } from "../../lib/tensor.ts";
import { hiddenLayers } from "../../nn/network.ts";
import { airlPreset, ppoPreset, preferencesPreset, rainbowPreset } from "../../nn/rl/presets.ts";

/** Normal numbers, of which a share are exactly 0. */
export function randomTensor(shape, random, zeroShare = 0) {
  const data = zeros(shape).data.map(() => (random.uniform() < zeroShare ? 0 : random.normal()));
  return { shape, data };
}

export { uniformPolicy } from "../../lib/policies.ts";

export const streams = (random, count) => range(count).map((i) => random.fork(i));

const narrow = hiddenLayers([16], { type: "tanh" });

export const tinyPpo = {
  ...ppoPreset("default"),
  steps: 4 * 8 * 25,
  players: 8,
  stepsPerPlayer: 25,
  minibatchSize: 67,
  actor: narrow,
  critic: narrow,
};

export const tinyAirl = {
  ...airlPreset("default"),
  ppo: tinyPpo,
  layers: [{ type: "flatten" }, ...narrow],
  batchSize: 32,
};

export const tinyPreferences = {
  ...preferencesPreset("default"),
  ppo: tinyPpo,
  hidden: [4],
  segmentLength: 3,
  initialUpdates: 2,
  updates: 2,
  batchSize: 4,
};

/** So many queries, which the world's own reward answers. */
export const simulated = (queries, noise = 0.1) => ({
  queries,
  ask: (pairs, random) => simulatedPerson(trueReward(), noise, random)(pairs),
});

export const tinyRainbow = {
  ...rainbowPreset("default", [1], () => [-1, 1.9]),
  steps: 400,
  players: 4,
  warmUpSteps: 40,
  batchSize: 16,
  capacity: 300,
  ticksPerTargetCopy: 20,
  explorationSteps: 200,
  finalEpsilon: 0.05,

  learningRate: 1e-3,
  validationEpisodes: 5,
  trunk: narrow,
};

/** A world of whole numbers, given by tables of [state][action]. A state is { at, time }. */
export function tableWorld({ next, rewards, terminal = [], horizon, starts = [0] }) {
  const environment = {
    actions: next[0].map((_, action) => `a${action}`),
    horizon,
    reset: (random) => ({ at: random.pick(starts), time: 0 }),
    step({ at, time }, action) {
      const state = { at: next[at][action], time: time + 1 };
      const limit = state.time >= horizon ? "truncated" : "running";
      const status = terminal.includes(state.at) ? "terminated" : limit;
      return { next: state, reward: rewards?.[at][action] ?? 0, status };
    },
  };
  return {
    environment,
    key: ({ at }) => String(at),
    distance: (a, b) => Math.abs(a.at - b.at),
    encoder: { shape: [next.length], write: ({ at }, out, offset) => (out[offset + at] = 1) },
  };
}
