/** The three learners as jobs: from a command's options to a trained run in its folder. */
import { playEpisodes } from "../../eval/played.ts";
import { evaluate } from "../../eval/returns.ts";
import { part, type Work } from "../../lib/contracts.ts";
import { blame } from "../../lib/errors.ts";
import { Random } from "../../lib/random.ts";
import { encoderNamed } from "../../nn/world.ts";
import type { Model } from "../../nn/model.ts";
import type { Network } from "../../nn/network.ts";
import { rewardNetwork, startAirl, trainAirl } from "../../nn/rl/airl.ts";
import { policyNetwork, startPpo, trainPpo } from "../../nn/rl/ppo.ts";
import {
  airlPreset,
  ppoPreset,
  type Preset,
  RAINBOW_WITHOUT,
  rainbowPreset,
} from "../../nn/rl/presets.ts";
import {
  bestNetwork,
  type RainbowSettings,
  startRainbow,
  trainRainbow,
} from "../../nn/rl/rainbow.ts";
import { applyGuardrails, guardOf } from "../../rules/guardrails.ts";
import { readEpisodes, writeEpisodes } from "../load/episodes.ts";
import { withModels } from "../load/model-notes.ts";
import { backendOf, type CommonOptions } from "../commands/options.ts";
import { digestOf } from "../runs/digest.ts";
import type { CommandOutcome } from "../runs/output.ts";
import * as subjects from "../load/subjects.ts";
import { type Place, training } from "../runs/training.ts";
import { type AnyWorld, chooseWorld } from "../load/worlds.ts";

/** What every learner is told. */
export interface TrainOptions extends Omit<CommonOptions, "out">, Place {
  readonly preset: Preset;
  readonly steps?: number;
  readonly encoder?: string;
  readonly guard?: string;
}

/** A saved policy plays the first so many episodes of `whyrl evaluate`. */
const TEST_EPISODES = 100;

/** The task that the options describe, and ways to wrap and to test what is learned in it. */
function setUp(options: TrainOptions, world: AnyWorld, usualEncoder?: string) {
  const name = options.encoder ?? usualEncoder ?? Object.keys(world.encoders)[0];
  const source = options.encoder === undefined ? `--preset ${options.preset}` : "--encoder";
  const encoder = blame(source, () => encoderNamed(world, name));
  const guardrails =
    options.guard === undefined ? [] : subjects.loadGuardrails(options.guard, world);
  const guard = guardrails.map(({ text }) => text).join("\n") || undefined;
  const backend = backendOf(options);
  const model = (about: string, output: Model["output"], network: Network): Model => ({
    world: world.name,
    about,
    guard: output === "stateReward" ? undefined : guard,
    encoder: name,
    input: encoder.shape,
    output,
    network,
  });
  return {
    host: { world, backend },
    task: {
      environment: world.trainingEnvironment ?? world.environment,
      encoder,
      backend,
      guard: guard === undefined ? undefined : guardOf(guardrails, world),
      overrules:
        guard === undefined
          ? undefined
          : (state: unknown) => applyGuardrails(guardrails, world, state).overruled.length > 0,
      failure: world.failure,
    },
    model,
    test: (policy: Model) => {
      const player = subjects.usePolicy({ path: "the policy", model: policy }, { world, backend });
      return evaluate(world, player, { count: TEST_EPISODES, seed: options.seed });
    },
    recipe: { world: world.name, preset: options.preset, seed: options.seed, encoder: name, guard },
  };
}

/** The first paper's networks are convolutional. */
const encoderOf = (preset: Preset) => (preset === "paper" ? "planes" : undefined);

/** The job of `train ppo`. */
export function* ppo(options: TrainOptions & { readonly reward?: string }): Work<CommandOutcome> {
  const file = subjects.loadGivenReward(options.reward);
  const world = chooseWorld(options.env, [file]);
  const { host, task, model, test, recipe } = setUp(options, world, encoderOf(options.preset));
  const reward = subjects.useReward(file, host);
  const preset = ppoPreset(options.preset);
  const { steps = preset.steps } = options;
  const outcome = yield* training(options, {
    recipe: {
      algorithm: "ppo",
      ...recipe,
      steps,
      reward: file?.digest ?? "true",
    },
    start: () => startPpo(task, { ...preset, steps }, options.seed),
    train: (run) => trainPpo(task, run, reward),
    evaluate: test,
    models: (run) => ({
      policy: model(`PPO's policy for ${reward.about}`, "logits", policyNetwork(run)),
    }),
  });
  return withModels(outcome, { reward: file });
}

/** How many episodes the expert plays, as in the paper. */
export const DEMONSTRATIONS = 1000;

interface AirlOptions extends TrainOptions {
  readonly expert?: string;
  readonly count?: number;
  readonly episodes?: string;
}

/** The job of `train airl`. */
export function* airl(options: AirlOptions): Work<CommandOutcome> {
  const file = subjects.loadGiven(options.expert);
  const world = chooseWorld(options.env, [file]);
  const { host, task, model, test, recipe } = setUp(options, world, encoderOf(options.preset));
  const demonstrate = () => {
    const random = new Random(options.seed).fork("demonstrations");
    const expert = subjects.usePolicy(subjects.givenOrShipped(file, world, "expert"), host);
    return playEpisodes(task.environment, expert, options.count ?? DEMONSTRATIONS, random);
  };
  const episodes =
    options.episodes === undefined
      ? yield* part(0, Infinity, demonstrate())
      : readEpisodes(options.episodes, world);
  const preset = airlPreset(options.preset);
  const { steps = preset.ppo.steps } = options;
  const outcome = yield* training(options, {
    recipe: {
      algorithm: "airl",
      ...recipe,
      steps,
      demonstrations: digestOf(writeEpisodes(episodes, world)),
    },
    start: () => startAirl(task, { ...preset, ppo: { ...preset.ppo, steps } }, options.seed),
    train: (run) => trainAirl(task, run, episodes),
    evaluate: test,
    models: (run) => ({
      reward: model(
        "AIRL's base reward g(s), without the shaping h",
        "stateReward",
        rewardNetwork(run),
      ),
      policy: model("the policy that AIRL trained", "logits", policyNetwork(run.ppo)),
    }),
  });
  const shipped = () => subjects.loadShipped(world, "expert");
  return withModels(outcome, {
    expert: options.episodes === undefined ? (file ?? shipped()) : undefined,
  });
}

/** The job of `train rainbow`. */
export function* rainbow(
  options: TrainOptions & { readonly without?: (keyof typeof RAINBOW_WITHOUT)[] },
): Work<CommandOutcome> {
  const world = chooseWorld(options.env, [], "lava");
  const { task, model, test, recipe } = setUp(
    options,
    world,
    "pixels" in world.encoders ? "pixels" : undefined,
  );
  const preset = rainbowPreset(options.preset, task.encoder.shape, world.valueRange);
  const { steps = preset.steps, without = [] } = options;
  const settings = without.reduce<RainbowSettings>(
    (all, part) => ({ ...all, ...RAINBOW_WITHOUT[part] }),
    { ...preset, steps },
  );
  return yield* training(options, {
    recipe: { algorithm: "rainbow", ...recipe, steps, without },
    start: () => startRainbow(task, settings, options.seed),
    train: (run) => trainRainbow(task, run),
    evaluate: test,
    models: (run) => ({ policy: model("Rainbow's Q-network", "values", bestNetwork(run)) }),
  });
}
