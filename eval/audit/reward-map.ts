/** Where on a grid a reward pays. */
import { spaceOf } from "../../lib/actions.ts";
import type { Grid, RewardModel, World } from "../../lib/contracts.ts";
import { mean, range } from "../../lib/numbers.ts";
import { act, rewardsFor } from "../../lib/rollout.ts";
import { actionGrid } from "../../search/optimisers/action-grid.ts";

/**
 * By row and column, the mean reward for a step that ends in that cell, over every allowed action from
 * every placement of the agent in each of `states`. It is null where no step ends.
 */
export function rewardMap<S, A = number>(
  { environment, grid }: Pick<World<S, A>, "environment"> & { readonly grid: Grid<S> },
  reward: RewardModel<S, A>,
  states: readonly S[],
): (number | null)[][] {
  const { actions, allowedBy } = actionGrid(spaceOf(environment));
  const cells = range(grid.rows).map(() => range(grid.columns).map((): number[] => []));
  for (const state of states) {
    const steps = grid
      .placements(state)
      .flatMap((placed) =>
        allowedBy(environment.actionMask?.(placed)).map((i) =>
          act(environment, placed, actions[i]),
        ),
      );
    rewardsFor(reward, steps).forEach((paid, i) => {
      const [row, column] = grid.placeOf(steps[i].next);
      cells[row][column].push(paid);
    });
  }
  return cells.map((row) => row.map((paid) => (paid.length > 0 ? mean(paid) : null)));
}
