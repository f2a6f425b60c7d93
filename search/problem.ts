/**
 * The search space of every method (Definition 2.1): one episode's counterfactuals, and the quality
 * of each. A side that terminates is padded with an absorbing state of reward 0. No path continues
 * past a truncation.
 */
import type { Status, Trajectory } from "../lib/contracts.ts";
import { mean, range } from "../lib/numbers.ts";
import type { Random } from "../lib/random.ts";
import { act, statesOf } from "../lib/rollout.ts";
import type { Trace } from "../lib/trace.ts";
import { nearestSteps, proximity, quality, realisticness, sparsity } from "./criteria.ts";
import { type Bounds, type Criteria, type Nearest, stateImportance, validity } from "./criteria.ts";
import type { History } from "./diversity.ts";
import { allowedActions, openings, type Question, shortfall } from "./question.ts";
import type { Subject } from "./subject.ts";

/** A partial trajectory from step `start` of the episode. */
export interface Path<S> {
  readonly start: number;
  /** Its length, with any steps in the absorbing state. Those have no transition. */
  readonly steps: number;
  readonly transitions: Trajectory<S>;
  /** One for each step and, if the reward is of states, one before them for the first state. */
  readonly rewards: readonly number[];
  /** A cache for proximity, which `judge` fills and longer paths inherit. */
  nearest: Nearest;
}

/** A counterfactual trajectory explanation: two paths of one length from one state. */
export interface Candidate<S> {
  readonly original: Path<S>;
  readonly counterfactual: Path<S>;
  readonly criteria: Criteria;
  readonly quality: number;
  /** Whether the mean rewards differ, and as the question asks. If not, it explains nothing. */
  readonly contrasts: boolean;
}

/** What makes one candidate better than another, and how long one may be. */
export interface Objective {
  readonly maxSteps: number;
  readonly weights: Criteria;
  readonly bounds: Bounds;
  readonly history: History;
  readonly question?: Question;
  /** Where the search is reported, and this episode's index in those reports. */
  readonly trace?: Trace;
  readonly episode?: number;
}

/** What an exact search has proven. */
export interface Optimality {
  /** Whether its result is optimal or, if it found none, that none exists. */
  readonly proven: boolean;
  /** If the budget ran out: that is proven only for counterfactuals of at most this many steps. */
  readonly provenSteps?: number;
}

/** A search method. It returns the best candidate that it met whose rewards contrast, if any. */
export interface Method {
  <S>(problem: Problem<S>, random: Random): Candidate<S> | undefined;
  /** If the search is exhaustive: the same, with what it has proven. */
  readonly prove?: <S>(problem: Problem<S>) => Optimality & { readonly best?: Candidate<S> };
}

/** The one move of a path that has terminated: a step in the absorbing state. */
export const WAIT = -1;

const NOTHING_KNOWN: Nearest = [[], []];

/** The search for one episode's explanation. */
export class Problem<S> {
  readonly subject: Subject<S>;
  readonly episode: Trajectory<S>;
  readonly objective: Objective;
  /** The importance of each state where a counterfactual can start. */
  readonly importance: readonly number[];
  readonly question: Question;
  /** The steps where the question lets one start. */
  readonly starts: readonly number[];
  private readonly actions: readonly number[];
  private readonly rewards: readonly number[];

  constructor(subject: Subject<S>, episode: Trajectory<S>, objective: Objective) {
    const { environment, policy, reward } = subject;
    this.subject = subject;
    this.episode = episode;
    this.objective = objective;
    this.importance = policy(episode.map(({ state }) => state)).map(stateImportance);
    this.question = objective.question ?? {};
    this.actions = allowedActions(this.question, environment);
    this.starts = range(episode.length).filter(
      (start) => openings(this.question, this.actions, episode, start).length > 0,
    );
    this.rewards = Array.from(
      reward.of === "states" ? reward.score(statesOf(episode)) : reward.score(episode),
    );
  }

  /** The starts, from the most important down. */
  startsByImportance(): number[] {
    return [...this.starts].sort((a, b) => this.importance[b] - this.importance[a] || a - b);
  }

  /** The episode's own `steps` steps from `start`. With 0 steps, it is every counterfactual's root. */
  original(start: number, steps: number): Path<S> {
    const count = this.subject.reward.of === "states" ? steps + 1 : steps;
    const rewards = this.rewards.slice(start, start + count);
    while (rewards.length < count) rewards.push(0);
    return {
      start,
      steps,
      transitions: this.episode.slice(start, start + steps),
      rewards,
      nearest: NOTHING_KNOWN,
    };
  }

  /** The state that a path has reached. */
  stateOf({ start, transitions }: Path<S>): S {
    return transitions.at(-1)?.next ?? this.episode[start].state;
  }

  /** The policy's probability of each action, where a path stands. */
  policyAt(path: Path<S>): readonly number[] {
    return this.subject.policy([this.stateOf(path)])[0];
  }

  /** The moves that can extend a path. There are none if it must end here. */
  moves({ start, steps, transitions }: Path<S>): readonly number[] {
    if (steps === 0) return openings(this.question, this.actions, this.episode, start);
    if (steps >= this.objective.maxSteps) return [];
    return this.movesAt(start + steps, transitions[transitions.length - 1].status);
  }

  /** The moves open to a counterfactual at step `time`, ignoring the limit on its length. */
  movesAt(time: number, status: Status): readonly number[] {
    const { episode, actions } = this;
    if (status === "truncated") return [];
    if (time < episode.length) return status === "running" ? actions : [WAIT];
    // Past the original's end, a counterfactual can go on only if the original terminated.
    return status === "running" && episode[episode.length - 1].status === "terminated"
      ? actions
      : [];
  }

  /** A path, one move longer. */
  extend(path: Path<S>, move: number): Path<S> {
    const { start, steps, transitions, rewards, nearest } = path;
    if (move === WAIT)
      return { start, steps: steps + 1, transitions, rewards: [...rewards, 0], nearest };
    const { environment, reward } = this.subject;
    const transition = act(environment, this.stateOf(path), move);
    const scores =
      reward.of === "states" ? reward.score([transition.next]) : reward.score([transition]);
    return {
      start,
      steps: steps + 1,
      transitions: [...transitions, transition],
      rewards: [...rewards, scores[0]],
      nearest,
    };
  }

  /** Scores a counterfactual of at least one step against the original of the same length. */
  judge(counterfactual: Path<S>): Candidate<S> {
    const { start, steps } = counterfactual;
    const { weights, bounds, history } = this.objective;
    const original = this.original(start, steps);
    const { transitions, nearest } = counterfactual;
    counterfactual.nearest = nearestSteps(
      original.transitions,
      transitions,
      this.subject.distance,
      nearest,
    );
    const originalMean = mean(original.rewards);
    const counterfactualMean = mean(counterfactual.rewards);
    const criteria = {
      validity: validity(originalMean, counterfactualMean),
      proximity: proximity(counterfactual.nearest),
      diversity: history.diversity({ start, steps, upward: counterfactualMean > originalMean }),
      stateImportance: this.importance[start],
      realisticness: realisticness(originalMean, counterfactualMean),
      sparsity: sparsity(steps),
    };
    return {
      original,
      counterfactual,
      criteria,
      quality: quality(criteria, weights, bounds),
      contrasts: shortfall(this.question, original.rewards, counterfactualMean - originalMean) < 0,
    };
  }

  /** A move drawn uniformly, or by the policy. If the policy would take none, it is uniform. */
  draw(path: Path<S>, moves: readonly number[], by: Guide, random: Random): number {
    if (by === "random" || moves.length === 1) return random.pick(moves);
    const probabilities = this.policyAt(path);
    const weights = moves.map((move) => probabilities[move]);
    return weights.some((p) => p > 0) ? moves[random.weighted(weights)] : random.pick(moves);
  }

  /** A rollout: extends a path until it must end, or stops at each step with `endProbability`. */
  playOut(path: Path<S>, by: Guide, endProbability: number, random: Random): Path<S> {
    for (let moves = this.moves(path); moves.length > 0; moves = this.moves(path)) {
      if (path.steps > 0 && random.uniform() < endProbability) break;
      path = this.extend(path, this.draw(path, moves, by, random));
    }
    return path;
  }
}

/** The policy that a rollout follows. */
export type Guide = "random" | "policy";

/** The better of the best so far and a new candidate. The earlier wins a tie. */
export const better = <S>(best: Candidate<S> | undefined, next: Candidate<S> | undefined) =>
  next?.contrasts && (!best || next.quality > best.quality) ? next : best;

/** The best of some candidates, if any contrasts. */
export const bestOf = <S>(candidates: readonly Candidate<S>[]): Candidate<S> | undefined =>
  candidates.reduce<Candidate<S> | undefined>(better, undefined);
