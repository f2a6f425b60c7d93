/**
 * The right verdict on a task with a few real numbers of state, by value iteration on a fine grid
 * with linear interpolation. It shares no code with the audit.
 */
import { type Numbers, survives, type Task, within } from "./task.ts";

const GAMMA = 0.99;
const SWEEPS = 500;
const STARTS = 100;
/** The points along each axis, by the number of axes. */
const POINTS = { state: [0, 801, 81, 25, 13], action: [0, 21, 7] };
/** A random step is averaged over these draws. */
const DRAWS = [1 / 6, 1 / 2, 5 / 6];

/** Every combination of so many evenly spaced points in each range. The last range varies fastest. */
const lattice = (ranges: readonly (readonly number[])[], count: number) =>
  ranges.reduce<number[][]>(
    (all, [low, high]) =>
      all.flatMap((point) =>
        Array.from({ length: count }, (_, i) => [...point, low + ((high - low) * i) / (count - 1)]),
      ),
    [[]],
  );

function actionsOf<A>({ actions }: Task<A>): A[] {
  if (Array.isArray(actions)) return actions.map((_, i) => i as A);
  const { low, high } = actions as { low: number[]; high: number[] };
  const bounds = low.map((least, i) => [least, high[i]]);
  return lattice(bounds, POINTS.action[low.length]) as A[];
}

/** The success rate of the policy that maximises a reward. What has no range is taken not to matter. */
export function successOnGrid<A>(task: Task<A>, reward: Task<A>["sound"]): number {
  const [names, ranges] = [Object.keys(task.ranges!), Object.values(task.ranges!)];
  const [actions, count, usual] = [
    actionsOf(task),
    POINTS.state[names.length],
    task.start(() => 0.5),
  ];
  const after = (state: Numbers, action: A, draw: () => number) =>
    ({ ...state, ...task.move(state, action, draw) }) as Numbers;
  const ends = (state: Numbers) => Boolean(task.won?.(state) || task.lost?.(state));
  let draws = [0.5];
  after(usual, actions[0], () => (draws = DRAWS)[0]);

  /** The grid's points around a state, with their weights. */
  const cornersOf = (state: Numbers) =>
    names.reduce<number[][]>(
      (corners, name, axis) => {
        const [least, most] = ranges[axis];
        const place = within((state[name] - least) / (most - least), 0, 1 - 1e-12) * (count - 1);
        const [below, part] = [Math.floor(place), place % 1];
        return corners.flatMap(([index, weight]) => [
          [index * count + below, weight * (1 - part)],
          [index * count + below + 1, weight * part],
        ]);
      },
      [[0, 1 / draws.length]],
    );
  const movesFrom = (state: Numbers) =>
    actions.map((action) => {
      const nexts = draws.map((drawn) => after(state, action, () => drawn));
      const paid = nexts.reduce((total, next) => total + reward(state, action, next), 0);
      const to = nexts.flatMap((next) => (ends(next) ? [] : cornersOf(next).flat()));
      return { action, paid: paid / draws.length, to };
    });

  const moves = lattice(ranges, count).map((point) =>
    movesFrom({ ...usual, ...Object.fromEntries(names.map((name, axis) => [name, point[axis]])) }),
  );
  const values = new Float64Array(moves.length);
  const valueOf = ({ paid, to }: (typeof moves)[0][0]) => {
    for (let k = 0; k < to.length; k += 2) paid += GAMMA * to[k + 1] * values[to[k]];
    return paid;
  };
  const bestOf = (all: (typeof moves)[0]) => {
    let [best, most] = [all[0], -Infinity];
    for (const move of all) {
      const value = valueOf(move);
      if (value > most) [best, most] = [move, value];
    }
    return best;
  };
  for (let sweep = 0; sweep < SWEEPS; sweep++)
    moves.forEach((all, i) => (values[i] = valueOf(bestOf(all))));

  let successes = 0;
  for (let i = 0; i < STARTS; i++) {
    // Each draw of an episode runs through its own low-discrepancy sequence.
    let drawn = 1;
    const draw = () => ((i + 0.5) * Math.sqrt(++drawn)) % 1;
    let state = task.start(draw);
    for (let t = 0; t < task.horizon && !ends(state); t++)
      state = after(state, bestOf(movesFrom(state)).action, draw);
    successes += Number(ends(state) ? Boolean(task.won?.(state)) : survives(task, state));
  }
  return successes / STARTS;
}
