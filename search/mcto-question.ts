/** How a question changes MCTO. With no question, each of these is the paper's choice. */
import { sum } from "../lib/numbers.ts";
import type { Candidate, Problem } from "./problem.ts";
import { asksForGap, isAsked, shortfall } from "./question.ts";
import { backUp, backUpBest } from "./tree.ts";

/** Whether to prune unlikely actions, what a simulation is worth, and how that is backed up. */
export function strategyFor<S, A>({
  question,
  rollouts,
  objective: { weights, bounds },
}: Problem<S, A>) {
  /** The quality. A candidate without the reward gap that is asked for ranks below all that have it. */
  function merit({ original, criteria, quality, contrasts }: Candidate<S, A>): number {
    if (contrasts || !asksForGap(question)) return quality;
    const unit = bounds.validity[1] - bounds.validity[0] || question.leastDifference || 1;
    const missing = shortfall(question, original.rewards, criteria.realisticness);
    return quality - (sum(Object.values(weights)) || 1) * (1 + missing / unit);
  }
  // A question may ask for what the policy would never do, so nothing is pruned. Its answers may
  // be rare, so the maximum is backed up: a mean would hide one answer among many misses. Nor
  // would it tell a good action among many that are each tried once or twice, as under a budget.
  const isBest = asksForGap(question) || rollouts < Infinity;
  return { prunes: !isAsked(question), merit, backUp: isBest ? backUpBest : backUp };
}
