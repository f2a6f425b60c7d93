/** The ONNX fixtures, and a writer of small graphs for the cases that no exporter is needed for. */
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { BinaryWriter } from "@bufbuild/protobuf/wire";

export const fixturePath = (name) =>
  fileURLToPath(new URL(`../fixtures/onnx/${name}`, import.meta.url));
export const fixture = (name) => readFileSync(fixturePath(name));

/** A message from its fields by number: whole numbers, text, bytes, messages, or lists of those. */
function message(fields) {
  const writer = new BinaryWriter();
  for (const [field, values] of Object.entries(fields)) {
    for (const value of [values ?? []].flat()) {
      if (typeof value === "number") writer.tag(Number(field), 0).int64(value);
      else if (typeof value === "string") writer.tag(Number(field), 2).string(value);
      else writer.tag(Number(field), 2).bytes(value instanceof Uint8Array ? value : message(value));
    }
  }
  return writer.finish();
}

const port = ([name, shape]) => ({
  1: name,
  2: {
    1: {
      1: 1,
      2: shape && { 1: shape.map((length) => (length === null ? { 2: "n" } : { 1: length })) },
    },
  },
});

const weight = ([name, { shape, data, side, whole }]) => ({
  1: shape,
  2: whole ? 7 : 1,
  7: whole,
  8: name,
  9: data && new Uint8Array(new Float32Array(data).buffer),
  13: side && { 1: "location", 2: side },
  14: side && 1,
});

/** From "y = Operator a b axis=1". */
function node(line) {
  const [output, , operator, ...rest] = line.split(" ");
  const attributes = rest.filter((word) => word.includes("=")).map((word) => word.split("="));
  return {
    1: rest.filter((word) => !word.includes("=")),
    2: output,
    4: operator,
    5: attributes.map(([name, value]) => ({ 1: name, 3: Number(value), 20: 2 })),
  };
}

/** An ONNX file. By default it takes one of cart-pole's states, and gives its last node's output. */
export function onnxOf(nodes, options = {}) {
  const { inputs = { obs: [null, 4] }, weights = {}, opset = 17, description } = options;
  const { outputs = [nodes.at(-1).split(" ")[0]] } = options;
  return message({
    7: {
      1: nodes.map(node),
      5: Object.entries(weights).map(weight),
      11: Object.entries(inputs).map(port),
      12: outputs.map((name) => port([name])),
    },
    8: { 2: opset },
    14: description && { 1: "whyrl", 2: JSON.stringify(description) },
  });
}

/** Scores for cart-pole's two actions: 0, and the pole's angle plus its spin. */
export const LEAN = { shape: [4, 2], data: [0, 0, 0, 0, 0, 1, 0, 1] };
