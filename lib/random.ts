import { InputError } from "./errors.ts";
import { cos, log } from "./maths.ts";
import { sum } from "./numbers.ts";

/** A stream's position as plain data, which a stochastic world can keep in its state. */
export type RandomState = readonly [number, number, number, number];

const rotate = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

/** MurmurHash3's finaliser: a bijection in which each bit moves every other. */
function scramble(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return word ^ (word >>> 16);
}

/** Stirs `text` into four words: a quick hash, not a cryptographic one. */
function absorb([a, b, c, d]: RandomState, text: string): RandomState {
  // Two more rounds than characters, so that the last one reaches all four words.
  for (let i = 0; i < text.length + 2; i++) {
    a = scramble(a + d + (i < text.length ? text.charCodeAt(i) : 0x9e3779b9));
    b = scramble(b + a);
    c = scramble(c + b);
    d = scramble(d + c);
  }
  return [a, b, c, d];
}

/** A stream of random numbers: Blackman and Vigna's xoshiro128**. */
export class Random {
  private readonly origin: RandomState;
  private readonly words: Int32Array;

  /** Starts from a seed, or goes on from another stream's `state`. */
  constructor(seed: number | RandomState) {
    this.origin = typeof seed === "number" ? absorb([1, 2, 3, 4], String(seed)) : seed;
    this.words = Int32Array.from(this.origin);
  }

  /** Where the stream stands now. */
  get state(): RandomState {
    return [this.words[0], this.words[1], this.words[2], this.words[3]];
  }

  /**
   * An independent stream. It depends on this stream's start and the label, not on what has been
   * drawn, so work can be reordered, resumed or spread over threads with the same result.
   */
  fork(label: string | number): Random {
    return new Random(absorb(this.origin, String(label)));
  }

  /** 32 random bits, as a whole number. */
  bits(): number {
    const s = this.words;
    const result = Math.imul(rotate(Math.imul(s[1], 5), 7), 9);
    const shifted = s[1] << 9;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = rotate(s[3], 11);
    return result >>> 0;
  }

  /** A number in [low, high), from 53 random bits. */
  uniform(low = 0, high = 1): number {
    const fraction = ((this.bits() >>> 5) * 0x4000000 + (this.bits() >>> 6)) / 0x20000000000000;
    return low + (high - low) * fraction;
  }

  /** A standard normal number, by the Box-Muller transform. */
  normal(): number {
    return Math.sqrt(-2 * log(1 - this.uniform())) * cos(2 * Math.PI * this.uniform());
  }

  /** One of 0, 1, ..., count - 1. */
  integer(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** One of the items, each as likely as the next. */
  pick<T>(items: readonly T[]): T {
    return items[this.integer(items.length)];
  }

  /** An index, drawn in proportion to its weight. A weight of 0 is never drawn. */
  weighted(weights: ArrayLike<number>): number {
    const total = sum(weights);
    if (!(total > 0 && total < Infinity)) {
      throw new InputError(`cannot draw from weights that add up to ${total}`);
    }
    let left = this.uniform() * total;
    let chosen = 0;
    for (let i = 0; i < weights.length && left >= 0; i++) {
      if (weights[i] > 0) chosen = i;
      left -= weights[i];
    }
    return chosen;
  }

  /** A copy in random order, by Fisher and Yates's method. */
  shuffled<T>(items: readonly T[]): T[] {
    const order = [...items];
    for (let i = order.length - 1; i > 0; i--) {
      const j = this.integer(i + 1);
      [order[i], order[j]] = [order[j], order[i]];
    }
    return order;
  }
}
