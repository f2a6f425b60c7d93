/** The operations on variables, each beside its derivative. Products are in affine.ts. */
import { InputError } from "../lib/errors.ts";
import * as maths from "../lib/maths.ts";
import { clamp, range } from "../lib/numbers.ts";
import { sameShape, type Shape, showShape, sizeOf } from "../lib/tensor.ts";
import { checkVariable, type PullBack, type Variable } from "./tape.ts";

const bufferFor = (x: Variable): Float32Array => x.tape.array(x.data.length);

const tabulate = (x: Variable, entry: (i: number) => number): Float32Array =>
  x.tape.tabulate(x.data.length, entry);

// Arithmetic has loops of its own, which are several times as quick as a call for each number.

/** Each of the values, times a constant. */
function scaled(like: Variable, values: Float32Array, factor: number): Float32Array {
  const y = bufferFor(like);
  for (let i = 0; i < y.length; i++) y[i] = factor * values[i];
  return y;
}

/** Each number of x, times its own value and a constant. */
function times(x: Variable, values: Float32Array, factor = 1): Float32Array {
  const [{ data }, y] = [x, bufferFor(x)];
  for (let i = 0; i < y.length; i++) y[i] = factor * data[i] * values[i];
  return y;
}

/** An elementwise operation y = f(x), where `slope` is dy/dx. */
const unary =
  (name: string, f: (x: number) => number, slope: (x: number, y: number) => number) =>
  (input: Variable): Variable => {
    checkVariable(name, input);
    const x = input.data;
    const y = tabulate(input, (i) => f(x[i]));
    return input.tape.record(name, { shape: input.shape, data: y }, [
      input,
      (gradient) => tabulate(input, (i) => gradient[i] * slope(x[i], y[i])),
    ]);
  };

/** Records an elementwise operation on two variables of one shape. Nothing broadcasts. */
function binary(
  name: string,
  a: Variable,
  b: Variable,
  compute: () => Float32Array,
  toA: PullBack,
  toB: PullBack,
): Variable {
  checkVariable(name, a);
  checkVariable(name, b);
  if (!sameShape(a.shape, b.shape)) {
    throw new InputError(`the shapes ${showShape(a.shape)} and ${showShape(b.shape)} differ`);
  }
  return a.tape.record(name, { shape: a.shape, data: compute() }, [a, toA], [b, toB]);
}

/** a + b. */
export const add = (a: Variable, b: Variable): Variable =>
  binary(
    "add",
    a,
    b,
    () => a.tape.added(a.data, b.data),
    (gradient) => scaled(a, gradient, 1),
    (gradient) => scaled(b, gradient, 1),
  );

/** a - b. */
export const subtract = (a: Variable, b: Variable): Variable =>
  binary(
    "subtract",
    a,
    b,
    () => a.tape.added(a.data, b.data, -1),
    (gradient) => scaled(a, gradient, 1),
    (gradient) => scaled(b, gradient, -1),
  );

/** The elementwise product. */
export const multiply = (a: Variable, b: Variable): Variable =>
  binary(
    "multiply",
    a,
    b,
    () => times(a, b.data),
    (gradient) => times(b, gradient),
    (gradient) => times(a, gradient),
  );

/** The smaller of a and b. At a tie the gradient goes to a. */
export const minimum = (a: Variable, b: Variable): Variable =>
  binary(
    "minimum",
    a,
    b,
    () => tabulate(a, (i) => Math.min(a.data[i], b.data[i])),
    (gradient) => tabulate(a, (i) => gradient[i] * Number(a.data[i] <= b.data[i])),
    (gradient) => tabulate(b, (i) => gradient[i] * Number(a.data[i] > b.data[i])),
  );

/** x times a constant. */
export function scale(x: Variable, factor: number): Variable {
  checkVariable("scale", x);
  const y = { shape: x.shape, data: scaled(x, x.data, factor) };
  return x.tape.record("scale", y, [x, (gradient) => scaled(x, gradient, factor)]);
}

/** x times x. */
export function square(x: Variable): Variable {
  checkVariable("square", x);
  const y = { shape: x.shape, data: times(x, x.data) };
  return x.tape.record("square", y, [x, (gradient) => times(x, gradient, 2)]);
}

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
  const data = x.tape.array(positions.length);
  for (let i = 0; i < data.length; i++) data[i] = positions[i] < 0 ? 0 : x.data[positions[i]];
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
  const totals = tape.array(values.length / width);
  for (let row = 0, i = 0; row < totals.length; row++) {
    let total = 0;
    for (const end = i + width; i < end; i++) total += values[i];
    totals[row] = total;
  }
  return totals;
}

/** Each value, repeated along its row of x. */
function spread(x: Variable, values: Float32Array): Float32Array {
  const [y, width] = [bufferFor(x), widthOf(x)];
  for (let row = 0, i = 0; row < values.length; row++) {
    for (const end = i + width; i < end; i++) y[i] = values[row];
  }
  return y;
}

/** Sums along the last axis. */
export function sum(x: Variable): Variable {
  checkVariable("sum", x);
  const y = { shape: x.shape.slice(0, -1), data: sums(x, x.data, widthOf(x)) };
  return x.tape.record("sum", y, [x, (gradient) => spread(x, gradient)]);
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
    const totals = spread(x, sums(x, gradient, width));
    return tabulate(x, (i) => gradient[i] - probabilities[i] * totals[i]);
  };
  return x.tape.record("logSoftmax", { shape: x.shape, data: y }, [x, pullBack]);
}
