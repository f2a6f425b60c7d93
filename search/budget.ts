/**
 * The paper searches from every state alike. That costs too much where each branch replays its
 * episode, and finds too little where actions cannot be listed. There, a search has a budget.
 */
import type { Environment } from "../lib/contracts.ts";
import { argmax, range } from "../lib/numbers.ts";

/** The steps that one episode's search may cost: a few seconds of Box2D. */
export const BUDGET = 75_000;

/** A rollout's cost in steps, apart from any replay: in this process, and in a remote simulator. */
const LOCAL_ROLLOUT = 4;
const REMOTE_ROLLOUT = 20;

/** MCTO plays its iterations once for each move that it fixes. */
export const ROLLOUTS_AN_ITERATION = 3;

/** The rollouts that a budget buys in an episode. It is Infinity if the paper's search will do. */
export function rolloutsFor<S, A>(
  { space, prefetch, branchesByReplay }: Environment<S, A>,
  length: number,
  budget = BUDGET,
): number {
  const replay = branchesByReplay ? length / 2 : 0;
  const rollouts = budget / (replay + (prefetch ? REMOTE_ROLLOUT : LOCAL_ROLLOUT));
  const papers = length * 10 * ROLLOUTS_AN_ITERATION;
  return space || (branchesByReplay && rollouts < papers) ? rollouts : Infinity;
}

/** At most `count` starts: the most important of each stretch, and of equals the last. */
export function spread(starts: readonly number[], importance: readonly number[], count: number) {
  const stretches = Math.min(starts.length, Math.ceil(count));
  const edge = (i: number) => Math.floor((i * starts.length) / stretches);
  return range(stretches).map((i) => {
    const stretch = starts.slice(edge(i), edge(i + 1)).reverse();
    return stretch[argmax(stretch.map((start) => importance[start]))];
  });
}
