/** A trajectory as named numbers, for the proxy and for an audit's rules. */
import { spaceOf } from "../lib/actions.ts";
import type { Trajectory, World } from "../lib/contracts.ts";
import { mean } from "../lib/numbers.ts";
import { statesOf } from "../lib/rollout.ts";
import { valueOf } from "../rules/table.ts";

/** A trajectory's named features: the world's own, or else means of its states' features and actions. */
export function featuresOf<S, A = number>(
  world: Pick<World<S, A>, "trajectoryFeatures" | "features" | "environment">,
  trajectory: Trajectory<S, A>,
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
  const { actions } = world.environment;
  const { kind, heads, encode } = spaceOf(world.environment);
  const options = heads?.flatMap((own, i) =>
    own.map((option) => (kind === "discrete" ? option : `${actions[i]} ${option}`)),
  );
  const codes = trajectory.map(({ action }) => encode(action));
  const ofActions = (options ?? actions).map((name, i): [string, number] => [
    `takes ${name}`,
    mean(codes.map((code) => code[i])),
  ]);
  return Object.fromEntries([...ofStates, ...ofActions, ["length", trajectory.length]]);
}
