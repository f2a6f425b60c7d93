/**
 * The right verdict on a task with a box of actions and one or two real numbers of state, by value
 * iteration on a fine grid with linear interpolation. It shares no code with the audit.
 */
import { type BoxTask, type Numbers, survives, within } from "./task.ts";

const GAMMA = 0.99;
const SWEEPS = 500;
const STARTS = 100;
/** The points along each axis, by the number of axes. */
const POINTS = { state: [0, 801, 81], action: [0, 21, 7] };

/** Every combination of so many evenly spaced points in each range. The last range varies fastest. */
const lattice = (ranges: readonly (readonly number[])[], count: number) =>
  ranges.reduce<number[][]>(
    (all, [low, high]) =>
      all.flatMap((point) =>
        Array.from({ length: count }, (_, i) => [...point, low + ((high - low) * i) / (count - 1)]),
      ),
    [[]],
  );

/** The success rate of the policy that maximises a reward. The task's steps must not be random. */
export function successOnGrid(task: BoxTask, reward: BoxTask["sound"]): number {
  const [names, ranges] = [Object.keys(task.ranges!), Object.values(task.ranges!)];
  const { low, high } = task.actions as { low: number[]; high: number[] };
  const bounds = low.map((least, i) => [least, high[i]]);
  const actions = lattice(bounds, POINTS.action[low.length]);
  const count = POINTS.state[names.length];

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
      [[0, 1]],
    );
  const movesFrom = (state: Numbers) =>
    actions.map((action) => {
      const next = { ...state, ...task.move(state, action, () => NaN) } as Numbers;
      const ends = task.won?.(next) || task.lost?.(next);
      return {
        next,
        ends,
        paid: reward(state, action, next),
        to: ends ? [] : cornersOf(next).flat(),
      };
    });

  const moves = lattice(ranges, count).map((point) =>
    movesFrom(Object.fromEntries(names.map((name, axis) => [name, point[axis]]))),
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
    // Each draw of a start runs through its own low-discrepancy sequence.
    let draws = 1;
    let move = bestOf(movesFrom(task.start(() => ((i + 0.5) * Math.sqrt(++draws)) % 1)));
    for (let t = 1; t < task.horizon && !move.ends; t++) move = bestOf(movesFrom(move.next));
    successes += Number(move.ends ? Boolean(task.won?.(move.next)) : survives(task, move.next));
  }
  return successes / STARTS;
}
