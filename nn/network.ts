/** A network is plain data: a list of layers. Two networks in a row are their lists joined. */
import type { Random } from "../lib/random.ts";
import { type Shape, sizeOf, type Tensor, zeros } from "../lib/tensor.ts";
import { conv2d, linear, positions, type Weights, type Window } from "./affine.ts";
import { duelling, expectation, type Support } from "./heads.ts";
import { leakyRelu, relu, reshape, tanh } from "./operations.ts";
import type { Variable } from "./tape.ts";

/** The layers that have no parameters. */
export type FixedLayer =
  | { readonly type: "relu" | "tanh" | "flatten" }
  | { readonly type: "leakyRelu"; readonly slope: number };

/** The layers that end a Q-network. */
export type HeadLayer =
  | { readonly type: "duelling"; readonly atoms: number }
  | ({ readonly type: "expectation" } & Support);

/** One step of a network, with its parameters. */
export type Layer =
  | FixedLayer
  | HeadLayer
  | ({ readonly type: "linear" } & Weights<Tensor>)
  | ({ readonly type: "conv2d" } & Weights<Tensor> & Window);

/** Layers, applied in order. */
export type Network = readonly Layer[];

/** A layer before it has weights. They will be uniform, with variance gain^2 / inputs. */
export type LayerPlan =
  | FixedLayer
  | { readonly type: "linear"; readonly outputs: number; readonly gain?: number }
  | ({
      readonly type: "conv2d";
      readonly outputs: number;
      readonly kernel: number;
      readonly gain?: number;
    } & Window);

/** The gain of PyTorch's default initialisation: sqrt(1/3). */
export const TORCH_GAIN = 0.5773502691896257;

/** The plan of fully connected hidden layers, each followed by the activation. */
export const hiddenLayers = (
  widths: readonly number[],
  activation: FixedLayer,
  gain?: number,
): LayerPlan[] => widths.flatMap((outputs) => [{ type: "linear", outputs, gain }, activation]);

function initialWeights(shape: Shape, gain: number, random: Random): Weights<Tensor> {
  const limit = gain * Math.sqrt(3 / sizeOf(shape.slice(1)));
  const data = zeros(shape).data.map(() => random.uniform(-limit, limit));
  return { weight: { shape, data }, bias: zeros([shape[0]]) };
}

/** Gives a plan random weights. Shapes are those of one sample, without the batch axis. */
export function createNetwork(
  input: Shape,
  plan: readonly LayerPlan[],
  random: Random,
): { network: Network; output: Shape } {
  let shape = input;
  const network = plan.map((layer): Layer => {
    if (layer.type === "linear") {
      const weights = initialWeights([layer.outputs, sizeOf(shape)], layer.gain ?? 1, random);
      shape = [layer.outputs];
      return { type: "linear", ...weights };
    }
    if (layer.type === "conv2d") {
      const { outputs, kernel, gain = 1, stride = 1, padding = 0 } = layer;
      const weights = initialWeights([outputs, shape[0], kernel, kernel], gain, random);
      shape = [outputs, ...shape.slice(1).map((length) => positions(length, kernel, layer))];
      return { type: "conv2d", ...weights, stride, padding };
    }
    if (layer.type === "flatten") shape = [sizeOf(shape)];
    return layer;
  });
  return { network, output: shape };
}

/** One layer's output for a batch. */
export function applyLayer(x: Variable, layer: Layer): Variable {
  const onTape = ({ weight, bias }: Weights<Tensor>) => ({
    weight: x.tape.of(weight),
    bias: x.tape.of(bias),
  });
  switch (layer.type) {
    case "linear":
      return linear(x, onTape(layer));
    case "conv2d":
      return conv2d(x, onTape(layer), layer);
    case "relu":
      return relu(x);
    case "leakyRelu":
      return leakyRelu(x, layer.slope);
    case "tanh":
      return tanh(x);
    case "duelling":
      return duelling(x, layer.atoms);
    case "expectation":
      return expectation(x, layer);
    case "flatten":
      return reshape(x, [x.shape[0], sizeOf(x.shape.slice(1))]);
  }
}

/** A network's output for a batch. */
export const forward = (network: Network, x: Variable): Variable => network.reduce(applyLayer, x);

/** The weights and biases of some networks, in order. */
export const parametersOf = (...networks: readonly Network[]): Tensor[] =>
  networks.flat().flatMap((layer) => ("weight" in layer ? [layer.weight, layer.bias] : []));

/** A copy that never changes, so a back end may cache it. */
export const frozenCopy = ({ shape, data }: Tensor): Tensor => ({
  shape,
  data: data.slice(),
  frozen: true,
});

/** A network of frozen copies. */
export const freeze = (network: Network): Network =>
  network.map((layer) =>
    "weight" in layer
      ? { ...layer, weight: frozenCopy(layer.weight), bias: frozenCopy(layer.bias) }
      : layer,
  );
