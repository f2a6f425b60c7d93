/** An explanation in words. */
import { spaceOf } from "../../lib/actions.ts";
import type { World } from "../../lib/contracts.ts";
import { clamp, range } from "../../lib/numbers.ts";
import { counted, listed } from "../../lib/words.ts";
import { LEAST_DEVIATION } from "../../search/moves.ts";
import type { Candidate, Path } from "../../search/problem.ts";
import { type Differences, gapsBetween, highest, stepsInCommon } from "./differences.ts";

/** The most dimensions of an action that a sentence names. */
const NAMED = 3;

/** Enough decimals to show two digits of a gap, whatever its unit. */
const decimalsOf = (gap: number): number =>
  clamp(1 - Number(gap.toExponential().split("e")[1]), 2, 20);

/** The same for the gap between the sides' mean rewards. */
export const decimalsFor = <S, A>({ criteria }: Candidate<S, A>): number =>
  decimalsOf(criteria.validity);

/** One number of an action in a box, with decimals enough to show any deviation. */
export function dimensionAsText<S, A>({ environment }: World<S, A>, action: A, i: number) {
  const { bounds, encode } = spaceOf(environment);
  const { low, high } = bounds!;
  return encode(action)[i].toFixed(decimalsOf(LEAST_DEVIATION * (high[i] - low[i])));
}

/** A feature of any state, with decimals enough to show how the sides' last states differ in it. */
export function featureAsText<S, A>(candidate: Candidate<S, A>, world: World<S, A>, name: string) {
  const valueIn = (state: S) => world.features.of(state)[name] ?? "missing";
  const [was, would] = stepsInCommon(candidate)
    .at(-1)!
    .map(({ next }) => Number(valueIn(next)));
  return (state: S): string => {
    const value = valueIn(state);
    return typeof value === "number" ? value.toFixed(decimalsOf(would - was || 1)) : value;
  };
}

function verdictOn<S, A>(candidate: Candidate<S, A>): string {
  const { validity, realisticness } = candidate.criteria;
  const gap = validity.toFixed(decimalsFor(candidate));
  return `the reward pays the counterfactual ${gap} ${realisticness > 0 ? "more" : "less"}`;
}

/** One sentence on how the two trajectories differ, and on which the reward prefers. */
export function sentenceOn<S, A>(candidate: Candidate<S, A>, world: World<S, A>): string {
  const sides = [candidate.original, candidate.counterfactual].map(
    ({ transitions }) => transitions,
  );
  let outcomes = sides.map(world.describe);
  // If both are described alike, name their actions too.
  if (outcomes[0] === outcomes[1]) {
    const { show } = spaceOf(world.environment);
    const names = sides.map((side) => side.map(({ action }) => `"${show(action)}"`));
    outcomes = outcomes.map((outcome, i) => `${outcome} by ${listed(names[i])}`);
  }
  return `Where the original ${outcomes[0]}, the counterfactual ${outcomes[1]}; on average ${verdictOn(candidate)}.`;
}

/** The same in a box: how the counterfactual starts, what follows, and which part of the reward tells. */
export function sentencesInBox<S, A>(
  candidate: Candidate<S, A>,
  world: World<S, A>,
  { features, terms = {} }: Differences,
): string {
  const pairs = stepsInCommon(candidate);
  const [was, would] = pairs[0].map(({ action }) => action);
  const gaps = gapsBetween(world, was, would);
  const deviating = range(gaps.length).filter((i) => gaps[i] > LEAST_DEVIATION);
  const changes = highest(deviating, NAMED, (i) => gaps[i]).map(
    (i) =>
      `${world.environment.actions[i]} at ${dimensionAsText(world, would, i)} instead of ${dimensionAsText(world, was, i)}`,
  );
  if (deviating.length > NAMED) changes.push(counted(deviating.length - NAMED, "other change"));

  const outcome = features.slice(0, 1).map((name) => {
    const [then, now] = pairs[pairs.length - 1].map(({ next }) =>
      featureAsText(candidate, world, name)(next),
    );
    return `After ${counted(pairs.length, "step")}, ${name} is ${now} instead of ${then}.`;
  });
  const ending = (side: string, { transitions }: Path<S, A>) =>
    transitions[transitions.length - 1].status === "terminated"
      ? [`The ${side} ends the episode after ${counted(transitions.length, "step")}.`]
      : [];

  const { realisticness } = candidate.criteria;
  const [term] = highest(Object.keys(terms), 1, (name) => terms[name] / realisticness);
  const share = terms[term] / realisticness;
  const isCost = () =>
    pairs.flat().every(({ state, action, next }) => !(world.terms!(state, action, next)[term] > 0));
  const how = () =>
    isCost()
      ? `because its "${term}" cost is ${realisticness > 0 ? "smaller" : "larger"}`
      : `through its "${term}" term`;
  const cause = share > 0.5 ? `, mostly ${how()}` : "";
  return [
    `The counterfactual starts with ${listed(changes)}.`,
    ...outcome,
    ...ending("original", candidate.original),
    ...ending("counterfactual", candidate.counterfactual),
    `On average ${verdictOn(candidate)} a step${cause}.`,
  ].join(" ");
}
