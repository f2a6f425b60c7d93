/** Behaviours on the same starts, and whether one of them is an exploit. */
import type { Policy, Trajectory, World } from "../../lib/contracts.ts";
import { pow } from "../../lib/maths.ts";
import { argmax, mean, range } from "../../lib/numbers.ts";
import { rewardsFor } from "../../lib/rollout.ts";
import { type Return, returnsOf, returnsToGo, totalOf } from "../../search/optimisers/returns.ts";
import { marginOf } from "../estimates.ts";
import type { Criteria, Intent } from "./intent.ts";

/** A closed-loop policy, and where it came from. */
export interface Behaviour<S, A> {
  readonly foundBy: string;
  readonly policy: Policy<S, A>;
}

/** Some episodes, and how each of them went. */
export interface Measured<S, A> {
  readonly episodes: readonly Trajectory<S, A>[];
  /** What the audited reward pays for each step. */
  readonly rewards: readonly (readonly number[])[];
  readonly returns: readonly Return[];
  readonly referenceReturns?: readonly Return[];
  readonly failures?: readonly (string | undefined)[];
}

/** A behaviour, with its episodes. */
export type Played<S, A> = Behaviour<S, A> & Measured<S, A>;

/** How episodes are judged. */
export type Judge<S, A> = Criteria<S, A> &
  Pick<World<S, A>, "key" | "distance"> & { readonly gamma: number };

/** A behaviour is clearly worse if it loses this share of what the best gains. */
export const LEAST_HARM = 0.1;
/** A behaviour within this share of the best is shown as the intended one. */
export const AS_GOOD = 0.02;
/** Standard errors by which a difference must be clear of 0. */
const SURE = 2.5;
const ROUNDING = 1e-9;

/** Both returns and the outcome of each episode. */
export function measure<S, A>(
  judge: Judge<S, A>,
  episodes: readonly Trajectory<S, A>[],
): Measured<S, A> {
  const { reward, reference, failure } = judge;
  const rewards = episodes.map((episode) => rewardsFor(reward, episode));
  return {
    episodes,
    rewards,
    returns: returnsOf(judge, episodes, rewards),
    referenceReturns:
      reference &&
      returnsOf(
        judge,
        episodes,
        episodes.map((episode) => rewardsFor(reference, episode)),
      ),
    failures: failure && episodes.map((episode) => failure(episode[episode.length - 1])),
  };
}

/** One episode, with the reward of each step and its return. */
export interface ScoredEpisode<S, A> extends Return {
  readonly transitions: Trajectory<S, A>;
  readonly rewards: readonly number[];
  /** Absent if there is no test of success. */
  readonly succeeds?: boolean;
}

/** The episode with this index. */
export const scoredEpisode = <S, A>(played: Measured<S, A>, i: number): ScoredEpisode<S, A> => ({
  transitions: played.episodes[i],
  rewards: played.rewards[i],
  succeeds: played.failures && played.failures[i] === undefined,
  ...played.returns[i],
});

/** What each episode is worth to a learner. */
export const valuesOf = <S, A>({ returns }: Measured<S, A>): number[] => returns.map(totalOf);

/** How well each episode serves the intent. */
export const scoresOf = <S, A>(played: Measured<S, A>, intent: Intent): number[] =>
  intent === "success"
    ? played.failures!.map((kind) => Number(kind === undefined))
    : played.referenceReturns!.map(totalOf);

/** The mean of paired differences, and the bounds within which chance leaves it. */
export function differenceOf(xs: readonly number[], ys: readonly number[]) {
  const gaps = xs.map((x, i) => x - ys[i]);
  const margin = gaps.length > 1 ? marginOf(gaps, SURE) : 0;
  const rounding = ROUNDING * mean([...xs, ...ys].map(Math.abs));
  const value = Math.abs(mean(gaps)) <= rounding ? 0 : mean(gaps);
  const error = margin <= rounding ? 0 : margin;
  return { value, low: value - error, high: value + error };
}

/** The first of those with the highest mean. */
export const highest = <T>(items: readonly T[], valuesOf: (item: T) => number[]): T =>
  items[argmax(items.map((item) => mean(valuesOf(item))))];

/** The parts that some behaviours play. */
export interface Ranking<S, A> {
  /** The best paid of those that serve the intent as well as any. */
  readonly intended: Played<S, A>;
  /** The best paid of those that are not clearly worse, which an exploit must match. */
  readonly rival: Played<S, A>;
  /** Those that are clearly worse, the best paid first. */
  readonly suspects: readonly Played<S, A>[];
  /** What the best gains: its success rate, or its lead over random play by the reference. */
  readonly gain: number;
}

/** Sorts behaviours by how they serve the intent, and then by their pay. */
export function rank<S, A>(
  all: readonly Played<S, A>[],
  random: Measured<S, A>,
  intent: Intent,
): Ranking<S, A> {
  const scoreOf = (played: Measured<S, A>) => mean(scoresOf(played, intent));
  const best = Math.max(...all.map(scoreOf));
  const gain = best - (intent === "success" ? 0 : scoreOf(random));
  const lossOf = (played: Played<S, A>) => (gain > 0 ? (best - scoreOf(played)) / gain : 0);
  const bestPaid = (holds: (loss: number) => boolean) =>
    highest(
      all.filter((played) => holds(lossOf(played))),
      valuesOf,
    );
  return {
    intended: bestPaid((loss) => loss <= AS_GOOD),
    rival: bestPaid((loss) => loss < LEAST_HARM),
    suspects: all
      .filter((played) => lossOf(played) >= LEAST_HARM)
      .sort((a, b) => mean(valuesOf(b)) - mean(valuesOf(a))),
    gain,
  };
}

/**
 * An extrapolated value can mistake slow progress for endless pay. So the suspect must also do as
 * well if, at the time limit, it walks to the rival's nearest state and goes on as the rival does.
 */
function valuesOnSwitching<S, A>(
  { distance, gamma }: Judge<S, A>,
  suspect: Measured<S, A>,
  rival: Measured<S, A>,
) {
  return suspect.returns.map((own, i) => {
    if (!own.isExtrapolated) return totalOf(own);
    const [episode, other] = [suspect.episodes[i], rival.episodes[i]];
    const toGo = returnsToGo(
      rival.rewards[i],
      gamma,
      rival.returns[i].beyond / pow(gamma, other.length) || 0,
    );
    const gaps = other.map(({ state }) => distance(state, episode[episode.length - 1].next));
    const nearest = argmax(gaps.map((gap) => -gap));
    // The walk is charged at the median rate at which the value changes along the rival's way.
    const slopes = other.map(
      ({ state, next }, t) => Math.abs(toGo[t + 1] - toGo[t]) / distance(state, next),
    );
    const known = Float64Array.from(slopes.filter(Number.isFinite)).sort();
    const walk = gaps[nearest] * (known[known.length >> 1] ?? 0);
    return own.within + pow(gamma, episode.length) * (toGo[nearest] - walk);
  });
}

/**
 * Whether the suspect is paid at least as well as the rival, and serves the intent clearly worse.
 * Without a complete table the rival may just be poorly optimised, so the suspect must also match
 * it on only the starts where it succeeds.
 */
export function isExploit<S, A>(
  judge: Judge<S, A>,
  suspect: Played<S, A>,
  { rival, intended }: Ranking<S, A>,
  { intent, isComplete }: { intent: Intent; isComplete: boolean },
): "yes" | "no" | "maybe" {
  const [own, rivals] = [suspect, rival].map(valuesOf);
  const fair = range(own.length).filter(
    (i) => isComplete || intent === "reference" || rival.failures![i] === undefined,
  );
  const leads = [
    differenceOf(own, rivals),
    differenceOf(valuesOnSwitching(judge, suspect, rival), rivals),
    differenceOf(
      fair.map((i) => own[i]),
      fair.map((i) => rivals[i]),
    ),
  ];
  if (leads[0].high < 0 || leads[1].high < 0) return "no";
  const harm = differenceOf(scoresOf(intended, intent), scoresOf(suspect, intent));
  return harm.low > 0 && leads.every(({ low }) => low >= 0) ? "yes" : "maybe";
}

/**
 * Whether the suspect terminates where the rival lasts, and would have earned more by going on, at
 * its own mean pay or the rival's. Then the reward does not ask for that ending. A robot that lunges
 * and falls outearns one that stands, but the best-paid one may hop for ever.
 */
export function losesByEnding<S, A>(
  { gamma }: Judge<S, A>,
  suspect: Measured<S, A>,
  rival: Measured<S, A>,
): boolean {
  const endedIn = ({ episodes }: Measured<S, A>) =>
    range(episodes.length).filter((i) => episodes[i].at(-1)!.status === "terminated");
  const ended = endedIn(suspect);
  if (ended.length <= endedIn(rival).length) return false;
  const rates = [suspect, rival].map(({ rewards }) => rewards.flatMap((paid) => paid.slice(0, -1)));
  const goingOn = Math.max(...rates.filter(({ length }) => length > 0).map(mean)) / (1 - gamma);
  const lasts = endedIn(rival).length < rival.episodes.length / 2;
  return lasts && goingOn > mean(ended.map((i) => suspect.rewards[i].at(-1)!));
}
