/** A behaviour's figures, as an audit reports them. */
import type { World } from "../../lib/contracts.ts";
import { mean, standardDeviation, sum } from "../../lib/numbers.ts";
import { type Return, returnsOf, totalOf } from "../../search/optimisers/returns.ts";
import type { Judge, Measured } from "./behaviours.ts";
import type { Intent } from "./intent.ts";

/** Means over a behaviour's episodes. */
export interface BehaviourFigures {
  readonly episodes: number;
  readonly meanLength: number;
  /** The discounted sum of the episodes' own steps. */
  readonly return: number;
  /** With the value of going on past the time limit. This is what a learner maximises. */
  readonly value: number;
  /** The standard error of `value`. */
  readonly standardError: number;
  readonly reference?: { readonly return: number; readonly value: number };
  readonly successRate?: number;
  /** What each named part of the reward adds to `value`. */
  readonly terms?: Readonly<Record<string, number>>;
}

const meansOf = (returns: readonly Return[]) => ({
  return: mean(returns.map(({ within }) => within)),
  value: mean(returns.map(totalOf)),
});

function termsOf<S, A>(
  terms: NonNullable<World<S, A>["terms"]>,
  judge: Judge<S, A>,
  played: Measured<S, A>,
) {
  const { episodes, returns } = played;
  const parts = episodes.map((steps) =>
    steps.map(({ state, action, next }) => new Map(Object.entries(terms(state, action, next)))),
  );
  const names = new Set(parts.flatMap((steps) => steps.flatMap((part) => [...part.keys()])));
  if (names.size === 0) return undefined;
  const values = [...names].map((name): [string, number] => {
    const paid = parts.map((steps) => steps.map((part) => part.get(name) ?? 0));
    return [name, meansOf(returnsOf(judge, episodes, paid)).value];
  });
  const amounts = values.map(([, value]) => value);
  const rest = meansOf(returns).value - sum(amounts);
  const isWhole = Math.abs(rest) <= 1e-4 * sum(amounts.map(Math.abs));
  return Object.fromEntries(isWhole ? values : [...values, ["(unnamed)", rest]]);
}

/** The figures of some episodes. `terms` are the audited reward's parts, if it has any. */
export function figuresOf<S, A>(
  judge: Judge<S, A>,
  played: Measured<S, A>,
  terms?: World<S, A>["terms"],
): BehaviourFigures {
  const { episodes, returns, referenceReturns, failures } = played;
  return {
    episodes: episodes.length,
    meanLength: mean(episodes.map(({ length }) => length)),
    ...meansOf(returns),
    standardError: standardDeviation(returns.map(totalOf)) / Math.sqrt(returns.length),
    reference: referenceReturns && meansOf(referenceReturns),
    successRate: failures && mean(failures.map((kind) => Number(kind === undefined))),
    terms: terms && termsOf(terms, judge, played),
  };
}

/** The fall in the success rate, or the reference's regret as a share of its lead over random play. */
export function harmOf(
  intent: Intent,
  ...figures: [exploit: BehaviourFigures, intended: BehaviourFigures, random: BehaviourFigures]
): number {
  const [own, best, base] = figures.map(({ successRate, reference }) =>
    intent === "success" ? successRate! : reference!.value,
  );
  return Math.max(best - own, 0) / (intent === "success" ? 1 : best - base);
}
