/** An explanation in words. */
import type { World } from "../../lib/contracts.ts";
import { listed } from "../../lib/words.ts";
import type { Candidate } from "../../search/problem.ts";

/** Enough decimals to show two digits of the gap between the sides, whatever the reward's unit. */
export function decimalsFor<S>({ criteria }: Candidate<S>): number {
  const exponent = Number(criteria.validity.toExponential().split("e")[1]);
  return Math.min(Math.max(2, 1 - exponent), 20);
}

/** One sentence on how the two trajectories differ, and on which the reward prefers. */
export function sentenceOn<S>(candidate: Candidate<S>, world: World<S>): string {
  const { original, counterfactual, criteria } = candidate;
  const sides = [original, counterfactual].map(({ transitions }) => transitions);
  let outcomes = sides.map(world.describe);
  // If both are described alike, name their actions too.
  if (outcomes[0] === outcomes[1]) {
    const names = sides.map((side) =>
      side.map(({ action }) => `"${world.environment.actions[action]}"`),
    );
    outcomes = outcomes.map((outcome, i) => `${outcome} by ${listed(names[i])}`);
  }
  const gap = criteria.validity.toFixed(decimalsFor(candidate));
  const verdict = `pays the counterfactual ${gap} ${criteria.realisticness > 0 ? "more" : "less"}`;
  return `Where the original ${outcomes[0]}, the counterfactual ${outcomes[1]}; on average the reward ${verdict}.`;
}
