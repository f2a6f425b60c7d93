/**
 * Christiano et al., "Deep Reinforcement Learning from Human Preferences" (2017). Section 2.2 has
 * three processes: a policy trains on the predicted reward, a person compares segments of its
 * experience, and the predictors are fitted to the answers. Here they take turns, once a round.
 */
import * as v from "valibot";
import { spaceOf } from "../../lib/actions.ts";
import {
  bradleyTerry,
  type Choice,
  type Comparison,
  LABELS,
  type Pair,
} from "../../lib/comparisons.ts";
import type { Trajectory, Work } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { log } from "../../lib/maths.ts";
import { clamp, mean, range, standardDeviation, sum } from "../../lib/numbers.ts";
import { observe, transitionEncoder } from "../../lib/observe.ts";
import { Random } from "../../lib/random.ts";
import { replay } from "../../lib/rollout.ts";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";
import { type AdamState, descend, startAdam } from "../adam.ts";
import { meanNetwork } from "../ensemble.ts";
import { bradleyTerryLoss } from "../losses.ts";
import { predictor } from "../model.ts";
import { createNetwork, forward, freeze, hiddenLayers, parametersOf } from "../network.ts";
import type { LayerPlan, Network } from "../network.ts";
import { gather, subtract, sum as sumRows } from "../operations.ts";
import { Tape, type Variable } from "../tape.ts";
import { collectRollout, startEnvironments, type Task } from "./experience.ts";
import { currentPolicy, normalised, ppoLoop, startPpo } from "./ppo.ts";
import type { PpoReport, PpoRun, PpoSettings } from "./ppo.ts";

/** The hyperparameters. presets.ts has two sets. */
export interface PreferencesSettings {
  readonly ppo: PpoSettings;
  /** The size of the ensemble, and the widths of each predictor's hidden layers. */
  readonly predictors: number;
  readonly hidden: readonly number[];
  /** k: the steps in a segment that is asked about. */
  readonly segmentLength: number;
  /** The share of the queries that are about the untrained policy. */
  readonly initialShare: number;
  /** How many pairs are drawn for each that is asked about. */
  readonly candidates: number;
  /** The share of answers that the loss expects to be wrong, however clear the pair. */
  readonly mistakes: number;
  /** Each predictor's updates in the first round and in a later one, on `batchSize` comparisons. */
  readonly initialUpdates: number;
  readonly updates: number;
  readonly batchSize: number;
  /** It falls linearly to 0 over the run. */
  readonly learningRate: number;
  /** The coefficients of an L2 penalty on all weights, and of an L1 penalty on the first layer's. */
  readonly weightDecay: number;
  readonly sparsity: number;
}

/** Where answers come from: those `given` beforehand, and `queries` more that `ask` gets in training. */
export interface Feedback<S, A = number> {
  readonly given?: readonly Comparison<S, A>[];
  readonly queries?: number;
  readonly ask?: (pairs: readonly Pair<S, A>[], random: Random) => readonly Comparison<S, A>[];
}

/** The whole state of training, as plain data. It can be saved after any report, and resumed. */
export interface PreferencesRun<S, A = number> {
  readonly settings: PreferencesSettings;
  readonly ppo: PpoRun<S>;
  readonly ensemble: readonly { readonly network: Network; readonly adam: AdamState }[];
  /** The answers to the queries so far. */
  readonly answers: StoredAnswer<S, A>[];
}

/** An answer as a checkpoint holds it. Environments are pure, so the actions stand for the steps. */
interface StoredAnswer<S, A> {
  readonly choice: Choice;
  readonly sides: readonly { readonly start: S; readonly actions: readonly A[] }[];
}

const stored = <S, A>({ first, second, choice }: Comparison<S, A>): StoredAnswer<S, A> => ({
  choice,
  sides: [first, second].map((steps) => ({
    start: steps[0].state,
    actions: steps.map(({ action }) => action),
  })),
});

const answersIn = <S, A>({ environment }: Task<S, A>, { answers }: PreferencesRun<S, A>) =>
  answers.map(({ choice, sides }): Comparison<S, A> => {
    const [first, second] = sides.map(({ start, actions }) => replay(environment, start, actions));
    return { first, second, choice };
  });

/** One round's metrics. The loss is the mean over the predictors' minibatches. */
export interface PreferencesReport extends PpoReport {
  readonly comparisons: number;
  readonly preferenceLoss: number;
}

const rowsOf = <S, A>({ encoder, environment }: Task<S, A>) =>
  transitionEncoder(encoder, spaceOf(environment));

/** A run before its first round. */
export function startPreferences<S, A = number>(
  task: Task<S, A>,
  settings: PreferencesSettings,
  seed: number,
): PreferencesRun<S, A> {
  const [count, amount] = [wholeNumber(1), finiteNumber(0)];
  const sizes = { predictors: wholeNumber(2), hidden: v.array(count), segmentLength: count };
  const counts = { candidates: count, initialUpdates: count, updates: count, batchSize: count };
  const shares = { initialShare: finiteNumber(0, 1), mistakes: finiteNumber(0, 0.5) };
  const rates = { learningRate: amount, weightDecay: amount, sparsity: amount };
  check(v.object({ ...sizes, ...counts, ...shares, ...rates }), settings);

  const random = new Random(seed).fork("preferences");
  const hidden = hiddenLayers(settings.hidden, { type: "leakyRelu", slope: 0.01 });
  // A small last layer starts each pair near even odds, where the loss has its steepest slope.
  const plan: LayerPlan[] = [...hidden, { type: "linear", outputs: 1, gain: 0.1 }];
  const ensemble = range(settings.predictors).map(() => {
    const { network } = createNetwork(rowsOf(task).shape, plan, random);
    return { network, adam: startAdam(parametersOf(network)) };
  });
  return { settings, ppo: startPpo(task, settings.ppo, seed), ensemble, answers: [] };
}

/** Learns a reward from comparisons, and a policy from that reward. It reports after each round. */
export function* trainPreferences<S, A = number>(
  task: Task<S, A>,
  run: PreferencesRun<S, A>,
  { given = [], queries = 0, ask }: Feedback<S, A>,
): Work<void, PreferencesReport> {
  if (given.length === 0 && !(ask && queries > 0))
    throw new InputError("learning from preferences needs at least one comparison");

  const { settings, ppo } = run;
  const { players, stepsPerPlayer } = settings.ppo;
  const all = [...given, ...answersIn(task, run)];

  // Process 2: ask about pairs of segments from a rollout (2.2.2).
  function query(rollout: Trajectory<S, A>, count: number, random: Random) {
    if (!ask || count <= 0) return;
    const pairs = selectQueries(task, run, rollout, count, random.fork("select"));
    for (const answer of ask(pairs, random.fork("ask"))) {
      all.push(answer);
      run.answers.push(stored(answer));
    }
  }

  // Appendix A: the first queries are about the untrained policy, with a new rollout for every few.
  const initial = ppo.round === 0 ? Math.floor(settings.initialShare * queries) : 0;
  for (let asked = 0; asked < initial; asked += players) {
    const random = new Random(ppo.seed).fork("untrained").fork(asked);
    const envs = startEnvironments(task.environment, players, random);
    const plan = { policy: currentPolicy(task, ppo), steps: stepsPerPlayer };
    const rollout = collectRollout(task, envs, plan, random).flat();
    query(rollout, Math.min(players, initial - asked), random);
  }

  // Process 1 is PPO's loop (2.2.1).
  yield* ppoLoop(task, ppo, (rollout) => {
    const random = new Random(ppo.seed).fork("compare").fork(ppo.round);
    query(rollout, queriesDue(run, queries) - run.answers.length, random);

    // Process 3: fit the predictors to all the answers so far (2.2.3).
    const losses = run.ensemble.flatMap((_, member) => fit(task, run, member, all, random));

    // The reward's scale drifts as it is learned, so each round normalises it anew (2.2.1).
    const predicted = run.ensemble.map(({ network }) => rewardsBy(task, network, rollout));
    const rewards = rollout.map((_, t) => mean(predicted.map((member) => member[t])));
    ppo.rewardUnits = undefined;
    const metrics = { comparisons: all.length, preferenceLoss: mean(losses) || 0 };
    return { ...normalised(ppo, rollout, rewards), metrics };
  });
}

const rewardsBy = <S, A>(task: Task<S, A>, network: Network, steps: Trajectory<S, A>) =>
  predictor(freeze(network), rowsOf(task), task.backend)(steps).map(([reward]) => reward);

const roundsIn = ({ steps, players, stepsPerPlayer }: PpoSettings) =>
  Math.ceil(steps / (players * stepsPerPlayer));

/**
 * Appendix A: how many of `count` queries are made by the end of this round. After the first ones,
 * the rate falls as c / (T + c), whose integral is a logarithm. Here c is a tenth of the run.
 */
function queriesDue<S, A>({ settings, ppo }: PreferencesRun<S, A>, count: number): number {
  const lastRound = roundsIn(settings.ppo) - 1;
  if (ppo.round === lastRound) return count;
  const later = log(1 + (10 * ppo.round) / lastRound) / log(11);
  return Math.ceil(count * (settings.initialShare + (1 - settings.initialShare) * later));
}

/**
 * The segments of a rollout, as [from, to). Each has k steps, or fewer if its episode terminates,
 * since nothing is earned after that. One that a time limit or the rollout's end cuts short would
 * have earned more, so it is left out. If all episodes are shorter than k, the longest sets k.
 */
export function segmentsOf<S, A>(rollout: Trajectory<S, A>, rolloutLength: number, k: number) {
  const all = rollout.map((_, from) => {
    let to = from + 1;
    while (to - from < k && rollout[to - 1].status === "running" && to % rolloutLength > 0) to++;
    return [from, to] as const;
  });
  const longest = all.reduce((most, [from, to]) => Math.max(most, to - from), 0);
  return all.filter(
    ([from, to]) => to - from === longest || rollout[to - 1].status === "terminated",
  );
}

/** 2.2.4: of many random pairs, the `count` on which the predictors disagree most. */
function selectQueries<S, A>(
  task: Task<S, A>,
  { settings, ensemble }: PreferencesRun<S, A>,
  rollout: Trajectory<S, A>,
  count: number,
  random: Random,
): Pair<S, A>[] {
  const segments = segmentsOf(rollout, settings.ppo.stepsPerPlayer, settings.segmentLength);
  const predicted = ensemble.map(({ network }) => rewardsBy(task, network, rollout));
  const candidates = range(count * settings.candidates).map(() => {
    const [first, second] = [random.pick(segments), random.pick(segments)];
    const probabilities = predicted.map((rewards) => {
      const lead = sum(rewards.slice(...first)) - sum(rewards.slice(...second));
      return bradleyTerry(lead, 1, settings.mistakes).probability;
    });
    return { first, second, disagreement: standardDeviation(probabilities) };
  });
  return candidates
    .sort((a, b) => b.disagreement - a.disagreement)
    .slice(0, count)
    .map(({ first, second }) => ({
      first: rollout.slice(...first),
      second: rollout.slice(...second),
    }));
}

/** For each pair, the first's predicted return less the second's: the logit of Eq. 1. */
export function leadsOf<S, A>(
  tape: Tape,
  task: Task<S, A>,
  network: Network,
  pairs: readonly Pair<S, A>[],
): Variable {
  const returnsOf = (segments: Trajectory<S, A>[]) => {
    const rewards = forward(network, tape.of(observe(rowsOf(task), segments.flat())));
    // A row for each segment. A shorter one is padded with the absorbing state's reward, 0.
    const width = Math.max(...segments.map(({ length }) => length));
    let next = 0;
    const places = segments.flatMap(({ length }) =>
      range(width).map((t) => (t < length ? next++ : -1)),
    );
    return sumRows(gather(rewards, places, [segments.length, width]));
  };
  const [firsts, seconds] = [pairs.map(({ first }) => first), pairs.map(({ second }) => second)];
  return subtract(returnsOf(firsts), returnsOf(seconds));
}

/** A round's updates of one predictor, on the cross-entropy of 2.2.3. Gives each one's loss. */
function fit<S, A>(
  task: Task<S, A>,
  { settings, ensemble, ppo }: PreferencesRun<S, A>,
  member: number,
  all: readonly Comparison<S, A>[],
  random: Random,
): number[] {
  const { weightDecay, batchSize, mistakes } = settings;
  const learningRate = settings.learningRate * (1 - ppo.round / roundsIn(settings.ppo));
  const { network, adam } = ensemble[member];
  // Each comparison is held out from one predictor. Of three, that is near the paper's share of 1/e.
  const own = all.filter((_, index) => index % ensemble.length !== member);
  if (own.length === 0) return [];
  const parameters = parametersOf(network);
  const rates = { learningRate, weightDecay };
  const optimiser = { ...rates, parameters, state: adam, backend: task.backend, scratch: [] };
  return range(ppo.round === 0 ? settings.initialUpdates : settings.updates).map(() => {
    const batch = range(batchSize).map(() => random.pick(own));
    const labels = batch.map(({ choice }) => LABELS[choice]);
    const { loss } = descend(optimiser, (tape) =>
      bradleyTerryLoss(leadsOf(tape, task, network, batch), labels, mistakes),
    );
    softThreshold(parameters[0].data, learningRate * settings.sparsity);
    return loss;
  });
}

/**
 * The L1 penalty's proximal step, which is not in the paper. An answer is one bit, and a reward
 * depends on few of an observation's numbers. Without it, the others serve to memorise the answers.
 */
function softThreshold(weights: Float32Array, amount: number): void {
  for (let i = 0; i < weights.length; i++) weights[i] -= clamp(weights[i], -amount, amount);
}

/** The learned reward: the mean of the predictors. It is not shifted, so termination still pays 0. */
export const preferenceReward = <S, A = number>(run: PreferencesRun<S, A>): Network =>
  meanNetwork(run.ensemble.map(({ network }) => network));

/** Counts of comparisons. */
export interface Ranking {
  /** Those in which a side was chosen, and those of them that are ranked as they were answered. */
  readonly decided: number;
  readonly agreed: number;
  /** Those whose sides differ in length. Only they say whether a step is better than an ending. */
  readonly unequal: number;
}

/** Cross-validation: each comparison is ranked by the one predictor that never trained on it. */
export function heldOutRanking<S, A = number>(
  task: Task<S, A>,
  run: PreferencesRun<S, A>,
  given: readonly Comparison<S, A>[] = [],
): Ranking {
  const all = [...given, ...answersIn(task, run)];
  const agreements = all.flatMap((comparison, index) => {
    if (comparison.choice === "cannot tell") return [];
    const { network } = run.ensemble[index % run.ensemble.length];
    const [lead] = leadsOf(new Tape(task.backend), task, network, [comparison]).data;
    return Number(comparison.choice === "first" ? lead > 0 : lead < 0);
  });
  const unequal = all.filter(({ first, second }) => first.length !== second.length).length;
  return { decided: agreements.length, agreed: sum(agreements), unequal };
}
