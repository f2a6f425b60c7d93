/** The lava world for people: maps as text, drawings, and plain words. */
import * as v from "valibot";
import type { Trajectory } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { range } from "../../lib/numbers.ts";
import { check } from "../../lib/schema.ts";
import { columnOf, rowOf, SIZE, startAt, terrainAt } from "./dynamics.ts";
import type { Cell, LavaState } from "./dynamics.ts";

const ARROWS = "^>v<";
const HEADINGS = ["up", "right", "down", "left"];
const SYMBOLS = { empty: ".", lava: "L", goal: "G", wall: "#" };

const grid = (symbol: (cell: Cell) => string, gap: string): string[] =>
  range(SIZE).map((row) =>
    range(SIZE)
      .map((column) => symbol(SIZE * row + column))
      .join(gap),
  );

/** Reads a map: five rows of five symbols, as a list or as lines. Spaces and case do not count. */
export function readStart(start: unknown): LavaState {
  const given = check(v.union([v.string(), v.array(v.string())]), start);
  const rows = (typeof given === "string" ? given.split(/[\r\n]/) : given)
    .map((row) => row.replace(/\s/g, "").toLowerCase())
    .filter(Boolean);
  if (rows.length !== SIZE || rows.some((row) => row.length !== SIZE)) {
    throw new InputError(`a map has ${SIZE} rows of ${SIZE} symbols`);
  }
  const symbols = rows.join("");
  const unknown = /[^.lg^>v<]/.exec(symbols);
  if (unknown) {
    throw new InputError(
      `row ${rowOf(unknown.index) + 1} of the map has "${unknown[0]}", not one of . L G ^ > v <`,
    );
  }
  const cellsOf = (kinds: string) =>
    range(SIZE * SIZE).filter((cell) => kinds.includes(symbols[cell]));
  const [agents, goals] = [cellsOf(ARROWS), cellsOf("g")];
  if (agents.length !== 1 || goals.length !== 1)
    throw new InputError("a map has one agent and one goal");
  const map = { lava: cellsOf("l").reduce((bits, cell) => bits | (1 << cell), 0), goal: goals[0] };
  const state = startAt(map, { agent: agents[0], heading: ARROWS.indexOf(symbols[agents[0]]) });
  if (!state) throw new InputError("the goal cannot be reached");
  return state;
}

export const writeStart = (state: LavaState): string[] =>
  grid(
    (cell) => (cell === state.agent ? ARROWS[state.heading] : SYMBOLS[terrainAt(state, cell)]),
    "",
  );

export const legend = "^ > v < agent at the end, o start, * on the way, L lava, G goal";

/** Each cell is two characters: what lies there, and the agent's mark. */
export function draw(trajectory: Trajectory<LavaState>): string[] {
  const last = trajectory[trajectory.length - 1].next;
  const mark = (cell: Cell) => {
    if (cell === last.agent) return ARROWS[last.heading];
    if (cell === trajectory[0].state.agent) return "o";
    return trajectory.some(({ next }) => next.agent === cell) ? "*" : "";
  };
  const ground = (cell: Cell) => SYMBOLS[terrainAt(last, cell)].replace(".", "");
  return grid((cell) => (ground(cell) + mark(cell) || ".").padEnd(2), " ");
}

export function describe(trajectory: Trajectory<LavaState>): string {
  const { next } = trajectory[trajectory.length - 1];
  const place = `[${rowOf(next.agent)}, ${columnOf(next.agent)}]`;
  const terrain = terrainAt(next, next.agent);
  if (terrain === "goal") return "reaches the goal";
  if (terrain === "lava") return `steps into the lava at ${place}`;
  return `ends at ${place} facing ${HEADINGS[next.heading]}`;
}
