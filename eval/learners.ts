/** Sets up PPO, AIRL or Rainbow in a world. `train`, `--retrain` and the experiments start here. */
import { needDiscrete } from "../lib/actions.ts";
import type { Progress, RewardModel, Trajectory, Work, World } from "../lib/contracts.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import type { Model } from "../nn/model.ts";
import type { Network } from "../nn/network.ts";
import { rewardNetwork, startAirl, trainAirl } from "../nn/rl/airl.ts";
import type { EpisodeStatistics, Task } from "../nn/rl/experience.ts";
import { policyNetwork, type PpoSettings, startPpo, trainPpo } from "../nn/rl/ppo.ts";
import { airlPreset, ppoPreset, type Preset, rainbowPreset } from "../nn/rl/presets.ts";
import { bestNetwork, type RainbowSettings, startRainbow, trainRainbow } from "../nn/rl/rainbow.ts";
import { encoderNamed } from "../nn/world.ts";
import { applyGuardrails, guardOf, type Guardrail } from "../rules/guardrails.ts";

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
      overrules: (state: S) =>
        applyGuardrails(guardrails, world, state).overruled.length > 0,
    }),
  };
  const model = (about: string, output: Model["output"], network: Network): Model => ({
    world: world.name,
    about,
    guard: output === "stateReward" ? undefined : guard,
    encoder: name,
    input: encoder.shape,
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
