/** Adam (Kingma and Ba, 2015), with weight decay and gradient clipping. */
import { InputError } from "../lib/errors.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import { pow } from "../lib/maths.ts";
import type { Tensor } from "../lib/tensor.ts";
import { whereNonFinite } from "../lib/trace.ts";
import { type Scratch, Tape, type Variable } from "./tape.ts";

/** What is left out has PyTorch's default. */
export interface AdamSettings {
  readonly learningRate: number;
  readonly beta1?: number;
  readonly beta2?: number;
  readonly epsilon?: number;
  /** Adds this times the weights to the gradient, as `torch.optim.Adam` does. */
  readonly weightDecay?: number;
  /** Applies the decay to the weights instead (Loshchilov and Hutter's AdamW). */
  readonly decoupled?: boolean;
  /** Clips the gradient to this global norm, as PyTorch's `clip_grad_norm_` does. */
  readonly maxGradientNorm?: number;
}

/** Adam's step count and moment estimates, as plain data that a checkpoint can hold. */
export interface AdamState {
  steps: number;
  readonly moments: readonly { readonly first: Float32Array; readonly second: Float32Array }[];
}

/** Adam's state before the first step. */
export const startAdam = (parameters: readonly Tensor[]): AdamState => ({
  steps: 0,
  moments: parameters.map(({ data }) => ({
    first: new Float32Array(data.length),
    second: new Float32Array(data.length),
  })),
});

/** Parameters, with Adam's settings and state for them. */
export interface Optimiser extends AdamSettings {
  readonly parameters: readonly Tensor[];
  readonly state: AdamState;
  readonly backend?: Backend;
  /** With `[]` here, each step reuses the last one's arrays, and so overwrites its variables. */
  readonly scratch?: Scratch;
}

/** The Euclidean norm of all the arrays' numbers together. */
function normOf(arrays: readonly Float32Array[]): number {
  let total = 0;
  for (const values of arrays) {
    for (let i = 0, { length } = values; i < length; i++) total += values[i] * values[i];
  }
  return Math.sqrt(total);
}

/**
 * One step of Adam: runs `lossOn` on a fresh tape, and updates the parameters in place. `lossOn`
 * returns the loss, or `{ loss, aux }` to pass other values out, as JAX's `has_aux` does. If the
 * loss or its gradient is not finite, it throws before anything changes.
 */
export function descend<Aux = undefined>(
  optimiser: Optimiser,
  lossOn: (tape: Tape) => Variable | { loss: Variable; aux: Aux },
): { loss: number; gradientNorm: number; aux: Aux } {
  const { parameters, state, learningRate, beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8 } = optimiser;
  const { weightDecay = 0, decoupled = false, maxGradientNorm = Infinity } = optimiser;
  if (parameters.some(({ frozen }) => frozen)) throw new InputError("frozen weights cannot learn");
  if (new Set(parameters).size !== state.moments.length) {
    throw new InputError("Adam's state needs one entry for each distinct parameter");
  }

  const tape = new Tape(optimiser.backend, parameters, optimiser.scratch);
  const result = lossOn(tape);
  const { loss: output, aux } = "loss" in result ? result : { loss: result, aux: undefined as Aux };
  const gradients = tape.gradients(output);
  const [loss, gradientNorm] = [output.data[0], normOf(gradients)];
  if (!Number.isFinite(loss + gradientNorm)) {
    const place = whereNonFinite((trace) => tape.retrace(output, trace));
    throw new InputError(
      `training stopped: the loss is ${loss}, its gradient's norm ${gradientNorm}${place}`,
    );
  }

  // The end of Section 2: both bias corrections fold into the learning rate and epsilon.
  const t = state.steps + 1;
  const correction = Math.sqrt(1 - pow(beta2, t));
  const coefficients = {
    clip: gradientNorm > maxGradientNorm ? maxGradientNorm / gradientNorm : 1,
    decay: decoupled ? 0 : weightDecay,
    shrink: decoupled ? 1 - learningRate * weightDecay : 1,
    beta1,
    beta2,
    rest1: 1 - beta1,
    rest2: 1 - beta2,
    rate: (learningRate * correction) / (1 - pow(beta1, t)),
    epsilon: epsilon * correction,
  };
  if (!Object.values(coefficients).every((value) => Number.isFinite(value) && value >= 0)) {
    throw new InputError(
      "Adam needs a learning rate and a decay of at least 0, and betas from 0 to below 1",
    );
  }
  state.steps = t;
  parameters.forEach(({ shape, data }, i) => {
    const { first, second } = state.moments[i];
    tape.backend.adam({ weights: data, first, second }, gradients[i], coefficients);
    const tell = tape.backend.trace?.operation;
    if (!tell) return;
    const arrays = { adamFirst: first, adamSecond: second, adam: data };
    for (const [name, values] of Object.entries(arrays))
      tell("update", name, [{ shape, data: gradients[i] }], { shape, data: values });
  });
  return { loss, gradientNorm, aux };
}
