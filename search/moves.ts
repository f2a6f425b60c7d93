/** What a counterfactual may do in a state, under the action mask and the question. */
import { allows, spaceOf } from "../lib/actions.ts";
import type { Environment, Trajectory, Transition } from "../lib/contracts.ts";
import { range } from "../lib/numbers.ts";
import type { Question } from "./question.ts";

/** An action, or one of the marks below. */
export type Move<A> = A | number;

/** The one move of a path that has terminated: a step in the absorbing state. */
export const WAIT = -1;
/** MCTO's terminal action, which ends a counterfactual where it stands. */
export const END = -2;
/** Where actions are too many to list, these stand for any action, and for any that deviates. */
export const ANY = -3;
export const OTHER = -4;

/** Whether a move stands for many actions, of which one is still to be drawn. */
export const isUndrawn = (move: unknown): boolean => move === ANY || move === OTHER;

/** A real-valued action deviates if it moves some dimension by this share of its range. */
export const LEAST_DEVIATION = 0.1;

/** The moves of one environment under one question. */
export function movesIn<S, A>(environment: Environment<S, A>, { whyNot, at, forbid }: Question<A>) {
  const space = spaceOf(environment);
  const isListed = space.kind === "discrete";
  const unforbidden = range(space.size).map((i) => !forbid?.includes(i));
  const listed = range(space.size).filter((i) => unforbidden[i]);

  /** The action mask, less what the question forbids. */
  const maskAt = (state: S) =>
    environment.actionMask?.(state).map((may, i) => may && unforbidden[i]) ?? unforbidden;

  /** Whether an action can be taken, and deviates from the one to avoid if there is one. */
  const fits = (action: A, mask: readonly boolean[], avoided?: A): boolean =>
    allows(space, mask, action) &&
    (avoided === undefined ||
      space.distance(action, avoided) > (space.bounds ? LEAST_DEVIATION : 0));

  /** The moves in a state. With `avoided`, only those that deviate from it. */
  function from(state: S, avoided?: A): readonly Move<A>[] {
    if (isListed && avoided === undefined && !environment.actionMask) return listed;
    const mask = maskAt(state);
    if (isListed) return listed.filter((action) => mask[action] && action !== avoided);
    // If any choice of the heads fits, then so does the one that is least like `avoided`.
    const opposite = space.encode(avoided ?? space.decode(listed)).map((x) => -x);
    if (!space.bounds && !fits(space.decode(opposite, mask), mask, avoided)) return [];
    return [avoided === undefined ? ANY : OTHER];
  }

  /** The moves with which a counterfactual may leave an episode at this step. */
  function openings({ state, action }: Transition<S, A>, start: number): readonly Move<A>[] {
    if (at !== undefined && start !== at) return [];
    if (whyNot === undefined) return from(state, action);
    return fits(whyNot, maskAt(state), action) ? [whyNot] : [];
  }

  /** The steps of an episode that have an opening. */
  const startsOf = (episode: Trajectory<S, A>) =>
    range(episode.length).filter((start) => openings(episode[start], start).length > 0);

  return { space, maskAt, fits, from, openings, startsOf };
}
