/** Where on a grid a reward pays. */
import ndarray from "ndarray";
import ops from "ndarray-ops";
import type { Grid, RewardModel, World } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { act, rewardsFor } from "../../lib/rollout.ts";

/**
 * By row and column, the mean reward for a step that ends in that cell, over every action from
 * every placement of the agent in each of `states`. It is null where no step ends.
 */
export function rewardMap<S>(
  { environment, grid }: Pick<World<S>, "environment"> & { readonly grid: Grid<S> },
  reward: RewardModel<S>,
  states: readonly S[],
): (number | null)[][] {
  const { rows, columns } = grid;
  const blank = () => ndarray(new Float64Array(rows * columns), [rows, columns]);
  const [totals, counts, means] = [blank(), blank(), blank()];
  for (const state of states) {
    const steps = grid
      .placements(state)
      .flatMap((placed) =>
        environment.actions.map((_, action) => act(environment, placed, action)),
      );
    rewardsFor(reward, steps).forEach((paid, i) => {
      const [row, column] = grid.placeOf(steps[i].next);
      totals.set(row, column, totals.get(row, column) + paid);
      counts.set(row, column, counts.get(row, column) + 1);
    });
  }
  ops.div(means, totals, counts);
  return range(rows).map((row) =>
    range(columns).map((column) => (counts.get(row, column) > 0 ? means.get(row, column) : null)),
  );
}
