/**
 * Rainbow: Hessel et al., "Rainbow: Combining Improvements in Deep Reinforcement Learning" (2018).
 * DQN with six parts, each of which can be switched off.
 */
import * as v from "valibot";
import { maskedScores, needDiscrete } from "../../lib/actions.ts";
import { finish, type Progress, type Transition, type Work } from "../../lib/contracts.ts";
import { pow, softmax } from "../../lib/maths.ts";
import { argmax, mean, range } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { guarded } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { playMany, returnOf } from "../../lib/rollout.ts";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";
import { rowsOf } from "../../lib/tensor.ts";
import { type AdamState, descend, startAdam } from "../adam.ts";
import { constantLike } from "../losses.ts";
import { policyFromOutputs, predictor } from "../model.ts";
import { forward, freeze, type Network } from "../network.ts";
import { gather, multiply, scale, sum } from "../operations.ts";
import { type Scratch, Tape } from "../tape.ts";
import { episodeStatistics, maskOf, startEnvironments, stepEnvironment } from "./experience.ts";
import type { EpisodeStatistics, ParallelEnvironments, Task } from "./experience.ts";
import { categoricalLoss, project, takeNStepTransitions, tdLoss } from "./q-formulas.ts";
import type { NStepTransition } from "./q-formulas.ts";
import { createQNetwork, frozenQNetwork, noiselessNetwork } from "./q-network.ts";
import { noisyLogits, qParameters } from "./q-network.ts";
import type { QNetwork, QNetworkSettings } from "./q-network.ts";
import { remember, type Replay, sample, setPriority, startReplay } from "./replay.ts";

/** Rainbow's hyperparameters. presets.ts has two sets, and switches parts off. */
export interface RainbowSettings extends QNetworkSettings {
  /** The most environment steps in all. */
  readonly steps: number;
  /** Parallel environments. A tick is one step of each and, after the warm-up, one update. */
  readonly players: number;
  readonly warmUpSteps: number;
  readonly batchSize: number;
  readonly capacity: number;
  readonly learningRate: number;
  /** Whether the learning rate falls linearly to 0. */
  readonly anneal: boolean;
  readonly gamma: number;
  readonly ticksPerTargetCopy: number;
  /** Epsilon-greedy: epsilon falls from 1 to `finalEpsilon` over this many steps. */
  readonly explorationSteps: number;
  readonly finalEpsilon: number;
  /** Double Q-learning: the online network selects the next action, and the target evaluates it. */
  readonly double: boolean;
  /** Multi-step: n. */
  readonly nSteps: number;
  /** Prioritised replay: its exponent (0 is uniform), and the initial importance-sampling one. */
  readonly alpha: number;
  readonly beta: number;
  /** Early stopping: training ends after `patience` epochs that gain less than `leastGain`. */
  readonly stepsPerEpoch: number;
  readonly validationEpisodes: number;
  readonly patience: number;
  readonly leastGain: number;
}

/** The whole state of training, as plain data. It can be saved after any report, and resumed. */
export interface RainbowRun<S> {
  readonly settings: RainbowSettings;
  readonly seed: number;
  tick: number;
  readonly online: QNetwork;
  target: QNetwork;
  readonly adam: AdamState;
  readonly players: ParallelEnvironments<S>;
  /** Each environment's steps that have not yet begun a complete n-step transition. */
  readonly recent: Transition<S>[][];
  readonly replay: Replay<NStepTransition<S>>;
  /** The network that did best in validation, from observations to values. */
  best?: { readonly network: Network; readonly score: number };
  /** The score at the last real gain, and the epochs since. */
  plateau?: { readonly score: number; epochs: number };
}

/** The metrics of the ticks since the last report. */
export interface RainbowReport extends Progress, EpisodeStatistics {
  readonly loss?: number;
  readonly epsilon: number;
  readonly beta: number;
  /** At the end of an epoch: the greedy policy's mean return, from fixed initial states. */
  readonly validation?: number;
}

const TICKS_PER_REPORT = 25;

/** A task, with arrays for every pass through a network to reuse. */
type ScratchTask<S> = Task<S> & { readonly scratch?: Scratch };

/** A run before its first tick. */
export function startRainbow<S>(
  task: Task<S>,
  settings: RainbowSettings,
  seed: number,
): RainbowRun<S> {
  const [count, share] = [wholeNumber(1), finiteNumber(0, 1)];
  const sizes = { steps: count, players: count, batchSize: count, capacity: count, nSteps: count };
  const periods = { ticksPerTargetCopy: count, stepsPerEpoch: count, validationEpisodes: count };
  const support = v.optional(v.object({ atoms: wholeNumber(2) }));
  check(
    v.object({ ...sizes, ...periods, support, gamma: share, alpha: share, beta: share }),
    settings,
  );

  needDiscrete(task.environment, "Rainbow", "train with PPO");

  const random = new Random(seed).fork("rainbow");
  const actions = task.environment.actions.length;
  const online = createQNetwork(task.encoder.shape, actions, settings, random);
  return {
    settings,
    seed,
    tick: 0,
    online,
    target: frozenQNetwork(online),
    adam: startAdam(qParameters(online)),
    players: startEnvironments(task.environment, settings.players, random),
    recent: range(settings.players).map(() => []),
    replay: startReplay(settings.capacity),
  };
}

/** What a run has learned: its best network so far, from observations to values. */
export const bestNetwork = <S>(run: RainbowRun<S>): Network =>
  run.best?.network ?? noiselessNetwork(run.online);

/** The progress, and the hyperparameters that follow a schedule. */
function scheduleOf<S>({ settings, tick }: RainbowRun<S>) {
  const { players, learningRate, anneal, explorationSteps, finalEpsilon, beta } = settings;
  const [done, total] = [tick * players, Math.ceil(settings.steps / players) * players];
  return {
    done,
    total,
    learningRate: anneal ? learningRate * (1 - done / total) : learningRate,
    epsilon:
      done < explorationSteps ? 1 - ((1 - finalEpsilon) * done) / explorationSteps : finalEpsilon,
    beta: beta + ((1 - beta) * done) / total,
  };
}

/** Trains until the steps are used up or validation stalls. See `bestNetwork`. */
export function* trainRainbow<S>(task: Task<S>, run: RainbowRun<S>): Work<void, RainbowReport> {
  const { steps, players, warmUpSteps, ticksPerTargetCopy, stepsPerEpoch, patience } = run.settings;
  const ticksPerEpoch = Math.ceil(stepsPerEpoch / players);
  const withScratch = { ...task, scratch: [] };
  let losses: number[] = [];
  while (run.tick * players < steps && (run.plateau?.epochs ?? 0) < patience) {
    const random = new Random(run.seed).fork("tick").fork(run.tick);
    playTick(withScratch, run, random);
    if (run.replay.added > warmUpSteps) losses.push(learn(withScratch, run, random));
    if (++run.tick % ticksPerTargetCopy === 0) run.target = frozenQNetwork(run.online);

    const epochEnds = run.tick % ticksPerEpoch === 0 || run.tick * players >= steps;
    if (!epochEnds && run.tick % TICKS_PER_REPORT !== 0) continue;
    const { done, total, epsilon, beta } = scheduleOf(run);
    const loss = losses.length > 0 ? mean(losses) : undefined;
    const validation = epochEnds ? validate(task, run) : undefined;
    yield { done, total, ...episodeStatistics(run.players), loss, epsilon, beta, validation };
    losses = [];
  }
}

/** A network's logits and values for some states, with no gradient. */
function evaluate<S>(
  { encoder, backend, scratch }: ScratchTask<S>,
  network: QNetwork,
  states: S[],
  random: Random,
) {
  const observations = new Tape(backend, [], scratch).of(observe(encoder, states));
  const logits = noisyLogits(network, observations, random);
  return { logits: rowsOf(logits), values: rowsOf(forward(network.toValues, logits)) };
}

/** The action of highest score among those that the guard and the environment's mask allow. */
const bestAllowed = <S>(task: Task<S>, state: S, scores: ArrayLike<number>): number =>
  argmax(maskedScores(scores, maskOf(task)?.(state)));

/** Takes one epsilon-greedy step in every environment, and stores it for replay. */
function playTick<S>(task: ScratchTask<S>, run: RainbowRun<S>, random: Random): void {
  const states = run.players.episodes.map(({ state }) => state);
  const { epsilon } = scheduleOf(run);
  const { nSteps, gamma } = run.settings;
  evaluate(task, run.online, states, random).values.forEach((values, index) => {
    // Exploring takes the best of random scores, so that the guard applies to it too.
    const scores = random.uniform() < epsilon ? values.map(() => random.uniform()) : values;
    const action = bestAllowed(task, states[index], scores);
    const possible = task.environment.actionMask?.(states[index]);
    if (action !== argmax(maskedScores(scores, possible))) run.players.interventions++;
    run.recent[index].push(stepEnvironment(task, run.players, { index, action }, random));
    for (const transition of takeNStepTransitions(run.recent[index], nSteps, gamma))
      remember(run.replay, transition);
  });
}

/** Each transition's target: a projected distribution (eq. 3), or a TD target (eq. 1). */
export function targetsOf<S>(
  task: ScratchTask<S>,
  run: RainbowRun<S>,
  batch: NStepTransition<S>[],
  random: Random,
): number[][] {
  const { double, support } = run.settings;
  // A terminal state's value is 0, so it needs no forward pass.
  const live = batch.filter(({ discount }) => discount > 0);
  const nexts = live.map(({ next }) => next);
  const target = evaluate(task, run.target, nexts, random);
  const selector = double ? evaluate(task, run.online, nexts, random) : target;
  return batch.map((transition) => {
    const i = live.indexOf(transition);
    if (i < 0) return support ? project([1], transition, support) : [transition.reward];
    const action = bestAllowed(task, transition.next, selector.values[i]);
    if (!support) return [transition.reward + transition.discount * target.values[i][action]];
    const logits = target.logits[i].subarray(action * support.atoms, (action + 1) * support.atoms);
    return project(softmax(logits), transition, support);
  });
}

/** One step of Adam on a batch from the buffer, whose errors become its new priorities. */
export function learn<S>(task: ScratchTask<S>, run: RainbowRun<S>, random: Random): number {
  const { batchSize, alpha, support } = run.settings;
  const { learningRate, beta } = scheduleOf(run);
  const { slots, weights } = sample(run.replay, batchSize, beta, random);
  const batch = slots.map((slot) => run.replay.items[slot]);
  const targets = targetsOf(task, run, batch, random);
  const states = batch.map(({ state }) => state);
  const atoms = support?.atoms ?? 1;

  const { backend, scratch } = task;
  const adam = { learningRate, epsilon: 1e-5, maxGradientNorm: 10, backend, scratch };
  const optimiser = { ...adam, parameters: qParameters(run.online), state: run.adam };
  const { loss, aux: errors } = descend(optimiser, (tape) => {
    const logits = noisyLogits(run.online, tape.of(observe(task.encoder, states)), random);
    const places = batch.flatMap(({ action }, i) =>
      range(atoms).map((j) => i * logits.shape[1] + action * atoms + j),
    );
    const taken = gather(logits, places, [batchSize, atoms]);
    const { losses, errors } = (support ? categoricalLoss : tdLoss)(taken, targets);
    const weighted = multiply(losses, constantLike(losses, weights));
    return { loss: scale(sum(weighted), 1 / batchSize), aux: errors };
  });
  slots.forEach((slot, i) => setPriority(run.replay, slot, pow(errors[i], alpha)));
  return loss;
}

/** Scores the greedy policy with the noise off, and keeps what early stopping needs. */
function validate<S>(task: Task<S>, run: RainbowRun<S>): number {
  const { environment, encoder, backend } = task;
  const { validationEpisodes, leastGain } = run.settings;
  const network = freeze(noiselessNetwork(run.online));
  const values = predictor(network, encoder, backend);
  const policy = guarded(policyFromOutputs(values, environment, true), maskOf(task));
  const random = new Random(run.seed).fork("validation");
  const score = mean(
    finish(playMany(environment, policy, { count: validationEpisodes, random }, returnOf)),
  );
  // At a tie the later network wins, since it has learned for longer.
  if (!run.best || score >= run.best.score) run.best = { network, score };
  if (run.plateau && score < run.plateau.score + leastGain) run.plateau.epochs++;
  else run.plateau = { score, epochs: 0 };
  return score;
}
