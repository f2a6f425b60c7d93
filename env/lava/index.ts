import type { Features, Grid, World } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { trusted } from "../custom/trusted.ts";
import {
  cellFrom,
  columnOf,
  environmentFor,
  type LavaState,
  rewardOn,
  rowOf,
  SIZE,
  terrainAt,
  TERRAINS,
} from "./dynamics.ts";
import { compact, pixels } from "./encoders.ts";
import { describe, draw, legend, readStart, writeStart } from "./text.ts";

/** The paper's 3 x 2 window (Section 2). Its sixth cell is the agent's own. */
const features: Features<LavaState> = {
  kinds: {
    left: TERRAINS,
    right: TERRAINS,
    forward_left: TERRAINS,
    forward: TERRAINS,
    forward_right: TERRAINS,
  },
  of(state) {
    const at = (ahead: number, right: number) => terrainAt(state, cellFrom(state, ahead, right));
    return {
      left: at(0, -1),
      right: at(0, 1),
      forward_left: at(1, -1),
      forward: at(1, 0),
      forward_right: at(1, 1),
    };
  },
};

/** Cells between the two agents, and a half for each quarter turn. */
function distance(a: LavaState, b: LavaState): number {
  const turns = Math.abs(a.heading - b.heading);
  const cells =
    Math.abs(rowOf(a.agent) - rowOf(b.agent)) + Math.abs(columnOf(a.agent) - columnOf(b.agent));
  return cells + Math.min(turns, 4 - turns) / 2;
}

const grid: Grid<LavaState> = {
  rows: SIZE,
  columns: SIZE,
  placeOf: ({ agent }) => [rowOf(agent), columnOf(agent)],
  thingsAt: (state, row, column) =>
    [terrainAt(state, SIZE * row + column)].filter((terrain) => terrain !== "empty"),
  headingOf: ({ heading }) => heading,
  placements: (state) =>
    range(SIZE * SIZE)
      .filter((cell) => terrainAt(state, cell) === "empty")
      .flatMap((agent) => range(4).map((heading) => ({ ...state, agent, heading }))),
};

/** The lava world of the second paper. It is played on maps that training never sees. */
export const lava: World<LavaState> = trusted({
  name: "lava",
  environment: /* @__PURE__ */ environmentFor("test"),
  trainingEnvironment: /* @__PURE__ */ environmentFor("training"),
  key: (state) => `${state.lava} ${state.goal} ${state.agent} ${state.heading}`,
  distance,
  encoders: { compact, pixels },
  features,
  rewardFor: (_state, _action, next) => rewardOn(next),
  grid,
  stages: [["left", "right"], ["right"]],
  valueRange: () => [-1, 1.9],
  failure({ next, status }) {
    if (status === "truncated") return "stuck";
    return next.agent === next.goal ? undefined : "lava";
  },
  readStart,
  writeStart,
  draw,
  legend,
  describe,
});
