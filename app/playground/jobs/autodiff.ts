/** The job of the Autodiff view: one training step, recorded by a trace. */
import type { Work } from "../../../lib/contracts.ts";
import { defaultBackend } from "../../../lib/kernels/simd.ts";
import { pow } from "../../../lib/maths.ts";
import { Random } from "../../../lib/random.ts";
import { type Tensor, tensor } from "../../../lib/tensor.ts";
import { type Pass, traced } from "../../../lib/trace.ts";
import { descend, startAdam } from "../../../nn/adam.ts";
import { constantLike } from "../../../nn/losses.ts";
import { createNetwork, forward, hiddenLayers, parametersOf } from "../../../nn/network.ts";
import { square, subtract } from "../../../nn/operations.ts";
import type { Tape } from "../../../nn/tape.ts";

/** A copy of a tensor, under the name that the view gives it. */
export interface Named extends Tensor {
  readonly name: string;
}

/** One operation, or Adam's update of one parameter. `about` names the tensor that it is for. */
export interface Operation {
  readonly pass: Pass;
  readonly name: string;
  readonly about: string;
  readonly inputs: readonly Named[];
  readonly results: readonly Named[];
  /** For an update: its number, from 1, and what m and v are divided by. */
  readonly adam?: { readonly t: number; readonly corrections: readonly number[] };
}

/** What each operation of the forward pass takes, and what it gives. */
const FORWARD = [
  { takes: ["x", "W1", "b1"], gives: "z" },
  { takes: ["z"], gives: "h" },
  { takes: ["h", "W2", "b2"], gives: "y" },
  { takes: ["y", "target"], gives: "e" },
  { takes: ["e"], gives: "L" },
];
/** For each tensor, the forward value that its gradient depends on, if any. */
const RECALLS: Record<string, string> = { e: "e", h: "W2", W2: "h", z: "z", W1: "x" };
const PARAMETERS = ["W1", "b1", "W2", "b2"];

/** The tape is read backwards, and passes a gradient to each input that is no constant. */
const BACKWARD = FORWARD.toReversed().flatMap(({ takes, gives }) =>
  takes.filter((name) => name !== "x" && name !== "target").map((to) => ({ from: gives, to })),
);

const BETAS = { beta1: 0.9, beta2: 0.999 };

const named = (name: string, { shape, data }: Tensor): Named => ({
  name,
  shape,
  data: data.slice(),
});

/** A running mean that began at 0 is too small by this factor (Kingma and Ba, 2015). */
const correctionAt = (t: number, beta: number): number => 1 - pow(beta, t);

const divided = (name: string, { shape, data }: Tensor, divisor: number): Named =>
  named(name, { shape, data: data.map((value) => value / divisor) });

/** The example, and how to train on it. */
export interface Example {
  readonly x: readonly number[];
  readonly target: number;
  readonly learningRate: number;
  /** Steps of training on this example before the one that is shown. */
  readonly earlier: number;
}

/** Trains a tiny network on one example, and notes each operation of the last step. */
export function* autodiffStep({
  x,
  target,
  learningRate,
  earlier,
}: Example): Work<{ operations: Operation[]; before: number; after: number }> {
  const plan = [...hiddenLayers([3], { type: "relu" }), { type: "linear", outputs: 1 } as const];
  const { network } = createNetwork([x.length], plan, new Random(0));
  const parameters = parametersOf(network);
  const optimiser = { parameters, state: startAdam(parameters), learningRate, ...BETAS };
  const lossOn = (tape: Tape) => {
    const y = forward(network, tape.of(tensor(x, [1, x.length])));
    return square(subtract(y, constantLike(y, [target])));
  };
  for (let done = 0; done < earlier; done++) {
    descend(optimiser, lossOn);
    yield { done, total: earlier };
  }

  const old = optimiser.state.moments.map(({ first, second }, i) => [
    named(PARAMETERS[i], parameters[i]),
    named("old m", { shape: parameters[i].shape, data: first }),
    named("old v", { shape: parameters[i].shape, data: second }),
  ]);
  const t = earlier + 1;
  const corrections = [BETAS.beta1, BETAS.beta2].map((beta) => correctionAt(t, beta));
  const events: Record<Pass, { name: string; inputs: readonly Tensor[]; y: Tensor }[]> = {
    forward: [],
    backward: [],
    update: [],
  };
  const operation = (pass: Pass, name: string, inputs: readonly Tensor[], y: Tensor) =>
    events[pass].push({ name, inputs: inputs.map((one) => named("", one)), y: named("", y) });
  const { loss } = descend(
    { ...optimiser, backend: traced(defaultBackend(), { operation }) },
    lossOn,
  );

  const forwards = events.forward.map(({ name, inputs, y }, i): Operation => ({
    pass: "forward",
    name,
    about: FORWARD[i].gives,
    inputs: inputs.map((input, j) => named(FORWARD[i].takes[j], input)),
    results: [named(FORWARD[i].gives, y)],
  }));
  const recalled = (to: string) =>
    forwards.flatMap(({ inputs }) => inputs).filter(({ name }) => name === RECALLS[to]);
  const operations = [
    ...forwards,
    ...events.backward.map(({ name, inputs, y }, i): Operation => ({
      pass: "backward",
      name,
      about: BACKWARD[i].to,
      inputs: [named(`∂L/∂${BACKWARD[i].from}`, inputs[0]), ...recalled(BACKWARD[i].to)],
      results: [named(`∂L/∂${BACKWARD[i].to}`, y)],
    })),
    ...PARAMETERS.map((about, i): Operation => {
      // For each parameter, Adam traces its two moments and then the new weights.
      const [first, second, moved] = events.update.slice(3 * i);
      return {
        pass: "update",
        name: moved.name,
        about,
        inputs: [...old[i], named(`∂L/∂${about}`, moved.inputs[0])],
        results: [
          named("m", first.y),
          named("v", second.y),
          divided("corrected m", first.y, corrections[0]),
          divided("corrected v", second.y, corrections[1]),
          named(`new ${about}`, moved.y),
        ],
        adam: { t, corrections },
      };
    }),
  ];
  return { operations, before: loss, after: descend(optimiser, lossOn).loss };
}
