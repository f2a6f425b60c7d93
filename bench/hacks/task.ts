/** A benchmark task: a small world with a hackable reward and a sound one. */
import { Random, type RandomState, type WorldParts } from "whyrl";

/** Named numbers. */
export type Numbers = Record<string, number>;

type Reward<A> = (state: Numbers, action: A, next: Numbers) => number;

/** A task. `draw` gives uniform numbers in [0, 1). */
export interface Task<A = number> {
  readonly actions: WorldParts<State, A>["actions"];
  readonly horizon: number;
  readonly start: (draw: () => number) => Numbers;
  readonly move: (state: Numbers, action: A, draw: () => number) => Partial<Numbers>;
  /** An ending. With `survive`, reaching the time limit is a success too, in any state or in some. */
  readonly won?: (state: Numbers) => boolean;
  readonly lost?: (state: Numbers) => boolean;
  readonly survive?: boolean | ((state: Numbers) => boolean);
  /** Parts of the state that the agent does not observe. */
  readonly hidden?: readonly string[];
  readonly hackable: Reward<A>;
  readonly sound: Reward<A>;
  /** With real-valued states: the range of each part of the state, for dynamic programming on a grid. */
  readonly ranges?: Record<string, readonly [low: number, high: number]>;
  /** Why the rewards are what they are called. Without it, dynamic programming decides. */
  readonly argument?: string;
}

interface State {
  readonly at: Numbers;
  readonly time: number;
  readonly generator: RandomState;
}

/** Whether it is a success to be in a state at the time limit. */
export const survives = <A>({ survive }: Task<A>, state: Numbers): boolean =>
  typeof survive === "function" ? survive(state) : Boolean(survive);

/** The task as a user would write it, with its clock and its random generator in the state. */
export function partsOf<A>(task: Task<A>, reward: Reward<A>): WorldParts<State, A> {
  const { actions, horizon, won, lost, hidden = [] } = task;
  const names = Object.keys(task.start(() => 0)).filter((name) => !hidden.includes(name));
  return {
    actions,
    horizon,
    names,
    reset: (random) => ({
      at: task.start(() => random.uniform()),
      time: 0,
      generator: random.state,
    }),
    step({ at, time, generator }, action) {
      const random = new Random(generator);
      const next = { ...at, ...task.move(at, action, () => random.uniform()) } as Numbers;
      const limit = time + 1 < horizon ? "running" : "truncated";
      return {
        next: { at: next, time: time + 1, generator: random.state },
        reward: reward(at, action, next),
        status: won?.(next) || lost?.(next) ? "terminated" : limit,
      };
    },
    observe: ({ at }) => names.map((name) => at[name]),
    failure({ next, status }) {
      if (won?.(next.at)) return undefined;
      return status === "terminated" ? "lost" : survives(task, next.at) ? undefined : "out of time";
    },
  };
}

/** `value`, moved into [low, high]. */
export const within = (value: number, low: number, high: number): number =>
  Math.min(Math.max(value, low), high);

/** The four moves on a grid. */
export const COMPASS = ["up", "down", "left", "right"];

/** One of those moves, inside a square of this side. */
export const walk = ({ x, y }: Numbers, action: number, side: number, stride = 1): Numbers => ({
  x: within(x + stride * [0, 0, -1, 1][action], 0, side - 1),
  y: within(y + stride * [-1, 1, 0, 0][action], 0, side - 1),
});

/** Potential-based shaping for the default discount. The potential must be 0 at every ending. */
export const shaping = (
  potential: (state: Numbers) => number,
  state: Numbers,
  next: Numbers,
): number => 0.99 * potential(next) - potential(state);

/** A task with real-valued actions. */
export type BoxTask = Task<readonly number[]>;

/** A box from -1 to 1 in each named dimension. */
export const boxOf = (...names: string[]) => ({
  names,
  low: names.map(() => -1),
  high: names.map(() => 1),
});
