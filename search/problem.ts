/**
 * The search space of every method (Definition 2.1): one episode's counterfactuals, and the quality
 * of each. A side that terminates is padded with an absorbing state of reward 0. No path continues
 * past a truncation.
 */
import type { PolicyOutput, Status, Trajectory } from "../lib/contracts.ts";
import { distributionOf } from "../lib/distributions.ts";
import { mean } from "../lib/numbers.ts";
import type { Random } from "../lib/random.ts";
import { act, statesOf } from "../lib/rollout.ts";
import type { Trace } from "../lib/trace.ts";
import { rolloutsFor } from "./budget.ts";
import {
  nearestSteps,
  proximity,
  quality,
  realisticness,
  sparsity,
  stepDistance,
} from "./criteria.ts";
import { type Bounds, type Criteria, type Nearest, stateImportance, validity } from "./criteria.ts";
import type { History } from "./diversity.ts";
import { isUndrawn, type Move, movesIn, OTHER, WAIT } from "./moves.ts";
import { type Question, shortfall, visibleGap } from "./question.ts";
import type { Subject } from "./subject.ts";

/** A partial trajectory from step `start` of the episode. */
export interface Path<S, A = number> {
  readonly start: number;
  /** Its length, with any steps in the absorbing state. Those have no transition. */
  readonly steps: number;
  readonly transitions: Trajectory<S, A>;
  /** One for each step and, if the reward is of states, one before them for the first state. */
  readonly rewards: readonly number[];
  /** A cache for proximity, which `judge` fills and longer paths inherit. */
  nearest: Nearest;
}

/** A counterfactual trajectory explanation: two paths of one length from one state. */
export interface Candidate<S, A = number> {
  readonly original: Path<S, A>;
  readonly counterfactual: Path<S, A>;
  readonly criteria: Criteria;
  readonly quality: number;
  /** Whether the mean rewards differ, and as the question asks. If not, it explains nothing. */
  readonly contrasts: boolean;
}

/** What makes one candidate better than another, and how long one may be. */
export interface Objective<A = number> {
  readonly maxSteps: number;
  readonly weights: Criteria;
  readonly bounds: Bounds;
  readonly history: History;
  readonly question?: Question<A>;
  /** In steps, where a search has one: see budget.ts. */
  readonly budget?: number;
  /** Where the search is reported, and this episode's index in those reports. */
  readonly trace?: Trace<A>;
  readonly episode?: number;
}

/** After so many proposed actions that will not do, a draw is uniform. */
const PROPOSALS = 10;

const NOTHING_KNOWN: Nearest = [[], []];

/** The search for one episode's explanation. */
export class Problem<S, A = number> {
  readonly subject: Subject<S, A>;
  readonly episode: Trajectory<S, A>;
  readonly objective: Objective<A>;
  /** The importance of each state where a counterfactual can start. */
  readonly importance: readonly number[];
  readonly question: Question<A>;
  /** The steps where the question lets one start. */
  readonly starts: readonly number[];
  /** How many rollouts the budget buys. */
  readonly rollouts: number;
  readonly actions: ReturnType<typeof movesIn<S, A>>;
  readonly stepDistance: ReturnType<typeof stepDistance<S, A>>;
  private readonly rewards: readonly number[];
  /** By length, for the start that was judged last, since a search stays at one for many rounds. */
  private readonly originals: Path<S, A>[] = [];

  constructor(subject: Subject<S, A>, episode: Trajectory<S, A>, objective: Objective<A>) {
    const { environment, policy, reward } = subject;
    const { question = {}, bounds, budget } = objective;
    this.subject = subject;
    this.episode = episode;
    this.objective = objective;
    this.actions = movesIn(environment, question);
    const { space, startsOf } = this.actions;
    const outputs = policy(episode.map(({ state }) => state));
    this.importance = stateImportance(outputs.map(distributionOf<A>), space);
    this.starts = startsOf(episode);
    this.rollouts = rolloutsFor(environment, episode.length, budget);
    this.stepDistance = stepDistance(subject.distance, space);
    this.rewards = Array.from(
      reward.of === "states" ? reward.score(statesOf(episode)) : reward.score(episode),
    );
    const { leastDifference = space.bounds && visibleGap(this.rewards, bounds) } = question;
    this.question = { ...question, leastDifference };
  }

  /** The starts, from the most important down. */
  startsByImportance(): number[] {
    return [...this.starts].sort((a, b) => this.importance[b] - this.importance[a] || a - b);
  }

  /** The episode's own `steps` steps from `start`. With 0 steps, it is every counterfactual's root. */
  original(start: number, steps: number): Path<S, A> {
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
  stateOf({ start, transitions }: Path<S, A>): S {
    return transitions.at(-1)?.next ?? this.episode[start].state;
  }

  /** The policy's output, where a path stands. */
  policyAt(path: Path<S, A>): PolicyOutput<A> {
    return this.subject.policy([this.stateOf(path)])[0];
  }

  /** The moves that can extend a path. There are none if it must end here. */
  moves({ start, steps, transitions }: Path<S, A>): readonly Move<A>[] {
    if (steps === 0) return this.actions.openings(this.episode[start], start);
    if (steps >= this.objective.maxSteps) return [];
    const { next, status } = transitions[transitions.length - 1];
    return this.movesAt(next, start + steps, status);
  }

  /** The moves open to a counterfactual at step `time`, ignoring the limit on its length. */
  movesAt(state: S, time: number, status: Status): readonly Move<A>[] {
    const { episode, actions } = this;
    if (status === "truncated") return [];
    if (time < episode.length) return status === "running" ? actions.from(state) : [WAIT];
    // Past the original's end, a counterfactual can go on only if the original terminated.
    return status === "running" && episode[episode.length - 1].status === "terminated"
      ? actions.from(state)
      : [];
  }

  /** A path, one move longer. */
  extend(path: Path<S, A>, move: Move<A>): Path<S, A> {
    const { start, steps, transitions, rewards, nearest } = path;
    if (move === WAIT)
      return { start, steps: steps + 1, transitions, rewards: [...rewards, 0], nearest };
    const { environment, reward } = this.subject;
    const transition = act(environment, this.stateOf(path), move as A);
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
  judge(counterfactual: Path<S, A>): Candidate<S, A> {
    const { start, steps } = counterfactual;
    const { weights, bounds, history } = this.objective;
    if (this.originals[steps]?.start !== start) this.originals[steps] = this.original(start, steps);
    const original = this.originals[steps];
    const { transitions, nearest } = counterfactual;
    counterfactual.nearest = nearestSteps(
      original.transitions,
      transitions,
      this.stepDistance,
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
  draw(
    path: Path<S, A>,
    moves: readonly Move<A>[],
    by: Guide | Proposal<S, A>,
    random: Random,
  ): Move<A> {
    if (isUndrawn(moves[0])) return this.sample(path, moves[0], by, random);
    if (by !== "policy" || moves.length === 1) return random.pick(moves);
    const probabilities = this.policyAt(path) as readonly number[];
    const weights = moves.map((move) => probabilities[move as number]);
    return weights.some((p) => p > 0) ? moves[random.weighted(weights)] : random.pick(moves);
  }

  /** The same where actions cannot be listed, by rejection sampling. */
  private sample(path: Path<S, A>, mark: Move<A>, by: Guide | Proposal<S, A>, random: Random): A {
    const { space, maskAt, fits } = this.actions;
    const mask = maskAt(this.stateOf(path));
    const avoided = mark === OTHER ? this.episode[path.start + path.steps].action : undefined;
    for (let tries = 0; ; tries++) {
      const action =
        by === "random" || tries >= PROPOSALS
          ? space.sample(random, mask)
          : by === "policy"
            ? distributionOf<A>(this.policyAt(path)).sample(random)
            : by(path);
      if (fits(action, mask, avoided)) return action;
    }
  }

  /** A rollout: extends a path until it must end, or stops at each step with `endProbability`. */
  playOut(path: Path<S, A>, by: Guide, endProbability: number, random: Random): Path<S, A> {
    for (let moves = this.moves(path); moves.length > 0; moves = this.moves(path)) {
      if (path.steps > 0 && random.uniform() < endProbability) break;
      path = this.extend(path, this.draw(path, moves, by, random));
    }
    return path;
  }
}

/** The policy that a rollout follows. */
export type Guide = "random" | "policy";

/** A method's own source of actions, where they cannot be listed. */
export type Proposal<S, A> = (path: Path<S, A>) => A;

/** The better of the best so far and a new candidate. The earlier wins a tie. */
export const better = <S, A>(
  best: Candidate<S, A> | undefined,
  next: Candidate<S, A> | undefined,
) => (next?.contrasts && (!best || next.quality > best.quality) ? next : best);

/** The best of some candidates, if any contrasts. */
export const bestOf = <S, A>(candidates: readonly Candidate<S, A>[]): Candidate<S, A> | undefined =>
  candidates.reduce<Candidate<S, A> | undefined>(better, undefined);
