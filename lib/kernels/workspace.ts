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

export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

export class Workspace {
  private readonly memory: Memory;
  private floats: Float32Array;
  private integers: Int32Array;
  private residents = new WeakMap<object, number>();
  private floor = 0;
  private top = 0;

  constructor(memory: Memory) {
    this.memory = memory;
    this.floats = new Float32Array(memory.buffer);
    this.integers = new Int32Array(memory.buffer);
  }

  /** Begins a call: the arrays of the last one are forgotten. */
  clear(): void {
    this.top = this.floor;
  }

  /** Room for `count` numbers, holding whatever was there before. */
  reserve(count: number): number {
    const address = this.top;
    this.top += roundUp(4 * count, CACHE_LINE);
    if (this.top > MEMORY_LIMIT) throw new InputError("one operation needs more than 2 GiB");
    // Packing reads a whole panel's width, which may reach past the last array's end.
    const lacking = this.top + CACHE_LINE - 4 * this.floats.length;
    if (lacking > 0) {
      this.memory.grow(Math.ceil(lacking / PAGE));
      this.floats = new Float32Array(this.memory.buffer);
      this.integers = new Int32Array(this.memory.buffer);
    }
    return address;
  }

  zeros(count: number): number {
    const address = this.reserve(count);
    this.floats.fill(0, address / 4, address / 4 + count);
    return address;
  }

  copyIn(values: Float32Array): number {
    const address = this.reserve(values.length);
    this.floats.set(values, address / 4);
    return address;
  }

  copyOut(address: number, out: Float32Array): Float32Array {
    out.set(this.floats.subarray(address / 4, address / 4 + out.length));
    return out;
  }

  /** A few numbers. For an ordinary array, a loop is several times as quick as `set`. */
  constants(values: readonly number[]): number {
    const address = this.reserve(values.length);
    for (let i = 0; i < values.length; i++) this.floats[address / 4 + i] = values[i];
    return address;
  }

  /** A vector whose first `lanes` lanes have every bit set. */
  mask(lanes: number): number {
    const address = this.reserve(4);
    for (let i = 0; i < 4; i++) this.integers[address / 4 + i] = i < lanes ? -1 : 0;
    return address;
  }

  /** An axis's offsets in bytes, padded with zeros to a whole number of tiles. */
  offsets(axis: Axis, tile = 1): { start: number; end: number } {
    const length = lengthOf(axis);
    const padded = roundUp(length, tile);
    const at = this.reserve(padded) / 4;
    writeOffsets(axis, this.integers, at, 4);
    for (let i = length; i < padded; i++) this.integers[at + i] = 0;
    return { start: 4 * at, end: 4 * (at + length) };
  }

  /** The address of `count` numbers that outlive the call. `fill` writes them the first time. */
  resident(owner: object, count: number, fill: (address: number) => void): number {
    let address = this.residents.get(owner);
    if (address === undefined) {
      if (this.floor + 4 * count > RESIDENT_LIMIT) {
        this.residents = new WeakMap();
        this.floor = 0;
      }
      this.clear();
      address = this.reserve(count);
      this.floor = this.top;
      fill(address);
      this.residents.set(owner, address);
    }
    this.clear();
    return address;
  }
}
