/** State aggregation: which states a table treats as one. */
import type { Key } from "../../lib/contracts.ts";
import { pow } from "../../lib/maths.ts";
import { clamp, range } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { sizeOf } from "../../lib/tensor.ts";
import type { ControlTask } from "./optimiser.ts";

/** How a table names states. */
export interface Cells<S> {
  readonly cellOf: Key<S>;
  /** Whether a cell is a single observation. If not, real numbers are cut into bins. */
  readonly isDiscrete: boolean;
}

/** An input with more values than this in random play is real-valued. */
const MOST_VALUES = { whole: 256, fractional: 64 };
const MOST_REAL_INPUTS = 6;
const MOST_SAMPLED = 4000;

/** For each number of the observation, its values in random play. */
export function inputsOf<S, A>({ encoder, randomPlay }: ControlTask<S, A>): Float32Array[] {
  const steps = randomPlay.flat();
  const every = Math.ceil(steps.length / MOST_SAMPLED);
  const states = steps.filter((_, i) => i % every === 0).map(({ next }) => next);
  const [{ data }, size] = [observe(encoder, states), sizeOf(encoder.shape)];
  return range(size).map((j) => Float32Array.from(states, (_, i) => data[i * size + j]));
}

/** Cells that `budget` steps can fill with so many actions, unless the observation has too many real numbers for a table. */
export function cellsFor<S, A>(
  task: ControlTask<S, A>,
  budget: number,
  actions: number,
): Cells<S> | undefined {
  const spans = inputsOf(task).map((values) => {
    const most = MOST_VALUES[values.every(Number.isInteger) ? "whole" : "fractional"];
    const isReal = new Set(values).size > Math.min(most, values.length / 4);
    return isReal ? Math.max(...values) - Math.min(...values) : 0;
  });
  const real = spans.filter(Boolean).length;
  if (real === 0) return { cellOf: task.key, isDiscrete: true };
  if (real > MOST_REAL_INPUTS) return undefined;
  const affordable = budget / actions / 100;
  const bins = clamp(Math.round(pow(affordable, 1 / real)), 4, 16);
  const binned = (value: number, j: number) =>
    spans[j] ? Math.floor((value * bins) / spans[j]) : value;
  return {
    cellOf: (state) => observe(task.encoder, [state]).data.map(binned).join(),
    isDiscrete: false,
  };
}
