/** Playing and replaying episodes. */
import { spaceOf } from "./actions.ts";
import type {
  Environment,
  Policy,
  RewardModel,
  Trajectory,
  Transition,
  Work,
} from "./contracts.ts";
import { distributionOf } from "./distributions.ts";
import { blame, FailedCheck, InputError } from "./errors.ts";
import { range, sum } from "./numbers.ts";
import { guarded } from "./policies.ts";
import type { Random } from "./random.ts";
import { counted } from "./words.ts";

/** Takes one action, and returns the whole transition. */
export function act<S, A = number>(
  environment: Environment<S, A>,
  state: S,
  action: A,
): Transition<S, A> {
  const { actions, space, actionMask } = environment;
  // The usual case is checked in place, since making its space would cost more than a step.
  if (space || actionMask || !(typeof action === "number" && actions[action] !== undefined))
    spaceOf(environment).check(action, actionMask?.(state));
  const { next, reward, status } = environment.step(state, action);
  return { state, action, next, reward, status };
}

/** The trajectory that `actions` make from `start`. Refuses actions that cannot be taken. */
export function replay<S, A = number>(
  environment: Environment<S, A>,
  start: S,
  actions: readonly A[],
): Trajectory<S, A> {
  const trajectory: Transition<S, A>[] = [];
  for (const [t, action] of actions.entries()) {
    const last = trajectory.at(-1);
    if (last && last.status !== "running") {
      throw new InputError(`the episode ends after ${t} actions, but ${actions.length} are given`);
    }
    trajectory.push(blame(`step ${t}`, () => act(environment, last ? last.next : start, action)));
  }
  return trajectory;
}

/**
 * Rolls out one episode for each random stream, in parallel so that the policy sees batches. An
 * episode depends only on its own stream, and its initial state does not depend on the policy.
 */
export function play<S, A = number>(
  environment: Environment<S, A>,
  policy: Policy<S, A>,
  streams: readonly Random[],
): Trajectory<S, A>[] {
  environment.prefetchStarts?.(streams.map((random) => random.fork("layout")));
  const envs = streams.map((random) => ({
    state: environment.reset(random.fork("layout")),
    random: random.fork("actions"),
    episode: [] as Transition<S, A>[],
  }));
  const masked = guarded(policy, environment.actionMask);
  let running = envs;
  for (let t = 0; running.length > 0; t++) {
    if (t === environment.horizon) {
      throw new FailedCheck(`an episode runs past the world's horizon of ${t} steps`);
    }
    const states = running.map(({ state }) => state);
    const outputs = masked(states);
    const actions = running.map(({ random }, i) => distributionOf<A>(outputs[i]).sample(random));
    environment.prefetch?.(states, actions);
    running = running.filter((env, i) => {
      const transition = act(environment, env.state, actions[i]);
      env.episode.push(transition);
      env.state = transition.next;
      return transition.status === "running";
    });
  }
  return envs.map(({ episode }) => episode);
}

const EPISODES_AT_ONCE = 64;

/** Plays `count` episodes from index `first`, and keeps only what `summarise` makes of each. */
export function* playMany<S, Summary, A = number>(
  environment: Environment<S, A>,
  policy: Policy<S, A>,
  { first = 0, count, random }: { first?: number; count: number; random: Random },
  summarise: (episode: Trajectory<S, A>, index: number) => Summary,
): Work<Summary[]> {
  const summaries: Summary[] = [];
  while (summaries.length < count) {
    const indices = range(Math.min(EPISODES_AT_ONCE, count - summaries.length)).map(
      (i) => first + summaries.length + i,
    );
    const episodes = play(
      environment,
      policy,
      indices.map((index) => random.fork(index)),
    );
    summaries.push(...episodes.map((episode, i) => summarise(episode, indices[i])));
    yield { done: summaries.length, total: count };
  }
  return summaries;
}

/** The states that a trajectory of k transitions passes through: k + 1 of them. */
export const statesOf = <S, A = number>(trajectory: Trajectory<S, A>): S[] => [
  trajectory[0].state,
  ...trajectory.map(({ next }) => next),
];

/** The sum of the world's own rewards. */
export const returnOf = <S, A = number>(trajectory: Trajectory<S, A>): number =>
  sum(trajectory.map(({ reward }) => reward));

const OWN_REWARD: RewardModel<unknown, unknown> = {
  about: "the world's own reward",
  of: "transitions",
  score: (batch) => batch.map(({ reward }) => reward),
};

/** What the world's steps pay, as a reward model. It is always the same object. */
export const trueReward = <S, A = number>(): RewardModel<S, A> => OWN_REWARD;

/** A reward model's scores, checked to be `count` finite numbers. */
export function checkedRewards(scores: ArrayLike<number>, count: number): number[] {
  if (scores.length !== count) {
    throw new InputError(
      `the reward returned ${counted(scores.length, "number")} for a batch of ${count}`,
    );
  }
  return range(count).map((i) => {
    if (!Number.isFinite(scores[i])) throw new InputError(`the reward returned ${scores[i]}`);
    return scores[i];
  });
}

/** A model's reward for each transition. A reward of states scores the next state. */
export function rewardsFor<S, A = number>(
  model: RewardModel<S, A>,
  batch: Trajectory<S, A>,
): number[] {
  const scores =
    model.of === "states" ? model.score(batch.map(({ next }) => next)) : model.score(batch);
  return checkedRewards(scores, batch.length);
}
