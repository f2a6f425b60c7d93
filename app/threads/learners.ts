/** The jobs of `whyrl train`: each loads a learner's inputs, and trains it in its folder. */
import * as learners from "../../eval/learners.ts";
import { playEpisodes } from "../../eval/played.ts";
import { part, type Work } from "../../lib/contracts.ts";
import { Random } from "../../lib/random.ts";
import { RAINBOW_WITHOUT } from "../../nn/rl/presets.ts";
import { namedReward } from "../gym/info.ts";
import { readEpisodes, writeEpisodes } from "../load/episodes.ts";
import * as models from "../load/models.ts";
import { chooseWorld } from "../load/worlds.ts";
import type { Run } from "../run.ts";
import { digestOf } from "../runs/digest.ts";
import type { CommandOutcome } from "../runs/output.ts";
import { type TrainOptions, training } from "../runs/training.ts";
import { withModels } from "../text/model-notes.ts";

/** The job of `train ppo`. */
export function* ppo(run: Run, options: TrainOptions & { reward?: string }): Work<CommandOutcome> {
  const file = models.loadGivenReward(run, options.reward);
  const world = chooseWorld(run, options.env, [file]);
  const reward = namedReward(world, options.reward) ?? models.useReward(run, file, world);
  const outcome = yield* training(run, world, options, {
    learner: (settings) => learners.ppoLearner(world, reward, settings),
    inputs: { reward: file?.digest ?? options.reward ?? "true" },
  });
  return withModels(outcome, { reward: file });
}

interface AirlOptions extends TrainOptions {
  readonly expert?: string;
  readonly count?: number;
  readonly episodes?: string;
}

/** How many episodes the expert plays, as in the paper. */
export const DEMONSTRATIONS = 1000;

/** The job of `train airl`. */
export function* airl(run: Run, options: AirlOptions): Work<CommandOutcome> {
  const { episodes: path, count = DEMONSTRATIONS, seed } = options;
  const given = models.loadGiven(run, options.expert);
  const world = chooseWorld(run, options.env, [given]);
  const expert =
    path === undefined ? models.givenOrShipped(run, given, world, "expert") : undefined;
  const demonstrate = () => {
    const [policy, random] = [models.usePolicy(run, expert, world), new Random(seed)];
    const environment = learners.trainingEnvironmentOf(world);
    return playEpisodes(environment, policy, count, random.fork("demonstrations"));
  };
  const episodes =
    path === undefined ? yield* part(0, Infinity, demonstrate()) : readEpisodes(run, path, world);
  const outcome = yield* training(run, world, options, {
    learner: (settings) => learners.airlLearner(world, episodes, settings),
    inputs: { demonstrations: digestOf(writeEpisodes(episodes, world)) },
  });
  return withModels(outcome, { expert });
}

/** The job of `train rainbow`. */
export function rainbow(
  run: Run,
  { without = [], ...options }: TrainOptions & { without?: (keyof typeof RAINBOW_WITHOUT)[] },
): Work<CommandOutcome> {
  const world = chooseWorld(run, options.env, [], "lava");
  const changes = without.reduce((all, part) => ({ ...all, ...RAINBOW_WITHOUT[part] }), {});
  return training(run, world, options, {
    learner: (settings) => learners.rainbowLearner(world, settings, changes),
    inputs: { without },
  });
}
