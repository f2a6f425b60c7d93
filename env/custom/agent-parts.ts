/** A world's `policy` and `reward`, which its author writes for one state or step, made to take batches. */
import { spaceOf } from "../../lib/actions.ts";
import type { ActionSpace, Environment, Policy, PolicyOutput } from "../../lib/contracts.ts";
import type { RewardModel, Status } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { guarded, isDistribution } from "../../lib/policies.ts";

/** Gives an action's name or index, or each action's probability; in other spaces, the action. */
export type PolicyPart<S> = (state: S) => number | string | ArrayLike<number>;

/** The reward to explain or audit, where `step` gives the true one. */
export type RewardPart<S, A> = (
  state: S,
  action: A,
  next: S,
  done: boolean,
  status: Status,
) => number;

/** What a policy's answer means in each kind of space. A box clips it, as Gymnasium's do. */
function outputOf<A>(answer: ReturnType<PolicyPart<never>>, space: ActionSpace<A>) {
  const list =
    typeof answer === "object" && answer !== null ? Array.from<number>(answer) : undefined;
  if (space.kind !== "discrete") {
    const action = (list ?? answer) as A;
    const isClipped = list?.length === space.size && list.every(Number.isFinite);
    const taken = isClipped ? space.clip(action) : action;
    blame("the world's policy", () => space.check(taken));
    return space.certainly(taken);
  }
  const row = list ?? space.heads![0].map((name, i) => Number(answer === i || answer === name));
  if (isDistribution(row, space.size)) return row as readonly number[] as PolicyOutput<A>;
  throw new InputError(
    `the world's policy gave ${JSON.stringify(answer)}, not an action, nor ${space.size} probabilities that add up to 1`,
  );
}

/** `isBatched` tells the result from a `PolicyPart`, since a module may export either. */
export function policyFrom<S, A>(choose: PolicyPart<S>, environment: Environment<S, A>) {
  const space = spaceOf(environment);
  const policy: Policy<S, A> = (states) => states.map((state) => outputOf(choose(state), space));
  return Object.assign(guarded(policy, environment.actionMask), { isBatched: true });
}

export const rewardFrom = <S, A>(reward: RewardPart<S, A>): RewardModel<S, A> => ({
  about: "the reward that the world's module exports",
  of: "transitions",
  score: (batch) =>
    batch.map(({ state, action, next, status }) =>
      reward(state, action, next, status !== "running", status),
    ),
});
