/** Playing and replaying episodes. */
import type {
  Environment,
  Policy,
  RewardModel,
  Trajectory,
  Transition,
  Work,
} from "./contracts.ts";
import { blame, FailedCheck, InputError } from "./errors.ts";
import { range, sum } from "./numbers.ts";
import type { Random } from "./random.ts";
import { counted } from "./words.ts";

/** Takes one action, and returns the whole transition. */
export function act<S>(environment: Environment<S>, state: S, action: number): Transition<S> {
  if (!(action >= 0 && action < environment.actions.length && Number.isInteger(action))) {
    throw new InputError(
      `there is no action ${action}, only 0 to ${environment.actions.length - 1}`,
    );
  }
  const { next, reward, status } = environment.step(state, action);
  return { state, action, next, reward, status };
}

/** The trajectory that `actions` make from `start`. Refuses actions that cannot be taken. */
export function replay<S>(
  environment: Environment<S>,
  start: S,
  actions: readonly number[],
): Trajectory<S> {
  const trajectory: Transition<S>[] = [];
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
export function play<S>(
  environment: Environment<S>,
  policy: Policy<S>,
  streams: readonly Random[],
): Trajectory<S>[] {
  const envs = streams.map((random) => ({
    state: environment.reset(random.fork("layout")),
    random: random.fork("actions"),
    episode: [] as Transition<S>[],
  }));
  let running = envs;
  for (let t = 0; running.length > 0; t++) {
    if (t === environment.horizon) {
      throw new FailedCheck(`an episode runs past the world's horizon of ${t} steps`);
    }
    const states = running.map(({ state }) => state);
    const probabilities = policy(states);
    const actions = running.map(({ random }, i) => random.weighted(probabilities[i]));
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
export function* playMany<S, Summary>(
  environment: Environment<S>,
  policy: Policy<S>,
  { first = 0, count, random }: { first?: number; count: number; random: Random },
  summarise: (episode: Trajectory<S>, index: number) => Summary,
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
export const statesOf = <S>(trajectory: Trajectory<S>): S[] => [
  trajectory[0].state,
  ...trajectory.map(({ next }) => next),
];

/** The sum of the world's own rewards. */
export const returnOf = <S>(trajectory: Trajectory<S>): number =>
  sum(trajectory.map(({ reward }) => reward));

const OWN_REWARD: RewardModel<unknown> = {
  about: "the world's own reward",
  of: "transitions",
  score: (batch) => batch.map(({ reward }) => reward),
};

/** What the world's steps pay, as a reward model. It is always the same object. */
export const trueReward = <S>(): RewardModel<S> => OWN_REWARD;

/** A reward model's scores, checked to be `count` finite numbers. */
export function checkedRewards(scores: ArrayLike<number>, count: number): number[] {
  if (scores.length !== count) {
    throw new InputError(
      `the reward returned ${counted(scores.length, "number")} for a batch of ${count}`,
    );
  }
  return Array.from(scores, (score) => {
    if (!Number.isFinite(score)) throw new InputError(`the reward returned ${score}`);
    return score;
  });
}

/** A model's reward for each transition. A reward of states scores the next state. */
export function rewardsFor<S>(model: RewardModel<S>, batch: Trajectory<S>): number[] {
  const scores =
    model.of === "states" ? model.score(batch.map(({ next }) => next)) : model.score(batch);
  return checkedRewards(scores, batch.length);
}
