/** Reads an ONNX file. The numbers of the fields are those of the specification's onnx.proto. */
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { blame, InputError } from "../../lib/errors.ts";
import { MODEL_LIMITS } from "../../lib/limits.ts";
import { showShape, sizeOf } from "../../lib/tensor.ts";
import { decodeUtf8 } from "../../lib/utf8.ts";
import { shortFloat } from "../safetensors.ts";
import { type Graph, type GraphNode, kindOf, type OnnxFile, type Port } from "./graph.ts";
import type { Value } from "./graph.ts";

/** The most numbers in all of a file's weights, the most nodes in a graph, and the deepest nesting. */
const MOST = { weights: MODEL_LIMITS.weights, nodes: 10_000, depth: 8 };

function scalar(reader: BinaryReader, type: WireType): number {
  if (type === WireType.Varint) return Number(reader.int64());
  if (type === WireType.Bit32) return reader.float();
  if (type === WireType.Bit64) return reader.double();
  throw new RangeError("a group");
}

/** A message's fields by their numbers. Of a single field that is there twice, the last counts. */
function messageOf(bytes: Uint8Array = new Uint8Array()) {
  const fields = new Map<number, (number | Uint8Array)[]>();
  for (const reader = new BinaryReader(bytes, decodeUtf8); reader.pos < reader.len;) {
    const [field, type] = reader.tag();
    if (!fields.has(field)) fields.set(field, []);
    fields
      .get(field)!
      .push(type === WireType.LengthDelimited ? reader.bytes() : scalar(reader, type));
  }
  const chunks = (field: number) => (fields.get(field) ?? []).filter((x) => typeof x !== "number");
  /** Numbers may stand one by one, or packed. */
  const numbers = (field: number, type = WireType.Varint) =>
    (fields.get(field) ?? []).flatMap((item) => {
      if (typeof item === "number") return item;
      const [reader, packed] = [new BinaryReader(item, decodeUtf8), [] as number[]];
      while (reader.pos < reader.len) packed.push(scalar(reader, type));
      return packed;
    });
  const bytesOf = (field: number) => chunks(field).at(-1);
  const number = (field: number) => numbers(field).at(-1) ?? 0;
  const text = (field: number) => decodeUtf8(bytesOf(field) ?? new Uint8Array());
  return { chunks, numbers, bytes: bytesOf, number, text };
}
type Message = ReturnType<typeof messageOf>;

const messagesIn = (message: Message, field: number) =>
  message.chunks(field).map((bytes) => messageOf(bytes));
const entriesIn = (message: Message, field: number) =>
  new Map(messagesIn(message, field).map(({ text }) => [text(1), text(2)]));

const float16 = (bits: number) => shortFloat(bits, 10);
const bfloat16 = (bits: number) => shortFloat(bits, 7);

/** For each element type: its bytes, how to read one, and its field where there is no raw data. */
const ELEMENTS: Record<number, [number, (view: DataView, at: number) => number, number]> = {
  1: [4, (view, at) => view.getFloat32(at, true), 4],
  2: [1, (view, at) => view.getUint8(at), 5],
  3: [1, (view, at) => view.getInt8(at), 5],
  4: [2, (view, at) => view.getUint16(at, true), 5],
  5: [2, (view, at) => view.getInt16(at, true), 5],
  6: [4, (view, at) => view.getInt32(at, true), 5],
  7: [8, (view, at) => Number(view.getBigInt64(at, true)), 7],
  9: [1, (view, at) => view.getUint8(at), 5],
  10: [2, (view, at) => float16(view.getUint16(at, true)), 5],
  11: [8, (view, at) => view.getFloat64(at, true), 10],
  12: [4, (view, at) => view.getUint32(at, true), 11],
  13: [8, (view, at) => Number(view.getBigUint64(at, true)), 11],
  16: [2, (view, at) => bfloat16(view.getUint16(at, true)), 5],
};

/** Where side files come from, and how many more weights there is room for. */
interface Source {
  readonly read: (name: string) => Uint8Array;
  room: number;
}

function sideBytes(entries: Map<string, string>, length: number, { read }: Source): Uint8Array {
  const [name, start] = [entries.get("location") ?? "", Number(entries.get("offset") ?? 0)];
  const bytes = blame(`its side file ${name}`, () => read(name));
  if (start >= 0 && start + length <= bytes.length) return bytes.subarray(start, start + length);
  throw new InputError(`its side file ${name} is cut short`);
}

function valueOf(tensor: Message, source: Source): Value {
  const [shape, type] = [tensor.numbers(1), tensor.number(2)];
  const [size, kind] = [sizeOf(shape), kindOf(type)];
  if (kind === "other") return { shape: [0], kind, data: new Float32Array(), frozen: true };
  const misfit = (why: string) =>
    new InputError(`tensor "${tensor.text(8)}" of shape ${showShape(shape.slice(0, 9))} ${why}`);
  if (!shape.every((length) => length >= 0) || !((source.room -= size) >= 0))
    throw misfit(`does not fit the limit of ${MOST.weights} weights`);
  const [width, element, field] = ELEMENTS[type];
  const raw =
    tensor.number(14) === 1
      ? sideBytes(entriesIn(tensor, 13), size * width, source)
      : tensor.bytes(9);
  const wire = { 4: WireType.Bit32, 10: WireType.Bit64 }[field];
  const listed = raw ? [] : tensor.numbers(field, wire);
  if ((raw ? raw.length / width : listed.length) !== size) throw misfit("has data of another size");
  const view = raw && new DataView(raw.buffer, raw.byteOffset, raw.length);
  // Sixteen-bit floats are listed as their bits.
  const decode = { 10: float16, 16: bfloat16 }[type] ?? Number;
  const data = new Float32Array(size);
  for (let i = 0; i < size; i++) data[i] = view ? element(view, i * width) : decode(listed[i]);
  return { shape, kind, data, frozen: true };
}

function portOf(port: Message): Port {
  const type = messageOf(messageOf(port.bytes(2)).bytes(1));
  const axes = type.bytes(2) && messagesIn(messageOf(type.bytes(2)), 1);
  const shape = axes?.map(({ number }) => (number(1) > 0 ? number(1) : null));
  return { name: port.text(1), kind: kindOf(type.number(1)), shape };
}

function nodeOf(node: Message, source: Source, depth: number): GraphNode {
  const attributes = new Map<string, number | string | number[] | Value>();
  const branches = new Map<string, Graph>();
  for (const { text, number, numbers, bytes } of messagesIn(node, 5)) {
    const [name, type] = [text(1), number(20)];
    if (type === 1 || type === 2) attributes.set(name, number(type + 1));
    if (type === 3) attributes.set(name, text(4));
    if (type === 4) attributes.set(name, valueOf(messageOf(bytes(5)), source));
    if (type === 5) branches.set(name, graphOf(messageOf(bytes(6)), source, depth + 1));
    if (type === 6) attributes.set(name, numbers(7, WireType.Bit32));
    if (type === 7) attributes.set(name, numbers(8));
  }
  const [inputs, outputs] = [1, 2].map((field) => node.chunks(field).map(decodeUtf8));
  const operator = (isStandard(node.text(7)) ? "" : `${node.text(7)}.`) + node.text(4);
  return { operator, inputs, outputs, attributes, branches };
}

const isStandard = (domain: string) => domain === "" || domain === "ai.onnx";

function graphOf(graph: Message, source: Source, depth: number): Graph {
  if (depth > MOST.depth) throw new InputError(`its graphs nest more than ${MOST.depth} deep`);
  if ([1, 11, 12].some((field) => graph.chunks(field).length > MOST.nodes))
    throw new InputError(`it has more than ${MOST.nodes} nodes, inputs or outputs`);
  const weights = new Map(messagesIn(graph, 5).map((one) => [one.text(8), valueOf(one, source)]));
  const [inputs, outputs] = [11, 12].map((field) => messagesIn(graph, field).map(portOf));
  const nodes = messagesIn(graph, 1).map((node) => nodeOf(node, source, depth));
  // Older files list their weights among the inputs.
  return { inputs: inputs.filter(({ name }) => !weights.has(name)), outputs, nodes, weights };
}

function noSideFiles(): never {
  throw new InputError("no way to read it was given");
}

/** The contents of an ONNX file. `read` fetches a side file of weights, once for each tensor. */
export function readOnnx(bytes: Uint8Array, read: Source["read"] = noSideFiles): OnnxFile {
  try {
    const model = messageOf(bytes);
    const opset = messagesIn(model, 8).find(({ text }) => isStandard(text(1)));
    if (!opset || !model.bytes(7)) throw new RangeError("no graph");
    const graph = graphOf(messageOf(model.bytes(7)), { read, room: MOST.weights }, 0);
    return { ...graph, opset: opset.number(2), metadata: entriesIn(model, 14) };
  } catch (error) {
    // The wire reader throws plain errors, at a bad tag or at the end of the bytes.
    throw error instanceof InputError
      ? error
      : new InputError("not an ONNX file, or one that is damaged or cut short");
  }
}
