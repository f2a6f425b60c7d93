/** What a difference does to the return. */
import { spaceOf } from "../../lib/actions.ts";
import type { Policy, Work } from "../../lib/contracts.ts";
import { mean, range } from "../../lib/numbers.ts";
import { guarded } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { returnOf } from "../../lib/rollout.ts";
import { fires } from "../../rules/rule-set.ts";
import { bootstrap, type Estimate } from "../estimates.ts";
import { episodesOf } from "../returns.ts";
import { measure } from "./quantities.ts";
import { applies, hasRoom, type Region } from "./regions.ts";
import type { Setting, Start } from "./visits.ts";

/** The mean of one difference for each start, with its bootstrap interval. */
export const pairedMean = (differences: readonly number[], seed: number): Estimate =>
  bootstrap(differences, mean, new Random(seed).fork("interval"), 1000);

/** A, but with B's action wherever the rule applies. */
function spliced<S, A>(
  { world, policies }: Setting<S, A>,
  { change, clause }: Region,
): Policy<S, A> {
  const [a, b] = policies.map((policy) => guarded(policy, world.environment.actionMask));
  const quantitiesIn = measure(spaceOf(world.environment));
  return (states) => {
    const outputs = [...a(states)];
    const inside = range(states.length).filter((i) =>
      fires("dnf", clause, world.features.of(states[i])),
    );
    const others = inside.length > 0 ? b(inside.map((i) => states[i])) : [];
    inside.forEach((i, k) => {
      const answers = { a: quantitiesIn(outputs[i]), b: quantitiesIn(others[k]) };
      if (hasRoom(change, answers)) outputs[i] = others[k];
    });
    return outputs;
  };
}

/** For one rule, starts are played again in rounds, until they have taken so many steps. */
const [STARTS_IN_ROUND, ENOUGH_STEPS] = [50, 15_000];

/** How much more A earns with B's action wherever the rule applies, on the first `starts` starts. */
export function* effectOf<S, A>(
  setting: Setting<S, A>,
  region: Region,
  starts: readonly Start[],
): Work<Estimate & { starts: number }> {
  const { world, seed } = setting;
  const policy = spliced(setting, region);
  // An episode of A that never meets the rule would be played just as it was.
  const waiting = range(starts.length).filter((i) =>
    starts[i].visits.some((visit) => visit.side === 0 && visit.gap > 0 && applies(region, visit)),
  );
  const gains = starts.map(() => 0);
  for (let steps = 0; waiting.length > 0 && steps < ENOUGH_STEPS;) {
    const indices = waiting.splice(0, STARTS_IN_ROUND);
    episodesOf(world, policy, indices, seed).forEach((episode, k) => {
      gains[indices[k]] = returnOf(episode) - starts[indices[k]].outcomes[0].earned;
      steps += episode.length;
    });
    yield { done: Math.min(steps, ENOUGH_STEPS), total: ENOUGH_STEPS };
  }
  const played = gains.slice(0, waiting.at(0));
  return { ...pairedMean(played, seed), starts: played.length };
}
