/** TensorFlow.js as a runner (see ../runner.ts), on the back end that the argument names. */
import { readFileSync } from "node:fs";
import * as tf from "@tensorflow/tfjs";
import { setThreadsCount } from "@tensorflow/tfjs-backend-wasm";
import { readSafetensors } from "../../dist/index.js";
import { serve } from "../serve.ts";

setThreadsCount(1);
tf.enableProdMode();
await tf.setBackend(process.argv[2]);

/** Only one number may leave `tidy`, which would search an array for tensors, entry by entry. */
const lastNumberOf = (compute) => () => tf.tidy(() => compute().dataSync().at(-1));

function prepare(path) {
  const file = readSafetensors(readFileSync(path));
  const tensor = (name) => tf.tensor(file.tensor(name).data, file.tensor(name).shape);
  if (!file.metadata.layers) {
    const [a, b] = [tensor("a"), tensor("b")];
    // On WebAssembly, only the fused product takes the quick path.
    return lastNumberOf(() => tf.fused.matMul({ a, b }));
  }

  // TensorFlow.js keeps channels last. Everything is turned to suit it here, before any timing.
  const x = tensor("x").rank === 4 ? tensor("x").transpose([0, 2, 3, 1]) : tensor("x");
  const y = tensor("y");
  const described = JSON.parse(file.metadata.layers);
  let [sample, maps] = [x.slice(0, 1), undefined];
  const layers = described.flatMap((layer, i) => {
    if (layer.type === "relu") return [];
    let apply = (input) => input.reshape([input.shape[0], -1]);
    if (layer.type === "flatten") {
      maps = sample.shape.slice(1);
    } else {
      let weight = tensor(`${i}.weight`);
      if (maps)
        weight = weight
          .reshape([-1, maps[2], maps[0], maps[1]])
          .transpose([0, 2, 3, 1])
          .reshape(weight.shape);
      maps = undefined;
      const turned = tf.variable(weight.transpose(layer.type === "linear" ? [1, 0] : [2, 3, 1, 0]));
      const fused = {
        bias: tf.variable(tensor(`${i}.bias`)),
        activation: described[i + 1]?.type === "relu" ? "relu" : "linear",
      };
      apply =
        layer.type === "linear"
          ? (input) => tf.fused.matMul({ a: input, b: turned, ...fused })
          : (input) =>
              tf.fused.conv2d({
                x: input,
                filter: turned,
                strides: layer.stride,
                pad: "valid",
                ...fused,
              });
    }
    sample = apply(sample);
    return [apply];
  });
  const adam = tf.train.adam(Number(file.metadata.learningRate), 0.9, 0.999, 1e-8);
  const loss = () =>
    layers
      .reduce((input, apply) => apply(input), x)
      .sub(y)
      .square()
      .mean();
  return lastNumberOf(() => adam.minimize(loss, true));
}

await serve({ prepare });
