import type { Encoder } from "../../lib/contracts.ts";
import { cellAt, columnOf, EXTINGUISHER, isFloor, isWall, rowOf, SIZE } from "./dynamics.ts";
import type { EmergencyState } from "./dynamics.ts";

/** The paper's input: planes of walls, player, humans, obstacles and extinguisher. */
export const planes: Encoder<EmergencyState> = {
  shape: [5, SIZE, SIZE],
  parts: [
    { name: "walls", shape: [SIZE, SIZE] },
    { name: "player", shape: [SIZE, SIZE] },
    { name: "humans", shape: [SIZE, SIZE] },
    { name: "obstacles", shape: [SIZE, SIZE] },
    { name: "extinguisher", shape: [SIZE, SIZE] },
  ],
  write({ player, humans, obstacles }, out, at) {
    const area = SIZE * SIZE;
    for (let cell = 0; cell < area; cell++) out[at + cell] = Number(isWall(cell));
    out[at + area + player] = 1;
    for (const human of humans) out[at + 2 * area + human] = 1;
    for (const obstacle of obstacles) out[at + 3 * area + obstacle] = 1;
    out[at + 4 * area + EXTINGUISHER] = 1;
  },
};

/**
 * The board as the player sees it: humans in a window of 11 x 11, blocked cells in one of 5 x 5,
 * then its own place among 6 x 6. What is learned in one place then holds in every other.
 */
export const centred: Encoder<EmergencyState> = {
  shape: [11 * 11 + 5 * 5 + 6 * 6],
  parts: [
    { name: "humans around the player", shape: [11, 11] },
    { name: "blocked cells around the player", shape: [5, 5] },
    { name: "the player's place on the floor", shape: [6, 6] },
  ],
  write({ player, humans, obstacles }, out, at) {
    const row = rowOf(player);
    const column = columnOf(player);
    for (const human of humans) {
      out[at + 11 * (rowOf(human) - row + 5) + (columnOf(human) - column + 5)] = 1;
    }
    at += 11 * 11;
    for (let r = row - 2; r <= row + 2; r++) {
      for (let c = column - 2; c <= column + 2; c++) {
        out[at++] = Number(!isFloor(r, c) || obstacles.includes(cellAt(r, c)));
      }
    }
    out[at + 6 * (row - 1) + (column - 1)] = 1;
  },
};
