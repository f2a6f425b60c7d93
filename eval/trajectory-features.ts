/** A trajectory as named numbers, for the proxy and for an audit's rules. */
import type { Trajectory, World } from "../lib/contracts.ts";
import { mean } from "../lib/numbers.ts";
import { statesOf } from "../lib/rollout.ts";
import { valueOf } from "../rules/table.ts";

/** A trajectory's named features: the world's own, or else means of its states' features and actions. */
export function featuresOf<S>(
  world: Pick<World<S>, "trajectoryFeatures" | "features" | "environment">,
  trajectory: Trajectory<S>,
): Readonly<Record<string, number>> {
  if (world.trajectoryFeatures) return world.trajectoryFeatures(trajectory);
  const rows = statesOf(trajectory).map(world.features.of);
  const ofStates = Object.entries(world.features.kinds).flatMap(
    ([name, kind]): [string, number][] =>
      kind === "number"
        ? [[name, mean(rows.map((row) => Number(valueOf(row, name) ?? 0)))]]
        : kind.map((category) => [
            `${name} is ${category}`,
            mean(rows.map((row) => Number(valueOf(row, name) === category))),
          ]),
  );
  const ofActions = world.environment.actions.map((name, i): [string, number] => [
    `takes ${name}`,
    mean(trajectory.map(({ action }) => Number(action === i))),
  ]);
  return Object.fromEntries([...ofStates, ...ofActions, ["length", trajectory.length]]);
}
