/** The few loops where the time goes. Each back end computes them to the same bits. */
import type { Trace } from "../trace.ts";
import type { Matrix } from "./matrix.ts";

/** The numbers of one Adam step, with its bias corrections already worked in. */
export interface AdamCoefficients {
  /** Scales the gradient, to clip it. */
  readonly clip: number;
  /** L2 weight decay, which is added to the gradient, and AdamW's factor on the weights. */
  readonly decay: number;
  readonly shrink: number;
  readonly beta1: number;
  readonly beta2: number;
  /** 1 - beta, rounded from float64: taking it from a rounded beta would lose four digits. */
  readonly rest1: number;
  readonly rest2: number;
  readonly rate: number;
  readonly epsilon: number;
}

/** Weights, and the two moments that Adam keeps of their gradient. */
export interface AdamArrays {
  readonly weights: Float32Array;
  readonly first: Float32Array;
  readonly second: Float32Array;
}

/** The kernels, which `plain` defines. Each overwrites its `out`, and returns that array. */
export interface Backend {
  readonly name: "plain" | "simd";
  /** Where each operation is reported: see `traced`. */
  readonly trace?: Trace;
  /**
   * The product a b, plus `bias[j]` in column j. Entries that `out` puts in the same place add up
   * there, row by row. A term with a factor of 0 may be left out, even beside an infinite one.
   */
  readonly multiply: (a: Matrix, b: Matrix, out: Matrix, bias?: Float32Array) => Float32Array;
  /** Each `value` where `sign` is positive, and `slope` times it elsewhere. */
  readonly gate: (
    values: Float32Array,
    signs: Float32Array,
    slope: number,
    out: Float32Array,
  ) => Float32Array;
  readonly tanh: (x: Float32Array, out: Float32Array) => Float32Array;
  /** The gradient at tanh's input, from the gradient at its output `y`. */
  readonly tanhGradient: (
    gradient: Float32Array,
    y: Float32Array,
    out: Float32Array,
  ) => Float32Array;
  /** Updates the weights and both moments in place. */
  readonly adam: (arrays: AdamArrays, gradient: Float32Array, c: AdamCoefficients) => void;
}
