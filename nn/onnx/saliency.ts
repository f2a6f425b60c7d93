/** Which inputs an ONNX reward is most sensitive to. */
import type { Backend } from "../../lib/kernels/backend.ts";
import { sizeOf, type Tensor, tensor } from "../../lib/tensor.ts";
import type { Host } from "../host.ts";
import { need } from "./limits.ts";
import type { OnnxModel } from "./model.ts";
import { onnxEncoder, onnxReward, runnerOf, type Sample } from "./run.ts";

/** About how many operations the forward passes may take. Beyond it, samples are skipped evenly. */
const BUDGET = 2e9;

/**
 * For each input, in the encoder's shape, the mean of |d reward / d input|. The samples are
 * `{ state }`, or whole transitions, whose slopes in the state and in the next one add up.
 */
export function onnxSaliency<S>(
  model: OnnxModel,
  world: Host<S>,
  samples: readonly Sample<S>[],
  options: { readonly backend?: Backend } = {},
): Tensor {
  const { of } = onnxReward(model, world, options);
  const whole = of === "states" || samples.every((sample) => "next" in sample);
  need(samples.length > 0 && whole, `saliency needs one or more ${of}`);
  const { shape, write } = onnxEncoder(model, world);
  const { run, program, output, feeds } = runnerOf(model, write, options.backend);
  const every = Math.ceil((samples.length * (program.work + 1)) / BUDGET);
  const chosen = samples.filter((_, i) => i % every === 0);
  const totals = new Float64Array(sizeOf(shape));
  for (const sample of chosen) {
    run(sample);
    const gradientAt = program.gradients(output, 0);
    for (const { value } of feeds.filter(({ role }) => role === "state" || role === "nextState")) {
      const gradient = gradientAt(value);
      for (let i = 0; i < totals.length; i++) totals[i] += Math.abs(gradient[i]);
    }
  }
  need(totals.every(Number.isFinite), "the network's gradient is not finite");
  return tensor(
    totals.map((total) => total / chosen.length),
    shape,
  );
}
