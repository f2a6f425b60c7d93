/** The proxy-human model (first paper, 4.2): one body, and a head for each of two tasks. */
import type { Work } from "../lib/contracts.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import { range } from "../lib/numbers.ts";
import { Random } from "../lib/random.ts";
import type { Tensor } from "../lib/tensor.ts";
import { descend, startAdam } from "./adam.ts";
import { meanSquaredError } from "./losses.ts";
import { createNetwork, forward, hiddenLayers, parametersOf, TORCH_GAIN } from "./network.ts";
import type { Network } from "./network.ts";
import { add, scale } from "./operations.ts";
import type { Tape, Variable } from "./tape.ts";

/** A proxy's hyperparameters. An epoch is one step of Adam on all the rows. */
export interface ProxySettings {
  /** The body's layers. With none, the two heads are the independent linear models of F.1. */
  readonly widths: readonly number[];
  readonly learningRate: number;
  readonly weightDecay: number;
  readonly epochs: number;
  /** The single task's weight in the loss, where the contrastive task's is 1. */
  readonly singleWeight: number;
}

/** The network of Section 4.2, and the linear models of Appendix F. */
export const PROXIES = {
  network: {
    widths: [92, 92, 46],
    learningRate: 0.003,
    weightDecay: 0.01,
    epochs: 500,
    singleWeight: 1 / 3,
  },
  linear: { widths: [], learningRate: 0.1, weightDecay: 0.01, epochs: 500, singleWeight: 1 },
} satisfies Record<string, ProxySettings>;

/** A row for each explanation: the features of both its sides, and their two mean rewards. */
export interface ProxyData {
  readonly features: Tensor;
  readonly rewards: Tensor;
}

/** The single head predicts both rewards, and the contrastive head their difference. */
export interface Proxy {
  readonly body: Network;
  readonly single: Network;
  readonly contrastive: Network;
}

/** For each row of two rewards, the original's minus the counterfactual's. */
export const differencesOf = ({ shape, data }: Tensor): number[] =>
  range(shape[0]).map((i) => data[2 * i] - data[2 * i + 1]);

/** The squared errors of the two tasks, each as a mean over all its predictions. */
export function proxyLoss(
  heads: Record<"single" | "contrastive", Variable>,
  rewards: Tensor,
  singleWeight: number,
): Variable {
  return add(
    meanSquaredError(heads.contrastive, differencesOf(rewards)),
    scale(meanSquaredError(heads.single, rewards.data), singleWeight),
  );
}

/** A proxy with random weights, for rows of so many features. */
export function createProxy(inputs: number, { widths }: ProxySettings, seed: number): Proxy {
  const random = new Random(seed).fork("proxy");
  const body = createNetwork([inputs], hiddenLayers(widths, { type: "relu" }, TORCH_GAIN), random);
  const head = (outputs: number) =>
    createNetwork(body.output, [{ type: "linear", outputs, gain: TORCH_GAIN }], random).network;
  return { body: body.network, single: head(2), contrastive: head(1) };
}

/** Both heads' predictions for some rows. */
export function proxyForward(
  proxy: Proxy,
  features: Tensor,
  tape: Tape,
): Record<"single" | "contrastive", Variable> {
  const shared = forward(proxy.body, tape.of(features));
  return { single: forward(proxy.single, shared), contrastive: forward(proxy.contrastive, shared) };
}

/** Trains a proxy in place, and reports after each epoch. */
export function* trainProxy(
  proxy: Proxy,
  { features, rewards }: ProxyData,
  settings: ProxySettings,
  backend?: Backend,
): Work<void> {
  const { learningRate, weightDecay, epochs, singleWeight } = settings;
  const parameters = parametersOf(proxy.body, proxy.single, proxy.contrastive);
  const state = startAdam(parameters);
  const optimiser = { parameters, state, backend, learningRate, weightDecay, scratch: [] };
  for (let done = 1; done <= epochs; done++) {
    descend(optimiser, (tape) =>
      proxyLoss(proxyForward(proxy, features, tape), rewards, singleWeight),
    );
    yield { done, total: epochs };
  }
}
