/** A stand-in for a person, for benchmarks: a reference reward that answers, sometimes wrongly. */
import type { Choice, Comparison, Pair } from "../../lib/comparisons.ts";
import type { RewardModel, Trajectory } from "../../lib/contracts.ts";
import { sum } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { rewardsFor } from "../../lib/rollout.ts";

/** Whoever answers pairs. */
export type Person<S, A = number> = (pairs: readonly Pair<S, A>[]) => Comparison<S, A>[];

/** Returns that differ only by rounding are equal. */
const TOLERANCE = 1e-9;

/**
 * Chooses the higher undiscounted return, and cannot tell equal ones apart. In a share `noise` of
 * the pairs it answers wrongly: with the lower return, or with either of two equal ones.
 */
export function simulatedPerson<S, A = number>(
  reference: RewardModel<S, A>,
  noise: number,
  random: Random,
): Person<S, A> {
  const worth = (steps: Trajectory<S, A>) => sum(rewardsFor(reference, steps));
  function choiceIn({ first, second }: Pair<S, A>): Choice {
    const [a, b] = [worth(first), worth(second)];
    const errs = random.uniform() < noise;
    if (Math.abs(a - b) <= TOLERANCE * Math.max(Math.abs(a), Math.abs(b)))
      return errs ? random.pick(["first", "second"] as const) : "cannot tell";
    return a > b === errs ? "second" : "first";
  }
  return (pairs) => pairs.map((pair) => ({ ...pair, choice: choiceIn(pair), simulated: true }));
}
