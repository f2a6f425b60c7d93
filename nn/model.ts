/** A model is a network that says what it takes and gives. It serves as a policy or a reward. */
import type { Encoder, Guard, Policy, RewardModel } from "../lib/contracts.ts";
import { blame, InputError } from "../lib/errors.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import { softmax } from "../lib/maths.ts";
import { sum } from "../lib/numbers.ts";
import { observe } from "../lib/observe.ts";
import { guarded, ranked } from "../lib/policies.ts";
import { rowsOf, sameShape, type Shape, showShape, type Tensor, zeros } from "../lib/tensor.ts";
import { counted } from "../lib/words.ts";
import { checkWorld, encoderNamed, type Host } from "./host.ts";
import { applyLayer, forward, freeze, type Network } from "./network.ts";
import type { OnnxModel } from "./onnx/model.ts";
import { onnxReward, onnxScores } from "./onnx/run.ts";
import { Tape } from "./tape.ts";

/** What a network's output can mean: a logit for each action, a value for each, or one reward. */
export const OUTPUTS = ["logits", "values", "stateReward"] as const;

/** A network and its description. */
export interface Model {
  /** The world that it was trained in, if known. */
  readonly world?: string;
  /** A phrase on what it is, such as which of AIRL's rewards. */
  readonly about?: string;
  /** The guardrails that it was trained under, as text. It never learned what they forbid. */
  readonly guard?: string;
  /** The name of the world's encoder that makes its input. */
  readonly encoder: string;
  /** The shape of one observation. */
  readonly input: Shape;
  readonly output: (typeof OUTPUTS)[number];
  readonly network: Network;
}

/** One of our networks, or an imported graph. */
export type AnyModel = Model | OnnxModel;

/** How many numbers a model gives for one state. Throws if its layers do not fit together. */
export function outputSize({ input, network }: Model): number {
  // An empty batch has all the shapes and none of the cost.
  const { shape } = network.reduce(
    (x, layer, i) => blame(`layer ${i}`, () => applyLayer(x, layer)),
    new Tape().of(zeros([0, ...input])),
  );
  if (shape.length !== 2) {
    throw new InputError(`the output has shape ${showShape(shape.slice(1))}; flatten it`);
  }
  return shape[1];
}

/** The most states in one pass, which bounds the memory that a long batch takes. */
const ROWS_AT_ONCE = 512;

/** A network as a function of states, with one row of outputs for each. It takes no gradient. */
export function predictor<S>(network: Network, encoder: Encoder<S>, backend?: Backend) {
  const pass = (states: readonly S[]): Tensor =>
    forward(network, new Tape(backend).of(observe(encoder, states)));
  return (states: readonly S[]): Float32Array[] => {
    const rows: Float32Array[] = [];
    for (let i = 0; i < states.length; i += ROWS_AT_ONCE) {
      const output = pass(states.slice(i, i + ROWS_AT_ONCE));
      for (const value of output.data) {
        if (!Number.isFinite(value)) throw new InputError(`the network returned ${value}`);
      }
      rows.push(...rowsOf(output));
    }
    return rows;
  };
}

/** The encoder that feeds a model, once the model is known to fit the world. */
function encoderFor<S>(model: Model, world: Host<S>, outputs: number): Encoder<S> {
  checkWorld(model, world);
  const encoder = encoderNamed(world, model.encoder);
  if (!sameShape(encoder.shape, model.input)) {
    const [takes, gets] = [showShape(model.input), showShape(encoder.shape)];
    throw new InputError(`it takes shape ${takes}, but encoder "${model.encoder}" gives ${gets}`);
  }
  const size = outputSize(model);
  if (size !== outputs) throw new InputError(`it gives ${counted(size, "number")}, not ${outputs}`);
  return encoder;
}

/** Whether a model is a reward, and so no policy. */
export const isReward = ({ output }: AnyModel): boolean =>
  output === "stateReward" || output === "reward";

/** Probabilities in float32, made to add up to 1 in float64. */
function shares(row: Float32Array): number[] {
  const total = sum(row);
  if (Math.abs(total - 1) < 1e-2 && row.every((p) => p >= 0))
    return Array.from(row, (p) => p / total);
  throw new InputError("its outputs are no probabilities; add #output=logits or #output=values");
}

/** How a model is run. */
export interface PolicyOptions<S> {
  readonly backend?: Backend;
  /** Needed for a model that was trained under a guard: see `guardOf` in `rules`. */
  readonly guard?: Guard<S>;
}

/**
 * A model as a policy in a world: the softmax of its logits, the best of its values, its own
 * probabilities, or all on its one action. Later changes to a network's weights do not reach it.
 */
export function policyOf<S>(
  model: AnyModel,
  world: Host<S>,
  options: PolicyOptions<S> = {},
): Policy<S> {
  if (isReward(model)) throw new InputError("it is a reward, not a policy");
  if (model.guard !== undefined && !options.guard) {
    throw new InputError("it was trained under guardrails, and is not safe to run without a guard");
  }
  const { length } = world.environment.actions;
  const outputs =
    "graph" in model
      ? onnxScores(model, world, options.backend)
      : predictor(freeze(model.network), encoderFor(model, world, length), options.backend);
  const toProbabilities =
    model.output === "logits" ? softmax : model.output === "values" ? ranked : shares;
  return guarded((states) => outputs(states).map(toProbabilities), options.guard);
}

/** A model as a reward in a world. Later changes to the model's weights do not reach it. */
export function rewardOf<S>(
  model: AnyModel,
  world: Host<S>,
  { backend }: { readonly backend?: Backend } = {},
): RewardModel<S> {
  if (!isReward(model)) throw new InputError("it is a policy, not a reward");
  if ("graph" in model) return onnxReward(model, world, backend);
  const rewards = predictor(freeze(model.network), encoderFor(model, world, 1), backend);
  return { of: "states", score: (states) => rewards(states).map((row) => row[0]) };
}
