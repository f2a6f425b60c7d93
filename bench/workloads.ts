/** The work that every runner is given, as a file: the same weights and the same data. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as whyrl from "whyrl";
import { scratch } from "./section.ts";

/** A file, and how many floating-point operations one call does if it passes over no zero. */
export interface Workload {
  readonly path: string;
  readonly operations: number;
}

const random = new whyrl.Random(0);
const normal = (shape: whyrl.Shape): whyrl.Tensor => ({
  shape,
  data: whyrl.zeros(shape).data.map(() => random.normal()),
});

function write(tensors: Map<string, whyrl.Tensor>, metadata: Record<string, string>): string {
  const path = join(scratch, "workload.safetensors");
  writeFileSync(path, whyrl.writeSafetensors(tensors, metadata));
  return path;
}

function product(side: number): Workload {
  const tensors = new Map(["a", "b"].map((name) => [name, normal([side, side])]));
  return { path: write(tensors, { work: "product" }), operations: 2 * side ** 3 };
}

/** Mean squared error on a fixed batch, its gradient, and a step of Adam. */
function trainingStep(batch: number, input: whyrl.Shape, plan: whyrl.LayerPlan[]): Workload {
  const { network, output } = whyrl.createNetwork(input, plan, random);
  const tensors = new Map([
    ["x", normal([batch, ...input])],
    ["y", normal([batch, ...output])],
  ]);
  let operations = 0;
  let x = new whyrl.Tape().of(whyrl.zeros([1, ...input]));
  const layers = network.map((layer, i) => {
    x = whyrl.forward([layer], x);
    if (!("weight" in layer)) return layer;
    const { weight, bias, ...rest } = layer;
    tensors.set(`${i}.weight`, weight).set(`${i}.bias`, bias);
    // Forward, the weights' gradient, and for all but the first layer the input's.
    operations +=
      (i === 0 ? 2 : 3) * 2 * batch * x.data.length * (weight.data.length / bias.data.length);
    return rest;
  });
  // A rate that moves the first losses enough to check, and leaves the ReLUs alive for the timing.
  return {
    path: write(tensors, { layers: JSON.stringify(layers), learningRate: "1e-4" }),
    operations,
  };
}

const relu = { type: "relu" } as const;
const dense = (hidden: number[], outputs: number): whyrl.LayerPlan[] => [
  ...whyrl.hiddenLayers(hidden, relu),
  { type: "linear", outputs },
];
const lavaTrunk = whyrl.rainbowPreset("paper", [3, 40, 40], whyrl.lava.valueRange).trunk;

/** Each call overwrites the last one's file. */
export const WORKLOADS: Record<string, () => Workload> = {
  "512 x 512 product": () => product(512),
  "lava CNN, batch 64": () => trainingStep(64, [3, 40, 40], [...lavaTrunk, ...dense([], 52)]),
  "MLP 92-92-92-46-3, batch 800": () => trainingStep(800, [92], dense([92, 92, 46], 3)),
  "MLP 4-64-64-2, batch 64": () => trainingStep(64, [4], dense([64, 64], 2)),
};
