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

/** An input with more values than this in random play is real-valued. A lone whole number is an index, as in Taxi. */
const MOST_VALUES = { index: Infinity, whole: 256, fractional: 64 };
const MOST_REAL_INPUTS = 6;
const MOST_SAMPLED = 4000;
/**
 * The steps for each action of a bin, and the most bins for an input. Real-valued control needs finer
 * bins: with 150,000 steps, 7 to an input swing the pendulum up a third of the time, and 14 always.
 */
const BINS = { usual: { steps: 100, most: 16 }, box: { steps: 10, most: 24 } };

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
  const inputs = inputsOf(task);
  const whole = inputs.length === 1 ? "index" : "whole";
  const spans = inputs.map((values) => {
    const most = MOST_VALUES[values.every(Number.isInteger) ? whole : "fractional"];
    const isReal = new Set(values).size > Math.min(most, values.length / 4);
    return isReal ? Math.max(...values) - Math.min(...values) : 0;
  });
  const real = spans.filter(Boolean).length;
  if (real === 0) return { cellOf: task.key, isDiscrete: true };
  if (real > MOST_REAL_INPUTS) return undefined;
  const { space, actionMask } = task.environment;
  const { steps, most } = BINS[space?.kind === "box" ? "box" : "usual"];
  const bins = clamp(Math.round(pow(budget / actions / steps, 1 / real)), 4, most);
  const row = new Float32Array(spans.length);
  const binOf = (state: S) => {
    task.encoder.write(state, row.fill(0), 0);
    return spans.map((span, j) => (span ? Math.floor((row[j] * bins) / span) : row[j])).join();
  };
  // States with other masks are kept apart, so that no value rests on an action that is masked.
  const cellOf = actionMask ? (state: S) => `${binOf(state)} ${actionMask(state).join()}` : binOf;
  return { cellOf, isDiscrete: false };
}
