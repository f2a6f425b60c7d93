/** The operations on variables, each beside its derivative. Products are in affine.ts. */
import { InputError } from "../lib/errors.ts";
import * as maths from "../lib/maths.ts";
import { clamp } from "../lib/numbers.ts";
import { sameShape, type Shape, showShape, sizeOf } from "../lib/tensor.ts";
import type { Variable } from "./tape.ts";

const arrayLike = (x: Variable): Float32Array => x.tape.array(x.data.length);

/** y = f(x) for each number, where `slope` is dy/dx. */
const unary =
  (name: string, f: (x: number) => number, slope: (x: number, y: number) => number) =>
  (input: Variable): Variable => {
    const x = input.data;
    const y = input.tape.tabulate(x.length, (i) => f(x[i]));
    return input.tape.record(name, { shape: input.shape, data: y }, [
      input,
      (gradient) => input.tape.tabulate(x.length, (i) => gradient[i] * slope(x[i], y[i])),
    ]);
  };

type OfTwo = (a: number, b: number) => number;

/** f(a, b) for each pair of numbers, and its slope in a and in b. Nothing broadcasts. */
const binary =
  (name: string, f: OfTwo, slopeInA: OfTwo, slopeInB: OfTwo) =>
  (a: Variable, b: Variable): Variable => {
    if (!sameShape(a.shape, b.shape)) {
      throw new InputError(`the shapes ${showShape(a.shape)} and ${showShape(b.shape)} differ`);
    }
    const through = (slope: OfTwo) => (gradient: Float32Array) =>
      a.tape.tabulate(gradient.length, (i) => gradient[i] * slope(a.data[i], b.data[i]));
    const data = a.tape.tabulate(a.data.length, (i) => f(a.data[i], b.data[i]));
    return a.tape.record(
      name,
      { shape: a.shape, data },
      [a, through(slopeInA)],
      [b, through(slopeInB)],
    );
  };

/** a + b. */
export const add = /* @__PURE__ */ binary(
  "add",
  (a, b) => a + b,
  () => 1,
  () => 1,
);

/** a - b. */
export const subtract = /* @__PURE__ */ binary(
  "subtract",
  (a, b) => a - b,
  () => 1,
  () => -1,
);

/** a b, number by number. */
export const multiply = /* @__PURE__ */ binary(
  "multiply",
  (a, b) => a * b,
  (_, b) => b,
  (a) => a,
);

/** The smaller of a and b. At a tie the gradient goes to a. */
export const minimum = /* @__PURE__ */ binary(
  "minimum",
  Math.min,
  (a, b) => Number(a <= b),
  (a, b) => Number(a > b),
);

/** x times a constant. */
export const scale = (input: Variable, factor: number): Variable =>
  unary(
    "scale",
    (x) => factor * x,
    () => factor,
  )(input);

/** x, held within [low, high]. No gradient passes outside. */
export const clip = (input: Variable, low: number, high: number): Variable =>
  unary(
    "clip",
    (x) => clamp(x, low, high),
    (x) => Number(low <= x && x <= high),
  )(input);

/** x times x. */
export const square = /* @__PURE__ */ unary(
  "square",
  (x) => x * x,
  (x) => 2 * x,
);

/** e^x. */
export const exp = /* @__PURE__ */ unary("exp", maths.exp, (_, y) => y);

/** ln(1 + e^x), in a form that cannot overflow. Its slope is the logistic function. */
export const softplus = /* @__PURE__ */ unary(
  "softplus",
  (x) => Math.max(x, 0) + maths.log(1 + maths.exp(-Math.abs(x))),
  (x) => 1 / (1 + maths.exp(-x)),
);

/** x where it is positive, and `slope` times x elsewhere. */
export function leakyRelu(x: Variable, slope: number): Variable {
  const { gate } = x.tape.backend;
  return x.tape.record(
    slope ? "leakyRelu" : "relu",
    { shape: x.shape, data: gate(x.data, x.data, slope, arrayLike(x)) },
    [x, (gradient) => gate(gradient, x.data, slope, arrayLike(x))],
  );
}

/** x where it is positive, and 0 elsewhere. */
export const relu = (x: Variable): Variable => leakyRelu(x, 0);

/** The hyperbolic tangent, whose slope is 1 - y^2. */
export function tanh(x: Variable): Variable {
  const { backend } = x.tape;
  const y = backend.tanh(x.data, arrayLike(x));
  return x.tape.record("tanh", { shape: x.shape, data: y }, [
    x,
    (gradient) => backend.tanhGradient(gradient, y, arrayLike(x)),
  ]);
}

/** The same numbers in another shape. */
export function reshape(x: Variable, shape: Shape): Variable {
  if (sizeOf(shape) !== x.data.length) {
    throw new InputError(`cannot reshape ${showShape(x.shape)} to ${showShape(shape)}`);
  }
  return x.tape.record("reshape", { shape, data: x.data }, [x, (gradient) => gradient]);
}

/** The numbers of x at the given flat positions. A position of -1 gives 0. */
export function gather(x: Variable, positions: ArrayLike<number>, shape: Shape): Variable {
  const data = x.tape.tabulate(positions.length, (i) =>
    positions[i] < 0 ? 0 : x.data[positions[i]],
  );
  const scatter = (gradient: Float32Array) => {
    const scattered = arrayLike(x).fill(0);
    for (let i = 0; i < positions.length; i++) {
      if (positions[i] >= 0) scattered[positions[i]] += gradient[i];
    }
    return scattered;
  };
  return x.tape.record("gather", { shape, data }, [x, scatter]);
}

const widthOf = (x: Variable): number => x.shape.at(-1) ?? 1;

/** One number of each row: `x[i, columns[i]]`. */
export function pick(x: Variable, columns: readonly number[]): Variable {
  const width = widthOf(x);
  const fits = (column: number) => Number.isInteger(column) && column >= 0 && column < width;
  if (columns.length * width !== x.data.length || !columns.every(fits)) {
    throw new InputError(`pick needs one column for each row of ${showShape(x.shape)}`);
  }
  const positions = columns.map((column, row) => row * width + column);
  return gather(x, positions, x.shape.slice(0, -1));
}

/** The sum of each run of `width` numbers, kept in float64 until it is stored. */
function sums({ tape }: Variable, values: Float32Array, width: number): Float32Array {
  return tape.tabulate(values.length / width, (row) => {
    let total = 0;
    for (let i = row * width; i < (row + 1) * width; i++) total += values[i];
    return total;
  });
}

/** Sums along the last axis. */
export function sum(x: Variable): Variable {
  const width = widthOf(x);
  return x.tape.record("sum", { shape: x.shape.slice(0, -1), data: sums(x, x.data, width) }, [
    x,
    (gradient) => x.tape.tabulate(x.data.length, (i) => gradient[Math.floor(i / width)]),
  ]);
}

/** The mean of all the numbers. */
export const mean = (x: Variable): Variable =>
  scale(sum(reshape(x, [x.data.length])), 1 / x.data.length);

/** ln softmax along the last axis: y = x - ln sum(e^x), so dx = dy - e^y sum(dy). */
export function logSoftmax(x: Variable): Variable {
  const width = widthOf(x);
  const y = arrayLike(x);
  const probabilities = arrayLike(x);
  for (let start = 0, end = width; start < y.length; start = end, end += width) {
    let largest = -Infinity;
    let total = 0;
    for (let i = start; i < end; i++) largest = Math.max(largest, x.data[i]);
    for (let i = start; i < end; i++) total += probabilities[i] = maths.exp(x.data[i] - largest);
    const logTotal = maths.log(total);
    for (let i = start; i < end; i++) {
      y[i] = x.data[i] - largest - logTotal;
      probabilities[i] /= total;
    }
  }
  const pullBack = (gradient: Float32Array) => {
    const totals = sums(x, gradient, width);
    return x.tape.tabulate(
      y.length,
      (i) => gradient[i] - probabilities[i] * totals[Math.floor(i / width)],
    );
  };
  return x.tape.record("logSoftmax", { shape: x.shape, data: y }, [x, pullBack]);
}
