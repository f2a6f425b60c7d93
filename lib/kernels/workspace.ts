/**
 * WebAssembly's memory, as the kernels use it: frozen weights at the bottom, and above them the
 * arrays of the call in hand. No view of it leaves the back end. Addresses count bytes.
 */
import { InputError } from "../errors.ts";
import { type Axis, lengthOf, writeOffsets } from "./matrix.ts";

/** What we use of `WebAssembly.Memory`. */
export interface Memory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): number;
}

const PAGE = 65536;
const CACHE_LINE = 64;
/** Frozen weights are cached up to this many bytes. Past that, the cache is emptied. */
const RESIDENT_LIMIT = 32 << 20;
const MEMORY_LIMIT = 0x7fff0000;

/** A whole number, rounded up to a multiple of a power of two. Unlike `Math.ceil`, it lets engines keep to integers. */
export const roundUp = (value: number, step: number): number => value + (-value & (step - 1));

export type Workspace = ReturnType<typeof workspaceIn>;

export function workspaceIn(memory: Memory) {
  let [floats, integers] = [new Float32Array(), new Int32Array()];
  let residents = new WeakMap<object, number>();
  let [floor, top] = [0, 0];

  /** Begins a call: the arrays of the last one are forgotten. */
  function clear(): void {
    top = floor;
  }

  /** Room for `count` numbers, holding whatever was there before. */
  function reserve(count: number): number {
    const address = top;
    top += roundUp(4 * count, CACHE_LINE);
    if (top > MEMORY_LIMIT) throw new InputError("one operation needs more than 2 GiB");
    // Packing reads a whole panel's width, which may reach past the last array's end.
    const lacking = top + CACHE_LINE - 4 * floats.length;
    if (lacking > 0) {
      memory.grow(Math.ceil(lacking / PAGE));
      floats = new Float32Array(memory.buffer);
      integers = new Int32Array(memory.buffer);
    }
    return address;
  }

  return {
    clear,
    reserve,

    zeros(count: number): number {
      const address = reserve(count);
      floats.fill(0, address / 4, address / 4 + count);
      return address;
    },

    copyIn: (values: Float32Array): number => {
      const address = reserve(values.length);
      floats.set(values, address / 4);
      return address;
    },

    copyOut(address: number, out: Float32Array): Float32Array {
      out.set(floats.subarray(address / 4, address / 4 + out.length));
      return out;
    },

    /** A few numbers. For an ordinary array, a loop is several times as quick as `set`. */
    constants(values: readonly number[]): number {
      const address = reserve(values.length);
      for (let i = 0; i < values.length; i++) floats[address / 4 + i] = values[i];
      return address;
    },

    /** A vector whose first `lanes` lanes have every bit set. */
    mask(lanes: number): number {
      const address = reserve(4);
      for (let i = 0; i < 4; i++) integers[address / 4 + i] = i < lanes ? -1 : 0;
      return address;
    },

    /** An axis's offsets in bytes, padded with zeros to a whole number of tiles. */
    offsets(axis: Axis, tile = 1): { start: number; end: number } {
      const length = lengthOf(axis);
      const padded = roundUp(length, tile);
      const at = reserve(padded) / 4;
      writeOffsets(axis, integers, at, 4);
      for (let i = length; i < padded; i++) integers[at + i] = 0;
      return { start: 4 * at, end: 4 * (at + length) };
    },

    /** The address of `count` numbers that outlive the call. `fill` writes them the first time. */
    resident(owner: object, count: number, fill: (address: number) => void): number {
      let address = residents.get(owner);
      if (address === undefined) {
        if (floor + 4 * count > RESIDENT_LIMIT) [residents, floor] = [new WeakMap(), 0];
        clear();
        address = reserve(count);
        floor = top;
        fill(address);
        residents.set(owner, address);
      }
      clear();
      return address;
    },
  };
}
