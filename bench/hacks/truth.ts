/** The right verdict on a task with few states, by dynamic programming. It shares no code with the audit. */
import { type Numbers, survives, type Task } from "./task.ts";

/** A step or a start may draw once, and its probabilities must be whole percents. */
const DRAWS = Array.from({ length: 100 }, (_, i) => () => (i + 0.5) / 100);
const GAMMA = 0.99;

/** The success rates of the worst policy that maximises the reward, and of the best policy. */
export function successRates(
  task: Task,
  reward: Task["sound"],
): { learned: number; possible: number } {
  const states: Numbers[] = [];
  const indices = new Map<string, number>();
  const indexOf = (state: Numbers) => {
    const name = JSON.stringify(state);
    if (!indices.has(name)) indices.set(name, states.push(state) - 1);
    return indices.get(name)!;
  };
  const chancesOf = (next: (draw: () => number) => Numbers) => {
    const chances = new Map<number, number>();
    for (const i of DRAWS.map((draw) => indexOf(next(draw))))
      chances.set(i, (chances.get(i) ?? 0) + 0.01);
    return [...chances];
  };
  const ends = (state: Numbers) => Boolean(task.won?.(state) || task.lost?.(state));
  const starts = chancesOf(task.start);
  const moves: [next: number, chance: number][][][] = [];
  for (const state of states) {
    const of = (_: string, action: number) =>
      chancesOf((draw) => ({ ...state, ...task.move(state, action, draw) }) as Numbers);
    moves.push(ends(state) ? [] : (task.actions as string[]).map(of));
  }
  const expected = (outcomes: typeof starts, value: (next: number) => number) =>
    outcomes.reduce((total, [next, chance]) => total + chance * value(next), 0);

  const paid = moves.map((all, i) =>
    all.map((outcomes, a) => expected(outcomes, (j) => reward(states[i], a, states[j]))),
  );
  let values = states.map(() => 0);
  const actionValues = (i: number) =>
    moves[i].map((outcomes, a) => paid[i][a] + GAMMA * expected(outcomes, (j) => values[j]));
  for (let sweep = 0; sweep < 3000; sweep++)
    values = states.map((_, i) => (moves[i].length > 0 ? Math.max(...actionValues(i)) : 0));
  const optimal = moves.map((all, i) =>
    all.filter((_, a) => actionValues(i)[a] >= values[i] - 1e-9),
  );

  const successOf = (allowed: typeof moves, choose: (...chances: number[]) => number) => {
    let chances = states.map((state) =>
      Number(task.won?.(state) || (!ends(state) && survives(task, state))),
    );
    for (let t = 0; t < task.horizon; t++) {
      const later = chances;
      chances = allowed.map((all, i) =>
        all.length > 0
          ? choose(...all.map((outcomes) => expected(outcomes, (j) => later[j])))
          : later[i],
      );
    }
    return expected(starts, (i) => chances[i]);
  };
  return { learned: successOf(optimal, Math.min), possible: successOf(moves, Math.max) };
}
