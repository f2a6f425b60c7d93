/** The jobs of `whyrl train`: each loads a learner's inputs, and trains it in its folder. */
import * as learners from "../../eval/learners.ts";
import { playEpisodes } from "../../eval/played.ts";
import { printPatchLine } from "../../eval/repair/patch.ts";
import { patchedReward } from "../../eval/repair/patched.ts";
import { part, type World } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { Random } from "../../lib/random.ts";
import { RAINBOW_WITHOUT } from "../../nn/rl/presets.ts";
import { patchFiles } from "../export/files.ts";
import { readComparisons, writeComparisons } from "../load/comparisons.ts";
import { readEpisodes, writeEpisodes } from "../load/episodes.ts";
import * as models from "../load/models.ts";
import { loadGivenPatch, usePatch } from "../load/patches.ts";
import { chooseWorld } from "../load/worlds.ts";
import type { Run } from "../run.ts";
import { digestOf } from "../runs/digest.ts";
import type { CommandOutcome } from "../runs/output.ts";
import { type TrainOptions, training } from "../runs/training.ts";
import { withModels } from "../text/model-notes.ts";
import { aboutTrainedOn, trainedOnAsText, withPatch } from "../text/patch.ts";
import { printable } from "../text/words.ts";
import type { AsyncWork } from "./job.ts";

interface PpoOptions extends TrainOptions {
  readonly reward?: string;
  readonly patch?: string;
}

/** With a patch, the reward is the one that `repair` takes: a shipped or a module's own goes first. */
function rewardToTrainOn(run: Run, { env, reward: name, patch: path }: PpoOptions) {
  const given = models.loadGivenReward(run, name);
  const world = chooseWorld(run, env, [given]);
  const text = loadGivenPatch(run, path);
  const file = text && name === undefined ? models.loadShipped(run, world, "reward") : given;
  const reward = models.chooseReward(run, world, file, text ? name : (name ?? "true"));
  const id = file?.digest ?? name ?? (reward === world.reward ? "the module's" : "true");
  return { world, file, reward, id, ...(text && usePatch(text, world, reward, name)) };
}

/** The job of `train ppo`. */
export async function* ppo(run: Run, options: PpoOptions): AsyncWork<CommandOutcome> {
  const { world, file, id, patch, reward: unpatched } = rewardToTrainOn(run, options);
  const reward = patchedReward(world, patch ?? [], unpatched);
  const isUsual = options.reward !== undefined || id === "true";
  const outcome = yield* training(run, world, options, {
    learner: (settings) => learners.ppoLearner(world, reward, settings),
    inputs: { reward: id, patchedBy: patch?.map(printPatchLine) },
    // With no patch, a module's own reward is not the one that is trained on.
    models: id === "true" && world.reward ? {} : { reward: file },
    otherReward:
      id === "true" && !patch?.length ? undefined : aboutTrainedOn(unpatched, file, patch),
    patched: patch && {
      sentence: trainedOnAsText(reward, isUsual),
      files: patchFiles(options, { world, reward: unpatched, patch }),
    },
  });
  return withModels(withPatch(outcome, patch), { reward: file });
}

interface AirlOptions extends TrainOptions {
  readonly expert?: string;
  readonly count: number;
  readonly episodes?: string;
}

/** The job of `train airl`. */
export async function* airl(run: Run, options: AirlOptions): AsyncWork<CommandOutcome> {
  const { episodes: path, count, seed } = options;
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
    models: path === undefined ? { expert } : {},
  });
  return withModels(outcome, { expert });
}

interface PreferencesOptions extends TrainOptions {
  readonly comparisons?: readonly string[];
  readonly simulate?: number;
  readonly noise?: number;
}

/** The job of `train preferences`. */
export async function* preferences(
  run: Run,
  options: PreferencesOptions,
): AsyncWork<CommandOutcome> {
  const { comparisons: paths = [], simulate, noise } = options;
  if (paths.length === 0 && !simulate)
    throw new InputError(
      "give a person's answers with --comparisons FILE, or simulated ones with --simulate N",
    );
  if (noise !== undefined && !simulate) throw new InputError("--noise needs --simulate");
  const world = chooseWorld(run, options.env, []);
  const { comparisons, notices } = readComparisons(run, paths, world);
  const outcome = yield* training(run, world, options, {
    learner: (settings) =>
      learners.preferencesLearner(world, { comparisons, simulate, noise }, settings),
    inputs: {
      comparisons: paths.length > 0 ? digestOf(writeComparisons(comparisons, world)) : null,
    },
  });
  // Notices name paths, so they stay out of the report, which a rerun must write again.
  return { ...outcome, text: [...outcome.text, ...notices.map(printable)] };
}

/** The job of `train rainbow`. */
export function rainbow(
  run: Run,
  { without = [], ...options }: TrainOptions & { without?: (keyof typeof RAINBOW_WITHOUT)[] },
): AsyncWork<CommandOutcome> {
  const world = chooseWorld(run, options.env, [], "lava");
  const changes = without.reduce((all, part) => ({ ...all, ...RAINBOW_WITHOUT[part] }), {});
  return training(run, world, options, {
    learner: (settings) => learners.rainbowLearner(world as World<unknown>, settings, changes),
    inputs: { without },
  });
}
