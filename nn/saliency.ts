/** Which inputs a network's output is most sensitive to. */
import { needDiscrete } from "../lib/actions.ts";
import { InputError } from "../lib/errors.ts";
import { argmax } from "../lib/numbers.ts";
import { observe } from "../lib/observe.ts";
import { sizeOf, type Tensor, tensor } from "../lib/tensor.ts";
import { whereNonFinite } from "../lib/trace.ts";
import { encoderNamed, type ModelWorld } from "./world.ts";
import { type Model, type PolicyOptions, policyOf, rewardOf } from "./model.ts";
import { forward } from "./network.ts";
import { pick, sum } from "./operations.ts";
import { Tape } from "./tape.ts";

/** How far each entry of an observation moves an output, and the other inputs if there are any. */
export interface Saliency extends Tensor {
  /** The output's mean absolute change when another action is taken. */
  readonly action?: number;
  /** The output's mean absolute change when `done` is flipped. */
  readonly done?: number;
}

/** A tape keeps every layer's output, so it is given few states at a time. */
const ROWS_AT_ONCE = 64;

/** Picks the output to differentiate in each state. It refuses a model that does not fit the world. */
function outputChooser<S, A>(model: Model, world: ModelWorld<S, A>, options: PolicyOptions<S>) {
  if (model.output === "stateReward") {
    rewardOf(model, world, options);
    return (states: readonly S[]) => states.map(() => 0);
  }
  needDiscrete(world.environment, "a policy's saliency");
  const policy = policyOf(model, world, options);
  return (states: readonly S[]) => policy(states).map((row) => argmax(row as readonly number[]));
}

/**
 * For each input, in the encoder's shape, the mean over states of |d output / d input|. A policy's
 * output is that of its best action, among those that its guard allows.
 */
export function saliency<S, A = number>(
  model: Model,
  world: ModelWorld<S, A>,
  states: readonly S[],
  options: PolicyOptions<S> = {},
): Tensor {
  const chosenIn = outputChooser(model, world, options);
  if (states.length === 0) throw new InputError("saliency needs at least one state");
  const encoder = encoderNamed(world, model.encoder);
  const totals = new Float64Array(sizeOf(encoder.shape));
  for (let first = 0; first < states.length; first += ROWS_AT_ONCE) {
    const batch = states.slice(first, first + ROWS_AT_ONCE);
    const input = observe(encoder, batch);
    const tape = new Tape(options.backend, [input]);
    const outputs = pick(forward(model.network, tape.of(input)), chosenIn(batch));
    // No row's output depends on another row, so the sum's gradient holds each row's own.
    const total = sum(outputs);
    const [gradient] = tape.gradients(total);
    if (!gradient.every(Number.isFinite)) {
      const place = whereNonFinite((trace) => tape.retrace(total, trace));
      throw new InputError(`the network's gradient is not finite${place}`);
    }
    for (let i = 0; i < gradient.length; i++) totals[i % totals.length] += Math.abs(gradient[i]);
  }
  return tensor(
    totals.map((total) => total / states.length),
    encoder.shape,
  );
}
