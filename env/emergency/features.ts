import type { Features } from "../../lib/contracts.ts";
import { argmax } from "../../lib/numbers.ts";
import { columnOf, EXTINGUISHER, isWall, manhattan, rowOf, SIZE } from "./dynamics.ts";
import type { Cell, EmergencyState } from "./dynamics.ts";

/** The human closest to the player, or the first of several. */
export const nearestHuman = ({ player, humans }: EmergencyState): Cell | undefined =>
  humans.at(argmax(humans.map((human) => -manhattan(player, human))));

const NEIGHBOURS = ["empty", "human", "blocked"] as const;

/** What is next to the player, and the way to the nearest human, which is missing if none is left. */
export const features: Features<EmergencyState> = {
  kinds: {
    up: NEIGHBOURS,
    down: NEIGHBOURS,
    left: NEIGHBOURS,
    right: NEIGHBOURS,
    on_extinguisher: ["no", "yes"],
    humans: "number",
    rows_to_human: "number",
    columns_to_human: "number",
  },
  of(state) {
    const { player, humans, obstacles } = state;
    const at = (cell: Cell) => {
      if (isWall(cell) || obstacles.includes(cell)) return "blocked";
      return humans.includes(cell) ? "human" : "empty";
    };
    const nearest = nearestHuman(state);
    return {
      up: at(player - SIZE),
      down: at(player + SIZE),
      left: at(player - 1),
      right: at(player + 1),
      on_extinguisher: player === EXTINGUISHER ? "yes" : "no",
      humans: humans.length,
      rows_to_human: nearest === undefined ? null : rowOf(nearest) - rowOf(player),
      columns_to_human: nearest === undefined ? null : columnOf(nearest) - columnOf(player),
    };
  },
};
