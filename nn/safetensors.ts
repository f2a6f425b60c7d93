/**
 * The safetensors format: the header's length in 8 bytes, a JSON header, then the tensors' bytes.
 * All numbers are little-endian.
 */
import * as v from "valibot";
import { blame, InputError } from "../lib/errors.ts";
import { pow } from "../lib/maths.ts";
import { check, pairOf, parseJson, wholeNumber } from "../lib/schema.ts";
import { showShape, sizeOf, type Tensor, zeros } from "../lib/tensor.ts";
import { decodeUtf8, encodeUtf8 } from "../lib/utf8.ts";

/** An opened file. A tensor is decoded when it is asked for, so others may be of any type. */
export interface Safetensors {
  readonly metadata: Readonly<Record<string, string>>;
  readonly names: readonly string[];
  readonly tensor: (name: string) => Tensor;
  /** How many numbers a tensor says that it has; 0 if there is none. */
  readonly size: (name: string) => number;
  /** A view of a tensor's bytes, whatever its type. */
  readonly bytes: (name: string) => Uint8Array;
}

const HEADER_LIMIT = 16 << 20;

/** A 16-bit float with a sign, an exponent, and `fractionBits` of fraction. */
export function shortFloat(bits: number, fractionBits: number): number {
  const top = 0x7fff >> fractionBits;
  const exponent = (bits >> fractionBits) & top;
  const fraction = (bits % (1 << fractionBits)) / (1 << fractionBits);
  const sign = bits >> 15 ? -1 : 1;
  if (exponent === top) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (Math.min(exponent, 1) + fraction) * pow(2, Math.max(exponent, 1) - (top >> 1));
}

function readerOf(dtype: string): [width: number, read: (view: DataView, at: number) => number] {
  if (dtype === "F32") return [4, (view, at) => view.getFloat32(at, true)];
  if (dtype === "F64") return [8, (view, at) => view.getFloat64(at, true)];
  if (dtype === "F16") return [2, (view, at) => shortFloat(view.getUint16(at, true), 10)];
  if (dtype === "BF16") return [2, (view, at) => shortFloat(view.getUint16(at, true), 7)];
  throw new InputError(`its type is ${dtype}, not F32, F64, F16 or BF16`);
}

/** An object whose values are all text. `v.record` would add 100 bytes to a model's bundle. */
function textsIn(json: {}): Record<string, string> {
  return check(
    v.object(Object.fromEntries(Object.keys(json).map((key) => [key, v.string()]))),
    json,
  );
}

/** Opens a safetensors file. Refuses one that is cut short. */
export function readSafetensors(bytes: Uint8Array): Safetensors {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const cutShort = (needed: number) =>
    new InputError(`the file is truncated: it has ${bytes.length} bytes of at least ${needed}`);
  if (bytes.length < 10) throw cutShort(10);
  const start = 8 + view.getUint32(0, true);
  if (bytes[8] !== 0x7b || view.getUint32(4, true) !== 0 || start > HEADER_LIMIT) {
    throw new InputError("not a safetensors file");
  }
  if (start > bytes.length) throw cutShort(start);

  const header = blame("its header", () => parseJson(decodeUtf8(bytes.subarray(8, start))));
  const { __metadata__: metadata, ...described } = header as Record<string, unknown>;
  const schema = v.object({
    dtype: v.string(),
    shape: v.array(wholeNumber(0)),
    data_offsets: pairOf(wholeNumber(0)),
  });
  const entries = new Map(
    Object.entries(described).map(([name, entry]) => [
      name,
      blame(`tensor "${name}"`, () => check(schema, entry)),
    ]),
  );
  const end = [...entries.values()].reduce((end, entry) => Math.max(end, entry.data_offsets[1]), 0);
  if (start + end > bytes.length) throw cutShort(start + end);

  function entryOf(name: string) {
    const entry = entries.get(name);
    if (entry) return entry;
    throw new InputError(`there is no tensor "${name}"`);
  }
  function decode({ dtype, shape, data_offsets: [from, to] }: v.InferOutput<typeof schema>) {
    const [width, read] = readerOf(dtype);
    if (to - from !== width * sizeOf(shape)) {
      throw new InputError(`${to - from} bytes of ${dtype} do not fill ${showShape(shape)}`);
    }
    const { data } = zeros(shape);
    for (let i = 0; i < data.length; i++) data[i] = read(view, start + from + i * width);
    return { shape, data };
  }
  return {
    metadata: blame("its metadata", () => textsIn(metadata ?? {})),
    names: [...entries.keys()],
    tensor(name) {
      const entry = entryOf(name);
      return blame(`tensor "${name}"`, () => decode(entry));
    },
    size: (name) => sizeOf(entries.get(name)?.shape ?? [0]),
    bytes: (name) => bytes.subarray(start).subarray(...entryOf(name).data_offsets),
  };
}

/** A safetensors file of float32 tensors, and of bytes. Bytes should come last, for alignment. */
export function writeSafetensors(
  tensors: ReadonlyMap<string, Tensor | Uint8Array>,
  metadata: Readonly<Record<string, string>>,
): Uint8Array {
  let size = 0;
  const entries = [...tensors].map(([name, item]): [string, object] => {
    const from = size;
    size += "shape" in item ? item.data.byteLength : item.length;
    const kind =
      "shape" in item ? { dtype: "F32", shape: item.shape } : { dtype: "U8", shape: [item.length] };
    return [name, { ...kind, data_offsets: [from, size] }];
  });
  const json = JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) });
  const header = encodeUtf8(json);
  // Spaces pad the header, so that readers which map the file find the numbers aligned.
  let at = 8 + 8 * Math.ceil(header.length / 8);
  const bytes = new Uint8Array(at + size).fill(0x20, 8, at);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, at - 8, true);
  bytes.set(header, 8);
  for (const item of tensors.values()) {
    if ("shape" in item) {
      for (let i = 0; i < item.data.length; i++, at += 4) view.setFloat32(at, item.data[i], true);
    } else {
      bytes.set(item, at);
      at += item.length;
    }
  }
  return bytes;
}
