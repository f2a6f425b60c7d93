/** Questions, which narrow what counts as a counterfactual. Each part may stand alone. */
import * as v from "valibot";
import type { Environment, Trajectory } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import { range } from "../lib/numbers.ts";
import { check, finiteNumber, wholeNumber } from "../lib/schema.ts";
import { counted, listed } from "../lib/words.ts";

/** What a counterfactual must be like. Once it is checked, its actions are indices. */
export interface Question<Action = number> {
  /** Its first action. */
  readonly whyNot?: Action;
  /** The step where it leaves the original, from 0. */
  readonly at?: number;
  /** Whether its mean reward must be higher than the original's, or lower. */
  readonly only?: "better" | "worse";
  /** The least gap between the two mean rewards. */
  readonly leastDifference?: number;
  /** Actions that it never takes. */
  readonly forbid?: readonly Action[];
}

/** Whether a checked question asks for anything. */
export const isAsked = (question: Question): boolean =>
  Object.values(question).some((part) => part !== undefined);

/** Whether it constrains the reward gap, which is known only once a counterfactual is scored. */
export const asksForGap = ({ only, leastDifference }: Question): boolean =>
  Boolean(only || leastDifference);

/** An action's index, from its name or its index. A name that reads as an index is a name. */
function indexOf(action: number | string, names: readonly string[]): number {
  const named = names.findIndex((name) => name === action);
  const index = named >= 0 ? named : names.findIndex((_, i) => String(i) === String(action));
  if (index >= 0) return index;
  const known = names.map((name, i) => `${JSON.stringify(name)} (${i})`);
  throw new InputError(`there is no action ${JSON.stringify(action)}, only ${listed(known)}`);
}

/** The question with its actions as indices, unless no episode of this world could answer it. */
export function checkedQuestion<S>(given: unknown, { actions, horizon }: Environment<S>): Question {
  const action = v.union([v.number(), v.string()]);
  const schema = v.strictObject({
    whyNot: v.optional(action),
    at: v.optional(wholeNumber(0)),
    only: v.optional(v.picklist(["better", "worse"])),
    leastDifference: v.optional(finiteNumber(0)),
    forbid: v.optional(v.array(action), []),
  });
  const { at, only, leastDifference, ...named } = check(schema, given ?? {});
  const whyNot = named.whyNot === undefined ? undefined : indexOf(named.whyNot, actions);
  const indices = named.forbid.map((item) => indexOf(item, actions));
  const forbid = range(actions.length).filter((index) => indices.includes(index));

  if (whyNot !== undefined && forbid.includes(whyNot))
    throw new InputError(`${JSON.stringify(actions[whyNot])} is both asked for and forbidden`);
  if (forbid.length === actions.length) throw new InputError("every action is forbidden");
  if (at !== undefined && at >= horizon)
    throw new InputError(`no episode has a step ${at}: steps run from 0 to at most ${horizon - 1}`);
  return {
    whyNot,
    at,
    only,
    leastDifference: leastDifference || undefined,
    forbid: forbid.length > 0 ? forbid : undefined,
  };
}

/** The actions that a counterfactual may take. */
export const allowedActions = <S>({ forbid }: Question, { actions }: Environment<S>): number[] =>
  range(actions.length).filter((action) => !forbid?.includes(action));

/** The actions with which a counterfactual may leave the episode at step `start`. */
export function openings<S>(
  { whyNot, at }: Question,
  allowed: readonly number[],
  episode: Trajectory<S>,
  start: number,
): number[] {
  if (at !== undefined && start !== at) return [];
  return allowed.filter(
    (action) => action !== episode[start].action && (whyNot === undefined || action === whyNot),
  );
}

/** The allowed signs of the reward gap: the counterfactual's mean minus the original's. */
export const directions = ({ only }: Question): readonly number[] =>
  only === undefined ? [1, -1] : [only === "better" ? 1 : -1];

/** Means closer than this, as a share of their size, differ by rounding alone. */
export const ROUNDING = 1e-12;

/** The largest gap from the mean of these rewards that may be rounding alone. */
export const roundingOf = (rewards: readonly number[]): number =>
  ROUNDING * rewards.reduce((most, reward) => Math.max(most, Math.abs(reward)), 0);

/** The gap in mean reward that a counterfactual must exceed, given the original's rewards. */
export const leastGap = ({ leastDifference = 0 }: Question, rewards: readonly number[]): number =>
  Math.max(roundingOf(rewards), leastDifference * (1 - ROUNDING));

/** How far a signed gap falls short of what is asked. It is negative if the gap will do. */
export const shortfall = (question: Question, rewards: readonly number[], gap: number): number =>
  leastGap(question, rewards) - (question.only ? directions(question)[0] * gap : Math.abs(gap));

/** Why an episode can have no counterfactual at all, if that is plain without a search. */
export function obstacleTo<S>(
  question: Question,
  environment: Environment<S>,
  episode: Trajectory<S>,
): string | undefined {
  const { whyNot, at } = question;
  if (episode.length === 0) return "the episode has no steps";
  if (environment.actions.length < 2)
    return "the world has a single action, so nothing else can be done";
  if (at !== undefined && at >= episode.length)
    return `the episode has ${counted(episode.length, "step")}, from 0, so no step ${at}`;
  const allowed = allowedActions(question, environment);
  if (episode.some((_, start) => openings(question, allowed, episode, start).length > 0))
    return undefined;
  const taken = JSON.stringify(environment.actions[episode[at ?? 0].action]);
  const when = at === undefined ? "at every step" : `at step ${at}`;
  return whyNot === undefined
    ? `the agent took ${taken} ${when}, and every other action is forbidden`
    : `the agent did take ${taken} ${when}`;
}

/** What an answer does, as a verb phrase: "takes "up" at step 3 and raises the mean reward". */
export function demandOf(question: Question, names: readonly string[]): string {
  const { whyNot, at, only, leastDifference, forbid } = question;
  const quoted = (action: number) => JSON.stringify(names[action]);
  const opening = whyNot === undefined ? "starts" : `starts with ${quoted(whyNot)}`;
  const verb = only === undefined ? "changes" : only === "better" ? "raises" : "lowers";
  return listed([
    ...(at === undefined ? (whyNot === undefined ? [] : [opening]) : [`${opening} at step ${at}`]),
    ...(forbid ? [`never takes ${forbid.map(quoted).join(" or ")}`] : []),
    `${verb} the mean reward${leastDifference ? ` by at least ${leastDifference}` : ""}`,
  ]);
}
