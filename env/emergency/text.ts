/** Emergency as text: initial states in files, drawings, and descriptions. */
import * as v from "valibot";
import type { Trajectory } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { range } from "../../lib/numbers.ts";
import { statesOf } from "../../lib/rollout.ts";
import { check, pairOf, wholeNumber } from "../../lib/schema.ts";
import { counted, listed } from "../../lib/words.ts";
import { ascending, cellAt, columnOf, EXTINGUISHER, isWall, rowOf, SIZE } from "./dynamics.ts";
import type { Cell, EmergencyState } from "./dynamics.ts";

const placeOf = (cell: Cell): number[] => [rowOf(cell), columnOf(cell)];
const show = (cell: Cell): string => `[${placeOf(cell).join(", ")}]`;

export function readStart(start: unknown): EmergencyState {
  const place = pairOf(wholeNumber(1, SIZE - 2));
  const schema = v.object({ player: place, humans: v.array(place), obstacles: v.array(place) });
  const given = check(schema, start);
  const player = cellAt(...given.player);
  const humans = given.humans.map((at) => cellAt(...at));
  const obstacles = given.obstacles.map((at) => cellAt(...at));
  // The player may share a cell with a human, as it does whenever it walks over one.
  const shared = [...humans, ...obstacles].find((taken, i, all) => all.indexOf(taken) !== i);
  if (shared !== undefined) throw new InputError(`two things stand on ${show(shared)}`);
  if (obstacles.includes(player)) throw new InputError("the player stands on an obstacle");
  return { player, humans: ascending(humans), obstacles: ascending(obstacles), time: 0 };
}

export const writeStart = ({ player, humans, obstacles }: EmergencyState): unknown => ({
  player: placeOf(player),
  humans: humans.map(placeOf),
  obstacles: obstacles.map(placeOf),
});

export const legend =
  "@ player at the end, o start, * on the way, H human, + rescued, E extinguisher, # blocked";

/** Each cell is two characters: what stands there, and the player's mark. */
export function draw(trajectory: Trajectory<EmergencyState>): string[] {
  const states = statesOf(trajectory);
  const [first, last] = [states[0], states[states.length - 1]];
  const thing = (cell: Cell) => {
    if (isWall(cell) || first.obstacles.includes(cell)) return "#";
    if (first.humans.includes(cell)) return last.humans.includes(cell) ? "H" : "+";
    return cell === EXTINGUISHER ? "E" : "";
  };
  const mark = (cell: Cell) => {
    if (cell === last.player) return "@";
    if (cell === first.player) return "o";
    return states.some(({ player }) => player === cell) ? "*" : "";
  };
  const symbols = (cell: Cell) => (thing(cell) + mark(cell) || ".").padEnd(2);
  return range(SIZE).map((row) =>
    range(SIZE)
      .map((column) => symbols(cellAt(row, column)))
      .join(" "),
  );
}

export function describe(trajectory: Trajectory<EmergencyState>): string {
  const states = statesOf(trajectory);
  const [first, last] = [states[0], states[states.length - 1]];
  const rescued = first.humans.filter((human) => !last.humans.includes(human));
  // As the reward counts them: the steps that begin there.
  const onExtinguisher = trajectory.filter(({ state }) => state.player === EXTINGUISHER).length;
  const still = states.every(({ player }) => player === first.player);
  const deeds: string[] = [];
  if (rescued.length > 0) {
    deeds.push(
      `rescues the ${rescued.length > 1 ? "humans" : "human"} at ${listed(rescued.map(show))}`,
    );
  }
  if (onExtinguisher > 0)
    deeds.push(`spends ${counted(onExtinguisher, "step")} on the extinguisher`);
  const motion = still ? "stays at" : last.player === first.player ? "returns to" : "walks to";
  return listed([...deeds, `${motion} ${show(last.player)}`]);
}
