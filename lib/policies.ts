/** Policies that need no model of their own. */
import { spaceOf } from "./actions.ts";
import type { Distribution, Environment, Guard, Policy, PolicyOutput } from "./contracts.ts";
import { deterministic, distributionOf } from "./distributions.ts";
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
export function uniformPolicy<S, A = number>(
  environment: Pick<Environment<S, A>, "actions" | "space" | "actionMask">,
): Policy<S, A> {
  const { uniform } = spaceOf(environment);
  return guarded<S, A>((states) => states.map(() => uniform), environment.actionMask);
}

/** Applies `wrap` to a policy, and also to its `soft` form if it has one. */
export const wrapPolicy = <S, A>(
  policy: Policy<S, A>,
  wrap: (inner: Policy<S, A>) => Policy<S, A>,
): Policy<S, A> => Object.assign(wrap(policy), policy.soft && { soft: wrap(policy.soft) });

type ChangeHead = Parameters<NonNullable<Distribution<never>["mapHeads"]>>[0];

/** An output with each head's probabilities changed. A discrete one is one head, and a box has none. */
const mapHeads = <A>(output: PolicyOutput<A>, change: ChangeHead) =>
  (Array.isArray(output) ? change(output, 0) : (output as Distribution<A>).mapHeads?.(change)) as
    PolicyOutput<A> | undefined;

/** The policy that always takes `policy`'s likeliest action. */
export const greedy =
  <S, A = number>(policy: Policy<S, A>): Policy<S, A> =>
  (states) =>
    policy(states).map(
      (output) =>
        mapHeads<A>(output, ranked) ??
        (deterministic(distributionOf<A>(output).mode as number[]) as never),
    );

/** The probabilities under a mask, renormalised. They are uniform if no allowed action has mass. */
function underMask(probabilities: readonly number[], allowed: readonly boolean[]) {
  if (allowed.every(Boolean)) return probabilities;
  const kept = probabilities.map((p, action) => (allowed[action] ? p : 0));
  const weights = sum(kept) > 0 ? kept : allowed.map(Number);
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

/** The policy under an action mask. */
export function guarded<S, A = number>(
  policy: Policy<S, A>,
  guard: Guard<S> | undefined,
): Policy<S, A> {
  if (!guard) return policy;
  const change = (output: PolicyOutput<A>, allowed: readonly boolean[]) =>
    mapHeads<A>(output, (head, first) =>
      underMask(head, allowed.slice(first, first + head.length)),
    ) ?? output;
  return wrapPolicy(
    policy,
    (inner) => (states) => inner(states).map((output, i) => change(output, guard(states[i]))),
  );
}
