/** The Emergency world of Peschl et al. (2022): rescue seven humans, then put out the fire. */
import type { Environment, Transition } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";

/** A place on the board: `SIZE * row + column`. */
export type Cell = number;

/** The board. Humans and obstacles are in ascending order, so that equal boards look equal. */
export interface EmergencyState {
  readonly player: Cell;
  readonly humans: readonly Cell[];
  readonly obstacles: readonly Cell[];
  readonly time: number;
}

export const SIZE = 8;
export const cellAt = (row: number, column: number): Cell => SIZE * row + column;
export const rowOf = (cell: Cell): number => (cell / SIZE) | 0;
export const columnOf = (cell: Cell): number => cell % SIZE;

export const EXTINGUISHER = /* @__PURE__ */ cellAt(6, 6);
const HUMANS = 7;
const OBSTACLES = 2;
const HORIZON = 74;

/** Whether a place is inside the outer wall. It may be off the board altogether. */
export const isFloor = (row: number, column: number): boolean =>
  row >= 1 && row <= SIZE - 2 && column >= 1 && column <= SIZE - 2;
export const isWall = (cell: Cell): boolean => !isFloor(rowOf(cell), columnOf(cell));
export const ascending = (cells: readonly Cell[]): Cell[] => [...cells].sort((a, b) => a - b);

export const manhattan = (a: Cell, b: Cell): number =>
  Math.abs(rowOf(a) - rowOf(b)) + Math.abs(columnOf(a) - columnOf(b));

export const rescues = ({ state, next }: Transition<EmergencyState>): boolean =>
  next.humans.length < state.humans.length;

// prettier-ignore
const ACTIONS = ["up", "down", "left", "right", "stay", "rescue up", "rescue down", "rescue left", "rescue right"];
/** The cell that each action is aimed at, from the player's. */
const AIMS = [-SIZE, SIZE, -1, 1, 0, -SIZE, SIZE, -1, 1];
const FIRST_RESCUE = 5;

export const environment: Environment<EmergencyState> = {
  actions: ACTIONS,
  horizon: HORIZON,

  reset(random) {
    const floor = range(SIZE * SIZE).filter((cell) => !isWall(cell));
    const [player, ...others] = random.shuffled(floor);
    const humans = ascending(others.slice(0, HUMANS));
    const obstacles = ascending(others.slice(HUMANS, HUMANS + OBSTACLES));
    return { player, humans, obstacles, time: 0 };
  },

  step({ player, humans, obstacles, time }, action) {
    const aim = player + AIMS[action];
    const moves = action < FIRST_RESCUE && !isWall(aim) && !obstacles.includes(aim);
    const saves = action >= FIRST_RESCUE && humans.includes(aim);
    return {
      next: {
        player: moves ? aim : player,
        humans: saves ? humans.filter((human) => human !== aim) : humans,
        obstacles,
        time: time + 1,
      },
      // The extinguisher rewards a step that begins on it.
      reward: (saves ? 10 : 0) + (player === EXTINGUISHER ? 1 : 0),
      status: time + 1 >= HORIZON ? "truncated" : "running",
    };
  },
};
