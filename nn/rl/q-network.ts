/** Rainbow's network: a trunk, then one linear head that may be noisy, duelling and distributional. */
import type { Random } from "../../lib/random.ts";
import { type Shape, sizeOf, type Tensor, zeros } from "../../lib/tensor.ts";
import { linear, type Weights } from "../affine.ts";
import type { Support } from "../heads.ts";
import { constantLike } from "../losses.ts";
import { createNetwork, forward, freeze, frozenCopy, parametersOf } from "../network.ts";
import type { LayerPlan, Network } from "../network.ts";
import { add, multiply } from "../operations.ts";
import type { Variable } from "../tape.ts";
import { factorisedNoise } from "./q-formulas.ts";

/** The parts of Rainbow that shape its network. */
export interface QNetworkSettings {
  readonly trunk: readonly LayerPlan[];
  readonly duelling: boolean;
  /** Noisy nets: sigma_0, the initial scale of the noise. 0 switches it off. */
  readonly noise: number;
  /** Distributional: the support. Without it, each action has a single value. */
  readonly support?: Support;
}

/** A Q-network as plain data. */
export interface QNetwork {
  readonly trunk: Network;
  /** The head's weights are mu + sigma noise. */
  readonly mu: Weights<Tensor>;
  readonly sigma?: Weights<Tensor>;
  /** From the head to each action's logits, and from those to its value. Either may be empty. */
  readonly toLogits: Network;
  readonly toValues: Network;
}

/** A network with random weights. */
export function createQNetwork(
  input: Shape,
  actions: number,
  settings: QNetworkSettings,
  random: Random,
): QNetwork {
  const { duelling, noise, support } = settings;
  const atoms = support?.atoms ?? 1;
  const trunk = createNetwork(input, settings.trunk, random);
  const outputs = (duelling ? actions + 1 : actions) * atoms;
  const [weight, bias] = parametersOf(
    createNetwork(trunk.output, [{ type: "linear", outputs, gain: 0.5 }], random).network,
  );
  const sigmaLike = ({ shape }: Tensor) => ({
    shape,
    data: zeros(shape).data.fill(noise / Math.sqrt(sizeOf(trunk.output))),
  });
  return {
    trunk: trunk.network,
    mu: { weight, bias },
    sigma: noise > 0 ? { weight: sigmaLike(weight), bias: sigmaLike(bias) } : undefined,
    toLogits: duelling ? [{ type: "duelling", atoms }] : [],
    toValues: support ? [{ type: "expectation", ...support }] : [],
  };
}

/** A Q-network's trainable parameters. */
export const qParameters = ({ trunk, mu, sigma }: QNetwork): Tensor[] => [
  ...parametersOf(trunk),
  mu.weight,
  mu.bias,
  ...(sigma ? [sigma.weight, sigma.bias] : []),
];

/** A frozen copy, to serve as the target network. */
export function frozenQNetwork(network: QNetwork): QNetwork {
  const copy = ({ weight, bias }: Weights<Tensor>) => ({
    weight: frozenCopy(weight),
    bias: frozenCopy(bias),
  });
  const { trunk, mu, sigma } = network;
  return { ...network, trunk: freeze(trunk), mu: copy(mu), sigma: sigma && copy(sigma) };
}

/** Each action's logits (or its one value), under noise that is drawn afresh for every call. */
export function noisyLogits(
  { trunk, mu, sigma, toLogits }: QNetwork,
  x: Variable,
  random: Random,
): Variable {
  const [outputs, inputs] = mu.weight.shape;
  const noise = sigma && factorisedNoise(outputs, inputs, random);
  const noisy = (part: "weight" | "bias") => {
    const w = x.tape.of(mu[part]);
    return noise ? add(w, multiply(x.tape.of(sigma[part]), constantLike(w, noise[part]))) : w;
  };
  return forward(
    toLogits,
    linear(forward(trunk, x), { weight: noisy("weight"), bias: noisy("bias") }),
  );
}

/** The network from observations to values with the noise off, as it is evaluated and saved. */
export const noiselessNetwork = ({ trunk, mu, toLogits, toValues }: QNetwork): Network => [
  ...trunk,
  { type: "linear", ...mu },
  ...toLogits,
  ...toValues,
];
