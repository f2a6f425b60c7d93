/**
 * Linear and convolution layers. Both are y = x W' + b, where a row of x is a sample for the one
 * and a patch of an image for the other. They differ only in where x and y stand in memory.
 */
import { InputError } from "../lib/errors.ts";
import { type Layout, lengthOf, rowMajor, transposed } from "../lib/kernels/matrix.ts";
import { type Shape, showShape, sizeOf } from "../lib/tensor.ts";
import { gather } from "./operations.ts";
import type { Variable } from "./tape.ts";

/** A layer's parameters, in PyTorch's layout: the first axis of each is the output. */
export interface Weights<T> {
  readonly weight: T;
  readonly bias: T;
}

function affine(
  name: string,
  x: Variable,
  { weight, bias }: Weights<Variable>,
  layouts: { x: Layout; y: Layout },
  shape: Shape,
): Variable {
  const { multiply } = x.tape.backend;
  const rows = lengthOf(layouts.x.rows);
  const [inputs, outputs] = [lengthOf(layouts.x.columns), weight.shape[0]];
  if (bias.data.length !== outputs) {
    throw new InputError(
      `a bias of shape ${showShape(bias.shape)} cannot serve ${outputs} outputs`,
    );
  }
  const w = rowMajor(outputs, inputs);

  const X = { data: x.data, layout: layouts.x };
  const Xt = { data: x.data, layout: transposed(layouts.x) };
  const W = { data: weight.data, layout: w };
  const Wt = { data: weight.data, layout: transposed(w), frozen: weight.frozen };
  const dY = (data: Float32Array) => ({ data, layout: layouts.y });
  const output = (size: number, layout: Layout) => ({ data: x.tape.array(size), layout });
  const ones = () => ({ data: x.tape.array(rows).fill(1), layout: rowMajor(1, rows) });

  return x.tape.record(
    name,
    { shape, data: multiply(X, Wt, output(rows * outputs, layouts.y), bias.data) },
    // Where patches overlap, a pixel has several places in X, and their gradients add up.
    [x, (gradient) => multiply(dY(gradient), W, output(x.data.length, layouts.x))],
    [weight, (gradient) => multiply(Xt, dY(gradient), output(inputs * outputs, Wt.layout))],
    [bias, (gradient) => multiply(ones(), dY(gradient), output(outputs, rowMajor(1, outputs)))],
  );
}

function shapeMismatch(x: Variable, weight: Variable): InputError {
  const [ours, theirs] = [showShape(weight.shape), showShape(x.shape.slice(1))];
  return new InputError(`a weight of shape ${ours} does not fit an input of shape ${theirs}`);
}

/** A fully connected layer: [batch, inputs] by a weight of [outputs, inputs]. */
export function linear(x: Variable, weights: Weights<Variable>): Variable {
  const [batch, inputs] = x.shape;
  const [outputs, expected] = weights.weight.shape;
  if (x.shape.length !== 2 || weights.weight.shape.length !== 2 || inputs !== expected) {
    throw shapeMismatch(x, weights.weight);
  }
  const layouts = { x: rowMajor(batch, inputs), y: rowMajor(batch, outputs) };
  return affine("linear", x, weights, layouts, [batch, outputs]);
}

/** How a convolution's window moves, the same along both axes. */
export interface Window {
  readonly stride?: number;
  readonly padding?: number;
}

/** How many positions a window takes along an axis. */
export const positions = (length: number, kernel: number, window: Window): number =>
  Math.floor((length + 2 * (window.padding ?? 0) - kernel) / (window.stride ?? 1)) + 1;

/** A convolution: [batch, channels, height, width] by [filters, channels, rows, columns]. */
export function conv2d(input: Variable, weights: Weights<Variable>, window: Window = {}): Variable {
  const [filters, expected, kernelRows, kernelColumns] = weights.weight.shape;
  const rows = positions(input.shape[2], kernelRows, window);
  const columns = positions(input.shape[3], kernelColumns, window);
  const ranksFit = input.shape.length === 4 && weights.weight.shape.length === 4;
  if (!ranksFit || input.shape[1] !== expected || rows < 1 || columns < 1) {
    throw shapeMismatch(input, weights.weight);
  }
  const { stride = 1, padding = 0 } = window;
  const x = padding > 0 ? pad(input, padding) : input;
  const [batch, channels, height, width] = x.shape;
  const shape = [batch, filters, rows, columns];
  // prettier-ignore
  const patches: Layout = {
    rows: [[batch, channels * height * width], [rows, stride * width], [columns, stride]],
    columns: [[channels, height * width], [kernelRows, width], [kernelColumns, 1]],
  };
  // prettier-ignore
  const maps: Layout = {
    rows: [[batch, filters * rows * columns], [rows * columns, 1]],
    columns: [[filters, rows * columns]],
  };
  return affine("conv2d", x, weights, { x: patches, y: maps }, shape);
}

/** Images with a border of zeros. */
function pad(x: Variable, border: number): Variable {
  const [batch, channels, height, width] = x.shape;
  const shape = [batch, channels, height + 2 * border, width + 2 * border];
  const sources = new Int32Array(sizeOf(shape)).fill(-1);
  for (let plane = 0, source = 0; plane < batch * channels; plane++) {
    for (let row = 0; row < height; row++) {
      const start = (plane * shape[2] + row + border) * shape[3] + border;
      for (let column = 0; column < width; column++) sources[start + column] = source++;
    }
  }
  return gather(x, sources, shape);
}
