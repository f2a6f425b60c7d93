/** The operations on variables, each beside its derivative. Products are in affine.ts. */
import { InputError } from "../lib/errors.ts";
import * as maths from "../lib/maths.ts";
import { clamp, range } from "../lib/numbers.ts";
import { sameShape, type Shape, showShape, sizeOf } from "../lib/tensor.ts";
import { checkVariable, type Variable } from "./tape.ts";

const bufferFor = (x: Variable): Float32Array => x.tape.array(x.data.length);

/** An elementwise operation y = f(x), where `slope` is dy/dx. */
const unary =
  (name: string, f: (x: number) => number, slope: (x: number, y: number) => number) =>
  (input: Variable): Variable => {
    checkVariable(name, input);
    const x = input.data;
    const y = input.tape.tabulate(x.length, (i) => f(x[i]));
    return input.tape.record(name, { shape: input.shape, data: y }, [
      input,
      (gradient) => input.tape.tabulate(x.length, (i) => gradient[i] * slope(x[i], y[i])),
    ]);
  };

type OfTwo = (a: number, b: number) => number;

/** An elementwise operation f(a, b), with its two partial derivatives. Nothing broadcasts. */
const binary =
  (name: string, f: OfTwo, slopeInA: OfTwo, slopeInB: OfTwo) =>
  (a: Variable, b: Variable): Variable => {
    checkVariable(name, a);
    checkVariable(name, b);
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

/** The elementwise product. */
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

/** x plus a constant. */
export const shift = (input: Variable, offset: number): Variable =>
  unary(
    "shift",
    (x) => x + offset,
    () => 1,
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
  const name = slope ? "leakyRelu" : "relu";
  checkVariable(name, x);
  const { gate } = x.tape.backend;
  const y = { shape: x.shape, data: gate(x.data, x.data, slope, bufferFor(x)) };
  return x.tape.record(name, y, [x, (gradient) => gate(gradient, x.data, slope, bufferFor(x))]);
}

/** x where it is positive, and 0 elsewhere. */
export const relu = (x: Variable): Variable => leakyRelu(x, 0);

/** The hyperbolic tangent, whose slope is 1 - y^2. */
export function tanh(x: Variable): Variable {
  checkVariable("tanh", x);
  const { backend } = x.tape;
  const y = backend.tanh(x.data, bufferFor(x));
  return x.tape.record("tanh", { shape: x.shape, data: y }, [
    x,
    (gradient) => backend.tanhGradient(gradient, y, bufferFor(x)),
  ]);
}

/** The same numbers in another shape. */
export function reshape(x: Variable, shape: Shape): Variable {
  checkVariable("reshape", x);
  if (sizeOf(shape) !== x.data.length) {
    throw new InputError(`cannot reshape ${showShape(x.shape)} to ${showShape(shape)}`);
  }
  return x.tape.record("reshape", { shape, data: x.data }, [x, (gradient) => gradient]);
}

/** The numbers of x at the given flat positions. A position of -1 gives 0. */
export function gather(x: Variable, positions: ArrayLike<number>, shape: Shape): Variable {
  checkVariable("gather", x);
  const data = x.tape.tabulate(positions.length, (i) =>
    positions[i] < 0 ? 0 : x.data[positions[i]],
  );
  const scatter = (gradient: Float32Array) => {
    const scattered = bufferFor(x).fill(0);
    for (let i = 0; i < positions.length; i++) {
      if (positions[i] >= 0) scattered[positions[i]] += gradient[i];
    }
    return scattered;
  };
  return x.tape.record("gather", { shape, data }, [x, scatter]);
}

/** A matrix with x as each of its rows. The gradient of x is the sum of theirs. */
export function repeatRows(x: Variable, rows: number): Variable {
  checkVariable("repeatRows", x);
  const width = x.data.length;
  const positions = range(rows * width).map((i) => i % width);
  return gather(x, positions, [rows, width]);
}

const widthOf = (x: Variable): number => x.shape.at(-1) ?? 1;

/** One number of each row: `x[i, columns[i]]`. */
export function pick(x: Variable, columns: readonly number[]): Variable {
  checkVariable("pick", x);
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
  checkVariable("sum", x);
  const width = widthOf(x);
  return x.tape.record("sum", { shape: x.shape.slice(0, -1), data: sums(x, x.data, width) }, [
    x,
    (gradient) => x.tape.tabulate(x.data.length, (i) => gradient[Math.floor(i / width)]),
  ]);
}

/** The mean of all of a variable's numbers. */
export function mean(x: Variable): Variable {
  checkVariable("mean", x);
  return scale(sum(reshape(x, [x.data.length])), 1 / x.data.length);
}

/** ln softmax along the last axis: y = x - ln sum(e^x), so dx = dy - e^y sum(dy). */
export function logSoftmax(x: Variable): Variable {
  checkVariable("logSoftmax", x);
  const width = widthOf(x);
  const y = bufferFor(x);
  const probabilities = bufferFor(x);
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
