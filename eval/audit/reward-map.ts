/** Where on a grid a reward pays. */
import type { Grid, RewardModel, World } from "../../lib/contracts.ts";
import { mean, range } from "../../lib/numbers.ts";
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
  const cells = range(grid.rows).map(() => range(grid.columns).map((): number[] => []));
  for (const state of states) {
    const steps = grid
      .placements(state)
      .flatMap((placed) =>
        environment.actions.map((_, action) => act(environment, placed, action)),
      );
    rewardsFor(reward, steps).forEach((paid, i) => {
      const [row, column] = grid.placeOf(steps[i].next);
      cells[row][column].push(paid);
    });
  }
  return cells.map((row) => row.map((paid) => (paid.length > 0 ? mean(paid) : null)));
}
