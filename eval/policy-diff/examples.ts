/** Chooses the pairs of episodes that show a difference. */
import { spaceOf } from "../../lib/actions.ts";
import { range } from "../../lib/numbers.ts";
import { episodesOf } from "../returns.ts";
import { applies, type Region, shows } from "./regions.ts";
import type { EpisodePair, PolicyDiff } from "./result.ts";
import type { Setting, Start } from "./visits.ts";

const MOST_PAIRS = 20;

/** B's return less A's. */
export const gainOf = ({ outcomes: [a, b] }: Start): number => b.earned - a.earned;

/** A pair for each rule that has one, and then those whose returns lie furthest apart. */
export function examplesOf<S, A>(
  { world, policies, seed }: Setting<S, A>,
  starts: readonly Start[],
  regions: readonly Region[],
): Pick<PolicyDiff<S, A>, "episodes" | "artifacts"> {
  const parted = range(starts.length)
    .filter((i) => starts[i].partsAt !== undefined)
    .sort((i, j) => Math.abs(gainOf(starts[j])) - Math.abs(gainOf(starts[i])) || i - j);
  const ruleOf = new Map<number, number>();
  regions.forEach((region, rule) => {
    // Only where the episodes part are both in one state, so only there is a rule plain to see.
    const found = parted.find((i) => {
      const visit = starts[i].visits.find(({ step }) => step === starts[i].partsAt);
      return !ruleOf.has(i) && visit && shows(region.change, visit) && applies(region, visit);
    });
    if (found !== undefined) ruleOf.set(found, rule);
  });
  const chosen = [...new Set([...ruleOf.keys(), ...parted])].slice(0, MOST_PAIRS);
  const [a, b] = policies.map((policy) => episodesOf(world, policy, chosen, seed));
  const { show } = spaceOf(world.environment);
  const episodes = chosen.map((episode, k): EpisodePair => {
    const { partsAt = 0, outcomes } = starts[episode];
    const [ofA, ofB] = [a, b].map((side, i) => ({
      action: show(side[k][partsAt].action),
      return: outcomes[i].earned,
    }));
    return { episode, partsAt, a: ofA, b: ofB, rule: ruleOf.get(episode) };
  });
  return { episodes, artifacts: { a, b } };
}
