/** How well a policy does in its world, by the world's own reward. */
import type { Policy, Trajectory, Work, World } from "../lib/contracts.ts";
import { mean, standardDeviation } from "../lib/numbers.ts";
import { uniformPolicy } from "../lib/policies.ts";
import { Random } from "../lib/random.ts";
import { play, playMany, returnOf } from "../lib/rollout.ts";

/** How one episode went. */
export interface Outcome {
  /** The undiscounted return. */
  readonly earned: number;
  /** The kind of failure: undefined after a success, and null if the world defines no success. */
  readonly failure?: string | null;
  readonly length: number;
}

/** Figures over a number of episodes. */
export interface Evaluation {
  readonly episodes: number;
  readonly meanReturn: number;
  readonly returnDeviation: number;
  /** NaN in a world that does not say what success is. */
  readonly successRate: number;
  /** How many episodes failed, by kind. */
  readonly failures: Readonly<Record<string, number>>;
  readonly meanLength: number;
}

/** Which episodes to play. Their initial states depend on the seed alone, and are not those of training. */
export interface Trial<S, A = number> {
  readonly count: number;
  readonly seed: number;
  /** The index of the first episode, when a longer trial is split among threads. */
  readonly first?: number;
  /** Sees each episode, in order. */
  readonly watch?: (episode: Trajectory<S, A>, index: number) => void;
}

type Judged<S, A> = Pick<World<S, A>, "environment" | "failure">;

const streamOf = (seed: number) => new Random(seed).fork("evaluate");

/** The random stream from which `play` samples this episode's actions, one draw for each step. */
export const actionDrawsOf = (index: number, seed: number): Random =>
  streamOf(seed).fork(index).fork("actions");

/** The episodes with these indices in any trial of this seed. */
export function episodesOf<S, A = number>(
  { environment }: Judged<S, A>,
  policy: Policy<S, A>,
  indices: readonly number[],
  seed: number,
): Trajectory<S, A>[] {
  const streams = indices.map((index) => streamOf(seed).fork(index));
  return play(environment, policy, streams);
}

/** One of those. */
export const episodeOf = <S, A = number>(
  world: Judged<S, A>,
  policy: Policy<S, A>,
  index: number,
  seed: number,
): Trajectory<S, A> => episodesOf(world, policy, [index], seed)[0];

/** How an episode went. */
export const outcomeOf = <S, A>(world: Judged<S, A>, episode: Trajectory<S, A>): Outcome => ({
  earned: returnOf(episode),
  failure: world.failure ? world.failure(episode[episode.length - 1]) : null,
  length: episode.length,
});

/** Plays a policy, and notes how each episode went. */
export function playTrial<S, A = number>(
  world: Judged<S, A>,
  policy: Policy<S, A>,
  { count, seed, first, watch }: Trial<S, A>,
): Work<Outcome[]> {
  const random = streamOf(seed);
  return playMany(world.environment, policy, { first, count, random }, (episode, index) => {
    watch?.(episode, index);
    return outcomeOf(world, episode);
  });
}

/** The figures of some episodes. */
export function sumUp(outcomes: readonly Outcome[]): Evaluation {
  const returns = outcomes.map(({ earned }) => earned);
  const kinds = outcomes.flatMap(({ failure }) => failure ?? []).sort();
  const countOf = (kind: string) => kinds.lastIndexOf(kind) - kinds.indexOf(kind) + 1;
  return {
    episodes: outcomes.length,
    meanReturn: mean(returns),
    returnDeviation: standardDeviation(returns),
    successRate: mean(
      outcomes.map(({ failure }) => (failure === null ? NaN : Number(failure === undefined))),
    ),
    failures: Object.fromEntries([...new Set(kinds)].map((kind) => [kind, countOf(kind)])),
    meanLength: mean(outcomes.map(({ length }) => length)),
  };
}

/** Plays a policy, and sums up how it did. */
export function* evaluate<S, A = number>(
  world: Judged<S, A>,
  policy: Policy<S, A>,
  trial: Trial<S, A>,
): Work<Evaluation> {
  return sumUp(yield* playTrial(world, policy, trial));
}

/** Random play only marks the scale's zero, and its episodes can be far longer than a policy's. */
const RANDOM_EPISODES = 100;

/** Plays random actions, in the first episodes of a trial. */
export const evaluateRandomPlay = <S, A = number>(
  world: Judged<S, A>,
  { count, seed }: Trial<S, A>,
): Work<Evaluation> =>
  evaluate(world, uniformPolicy(world.environment), {
    count: Math.min(count, RANDOM_EPISODES),
    seed,
  });

/** 1 if `a` is above `b` by over two standard errors, -1 if it is as far below, and otherwise 0. */
export function compareBy(a: Evaluation, b: Evaluation, figure: "meanReturn" | "successRate") {
  const varianceOfMean = ({ returnDeviation: deviation, successRate: p, episodes }: Evaluation) =>
    (figure === "meanReturn" ? deviation * deviation : p * (1 - p)) / episodes;
  const gap = a[figure] - b[figure];
  return Math.abs(gap) > 2 * Math.sqrt(varianceOfMean(a) + varianceOfMean(b)) ? Math.sign(gap) : 0;
}

/** As `evaluate`, but by the world's `lateTest`, if it has no other. Only a success shows that this is a test. */
export function* evaluateByAnyTest<S, A = number>(
  world: Judged<S, A> & Pick<World<S, A>, "lateTest">,
  policy: Policy<S, A>,
  trial: Trial<S, A>,
): Work<Evaluation> {
  const { environment, failure = world.lateTest?.failure } = world;
  const found = yield* evaluate({ environment, failure }, policy, trial);
  const isTest = world.failure !== undefined || found.successRate > 0;
  return isTest ? found : { ...found, successRate: NaN, failures: {} };
}
