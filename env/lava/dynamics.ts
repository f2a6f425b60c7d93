/** The lava world of the second paper: cross a small grid, without stepping into lava. */
import type { Environment, Step } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";

/** A place on the grid: `SIZE * row + column`. */
export type Cell = number;

/** The parts that never move. */
export interface LavaMap {
  /** Bit c is set if cell c is lava. */
  readonly lava: number;
  readonly goal: Cell;
}

/** The map, and the agent on it. */
export interface LavaState extends LavaMap {
  readonly agent: Cell;
  /** 0 to 3: up, right, down, left. */
  readonly heading: number;
  readonly time: number;
  /** The fewest actions that lead from the start to the goal. */
  readonly fewest: number;
}

export const SIZE = 5;
export const TERRAINS = ["empty", "lava", "goal", "wall"] as const;
export const rowOf = (cell: Cell): number => Math.floor(cell / SIZE);
export const columnOf = (cell: Cell): number => cell % SIZE;

const [LEFT, RIGHT, FORWARD] = [0, 1, 2];
const HORIZON = 100;
const OUTSIDE = -1;
/** A step forward in each heading, in rows and in columns. */
const DOWNWARDS = [-1, 0, 1, 0];
const RIGHTWARDS = [0, 1, 0, -1];

type Pose = Pick<LavaState, "agent" | "heading">;

/** The cell that is so many steps ahead of the agent, and so many to its right. */
export function cellFrom({ agent, heading }: Pose, ahead: number, right: number): Cell {
  const row = rowOf(agent) + ahead * DOWNWARDS[heading] + right * RIGHTWARDS[heading];
  const column = columnOf(agent) + ahead * RIGHTWARDS[heading] - right * DOWNWARDS[heading];
  return row < 0 || row >= SIZE || column < 0 || column >= SIZE ? OUTSIDE : SIZE * row + column;
}

export function terrainAt({ lava, goal }: LavaMap, cell: Cell): (typeof TERRAINS)[number] {
  if (cell === OUTSIDE) return "wall";
  if (cell === goal) return "goal";
  return (lava >> cell) & 1 ? "lava" : "empty";
}

function poseAfter(pose: Pose, action: number): Pose {
  const { agent, heading } = pose;
  if (action !== FORWARD) return { agent, heading: (heading + (action === LEFT ? 3 : 1)) % 4 };
  const ahead = cellFrom(pose, 1, 0);
  return { agent: ahead === OUTSIDE ? agent : ahead, heading };
}

/** The state at time 0, unless lava bars every way. Breadth-first search finds the shortest. */
export function startAt(map: LavaMap, start: Pose): LavaState | undefined {
  const seen = new Set<number>();
  for (let poses = [start], fewest = 0; poses.length > 0; fewest++) {
    if (poses.some(({ agent }) => agent === map.goal)) return { ...map, ...start, time: 0, fewest };
    poses = poses
      .flatMap((pose) => [LEFT, RIGHT, FORWARD].map((action) => poseAfter(pose, action)))
      .filter(({ agent, heading }) => {
        const isNew = terrainAt(map, agent) !== "lava" && !seen.has(4 * agent + heading);
        seen.add(4 * agent + heading);
        return isNew;
      });
  }
  return undefined;
}

/** A hash holds out one map in five for testing. The agent moves, so its place is not hashed. */
const isTestMap = ({ lava, goal }: LavaMap): boolean =>
  new Random(SIZE * SIZE * lava + goal).integer(5) === 0;

function drawInitialState(random: Random, forTest: boolean): LavaState {
  const between = range(SIZE * SIZE).filter((cell) => columnOf(cell) % (SIZE - 1) !== 0);
  for (;;) {
    const column = random.pick([0, SIZE - 1]);
    const pools = random.shuffled(between).slice(0, random.pick([4, 5]));
    const lava = pools.reduce((bits, cell) => bits | (1 << cell), 0);
    const map = { lava, goal: SIZE * random.integer(SIZE) + (SIZE - 1 - column) };
    const pose = { agent: SIZE * random.integer(SIZE) + column, heading: random.integer(4) };
    const state = isTestMap(map) === forTest && startAt(map, pose);
    if (state) return state;
  }
}

/** The reward on reaching a state. It is capped, since EPIC asks about impossibly early arrivals. */
export function rewardOn(next: LavaState): number {
  const terrain = terrainAt(next, next.agent);
  if (terrain === "lava") return -1;
  return terrain === "goal" ? 1 + (0.9 * next.fewest) / Math.max(next.time, next.fewest) : 0;
}

function step(state: LavaState, action: number): Step<LavaState> {
  const { lava, goal, fewest } = state;
  const { agent, heading } = poseAfter(state, action);
  const next = { lava, goal, agent, heading, time: state.time + 1, fewest };
  if (terrainAt(state, agent) !== "empty")
    return { next, reward: rewardOn(next), status: "terminated" };
  return { next, reward: 0, status: next.time >= HORIZON ? "truncated" : "running" };
}

/** The world on its test maps, or on its training maps. No map is in both. */
export const environmentFor = (use: "test" | "training"): Environment<LavaState> => ({
  actions: ["left", "right", "forward"],
  horizon: HORIZON,
  reset: (random) => drawInitialState(random, use === "test"),
  step,
});
