/** The built package as a runner, on the back end that the argument names. */
import { readFileSync } from "node:fs";
import * as whyrl from "whyrl";
import type { PpoRequest } from "./runner.ts";
import { serve } from "./serve.ts";

const backend = process.argv[2] === "plain" ? whyrl.plain : whyrl.simd();

function prepare(path: string): () => number {
  const file = whyrl.readSafetensors(readFileSync(path));
  if (!file.metadata.layers) {
    const [a, b] = ["a", "b"]
      .map(file.tensor)
      .map(({ shape, data }) => ({ data, layout: whyrl.rowMajor(shape[0], shape[1]) }));
    return () =>
      backend.multiply(a, b, { data: new Float32Array(a.data.length), layout: a.layout })[
        a.data.length - 1
      ];
  }
  const network = (JSON.parse(file.metadata.layers) as whyrl.Layer[]).map((layer, i) =>
    file.names.includes(`${i}.weight`)
      ? { ...layer, weight: file.tensor(`${i}.weight`), bias: file.tensor(`${i}.bias`) }
      : layer,
  );
  const parameters = whyrl.parametersOf(network);
  const optimiser = {
    parameters,
    state: whyrl.startAdam(parameters),
    scratch: [],
    backend,
    learningRate: Number(file.metadata.learningRate),
  };
  const [x, y] = ["x", "y"].map(file.tensor);
  return () =>
    whyrl.descend(optimiser, (tape) =>
      whyrl.meanSquaredError(whyrl.forward(network, tape.of(x)), y.data),
    ).loss;
}

/** Stable-Baselines3's defaults. The gains give the variance of its orthogonal weights, 2 / 64. */
function ppo({ world, seed, ...given }: PpoRequest) {
  const ours = world === "Pendulum-v1" ? whyrl.pendulum : whyrl.cartPole;
  const { environment, encoders } = ours as whyrl.World<unknown, whyrl.Action>;
  const task = { environment, encoder: encoders.vector, backend };
  const gains = [Math.sqrt((2 * task.encoder.shape[0]) / 64), Math.SQRT2];
  const layers = gains.flatMap((gain) => whyrl.hiddenLayers([64], { type: "tanh" }, gain));
  const settings: whyrl.PpoSettings = {
    ...given,
    epochs: 10,
    entropyWeight: 0,
    anneal: false,
    lambda: 0.95,
    epsilon: 0.2,
    valueWeight: 0.5,
    maxGradientNorm: 0.5,
    trunk: [],
    actor: layers,
    critic: layers,
  };
  const run = whyrl.startPpo(task, settings, seed);
  const began = performance.now();
  const reports = [...whyrl.trainPpo(task, run)];
  return { seconds: (performance.now() - began) / 1000, meanReturn: reports.at(-1)?.meanReturn };
}

await serve({ prepare, ppo });
