/** Sets up a learner in a world. `train`, `--retrain` and the experiments start here. */
import { needDiscrete, spaceOf } from "../lib/actions.ts";
import type { Comparison } from "../lib/comparisons.ts";
import type { Progress, RewardModel, Trajectory, Work, World } from "../lib/contracts.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import { transitionEncoder } from "../lib/observe.ts";
import { trueReward } from "../lib/rollout.ts";
import { many } from "../lib/words.ts";
import { isReward, type Model } from "../nn/model.ts";
import type { Network } from "../nn/network.ts";
import { rewardNetwork, startAirl, trainAirl } from "../nn/rl/airl.ts";
import type { EpisodeStatistics, Task } from "../nn/rl/experience.ts";
import { policyNetwork, type PpoSettings, startPpo, trainPpo } from "../nn/rl/ppo.ts";
import {
  heldOutRanking,
  preferenceReward,
  startPreferences,
  trainPreferences,
} from "../nn/rl/preferences.ts";
import type { Feedback, PreferencesRun, Ranking } from "../nn/rl/preferences.ts";
import {
  airlPreset,
  ppoPreset,
  preferencesPreset,
  type Preset,
  rainbowPreset,
} from "../nn/rl/presets.ts";
import { bestNetwork, type RainbowSettings, startRainbow, trainRainbow } from "../nn/rl/rainbow.ts";
import { encoderNamed } from "../nn/world.ts";
import { applyGuardrails, guardOf, type Guardrail } from "../rules/guardrails.ts";
import { simulatedPerson } from "./comparisons/simulated.ts";

/** What every learner is told. */
export interface LearnerOptions {
  readonly preset: Preset;
  readonly seed: number;
  readonly steps?: number;
  readonly encoder?: string;
  readonly guardrails?: readonly Guardrail[];
  readonly backend?: Backend;
}

/** What a learner reports after each round. */
export type RoundReport = Progress & EpisodeStatistics;

/** One algorithm, set up for one world. Its `State` is plain data, which a checkpoint can hold. */
export interface Learner<S, State, A = number> {
  readonly task: Task<S, A>;
  /** The run configuration: the settings that decide the result. */
  readonly configuration: { algorithm: string; world: string } & Record<string, unknown>;
  readonly start: () => State;
  readonly train: (state: State) => Work<void, RoundReport>;
  /** What it has learned, by role. */
  readonly models: (state: State) => { policy: Model; reward?: Model };
  /** If it learns from comparisons: how well its reward ranks those that were held out. */
  readonly ranking?: (state: State) => Ranking;
}

/** The environment to train in, which may differ from the one to test in. */
export const trainingEnvironmentOf = <S, A = number>(world: World<S, A>) =>
  world.trainingEnvironment ?? world.environment;

/** The training task, its part of the run configuration, and a way to make a network a model. */
function setUp<S, A>(world: World<S, A>, options: LearnerOptions, usualEncoder?: string) {
  const { preset, seed, backend, guardrails = [] } = options;
  const name = options.encoder ?? usualEncoder ?? Object.keys(world.encoders)[0];
  const encoder = encoderNamed(world, name);
  const guard = guardrails.map(({ text }) => text).join("\n") || undefined;
  const task: Task<S, A> = {
    environment: trainingEnvironmentOf(world),
    encoder,
    backend,
    failure: world.failure,
    ...(guard && {
      guard: guardOf(guardrails, world),
      overrules: (state: S) => applyGuardrails(guardrails, world, state).overruled.length > 0,
    }),
  };
  const model = (about: string, output: Model["output"], network: Network): Model => ({
    world: world.name,
    about,
    guard: isReward({ output }) ? undefined : guard,
    encoder: name,
    input: (output === "transitionReward"
      ? transitionEncoder(encoder, spaceOf(world.environment))
      : encoder
    ).shape,
    output,
    network,
  });
  const policyOutput = world.environment.space?.bounds ? "gaussian" : "logits";
  return {
    task,
    model,
    policyOutput: policyOutput as Model["output"],
    common: { world: world.name, preset, seed, encoder: name, guard },
  };
}

/** The first paper's networks are convolutional. */
const encoderFor = ({ preset }: LearnerOptions) => (preset === "paper" ? "planes" : undefined);

/** PPO on a reward. `changes` replace settings of the preset. */
export function ppoLearner<S, A = number>(
  world: World<S, A>,
  reward: RewardModel<S, A>,
  options: LearnerOptions,
  changes?: Partial<PpoSettings>,
): Learner<S, ReturnType<typeof startPpo<S>>, A> {
  const { task, model, common, policyOutput } = setUp(world, options, encoderFor(options));
  const preset = ppoPreset(options.preset);
  const { steps = preset.steps } = options;
  return {
    task,
    configuration: { algorithm: "ppo", ...common, steps },
    start: () => startPpo(task, { ...preset, steps, ...changes }, options.seed),
    train: (run) => trainPpo(task, run, reward),
    models: (run) => ({
      policy: model(`PPO's policy for ${reward.about}`, policyOutput, policyNetwork(run)),
    }),
  };
}

/** AIRL on demonstrations. */
export function airlLearner<S, A = number>(
  world: World<S, A>,
  demonstrations: readonly Trajectory<S, A>[],
  options: LearnerOptions,
): Learner<S, ReturnType<typeof startAirl<S>>, A> {
  const { task, model, common, policyOutput } = setUp(world, options, encoderFor(options));
  const preset = airlPreset(options.preset);
  const { steps = preset.ppo.steps } = options;
  const about = "AIRL's base reward g(s), without the shaping h";
  return {
    task,
    configuration: { algorithm: "airl", ...common, steps },
    start: () => startAirl(task, { ...preset, ppo: { ...preset.ppo, steps } }, options.seed),
    train: (run) => trainAirl(task, run, demonstrations),
    models: (run) => ({
      reward: model(about, "stateReward", rewardNetwork(run)),
      policy: model("the policy that AIRL trained", policyOutput, policyNetwork(run.ppo)),
    }),
  };
}

/**
 * A reward from comparisons: those given, and `simulate` more that the world's own reward answers
 * during training, a share `noise` of them wrongly.
 */
export function preferencesLearner<S, A = number>(
  world: World<S, A>,
  answers: { comparisons?: readonly Comparison<S, A>[]; simulate?: number; noise?: number },
  options: LearnerOptions,
): Learner<S, PreferencesRun<S, A>, A> {
  const { task, model, common, policyOutput } = setUp(world, options);
  const preset = preferencesPreset(options.preset);
  const { steps = preset.ppo.steps } = options;
  const { comparisons: given = [], simulate = 0, noise = 0 } = answers;
  const feedback: Feedback<S, A> = {
    given,
    queries: simulate,
    ask: (pairs, random) => simulatedPerson(trueReward<S, A>(), noise, random)(pairs),
  };
  const simulated = simulate + given.filter((answer) => answer.simulated).length;
  const about = `a reward learned from ${comparisonsInWords(given.length + simulate, simulated)}`;
  return {
    task,
    configuration: { algorithm: "preferences", ...common, steps, simulate, noise },
    start: () => startPreferences(task, { ...preset, ppo: { ...preset.ppo, steps } }, options.seed),
    train: (run) => trainPreferences(task, run, feedback),
    models: (run) => ({
      reward: model(about, "transitionReward", preferenceReward(run)),
      policy: model(`the policy that trained on ${about}`, policyOutput, policyNetwork(run.ppo)),
    }),
    ranking: (run) => heldOutRanking(task, run, given),
  };
}

function comparisonsInWords(count: number, simulated: number): string {
  const noun = count === 1 ? "comparison" : "comparisons";
  if (simulated === count) return `${many(count)} simulated ${noun}`;
  return `${many(count)} ${noun}${simulated > 0 ? `, ${many(simulated)} of them simulated` : ""}`;
}

/** Rainbow, by default on pixels if the world has them. `changes` replace settings of the preset. */
export function rainbowLearner<S>(
  world: World<S>,
  options: LearnerOptions,
  changes?: Partial<RainbowSettings>,
): Learner<S, ReturnType<typeof startRainbow<S>>> {
  needDiscrete(world.environment, "Rainbow", "train with PPO");
  const { task, model, common } = setUp(world, options, world.encoders.pixels && "pixels");
  const preset = rainbowPreset(options.preset, task.encoder.shape, world.valueRange);
  const { steps = preset.steps } = options;
  return {
    task,
    configuration: { algorithm: "rainbow", ...common, steps },
    start: () => startRainbow(task, { ...preset, steps, ...changes }, options.seed),
    train: (run) => trainRainbow(task, run),
    models: (run) => ({ policy: model("Rainbow's Q-network", "values", bestNetwork(run)) }),
  };
}
