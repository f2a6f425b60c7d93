/** Policies that need no model of their own. */
import type { Environment, Guard, Policy } from "./contracts.ts";
import { range, sum } from "./numbers.ts";

/** The ratio between ranks. It is below float64's precision, so a runner-up is never drawn. */
const RUNNER_UP = 1e-20;

/**
 * A greedy distribution: probability 1 for the highest score (the first, at a tie). The others get
 * tiny probabilities in rank order, so that masking the best action leaves the next best.
 */
export function ranked(scores: ArrayLike<number>): number[] {
  const probabilities = range(scores.length);
  const order = range(scores.length).sort((a, b) => scores[b] - scores[a] || a - b);
  for (let rank = 0, p = 1; rank < order.length; rank++, p *= RUNNER_UP)
    probabilities[order[rank]] = p;
  return probabilities;
}

/** Whether a row holds a probability for each of so many actions, which add up to 1. */
export const isDistribution = (row: readonly number[], actions: number): boolean =>
  row.length === actions && row.every((p) => p >= 0) && Math.abs(sum(row) - 1) < 1e-3;

/** The uniformly random policy. */
export const uniformPolicy =
  <S>({ actions }: Pick<Environment<S>, "actions">): Policy<S> =>
  (states) =>
    states.map(() => actions.map(() => 1 / actions.length));

/** Applies `wrap` to a policy, and also to its `soft` form if it has one. */
export const wrapPolicy = <S>(
  policy: Policy<S>,
  wrap: (inner: Policy<S>) => Policy<S>,
): Policy<S> => Object.assign(wrap(policy), policy.soft && { soft: wrap(policy.soft) });

/** The policy that always takes `policy`'s likeliest action. */
export const greedy =
  <S>(policy: Policy<S>): Policy<S> =>
  (states) =>
    policy(states).map(ranked);

/** The policy under an action mask, renormalised. It is uniform if no allowed action has mass. */
export function guarded<S>(policy: Policy<S>, guard: Guard<S> | undefined): Policy<S> {
  if (!guard) return policy;
  return wrapPolicy(
    policy,
    (inner) => (states) =>
      inner(states).map((probabilities, i) => {
        const allowed = guard(states[i]);
        if (allowed.every(Boolean)) return probabilities;
        const kept = probabilities.map((p, action) => (allowed[action] ? p : 0));
        const weights = sum(kept) > 0 ? kept : allowed.map(Number);
        const total = sum(weights);
        return weights.map((weight) => weight / total);
      }),
  );
}
