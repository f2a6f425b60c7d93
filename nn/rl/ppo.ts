/** PPO: Schulman et al., "Proximal Policy Optimization Algorithms" (2017). `ppoLoop` is Algorithm 1. */
import * as v from "valibot";
import { spaceOf } from "../../lib/actions.ts";
import type { Policy, Progress, RewardModel, Trajectory, Work } from "../../lib/contracts.ts";
import { mean, standardDeviation } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { guarded } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { rewardsFor, trueReward } from "../../lib/rollout.ts";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";
import { type AdamState, descend, startAdam } from "../adam.ts";
import { constantLike, meanSquaredError } from "../losses.ts";
import { policyFromOutputs, predictor } from "../model.ts";
import { createNetwork, forward, freeze, parametersOf } from "../network.ts";
import type { LayerPlan, Network } from "../network.ts";
import { add, exp, scale, subtract } from "../operations.ts";
import type { Tape } from "../tape.ts";
import { collectRollout, episodeStatistics, maskOf, startEnvironments } from "./experience.ts";
import type { EpisodeStatistics, ParallelEnvironments, RolloutStep, Task } from "./experience.ts";
import { absorbingReturn, advantages, approximateKl, clippedLoss } from "./formulas.ts";
import { explainedVariance, masked, standardised } from "./formulas.ts";
import { type GaussianHead, gaussianLayer, scoresOf, startGaussian } from "./policy-heads.ts";

/** PPO's hyperparameters. presets.ts has two sets. */
export interface PpoSettings {
  /** The total of environment steps, rounded up to whole rounds (the paper's iterations). */
  readonly steps: number;
  /** N: the number of parallel environments. */
  readonly players: number;
  /** T: the rollout length. */
  readonly stepsPerPlayer: number;
  readonly epochs: number;
  readonly minibatchSize: number;
  readonly learningRate: number;
  readonly entropyWeight: number;
  /** Whether the learning rate and the entropy weight fall linearly to 0. */
  readonly anneal: boolean;
  readonly gamma: number;
  /** GAE's lambda. */
  readonly lambda: number;
  /** The clip range of the probability ratio. */
  readonly epsilon: number;
  readonly valueWeight: number;
  readonly maxGradientNorm?: number;
  /** If given, rewards are normalised so that the first rollout's have this standard deviation. */
  readonly rewardDeviation?: number;
  /** The layers that actor and critic share, then each one's own. The output layers are added. */
  readonly trunk: readonly LayerPlan[];
  readonly actor: readonly LayerPlan[];
  readonly critic: readonly LayerPlan[];
}

/** The whole state of training, as plain data. It can be saved after any report, and resumed. */
export interface PpoRun<S> {
  readonly settings: PpoSettings;
  readonly seed: number;
  round: number;
  readonly trunk: Network;
  readonly actor: Network;
  readonly critic: Network;
  /** Only for a box of actions. */
  readonly gaussian?: GaussianHead;
  readonly adam: AdamState;
  readonly players: ParallelEnvironments<S>;
  /** The reward normalisation, which the first rollout fixes. */
  rewardUnits?: { readonly centre: number; readonly factor: number };
}

type ActorCritic = Pick<PpoRun<never>, "trunk" | "actor" | "critic" | "gaussian">;

const trainedIn = ({ trunk, actor, critic, gaussian }: ActorCritic) =>
  parametersOf(trunk, actor, critic).concat(gaussian?.logStd ?? []);

/** One round's metrics. Those of the loss are means over its minibatches. */
export interface PpoReport extends Progress, EpisodeStatistics {
  readonly policyLoss: number;
  readonly valueLoss: number;
  readonly entropy: number;
  /** The approximate KL divergence from the rollout's policy. */
  readonly divergence: number;
  /** The clip fraction: the share of ratios that are outside the clip range. */
  readonly clippedShare: number;
  readonly gradientNorm: number;
  readonly explainedVariance: number;
}

/** A rollout's rewards, and the reward for each step in the absorbing state after termination. */
interface RolloutRewards<Metrics> {
  readonly rewards: readonly number[];
  readonly absorbing: number;
  /** Joins the round's report. */
  readonly metrics?: Metrics;
}

/** Algorithm 1. `rewardsOf` scores each rollout, which is where AIRL trains its discriminator. */
export function* ppoLoop<S, A, Metrics>(
  task: Task<S, A>,
  run: PpoRun<S>,
  rewardsOf: (rollout: RolloutStep<S, A>[]) => RolloutRewards<Metrics>,
): Work<void, PpoReport & Metrics> {
  const { settings } = run;
  const { stepsPerPlayer: rolloutLength, minibatchSize, maxGradientNorm } = settings;
  const parameters = trainedIn(run);
  const adam = { parameters, state: run.adam, backend: task.backend, epsilon: 1e-5, scratch: [] };
  const roundSize = settings.players * rolloutLength;
  const total = Math.ceil(settings.steps / roundSize) * roundSize;

  while (run.round * roundSize < total) {
    const stream = (label: string) => new Random(run.seed).fork(label).fork(run.round);
    const annealing = settings.anneal ? 1 - (run.round * roundSize) / total : 1;

    // 1. Rollout: run the current policy for T steps in each of the N environments.
    const plan = { policy: unguardedPolicy(task, run), steps: rolloutLength };
    const rollout = collectRollout(task, run.players, plan, stream("play")).flat();
    const scored = rewardsOf(rollout);

    // 2. GAE: estimate each step's advantage, and from it the critic's target.
    const valued = withValues(task, run, rollout, scored);
    const estimates = advantages(valued, settings.gamma, settings.lambda);
    const targets = estimates.map((advantage, t) => valued[t].value + advantage);
    const samples = rollout.map((step, t) => ({
      step,
      advantage: estimates[t],
      target: targets[t],
    }));

    // 3. Epochs: shuffle the samples, and take a step of Adam on each minibatch's loss.
    const optimiser = { ...adam, maxGradientNorm, learningRate: annealing * settings.learningRate };
    const weights = { ...settings, entropyWeight: annealing * settings.entropyWeight };
    const random = stream("improve");
    const updates: (ReturnType<typeof ppoLoss>["aux"] & { gradientNorm: number })[] = [];
    for (let epoch = 0; epoch < settings.epochs; epoch++) {
      const shuffled = random.shuffled(samples);
      for (let first = 0; first < shuffled.length; first += minibatchSize) {
        const batch = shuffled.slice(first, first + minibatchSize);
        const update = descend(optimiser, (tape) => ppoLoss(tape, task, run, batch, weights));
        updates.push({ ...update.aux, gradientNorm: update.gradientNorm });
      }
    }

    run.round++;
    yield {
      done: run.round * roundSize,
      total,
      ...episodeStatistics(run.players),
      ...meanOfEach(updates),
      explainedVariance: explainedVariance(targets, estimates),
      ...scored.metrics!,
    };
  }
}

/** Eq. 9, negated: the clipped surrogate loss, plus the value loss, minus an entropy bonus. */
export function ppoLoss<S, A = number>(
  tape: Tape,
  task: Task<S, A>,
  { trunk, actor, critic, gaussian }: ActorCritic,
  batch: readonly { step: RolloutStep<S, A>; advantage: number; target: number }[],
  settings: Pick<PpoSettings, "epsilon" | "valueWeight" | "entropyWeight">,
) {
  const states = batch.map(({ step }) => step.state);
  const actions = batch.map(({ step }) => step.drawn);
  const logPiOld = batch.map(({ step }) => step.logPi);
  const advantage = standardised(batch.map((sample) => sample.advantage));
  const targets = batch.map((sample) => sample.target);

  const features = forward(trunk, tape.of(observe(task.encoder, states)));
  const [raw, mask] = [forward(actor, features), maskOf(task)];
  const outputs = mask ? masked(raw, states.map(mask)) : raw;
  const { logPi, entropy } = scoresOf(outputs, actions, task.environment.space, gaussian);
  const logRatio = subtract(logPi, constantLike(logPi, logPiOld));
  const ratio = exp(logRatio);

  const policyLoss = clippedLoss(ratio, advantage, settings.epsilon);
  const valueLoss = meanSquaredError(forward(critic, features), targets);
  const bonus = scale(entropy, settings.entropyWeight);
  const loss = subtract(add(policyLoss, scale(valueLoss, settings.valueWeight)), bonus);

  const ratios = batch.map((_, i) => ratio.data[i]);
  const aux = {
    policyLoss: policyLoss.data[0],
    valueLoss: valueLoss.data[0],
    entropy: entropy.data[0],
    divergence: mean(ratios.map((r, i) => approximateKl(r, logRatio.data[i]))),
    clippedShare: mean(ratios.map((r) => Number(Math.abs(r - 1) > settings.epsilon))),
  };
  return { loss, aux };
}

/** GAE's input: each step's reward, with the critic's values of its state and of the next. */
function withValues<S, A>(
  { encoder, backend }: Task<S, A>,
  run: PpoRun<S>,
  rollout: Trajectory<S, A>,
  { rewards, absorbing }: RolloutRewards<unknown>,
) {
  const { gamma, stepsPerPlayer } = run.settings;
  const critic = predictor(freeze([...run.trunk, ...run.critic]), encoder, backend);
  // Where one environment's T steps end, the critic bootstraps as it does at a time limit.
  const statuses = rollout.map(({ status }, t) =>
    status === "running" && (t + 1) % stepsPerPlayer === 0 ? "truncated" : status,
  );
  const values = critic(rollout.map(({ state }) => state));
  const truncated = rollout.filter((_, t) => statuses[t] === "truncated");
  const bootstraps = critic(truncated.map(({ next }) => next));
  return statuses.map((status, t) => {
    const next = status === "truncated" ? bootstraps.shift() : values[t + 1];
    const ended = status === "terminated";
    const reward = rewards[t] + (ended ? absorbingReturn(absorbing, gamma) : 0);
    return { reward, value: values[t][0], valueNext: ended ? 0 : next![0], status };
  });
}

function meanOfEach<Row extends Record<string, number>>(rows: readonly Row[]): Row {
  const means = Object.keys(rows[0]).map((key) => [key, mean(rows.map((row) => row[key]))]);
  return Object.fromEntries(means) as Row;
}

/** Trains on the world's own reward, or on another, and reports after each round. */
export function trainPpo<S, A = number>(
  task: Task<S, A>,
  run: PpoRun<S>,
  reward: RewardModel<S, A> = trueReward(),
): Work<void, PpoReport> {
  return ppoLoop(task, run, (rollout) => normalised(run, rollout, rewardsFor(reward, rollout)));
}

/** Shifts and scales rewards. The 0 after termination shifts too, so the best policy is unchanged. */
export function normalised<S, A>(
  run: PpoRun<S>,
  rollout: Trajectory<S, A>,
  rewards: readonly number[],
) {
  const { rewardDeviation } = run.settings;
  if (rewardDeviation === undefined) return { rewards, absorbing: 0 };
  // Termination forfeits the mean reward, so then the scale is the larger of that and the deviation.
  const ends = rollout.some(({ status }) => status === "terminated");
  const constant = rewards.every((reward) => reward === rewards[0]);
  const drop = ends || constant ? Math.abs(mean(rewards)) : 0;
  const spread = Math.max(standardDeviation(rewards), drop) || 1;
  run.rewardUnits ??= { centre: mean(rewards), factor: rewardDeviation / spread };
  const { centre, factor } = run.rewardUnits;
  return { rewards: rewards.map((r) => factor * (r - centre)), absorbing: factor * (0 - centre) };
}

/** A run before its first round. */
export function startPpo<S, A = number>(
  task: Task<S, A>,
  settings: PpoSettings,
  seed: number,
): PpoRun<S> {
  const [count, share] = [wholeNumber(1), finiteNumber(0, 1)];
  const counts = { steps: count, players: count, stepsPerPlayer: count, minibatchSize: count };
  const gamma = v.pipe(share, v.ltValue(1));
  const weights = { entropyWeight: finiteNumber(0), valueWeight: finiteNumber(0), epsilon: share };
  check(v.object({ ...counts, ...weights, epochs: count, gamma, lambda: share }), settings);

  const random = new Random(seed).fork("ppo");
  const trunk = createNetwork(task.encoder.shape, settings.trunk, random);
  const head = (plan: readonly LayerPlan[], outputs: number, gain: number) =>
    createNetwork(trunk.output, [...plan, { type: "linear", outputs, gain }], random).network;
  const { size, bounds } = spaceOf(task.environment);
  // A small last layer makes the first policy nearly uniform, or centres it in the box.
  const actor = head(settings.actor, size, 0.01);
  const critic = head(settings.critic, 1, 1);
  const gaussian = bounds && { gaussian: startGaussian(bounds) };
  const networks = { trunk: trunk.network, actor, critic, ...gaussian };
  const adam = startAdam(trainedIn(networks));
  const players = startEnvironments(task.environment, settings.players, random);
  return { settings, seed, round: 0, ...networks, adam, players };
}

/** The network from observations to the policy's logits, or to its means and log stds. */
export const policyNetwork = <S>({ trunk, actor, gaussian }: PpoRun<S>): Network => [
  ...trunk,
  ...actor,
  ...(gaussian ? gaussianLayer(gaussian) : []),
];

function unguardedPolicy<S, A>(task: Task<S, A>, run: PpoRun<S>): Policy<S, A> {
  const outputs = predictor(freeze(policyNetwork(run)), task.encoder, task.backend);
  return policyFromOutputs(outputs, task.environment);
}

/** The policy as it stands now, under the task's guard. */
export const currentPolicy = <S, A = number>(task: Task<S, A>, run: PpoRun<S>): Policy<S, A> =>
  guarded(unguardedPolicy(task, run), task.guard && maskOf(task));
