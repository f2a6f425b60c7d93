/** Questions, which narrow what counts as a counterfactual. Each part may stand alone. */
import * as v from "valibot";
import { indexOf, needDiscrete, spaceOf } from "../lib/actions.ts";
import type { Environment, Trajectory } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import { range, standardDeviation } from "../lib/numbers.ts";
import { check, finiteNumber, wholeNumber } from "../lib/schema.ts";
import { counted, digits, listed } from "../lib/words.ts";
import type { Bounds } from "./criteria.ts";
import { movesIn } from "./moves.ts";

/** What a counterfactual must be like. Once it is checked, it holds no names. */
export interface Question<A = number> {
  /** Its first action. */
  readonly whyNot?: A;
  /** The step where it leaves the original, from 0. */
  readonly at?: number;
  /** Whether its mean reward must be higher than the original's, or lower. */
  readonly only?: "better" | "worse";
  /** The least gap between the two mean rewards. */
  readonly leastDifference?: number;
  /** Discrete actions that it never takes, or options of a multi-discrete one. */
  readonly forbid?: readonly (number | Extract<A, string>)[];
}

type Named = number | string;

/** A question as a user asks it. A list may be written as text, with commas. */
export type Asked = Question<Named | readonly Named[]>;

/** Whether a checked question asks for anything. */
export const isAsked = (question: Question<unknown>): boolean =>
  Object.values(question).some((part) => part !== undefined);

/** Whether it constrains the reward gap, which is known only once a counterfactual is scored. */
export const asksForGap = ({ only, leastDifference }: Question<unknown>): boolean =>
  Boolean(only || leastDifference);

/** The question with its names read, unless no episode of this world could answer it. */
export function checkedQuestion<S, A>(given: unknown, environment: Environment<S, A>): Question<A> {
  const { horizon } = environment;
  // Whatever stands for an action is checked as it is looked up.
  const schema = v.strictObject({
    whyNot: v.optional(v.unknown()),
    at: v.optional(wholeNumber(0)),
    only: v.optional(v.picklist(["better", "worse"])),
    leastDifference: v.optional(finiteNumber(0)),
    forbid: v.optional(v.array(v.unknown()), []),
  });
  const { at, only, leastDifference, ...named } = check(schema, given ?? {});
  const { bounds, encode, labels, read } = spaceOf(environment);
  if (bounds && named.forbid.length > 0) needDiscrete(environment, "forbidding");
  const whyNot = named.whyNot === undefined ? undefined : read(named.whyNot);
  const indices = named.forbid.map((item) => indexOf(item, labels));
  const forbid = range(labels.length).filter((index) => indices.includes(index));

  const both = forbid.find((index) => whyNot !== undefined && encode(whyNot)[index]);
  if (both !== undefined)
    throw new InputError(`${JSON.stringify(labels[both])} is both asked for and forbidden`);
  if (forbid.length === labels.length) throw new InputError("every action is forbidden");
  if (at !== undefined && at >= horizon)
    throw new InputError(`no episode has a step ${at}: steps run from 0 to at most ${horizon - 1}`);
  return {
    whyNot,
    at,
    only,
    leastDifference: bounds ? leastDifference : leastDifference || undefined,
    forbid: forbid.length > 0 ? forbid : undefined,
  };
}

/** The allowed signs of the reward gap: the counterfactual's mean minus the original's. */
export const directions = ({ only }: Question<unknown>): readonly number[] =>
  only === undefined ? [1, -1] : [only === "better" ? 1 : -1];

/** Means closer than this, as a share of their size, differ by rounding alone. */
export const ROUNDING = 1e-12;

/** The largest gap from the mean of these rewards that may be rounding alone. */
export const roundingOf = (rewards: readonly number[]): number =>
  ROUNDING * rewards.reduce((most, reward) => Math.max(most, Math.abs(reward)), 0);

/** The gap in mean reward that a counterfactual must exceed, given the original's rewards. */
export const leastGap = (
  { leastDifference = 0 }: Question<unknown>,
  rewards: readonly number[],
): number => Math.max(roundingOf(rewards), leastDifference * (1 - ROUNDING));

/** How far a signed gap falls short of what is asked. It is negative if the gap will do. */
export const shortfall = (
  question: Question<unknown>,
  rewards: readonly number[],
  gap: number,
): number =>
  leastGap(question, rewards) - (question.only ? directions(question)[0] * gap : Math.abs(gap));

/**
 * In a box, nearly any action changes the reward a little. So unless a least difference is asked for,
 * it is a twentieth of the episode's spread of rewards, or of validity's upper bound if that is less.
 */
export const visibleGap = (rewards: readonly number[], { validity }: Bounds): number =>
  Math.min(standardDeviation(rewards), validity[1]) / 20;

/** Why an episode can have no counterfactual at all, if that is plain without a search. */
export function obstacleTo<S, A>(
  question: Question<A>,
  environment: Environment<S, A>,
  episode: Trajectory<S, A>,
): string | undefined {
  const { whyNot, at } = question;
  const { space, startsOf } = movesIn(environment, question);
  if (episode.length === 0) return "the episode has no steps";
  if (!space.bounds && space.size < 2)
    return "the world has a single action, so nothing else can be done";
  if (at !== undefined && at >= episode.length)
    return `the episode has ${counted(episode.length, "step")}, from 0, so no step ${at}`;
  if (startsOf(episode).length > 0) return undefined;
  const taken = JSON.stringify(space.show(whyNot ?? episode[at ?? 0].action));
  const when = at === undefined ? "at every step" : `at step ${at}`;
  if (environment.actionMask || (whyNot === undefined && environment.space))
    return `${when}, every action but the agent's own is masked or ruled out`;
  return whyNot === undefined
    ? `the agent took ${taken} ${when}, and every other action is forbidden`
    : `the agent did take ${taken}${space.bounds ? ", or nearly," : ""} ${when}`;
}

/** What an answer does, as a verb phrase: "takes "up" at step 3 and raises the mean reward". */
export function demandOf<S, A>(question: Question<A>, environment: Environment<S, A>): string {
  const { whyNot, at, only, leastDifference, forbid } = question;
  const { show, bounds, labels } = spaceOf(environment);
  const quoted = (index: unknown) => JSON.stringify(labels[index as number]);
  const opening = whyNot === undefined ? "starts" : `starts with ${JSON.stringify(show(whyNot))}`;
  const verb = only === undefined ? "changes" : only === "better" ? "raises" : "lowers";
  const least = leastDifference && bounds ? digits(leastDifference) : leastDifference;
  return listed([
    ...(at === undefined ? (whyNot === undefined ? [] : [opening]) : [`${opening} at step ${at}`]),
    ...(forbid ? [`never takes ${forbid.map(quoted).join(" or ")}`] : []),
    `${verb} the mean reward${least ? ` by at least ${least}` : ""}`,
  ]);
}
