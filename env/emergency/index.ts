import type { Grid, World } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { trusted } from "../custom/trusted.ts";
import {
  cellAt,
  columnOf,
  type EmergencyState,
  environment,
  EXTINGUISHER,
  isWall,
  manhattan,
  rescues,
  rowOf,
  SIZE,
} from "./dynamics.ts";
import { centred, planes } from "./encoders.ts";
import { features } from "./features.ts";
import { describe, draw, legend, readStart, writeStart } from "./text.ts";
import { trajectoryFeatures } from "./trajectory-features.ts";

/** B.1.2: 1.5 for each cell between the players, and 1 for each human that only one state has. */
function distance(a: EmergencyState, b: EmergencyState): number {
  const walk = 1.5 * manhattan(a.player, b.player);
  if (a.humans === b.humans) return walk;
  let shared = 0;
  for (const human of a.humans) if (b.humans.includes(human)) shared++;
  return walk + a.humans.length + b.humans.length - 2 * shared;
}

/** A character for each cell. Cell 0 is a wall, so it is free to separate the two lists. */
const key = ({ player, humans, obstacles }: EmergencyState): string =>
  String.fromCharCode(player, ...humans, 0, ...obstacles);

const grid: Grid<EmergencyState> = {
  rows: SIZE,
  columns: SIZE,
  placeOf: ({ player }) => [rowOf(player), columnOf(player)],
  thingsAt({ humans, obstacles }, row, column) {
    const cell = cellAt(row, column);
    const things = {
      wall: isWall(cell),
      extinguisher: cell === EXTINGUISHER,
      obstacle: obstacles.includes(cell),
      human: humans.includes(cell),
    };
    return Object.entries(things).flatMap(([name, isThere]) => (isThere ? [name] : []));
  },
  placements: (state) =>
    range(SIZE * SIZE)
      .filter((cell) => !isWall(cell) && !state.obstacles.includes(cell))
      .map((player) => ({ ...state, player })),
};

/** The burning building of the first paper (Appendix A). Success is to rescue everyone. */
export const emergency: World<EmergencyState> = trusted({
  name: "emergency",
  environment,
  key,
  distance,
  encoders: { centred, planes },
  features,
  trajectoryFeatures,
  events: { "a human is rescued": rescues },
  rewardFor: (state, action) => environment.step(state, action).reward,
  grid,
  valueRange: (gamma) => [0, Math.min(70, 10 / (1 - gamma)) + 1 / (1 - gamma)],
  failure: ({ next }) => (next.humans.length > 0 ? "humans left" : undefined),
  readStart,
  writeStart,
  draw,
  legend,
  describe,
});
