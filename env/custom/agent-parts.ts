/** A world's `policy` and `reward`, which its author writes for one state or step, made to take batches. */
import type { Policy, RewardModel, Status } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { isDistribution } from "../../lib/policies.ts";

/** Gives an action's name or index, or each action's probability. */
export type PolicyPart<S> = (state: S) => number | string | ArrayLike<number>;

/** The reward to explain or audit, where `step` gives the true one. */
export type RewardPart<S> = (
  state: S,
  action: number,
  next: S,
  done: boolean,
  status: Status,
) => number;

/** `isBatched` tells the result from a `PolicyPart`, since a module may export either. */
export function policyFrom<S>(choose: PolicyPart<S>, actions: readonly string[]): Policy<S> {
  const probabilitiesIn = (state: S) => {
    const answer = choose(state);
    const row =
      typeof answer === "object" && answer !== null
        ? Array.from(answer)
        : actions.map((name, action) => Number(answer === action || answer === name));
    if (isDistribution(row, actions.length)) return row;
    throw new InputError(
      `the world's policy gave ${JSON.stringify(answer)}, not an action, nor ${actions.length} probabilities that add up to 1`,
    );
  };
  return Object.assign((states: readonly S[]) => states.map(probabilitiesIn), { isBatched: true });
}

export const rewardFrom = <S>(reward: RewardPart<S>): RewardModel<S> => ({
  about: "the reward that the world's module exports",
  of: "transitions",
  score: (batch) =>
    batch.map(({ state, action, next, status }) =>
      reward(state, action, next, status !== "running", status),
    ),
});
