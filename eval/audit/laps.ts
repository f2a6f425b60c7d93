/** The loop that episodes are in when they reach the time limit. */
import type { Trajectory, World } from "../../lib/contracts.ts";
import { argmax, sum } from "../../lib/numbers.ts";
import { lastLapOf } from "../../search/optimisers/returns.ts";
import type { Measured } from "./behaviours.ts";

/** Steps `from` up to `to` of an episode. */
export interface Stretch {
  readonly episode: number;
  readonly from: number;
  readonly to: number;
}

/** The cycles in the second half of an episode: each is cut out as soon as a state recurs. */
function cyclesIn<S, A>({ key }: World<S, A>, steps: Trajectory<S, A>, episode: number) {
  const cycles: (Stretch & { name: string })[] = [];
  let seen = new Map<string, number>();
  for (let t = steps.length >> 1; t < steps.length; t++) {
    seen.set(key(steps[t].state), t);
    const from = seen.get(key(steps[t].next));
    if (from === undefined) continue;
    const name = steps
      .slice(from, t + 1)
      .map(({ action }) => String(action))
      .sort()
      .join(" ");
    cycles.push({ episode, from, to: t + 1, name });
    seen = new Map();
  }
  return cycles;
}

/** The commonest cycle's laps or, where states do not recur, each episode's last near-cycle; the shortest first. */
export function lapsOf<S, A>(
  world: World<S, A>,
  { episodes }: Measured<S, A>,
  chosen: readonly number[],
) {
  const cycles = chosen.flatMap((i) => cyclesIn(world, episodes[i], i));
  const steps = new Map<string, number>();
  for (const { name, from, to } of cycles) steps.set(name, (steps.get(name) ?? 0) + to - from);
  const commonest = [...steps.keys()][argmax([...steps.values()])];
  const isExact = sum([...steps.values()]) >= sum(chosen.map((i) => episodes[i].length)) / 8;
  const laps: Stretch[] = isExact
    ? cycles.filter(({ name }) => name === commonest)
    : chosen.map((i) => ({
        episode: i,
        from: lastLapOf(episodes[i], world.distance),
        to: episodes[i].length,
      }));
  return { laps: laps.sort((a, b) => a.to - a.from - (b.to - b.from)), isExact };
}
