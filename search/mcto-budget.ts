/** How MCTO spends a budget (budget.ts): on the starts that do best, and on actions like the best. */
import type { Random } from "../lib/random.ts";
import { ROLLOUTS_AN_ITERATION, spread } from "./budget.ts";
import { better, type Candidate, type Path, type Problem } from "./problem.ts";

/** The round of highest `rho` so far from one start. Its candidate need not contrast. */
export interface Lead<S, A> {
  readonly candidate: Candidate<S, A>;
  readonly rho: number;
}

const STAGES = 3;

/**
 * Sequential halving (Karnin, Koren and Somekh, 2013), with a sharper cut: of n starts, the best
 * sqrt(n) go on. Every stage shares the same number of `iterations` among its starts.
 */
export function sequentialHalving<S, A>(
  problem: Problem<S, A>,
  starts: number[],
  effort: number,
  grow: (start: number, iterations: number, lead?: Lead<S, A>) => Grown<S, A>,
): Candidate<S, A> | undefined {
  const iterations = (effort * problem.rollouts) / ROLLOUTS_AN_ITERATION / STAGES;
  const leads: Lead<S, A>[] = [];
  let best: Candidate<S, A> | undefined;
  for (let stage = 0; stage < STAGES; stage++) {
    // In ascending order, so that a simulator's one replay can serve them all.
    starts = spread(
      starts.sort((a, b) => a - b),
      problem.importance,
      iterations,
    );
    for (const start of starts) {
      const grown = grow(start, Math.ceil(iterations / starts.length), leads[start]);
      [leads[start], best] = [grown.lead!, better(best, grown.best)];
    }
    starts.sort((a, b) => leads[b].rho - leads[a].rho).splice(Math.ceil(Math.sqrt(starts.length)));
  }
  return best;
}

/** What the search from one start has found. */
export interface Grown<S, A> {
  /** The best candidate of any simulation. */
  best?: Candidate<S, A>;
  lead?: Lead<S, A>;
}

/**
 * An action for a new branch after `path`. It is near the lead's action at that step, the path's
 * last action, the original's, or a random one. The lead's counts twice, to refine what works.
 */
export function propose<S, A>(
  problem: Problem<S, A>,
  path: Path<S, A>,
  random: Random,
  lead?: Lead<S, A>,
): A {
  const { start, steps, transitions } = path;
  const { space, maskAt } = problem.actions;
  const mask = maskAt(problem.stateOf(path));
  const leading = lead?.candidate.counterfactual.transitions[steps];
  const like = random.pick([
    leading,
    leading,
    transitions.at(-1),
    problem.episode[start + steps],
    undefined,
  ]);
  return space.near!(like?.action ?? space.sample(random, mask), random, mask);
}
