/** Model files: whyrl's own, which hold their description, and bare weights with a JSON one. */
import * as v from "valibot";
import { blame, InputError } from "../lib/errors.ts";
import { MODEL_LIMITS, within } from "../lib/limits.ts";
import { sum } from "../lib/numbers.ts";
import { check, finiteNumber, wholeNumber } from "../lib/schema.ts";
import { type Tensor, zeros } from "../lib/tensor.ts";
import { headerFor, readHeader } from "./header.ts";
import { type Model, OUTPUTS, outputSize } from "./model.ts";
import type { Layer } from "./network.ts";
import { readSafetensors, type Safetensors, writeSafetensors } from "./safetensors.ts";

// Keys are strict, since ignoring a "dilation" or a "scale" would silently give a wrong model.
const LAYERS = [
  v.strictObject({ type: v.picklist(["relu", "tanh", "flatten"]) }),
  v.strictObject({ type: v.picklist(["leakyRelu"]), slope: v.optional(finiteNumber(), 0.01) }),
  v.strictObject({ type: v.picklist(["duelling"]), atoms: wholeNumber(1) }),
  v.strictObject({
    type: v.picklist(["expectation"]),
    atoms: wholeNumber(2),
    low: finiteNumber(),
    high: finiteNumber(),
  }),
  v.strictObject({ type: v.picklist(["linear"]), name: v.string() }),
  v.strictObject({
    type: v.picklist(["conv2d"]),
    name: v.string(),
    stride: v.optional(wholeNumber(1, 64), 1),
    padding: v.optional(wholeNumber(0, 64), 0),
  }),
];

const typesOf = ({ entries }: (typeof LAYERS)[number]): readonly string[] => entries.type.options;

// As `v.variant`, which would add 300 bytes to the bundle of every program that reads a model.
const layerSchema = v.lazy((layer) => {
  const { type } = Object(layer) as { type: string };
  const unknown = v.object({ type: v.picklist(LAYERS.flatMap(typesOf)) }) as never;
  return LAYERS.find((schema) => typesOf(schema).includes(type)) ?? unknown;
});

const descriptionSchema = v.strictObject({
  world: v.optional(v.string()),
  about: v.optional(v.string()),
  guard: v.optional(v.string()),
  encoder: v.string(),
  input: v.pipe(v.array(wholeNumber(1)), v.maxLength(8)),
  output: v.picklist(OUTPUTS),
  layers: v.pipe(v.array(layerSchema), v.maxLength(1000)),
});

function finiteTensor(file: Safetensors, name: string): Tensor {
  const tensor = file.tensor(name);
  if (tensor.data.length === 0) throw new InputError(`tensor "${name}" is empty`);
  const bad = tensor.data.find((value) => !Number.isFinite(value));
  if (bad !== undefined) throw new InputError(`tensor "${name}" holds ${bad}`);
  return tensor;
}

function layerOf(described: v.InferOutput<typeof layerSchema>, file: Safetensors): Layer {
  if (!("name" in described)) return described;
  const { name, ...layer } = described;
  const weight = finiteTensor(file, `${name}.weight`);
  // A PyTorch layer made with bias=False stores none.
  const hasBias = file.names.includes(`${name}.bias`);
  const bias = hasBias ? finiteTensor(file, `${name}.bias`) : zeros(weight.shape.slice(0, 1));
  return { ...layer, weight, bias };
}

function modelOf(description: unknown, file: Safetensors): Model {
  const { layers, ...rest } = check(descriptionSchema, description);
  // Layers may share a tensor, so a small file could ask for a great many weights.
  const names = layers.flatMap((layer) => ("name" in layer ? [`${layer.name}.weight`] : []));
  within(sum(names.map(file.size)), MODEL_LIMITS.weights, "weights");
  const network = layers.map((layer, i) => blame(`layer ${i}`, () => layerOf(layer, file)));
  const model = { ...rest, network };
  outputSize(model); // Finds a wrong shape now, not in the middle of a run.
  return model;
}

/** A model as a safetensors file. Tensors are named as in a `torch.nn.Sequential`. */
export function writeModel({ network, ...description }: Model): Uint8Array {
  const tensors = new Map<string, Tensor>();
  const layers = network.map((layer, i) => {
    if (!("weight" in layer)) return layer;
    const { weight, bias, ...rest } = layer;
    tensors.set(`${i}.weight`, weight).set(`${i}.bias`, bias);
    return { ...rest, name: String(i) };
  });
  return writeSafetensors(tensors, headerFor("model", { ...description, layers }));
}

/** The model in a file that `writeModel` made. */
export function readModel(bytes: Uint8Array): Model {
  const file = readSafetensors(bytes);
  return modelOf(readHeader("model", file), file);
}

/** A model from a parsed JSON description. `read` fetches the weights file that it names. */
export function readDescribedModel(
  description: unknown,
  read: (name: string) => Uint8Array,
): Model {
  const { weights, ...rest } = check(v.looseObject({ weights: v.string() }), description);
  return modelOf(
    rest,
    blame(weights, () => readSafetensors(read(weights))),
  );
}
