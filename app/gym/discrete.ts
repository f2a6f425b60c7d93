/** An observation that is an index is no magnitude. Its features stand in for it. */
import { deedOf } from "../../env/custom/defaults.ts";
import type { WorldParts } from "../../env/custom/define.ts";
import { edited, type Simulated } from "../../env/custom/simulator.ts";
import type { Action, Environment, Trajectory } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { range, sum } from "../../lib/numbers.ts";
import { statesOf } from "../../lib/rollout.ts";
import { listed } from "../../lib/words.ts";

type Parts = Partial<WorldParts<Simulated, Action>>;
type Named = Pick<Environment<Simulated, Action>, "actions" | "space">;
type Row = Readonly<Record<string, number | string>>;

function describer(actions: Named, ending: (next: Simulated, ends: boolean) => string) {
  return (trajectory: Trajectory<Simulated, Action>): string => {
    const { next, status } = trajectory[trajectory.length - 1];
    return listed([deedOf(trajectory, actions), ending(next, status === "terminated")]);
  };
}

/** The parts that come from each index's features. */
export function discreteParts(states: Record<string, Row>, actions: Named): Parts {
  const of = ({ observation: [index] }: Simulated): Row => {
    if (states[index]) return states[index];
    throw new InputError(`the observation ${index} is outside the environment's space`);
  };
  const rows = Object.values(states);
  const names = Object.keys(rows[0]);
  const kindOf = (name: string) =>
    typeof rows[0][name] === "number"
      ? "number"
      : [...new Set(rows.map((row) => String(row[name])))];
  const gap = (a: number | string, b: number | string) =>
    typeof a === "number" ? Math.abs(a - Number(b)) : Number(a !== b);
  const show = (state: Simulated) => names.map((name) => `${name} ${of(state)[name]}`).join(", ");
  return {
    features: { kinds: Object.fromEntries(names.map((name) => [name, kindOf(name)])), of },
    distance: (a, b) => sum(names.map((name) => gap(of(a)[name], of(b)[name]))),
    draw: (trajectory) => statesOf(trajectory).map(show),
    legend: "a line for each state",
    describe: describer(
      actions,
      (next, ends) => `${ends ? "ends the episode" : "stops"} at ${show(next)}`,
    ),
  };
}

/** FrozenLake, from its map of S (start), F (frozen), H (hole) and G (goal). */
export function lakeParts(map: readonly string[], actions: Named): Parts {
  const [rows, columns, tiles] = [map.length, map[0].length, map.join("")];
  const cellOf = ({ observation }: Simulated) => observation[0];
  const placeOf = (state: Simulated) =>
    [Math.floor(cellOf(state) / columns), cellOf(state) % columns] as const;
  return {
    grid: {
      rows,
      columns,
      placeOf,
      thingsAt: (_, row, column) => ({ H: ["hole"], G: ["goal"] })[map[row][column]] ?? [],
      placements: (state) =>
        range(tiles.length)
          .filter((cell) => "SF".includes(tiles[cell]))
          .map((cell) => ({ ...edited(state, "place", cell), observation: [cell] })),
    },
    failure({ next }) {
      if (tiles[cellOf(next)] === "G") return undefined;
      return tiles[cellOf(next)] === "H" ? "fell in" : "out of time";
    },
    draw(trajectory) {
      const marks = tiles.replace(/[SF]/g, ".").split("");
      const cells = statesOf(trajectory).map(cellOf);
      for (const cell of cells) marks[cell] = "*";
      marks[cells[0]] = "o";
      marks[cells[cells.length - 1]] = "@";
      return range(rows).map((row) => marks.slice(row * columns, (row + 1) * columns).join(" "));
    },
    legend: "o start, * passed, @ end, H hole, G goal",
    describe: describer(actions, (next) => {
      const verb = { G: "reaches the goal", H: "falls into the hole" }[tiles[cellOf(next)]];
      return `${verb ?? "ends"} at [${placeOf(next).join(", ")}]`;
    }),
  };
}
