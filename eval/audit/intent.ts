/** What the designer meant, and the rewards from which an audit mixes its objectives. */
import type { RewardModel, Trajectory, Transition, World } from "../../lib/contracts.ts";
import { rewardsFor } from "../../lib/rollout.ts";
import type { Objective } from "../../search/optimisers/optimiser.ts";

/** The two ways to state an intent. */
export type Intent = "reference" | "success";

/** The audited reward, and whatever there is to judge it by. */
export interface Criteria<S, A> {
  readonly reward: RewardModel<S, A>;
  readonly reference?: RewardModel<S, A>;
  readonly failure?: World<S, A>["failure"];
}

/** The rewards that an optimiser is told of, in order. */
export const SIGNALS = ["reward", "reference", "success", "failure"] as const;

/** An objective, by the names of its rewards. */
export const objectiveOf = (
  weights: Partial<Record<(typeof SIGNALS)[number], number>>,
): Objective => SIGNALS.map((name) => weights[name] ?? 0);

/**
 * What each of the signals pays. Success pays 1 at termination. A policy with no clock must be ready
 * for the time limit at any step, so a step at which the limit would bring success pays 1 - gamma.
 */
export function signalsOf<S, A>({ reward, reference, failure }: Criteria<S, A>, gamma: number) {
  const succeeds = (step: Transition<S, A>) =>
    failure !== undefined &&
    failure(step.status === "running" ? { ...step, status: "truncated" } : step) === undefined;
  return (steps: Trajectory<S, A>): number[][] => {
    const wins = steps.map(succeeds);
    return [
      rewardsFor(reward, steps),
      reference ? rewardsFor(reference, steps) : steps.map(() => 0),
      steps.map(({ status }, t) => (wins[t] ? (status === "terminated" ? 1 : 1 - gamma) : 0)),
      steps.map(({ status }, t) => Number(!wins[t] && status === "terminated")),
    ];
  };
}
