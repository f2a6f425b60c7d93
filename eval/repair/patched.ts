/** A reward with a patch applied. */
import type { RewardModel, Trajectory, Transition, World } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { countOf } from "../../lib/numbers.ts";
import { rewardsFor, trueReward } from "../../lib/rollout.ts";
import type { Clause } from "../../rules/condition.ts";
import { stepTests } from "../audit/step-features.ts";
import { type Patch, type PatchLine, withAnyTest } from "./patch.ts";

/** What one line of a patch acts on: a named part of the reward, or the steps where a clause holds. */
export type Target = { readonly term: string } | { readonly clause: Clause };

/** The reward that a world's `terms` are the parts of. */
export const ownReward = <S, A>(world: World<S, A>): RewardModel<S, A> =>
  world.reward ?? trueReward();

/** For a step, each target's value: what the part pays, or 1 if the clause holds. A patch is linear in these. */
export function valuesOfTargets<S, A>(world: World<S, A>, targets: readonly Target[]) {
  const clauses = targets.map((target) => ("clause" in target ? target.clause : []));
  const holds = stepTests(withAnyTest(world), clauses);
  const hasTerms = targets.some((target) => "term" in target);
  return (step: Transition<S, A>): number[] => {
    const terms = (hasTerms && world.terms?.(step.state, step.action, step.next)) || {};
    const held = holds(step);
    return targets.map((target, k) =>
      "term" in target ? countOf(terms, target.term) : Number(held[k]),
    );
  };
}

/** For some steps, each target's values. */
export function columnsOfTargets<S, A>(world: World<S, A>, targets: readonly Target[]) {
  const valuesOf = valuesOfTargets(world, targets);
  return (steps: Trajectory<S, A>): number[][] => {
    const rows = steps.map(valuesOf);
    return targets.map((_, k) => rows.map((row) => row[k]));
  };
}

/** What a line adds to the reward, for each unit of its target's value. */
export const weightOf = (line: PatchLine): number =>
  "term" in line ? line.factor - 1 : line.amount;

/** The reward, by default the world's own, plus each line's change in turn. */
export function patchedReward<S, A = number>(
  world: World<S, A>,
  patch: Patch,
  reward: RewardModel<S, A> = ownReward(world),
): RewardModel<S, A> {
  if (patch.length === 0) return reward;
  if (patch.some((line) => "term" in line) && !(world.terms && reward === ownReward(world)))
    throw new InputError(
      "the patch multiplies a part of the world's own reward, and this is another",
    );
  const valuesOf = valuesOfTargets(world, patch);
  const weights = patch.map(weightOf);
  const score = (batch: Trajectory<S, A>) =>
    rewardsFor(reward, batch).map((paid, t) =>
      valuesOf(batch[t]).reduce((total, value, k) => total + weights[k] * value, paid),
    );
  return { about: `${reward.about ?? "the given reward"}, patched`, of: "transitions", score };
}

/** The named parts of the world's own reward, once it is patched. What is added has no name. */
export function patchedTerms<S, A>({ terms }: World<S, A>, patch: Patch): World<S, A>["terms"] {
  const factors = new Map(
    patch.flatMap((line) => ("term" in line ? [[line.term, line.factor]] : [])),
  );
  if (!terms || factors.size === 0) return terms;
  return (...step) =>
    Object.fromEntries(
      Object.entries(terms(...step)).map(([name, paid]) => [name, paid * (factors.get(name) ?? 1)]),
    );
}
