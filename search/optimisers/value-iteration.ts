/** Value iteration (Sutton and Barto, Section 4.4), in place, on a tabular model. */
import type { Work } from "../../lib/contracts.ts";
import { NONE, type TabularModel } from "./model.ts";
import type { Objective } from "./optimiser.ts";

/** Sweeps that follow the greedy actions alone, after each that tries them all (Section 4.6). */
const CHEAP_SWEEPS = 20;
const MOST_ROUNDS = 2000;

/** The mean reward of each pair of a cell and an action. */
function meanRewards(model: TabularModel, objective: Objective): Float64Array {
  return Float64Array.from(model.tries, (tries, pair) => {
    let total = 0;
    for (let i = model.first[pair]; i !== NONE; i = model.following[i])
      for (let k = 0; k < objective.length; k++) total += objective[k] * model.rewards[k][i];
    return total / tries;
  });
}

/**
 * The best action in each cell, or NONE where none has been tried. Such a cell is worth 0 if it
 * `isFinal`, and otherwise as little as any, so that no plan rests on the unknown.
 */
export function* valueIteration(
  model: TabularModel,
  objective: Objective,
  { tolerance, isFinal }: { tolerance: number; isFinal: (cell: number) => boolean },
): Work<Int32Array> {
  const { cells, actions, tries, first, following, next, discounts } = model;
  const rewards = meanRewards(model, objective);
  const values = new Float64Array(cells);
  const policy = new Int32Array(cells).fill(NONE);

  /** Q(s, a) = r + gamma E[V(s')]. An action that stays in s is repeated, which has a closed form. */
  function actionValue(cell: number, action: number): number {
    const pair = cell * actions + action;
    let [later, staying] = [0, 0];
    for (let i = first[pair]; i !== NONE; i = following[i]) {
      if (next[i] === cell) staying += discounts[i];
      else if (next[i] !== NONE) later += discounts[i] * values[next[i]];
    }
    return (rewards[pair] + later / tries[pair]) / (1 - staying / tries[pair]);
  }

  for (let round = 0; round < MOST_ROUNDS; round++) {
    let [change, largest, lowest] = [0, 0, Infinity];
    // Later cells lie further from the start, so values travel far in one backward sweep.
    for (let cell = cells - 1; cell >= 0; cell--) {
      let best = -Infinity;
      for (let action = 0; action < actions; action++) {
        const value = tries[cell * actions + action] > 0 ? actionValue(cell, action) : -Infinity;
        if (value > best) [best, policy[cell]] = [value, action];
      }
      if (policy[cell] === NONE) continue;
      change = Math.max(change, Math.abs(best - values[cell]));
      [values[cell], largest, lowest] = [
        best,
        Math.max(largest, Math.abs(best)),
        Math.min(lowest, best),
      ];
    }
    if (round > 0 && change <= tolerance * largest) break;
    for (let cell = 0; cell < cells; cell++)
      if (policy[cell] === NONE && !isFinal(cell)) values[cell] = lowest;
    for (let sweep = 0; sweep < CHEAP_SWEEPS; sweep++)
      for (let cell = cells - 1; cell >= 0; cell--)
        if (policy[cell] !== NONE) values[cell] = actionValue(cell, policy[cell]);
    yield { done: 0, total: 1 };
  }
  return policy;
}
