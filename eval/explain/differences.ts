/** Where actions are real numbers, nearly everything differs a little. This finds what differs most. */
import { spaceOf } from "../../lib/actions.ts";
import type { Trajectory, World } from "../../lib/contracts.ts";
import { range, standardDeviation, sum } from "../../lib/numbers.ts";
import { statesOf, trueReward } from "../../lib/rollout.ts";
import type { Candidate } from "../../search/problem.ts";
import type { Subject } from "../../search/subject.ts";

/** How a counterfactual in a box differs from its original. */
export interface Differences {
  /** The action's dimensions that differ most in any step, in their own order. */
  readonly dimensions: readonly string[];
  /** The features that differ most, for their spread in the episode. The first does most. */
  readonly features: readonly string[];
  /** If the reward has named parts: how much more each pays the counterfactual, on average. */
  readonly terms?: Readonly<Record<string, number>>;
}

/** As many as a line has room for. */
const SHOWN = { dimensions: 6, features: 3 };

/** The items of highest score, from the highest down. */
export const highest = <T>(items: readonly T[], count: number, score: (item: T) => number): T[] =>
  items
    .map((item) => ({ item, score: score(item) }))
    .sort((a, b) => b.score - a.score || 0)
    .slice(0, count)
    .map(({ item }) => item);

/** Each step that both sides take, as a pair. */
export const stepsInCommon = <S, A>({ original, counterfactual }: Candidate<S, A>) =>
  original.transitions
    .slice(0, counterfactual.transitions.length)
    .map((step, t) => [step, counterfactual.transitions[t]] as const);

/** For each dimension of a box, how far apart two actions are, as a share of its range. */
export function gapsBetween<S, A>({ environment }: World<S, A>, a: A, b: A): number[] {
  const { bounds, encode } = spaceOf(environment);
  const { low, high } = bounds!;
  return encode(a).map((x, i) => Math.abs(x - encode(b)[i]) / (high[i] - low[i]));
}

function featuresOf<S, A>(
  candidate: Candidate<S, A>,
  { features }: World<S, A>,
  episode: Trajectory<S, A>,
) {
  const pairs = stepsInCommon(candidate).map((pair) => pair.map(({ next }) => features.of(next)));
  const [was, would] = pairs[pairs.length - 1];
  const rows = statesOf(episode).map((state) => features.of(state));
  const names = Object.keys(features.kinds).filter((name) => was[name] !== would[name]);
  return highest(names, SHOWN.features, (name) => {
    if (typeof was[name] !== "number" || typeof would[name] !== "number") return Infinity;
    // The last gap, but at most the steps' median, since an angle that wraps round leaps in one.
    const gaps = Float64Array.from(pairs, ([a, b]) => Math.abs(Number(a[name]) - Number(b[name])));
    const values = rows.map((row) => row[name]).filter((value) => typeof value === "number");
    const last = gaps[gaps.length - 1];
    return Math.min(last, gaps.sort()[Math.floor(gaps.length / 2)]) / standardDeviation(values);
  });
}

function termsOf<S, A>(candidate: Candidate<S, A>, terms: NonNullable<World<S, A>["terms"]>) {
  const { original, counterfactual } = candidate;
  const [was, would] = [original, counterfactual].map(({ transitions }) =>
    transitions.map(
      ({ state, action, next }) => new Map(Object.entries(terms(state, action, next))),
    ),
  );
  const names = new Set([...was, ...would].flatMap((step) => [...step.keys()]));
  const total = (side: typeof was, name: string) => sum(side.map((step) => step.get(name) ?? 0));
  const gapIn = (name: string) => [name, (total(would, name) - total(was, name)) / original.steps];
  return names.size > 0
    ? (Object.fromEntries([...names].map(gapIn)) as Record<string, number>)
    : undefined;
}

/** What differs most between the sides of a candidate from this episode. */
export function differencesIn<S, A>(
  candidate: Candidate<S, A>,
  subject: World<S, A> & Subject<S, A>,
  episode: Trajectory<S, A>,
): Differences {
  const { environment, terms, reward } = subject;
  const gaps = stepsInCommon(candidate).map(([a, b]) => gapsBetween(subject, a.action, b.action));
  const most = highest(range(gaps[0].length), SHOWN.dimensions, (i) =>
    Math.max(...gaps.map((step) => step[i])),
  );
  return {
    dimensions: environment.actions.filter((_, i) => most.includes(i)),
    features: featuresOf(candidate, subject, episode),
    // They are the parts of what the steps pay, and so say nothing of another reward.
    terms: terms && reward === trueReward<S, A>() ? termsOf(candidate, terms) : undefined,
  };
}
