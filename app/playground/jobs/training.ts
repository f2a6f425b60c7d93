/** The jobs of the Training view: the three learners, with settings small enough for seconds. */
import { emergency } from "../../../env/emergency/index.ts";
import type { LavaState } from "../../../env/lava/dynamics.ts";
import { lava } from "../../../env/lava/index.ts";
import { episodeOf } from "../../../eval/returns.ts";
import type { Policy, Progress, Trajectory, Work, World } from "../../../lib/contracts.ts";
import { finish } from "../../../lib/contracts.ts";
import { ranked } from "../../../lib/policies.ts";
import { Random } from "../../../lib/random.ts";
import { playMany } from "../../../lib/rollout.ts";
import { policyOf, predictor } from "../../../nn/model.ts";
import { freeze, hiddenLayers } from "../../../nn/network.ts";
import { startAirl, trainAirl } from "../../../nn/rl/airl.ts";
import { currentPolicy, startPpo, trainPpo } from "../../../nn/rl/ppo.ts";
import { airlPreset, ppoPreset, rainbowPreset } from "../../../nn/rl/presets.ts";
import { noiselessNetwork } from "../../../nn/rl/q-network.ts";
import { startRainbow, trainRainbow } from "../../../nn/rl/rainbow.ts";
import { shipped } from "../models.ts";

/** A run's progress. Some reports also have an episode of the current policy. */
export interface TrainingReport extends Progress {
  readonly meanReturn?: number;
  readonly episode?: Trajectory<unknown>;
}

const HIDDEN = hiddenLayers([64], { type: "relu" });
const SMALL_PPO = {
  players: 16,
  minibatchSize: 296,
  learningRate: 3e-3,
  actor: HIDDEN,
  critic: HIDDEN,
};
const DEMONSTRATIONS = 200;
const RESCUE = { environment: emergency.environment, encoder: emergency.encoders.centred };

/** Functions that train a run, and that play its current policy on one fixed test map. */
const learner = <S>(
  world: World<S>,
  map: number,
  policy: () => Policy<S>,
  train: () => Work<void, TrainingReport>,
) => ({ train, play: (): Trajectory<unknown> => episodeOf(world, policy(), map, 0) });

const LEARNERS = {
  ppo(seed: number) {
    const run = startPpo(RESCUE, { ...ppoPreset("default"), ...SMALL_PPO, steps: 200_000 }, seed);
    const policy = () => currentPolicy(RESCUE, run);
    return learner(emergency, 0, policy, () => trainPpo(RESCUE, run));
  },

  airl(seed: number) {
    const preset = airlPreset("default");
    const ppo = { ...preset.ppo, ...SMALL_PPO, steps: 300_000 };
    const settings = { ...preset, ppo, updates: 2, batchSize: 128, learningRate: 3e-3 };
    const run = startAirl(RESCUE, settings, seed);
    const train = () => {
      const expert = policyOf(shipped("emergency-expert"), emergency);
      const plan = { count: DEMONSTRATIONS, random: new Random(seed).fork("demonstrations") };
      const episodes = finish(playMany(RESCUE.environment, expert, plan, (episode) => episode));
      return trainAirl(RESCUE, run, episodes);
    };
    return learner(emergency, 0, () => currentPolicy(RESCUE, run.ppo), train);
  },

  rainbow(seed: number) {
    const task = { environment: lava.trainingEnvironment!, encoder: lava.encoders.compact };
    const settings = {
      ...rainbowPreset("default", task.encoder.shape, lava.valueRange),
      steps: 64_000,
      batchSize: 32,
      warmUpSteps: 1000,
      explorationSteps: 12_000,
      ticksPerTargetCopy: 50,
      validationEpisodes: 50,
      trunk: [{ type: "flatten" } as const, ...HIDDEN],
    };
    const run = startRainbow(task, settings, seed);
    const policy = (): Policy<LavaState> => {
      const values = predictor(freeze(noiselessNetwork(run.online)), task.encoder);
      return (states) => values(states).map(ranked);
    };
    return learner(lava, 9, policy, () => trainRainbow(task, run));
  },
};

/** Which learner, from which seed. */
export interface Trainee {
  readonly name: keyof typeof LEARNERS;
  readonly seed: number;
}

/** An episode of a policy that has learned nothing yet. */
export function* untrained({ name, seed }: Trainee): Work<Trajectory<unknown>> {
  yield { done: 0, total: 1 };
  return LEARNERS[name](seed).play();
}

/** Of a run's reports, one in this many has an episode. So has the last. */
const PLAY_EVERY = 4;

/** Trains from the start. */
export function* training({ name, seed }: Trainee): Work<void, TrainingReport> {
  const { train, play } = LEARNERS[name](seed);
  let reports = 0;
  for (const { done, total, meanReturn } of train()) {
    const isShown = ++reports % PLAY_EVERY === 0 || done === total;
    yield { done, total, meanReturn, episode: isShown ? play() : undefined };
  }
}
