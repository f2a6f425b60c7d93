/** Which inputs an ONNX reward is most sensitive to. */
import { InputError } from "../../lib/errors.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { mean, range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { sizeOf, tensor } from "../../lib/tensor.ts";
import type { ModelWorld } from "../world.ts";
import { type Saliency, withOtherActions } from "../saliency.ts";
import type { InputRole } from "./choose.ts";
import { need } from "./limits.ts";
import type { OnnxModel } from "./model.ts";
import { onnxEncoder, onnxReward, runnerIn, type OnnxInput } from "./run.ts";

/** Rough caps on the operations for the gradients, and for each kind of finite difference. */
const [GRADIENT_BUDGET, DIFFERENCE_BUDGET] = [2e9, 2e8];

type Runner<S, A> = ReturnType<typeof runnerIn<S, A>>;

/** Evenly spaced items: all, or about `most` of them. */
function thinned<T>(items: readonly T[], most: number): T[] {
  const every = Math.ceil(items.length / most);
  return items.filter((_, i) => i % every === 0);
}

/** The mean absolute gradient for each entry of an observation. */
function meanGradients<S, A>(
  runner: Runner<S, A>,
  samples: readonly OnnxInput<S, A>[],
  size: number,
) {
  const { run, program, output, feeds } = runner;
  const chosen = thinned(samples, GRADIENT_BUDGET / (program.work + 1));
  const totals = new Float64Array(size);
  for (const sample of chosen) {
    run(sample);
    const gradientAt = program.gradients(output, 0);
    for (const { value } of feeds.filter(isObservation)) {
      const gradient = gradientAt(value);
      for (let i = 0; i < size; i++) totals[i] += Math.abs(gradient[i]);
    }
  }
  need(totals.every(Number.isFinite), "the network's gradient is not finite");
  return totals.map((total) => total / chosen.length);
}

const isObservation = ({ role }: { role: InputRole }) => role === "state" || role === "nextState";

/**
 * Finite differences for some entries of an input: each is replaced by a random other sample's.
 * Whole numbers may be categories, so any two count as 1 apart.
 */
function secantSlopes<S, A>(
  { run, compute, program, output }: Runner<S, A>,
  samples: readonly OnnxInput<S, A>[],
  input: Float32Array,
  entries: readonly number[],
): number[] {
  const runs = Math.ceil(DIFFERENCE_BUDGET / (program.work + input.length));
  // If the budget cannot cover each entry, as in an image, blocks of neighbours are replaced together.
  const width = Math.ceil(entries.length / runs);
  const [changes, distances] = [entries.map(() => 0), entries.map(() => 0)];
  const random = new Random(0);
  for (const sample of thinned(samples, runs / (entries.length / width + 2))) {
    compute(random.pick(samples));
    const other = input.slice();
    const [reward] = run(sample);
    const own = input.slice();
    for (let first = 0; first < entries.length; first += width) {
      const block = range(Math.min(width, entries.length - first))
        .map((i) => first + i)
        .filter((i) => own[entries[i]] !== other[entries[i]]);
      if (block.length === 0) continue;
      for (const i of block) input[entries[i]] = other[entries[i]];
      const change = Math.abs(rerun() - reward) / block.length;
      input.set(own);
      for (const i of Number.isFinite(change) ? block : []) {
        const [a, b] = [own[entries[i]], other[entries[i]]];
        changes[i] += change;
        distances[i] += Number.isInteger(a) && Number.isInteger(b) ? 1 : Math.abs(a - b);
      }
    }
  }
  return changes.map((change, i) => change && change / distances[i]);

  /** A mix of two observations may be one that the network cannot take. */
  function rerun(): number {
    try {
      program.run();
      return output.data[0];
    } catch (error) {
      if (error instanceof InputError) return NaN;
      throw error;
    }
  }
}

/** The reward's mean absolute change from each sample to its variants. */
function meanChange<S, A>(
  { run, program }: Runner<S, A>,
  samples: readonly OnnxInput<S, A>[],
  variantsOf: (sample: OnnxInput<S, A>) => OnnxInput<S, A>[],
): number {
  const cost = (variantsOf(samples[0]).length + 1) * (program.work + 1);
  const changes = thinned(samples, DIFFERENCE_BUDGET / cost).flatMap((sample) => {
    const [reward] = run(sample);
    return variantsOf(sample).map((variant) => Math.abs(run(variant)[0] - reward));
  });
  return mean(changes) || 0;
}

/**
 * For each input, in the encoder's shape, the mean of |d reward / d input|. The samples are
 * `{ state }`, or whole transitions, whose slopes in the state and in the next one add up. No gradient
 * passes an embedding, a one-hot coding or a comparison, so finite differences stand in where it is
 * always 0, and for the action and `done`.
 */
export function onnxSaliency<S, A = number>(
  model: OnnxModel,
  world: ModelWorld<S, A>,
  samples: readonly OnnxInput<S, A>[],
  options: { readonly backend?: Backend } = {},
): Saliency {
  const { of } = onnxReward(model, world, options);
  const whole = of === "states" || samples.every((sample) => "next" in sample);
  need(samples.length > 0 && whole, `saliency needs one or more ${of}`);
  const { shape } = onnxEncoder(model, world);
  const runner = runnerIn(model, world, options.backend);

  const slopes = meanGradients(runner, samples, sizeOf(shape));
  const flat = range(slopes.length).filter((i) => slopes[i] === 0);
  for (const { value } of flat.length > 0 ? runner.feeds.filter(isObservation) : [])
    secantSlopes(runner, samples, value.data, flat).forEach((x, i) => (slopes[flat[i]] += x));

  const takes = (role: InputRole) => runner.feeds.some((feed) => feed.role === role);
  const random = new Random(0);
  const otherActions = (sample: OnnxInput<S, A>) =>
    withOtherActions(world.environment, sample, random);
  const otherStatus = (sample: OnnxInput<S, A>): OnnxInput<S, A>[] => [
    { ...sample, status: sample.status === "running" ? "terminated" : "running" },
  ];
  return {
    ...tensor(slopes, shape),
    ...(takes("action") && { action: meanChange(runner, samples, otherActions) }),
    ...(takes("done") && { done: meanChange(runner, samples, otherStatus) }),
  };
}
