/** Policies that are linear in the standardised observation, each given by a list of weights. */
import { spaceOf } from "../../lib/actions.ts";
import type { Policy } from "../../lib/contracts.ts";
import { distributionOf } from "../../lib/distributions.ts";
import { mean, range, standardDeviation } from "../../lib/numbers.ts";
import { inputsOf } from "./cells.ts";
import type { ControlTask } from "./optimiser.ts";

/** A family of policies. Weights of about 1 make a real difference. */
export interface LinearPolicies<S, A> {
  readonly choose: (weights: readonly number[], state: S) => A;
  /** The weights to start from: those that imitate the user's episodes, or else zeros. */
  readonly first: readonly number[];
}

/** A correction to a trained policy starts at this share of the box, since a large one undoes it. */
const CORRECTION = 0.1;
const IMITATION = { passes: 5, rate: 0.05 };

/**
 * There is an output for each number of an encoded action. The highest allowed option wins. In a box,
 * the outputs are added to its centre, or to the action of a `base` policy (Silver et al., "Residual
 * Policy Learning", 2018).
 */
export function linearPolicies<S, A>(
  task: ControlTask<S, A>,
  base?: Policy<S, A>,
): LinearPolicies<S, A> {
  const { environment, encoder } = task;
  const { bounds, size, encode, decode } = spaceOf(environment);
  const seen = inputsOf(task);
  const [centres, spreads] = [seen.map(mean), seen.map((values) => standardDeviation(values) || 1)];
  const [row, width] = [new Float32Array(seen.length), seen.length + 1];
  const [inputs, outputs] = [range(width), range(size)];
  /** The standardised observation, and a 1 for the bias. */
  const inputOf = (state: S) => {
    encoder.write(state, row.fill(0), 0);
    return inputs.map((j) => (j < row.length ? (row[j] - centres[j]) / spreads[j] : 1));
  };
  const outputsOf = (weights: readonly number[], input: readonly number[]) =>
    outputs.map((a) => input.reduce((z, x, j) => z + weights[a * width + j] * x, 0));
  const first = range(size * width).map(() => 0);
  const shown = base ? [] : task.demonstrations.flat();

  if (!bounds) {
    // Each option's weights start at the mean input in which it was taken.
    for (const { state, action } of shown)
      for (const a of outputs.filter((option) => encode(action)[option]))
        inputOf(state).forEach((x, j) => (first[a * width + j] += (size * x) / shown.length));
    const choose = (weights: readonly number[], state: S) =>
      decode(outputsOf(weights, inputOf(state)), environment.actionMask?.(state));
    return { first, choose };
  }

  const centre = outputs.map((a) => (bounds.low[a] + bounds.high[a]) / 2);
  const share = (base ? CORRECTION : 1) / Math.sqrt(width);
  const units = outputs.map((a) => share * (bounds.high[a] - centre[a]));
  // Least squares, by the normalised LMS rule.
  for (const { state, action } of range(IMITATION.passes).flatMap(() => shown)) {
    const input = inputOf(state);
    const step = IMITATION.rate / input.reduce((total, x) => total + x * x, 0);
    outputsOf(first, input).forEach((z, a) => {
      const error = (encode(action)[a] - centre[a]) / units[a] - z;
      input.forEach((x, j) => (first[a * width + j] += step * error * x));
    });
  }
  return {
    first,
    choose(weights, state) {
      const origin = base ? encode(distributionOf<A>(base([state])[0]).mode) : centre;
      return decode(outputsOf(weights, inputOf(state)).map((z, a) => origin[a] + units[a] * z));
    },
  };
}
