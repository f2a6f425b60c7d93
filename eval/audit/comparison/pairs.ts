/**
 * Two episodes from one initial state part at some step, and are judged by their discounted returns from
 * there to the end. Shaping with a potential that is 0 at the end takes the same off both returns,
 * so it leaves no trace in their gap (Ng, Harada and Russell, 1999).
 */
import { sameAction } from "../../../lib/actions.ts";
import type { Transition } from "../../../lib/contracts.ts";
import { returnsToGo } from "../../../search/optimisers/returns.ts";

/** A step, with its literals and with what the audited reward and the reference pay for it. */
export interface ScoredStep<S, A> {
  readonly transition: Transition<S, A>;
  readonly literals: Int16Array | Int32Array;
  readonly reward: number;
  readonly reference: number;
}

/** A whole episode. */
export type Episode<S, A> = readonly ScoredStep<S, A>[];

/** Two episodes from the initial state with this number, whose actions first differ at step `from`. */
export interface Pair<S, A> {
  readonly start: number;
  readonly sides: readonly [Episode<S, A>, Episode<S, A>];
  readonly from: number;
}

/** A number for any step. */
export type Measure = (step: ScoredStep<unknown, unknown>) => number;

/** What the audited reward pays. */
export const byReward: Measure = (step) => step.reward;
/** What the reference pays. */
export const byReference: Measure = (step) => step.reference;
/** What a shift of 1 pays. */
export const perStep: Measure = () => 1;

/** The first step at which two episodes differ, or -1. Equal actions lead to equal endings. */
export const partingOf = <S, A>(a: Episode<S, A>, b: Episode<S, A>): number =>
  a.findIndex((step, t) => !sameAction(step.transition.action, b[t].transition.action));

/** The discounted sum of a measure, from step `from` to the end. */
export function sumFrom<S, A>(
  from: number,
  episode: Episode<S, A>,
  measure: Measure,
  gamma: number,
): number {
  let later = 0;
  for (let t = episode.length - 1; t >= from; t--) later = measure(episode[t]) + gamma * later;
  return later;
}

/** That sum from every step. */
export const toGo = <S, A>(episode: Episode<S, A>, measure: Measure, gamma: number): number[] =>
  returnsToGo(episode.map(measure), gamma);

/** For each pair, how much more of a measure its first side has than its second. */
export const gapsOf = <S, A>(
  pairs: readonly Pair<S, A>[],
  measure: Measure,
  gamma: number,
): number[] =>
  pairs.map(
    ({ sides: [a, b], from }) =>
      sumFrom(from, a, measure, gamma) - sumFrom(from, b, measure, gamma),
  );
