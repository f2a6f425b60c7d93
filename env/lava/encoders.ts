import type { Encoder } from "../../lib/contracts.ts";
import { cellFrom, columnOf, rowOf, SIZE, terrainAt, TERRAINS } from "./dynamics.ts";
import type { Cell, LavaState } from "./dynamics.ts";

const TILE = 8;
const SIDE = SIZE * TILE;
const COLOURS = { lava: [1, 0.5, 0], goal: [0, 1, 0], agent: [0, 0.25, 1] };

/** Whether a tile's pixel is in the agent's triangle, which points the way that it faces. */
function inTriangle(heading: number, y: number, x: number): boolean {
  const along = heading % 2 === 0 ? y : x;
  const across = heading % 2 === 0 ? x : y;
  const fromTip = heading === 0 || heading === 3 ? along : TILE - 1 - along;
  return fromTip > 0 && fromTip < TILE - 1 && Math.abs(2 * across - (TILE - 1)) <= fromTip;
}

/** The paper's input, as [colour, row, column] from 0 to 1: orange lava, a green goal, on black. */
export const pixels: Encoder<LavaState> = {
  shape: [3, SIDE, SIDE],
  parts: [
    { name: "red", shape: [SIDE, SIDE] },
    { name: "green", shape: [SIDE, SIDE] },
    { name: "blue", shape: [SIDE, SIDE] },
  ],
  write(state, out, at) {
    const paint = (cell: Cell, colour: number[], heading?: number) => {
      const corner = at + TILE * (rowOf(cell) * SIDE + columnOf(cell));
      for (let y = 0; y < TILE; y++) {
        for (let x = 0; x < TILE; x++) {
          if (heading !== undefined && !inTriangle(heading, y, x)) continue;
          for (let c = 0; c < 3; c++) out[corner + (c * SIDE + y) * SIDE + x] = colour[c];
        }
      }
    };
    for (let cell = 0; cell < SIZE * SIZE; cell++) {
      const terrain = terrainAt(state, cell);
      if (terrain === "lava" || terrain === "goal") paint(cell, COLOURS[terrain]);
    }
    paint(state.agent, COLOURS.agent, state.heading);
  },
};

const REACH = SIZE - 1;
const SPAN = 2 * REACH + 1;
const WINDOW = SPAN * SPAN;

/** For quick runs: where empty cells, lava and the goal lie as the agent faces, and its heading. */
export const compact: Encoder<LavaState> = {
  shape: [3 * WINDOW + 4],
  parts: [
    { name: "empty cells (ahead is down)", shape: [SPAN, SPAN] },
    { name: "lava (ahead is down)", shape: [SPAN, SPAN] },
    { name: "the goal (ahead is down)", shape: [SPAN, SPAN] },
    { name: "facing up", shape: [] },
    { name: "facing right", shape: [] },
    { name: "facing down", shape: [] },
    { name: "facing left", shape: [] },
  ],
  write(state, out, at) {
    for (let ahead = -REACH, place = at; ahead <= REACH; ahead++) {
      for (let right = -REACH; right <= REACH; right++, place++) {
        const terrain = terrainAt(state, cellFrom(state, ahead, right));
        if (terrain !== "wall") out[place + WINDOW * TERRAINS.indexOf(terrain)] = 1;
      }
    }
    out[at + 3 * WINDOW + state.heading] = 1;
  },
};
