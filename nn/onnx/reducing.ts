/** The operators that reduce axes, and those built on them: softmax and the normalisations. */
import { exp, log } from "../../lib/maths.ts";
import { argmax, mean, range, sum } from "../../lib/numbers.ts";
import { sizeOf } from "../../lib/tensor.ts";
import { axisIn, type Call, type Operator, reshaped, transposed } from "./call.ts";
import type { Value } from "./graph.ts";
import { need } from "./limits.ts";
import type { Program } from "./program.ts";

/** A reduction, and its partial derivative at one entry x, given its result y. */
export type Fold = readonly [Parameters<Program["fold"]>[2], Parameters<Program["fold"]>[3]];

const total = (run: Float32Array, f: (x: number) => number) =>
  run.reduce((all, x) => all + f(x), 0);
const largest = (run: Float32Array) => run.reduce((most, x) => Math.max(most, x), -Infinity);
const isResult = (x: number, y: number) => Number(x === y);

/** The sum, and the largest. Pooling uses them too. */
export const SUM: Fold = [sum, () => 1];
export const MAX: Fold = [largest, isResult];
const MEAN: Fold = [mean, (_x, _y, run) => 1 / run.length];
const LOG_SUM_EXP: Fold = [
  (run) => {
    const shift = largest(run);
    return Number.isFinite(shift) ? shift + log(total(run, (x) => exp(x - shift))) : shift;
  },
  (x, y) => exp(x - y),
];

/** Reduces these axes. With `keep`, they stay with a length of 1, as with `keepdims`. */
function folded(p: Program, x: Value, given: readonly number[], fold: Fold, keep = true): Value {
  const axes = given.map((axis) => axisIn(x.shape.length, axis));
  const others = range(x.shape.length).filter((axis) => !axes.includes(axis));
  const shape = x.shape.flatMap((n, axis) => (others.includes(axis) ? n : keep ? 1 : []));
  return p.fold(transposed(p, x, [...others, ...new Set(axes)]), shape, ...fold);
}

const axesFrom = (x: Value, first: number) =>
  range(x.shape.length).slice(axisIn(x.shape.length, first));

const reduction =
  (fold: Fold): Operator =>
  ({ p, moved, number }, x) => {
    const axes = moved("axes", 1, []);
    const all = number("noop_with_empty_axes", 0) ? [] : range(x.shape.length);
    const y = folded(p, x, axes.length > 0 ? axes : all, fold, number("keepdims", 1) !== 0);
    return x.kind === "float" ? y : p.map(y, Math.trunc);
  };

const placeOfExtreme =
  (sign: number): Operator =>
  ({ p, number }, x) => {
    const last = number("select_last_index", 0);
    const place = (run: Float32Array) => {
      if (run.some(Number.isNaN)) return NaN;
      const best = argmax(sign > 0 ? run : run.map((entry) => -entry));
      return last ? run.lastIndexOf(run[best]) : best;
    };
    const y = folded(p, x, [number("axis", 0)], [place, () => 0], number("keepdims", 1) !== 0);
    return { ...y, kind: "integer" };
  };

/** f of each entry's log-probability. Before opset 13, it spans `axis` and all later axes. */
const softmax =
  (f: (x: number) => number): Operator =>
  ({ p, number, opset }, x) => {
    const axes = opset < 13 ? axesFrom(x, number("axis", 1)) : [number("axis", -1)];
    const shifted = p.zip(x, folded(p, x, axes, MAX), (a, b) => a - b);
    return p.zip(shifted, folded(p, shifted, axes, LOG_SUM_EXP), (a, b) => f(a - b));
  };

/** (x - mean) / sqrt(variance + epsilon) * scale + bias. `fit` shapes the last two. */
function normalised(call: Call, centred: Value, variance: Value, fit: (x: Value) => Value): Value {
  const { p, input, inputs, number } = call;
  const epsilon = number("epsilon", 1e-5);
  const unit = p.zip(centred, variance, (x, v) => x / Math.sqrt(v + epsilon));
  const scaled = p.zip(unit, fit(input(1)), (a, b) => a * b);
  return inputs[2] ? p.zip(scaled, fit(inputs[2]), (a, b) => a + b) : scaled;
}

/** x less its mean over some axes, and its variance there. */
function moments(p: Program, x: Value, axes: readonly number[]): [Value, Value] {
  const centred = p.zip(x, folded(p, x, axes, MEAN), (a, b) => a - b);
  const squares = p.map(centred, (a) => a * a);
  return [centred, folded(p, squares, axes, MEAN)];
}

/** Reshapes one number for each channel, so that it broadcasts along x's second axis. */
export const byChannel = (x: Value) => (numbers: Value) =>
  reshaped(numbers, [sizeOf(numbers.shape), ...x.shape.slice(2).map(() => 1)]);

/** The operators of this file, by name. */
export const reducing = (): Record<string, Operator> => ({
  ReduceL1: reduction([(run) => total(run, Math.abs), Math.sign]),
  ReduceL2: reduction([(run) => Math.sqrt(total(run, (x) => x * x)), (x, y) => x / y || 0]),
  ReduceLogSumExp: reduction(LOG_SUM_EXP),
  ReduceMax: reduction(MAX),
  ReduceMean: reduction(MEAN),
  ReduceMin: reduction([(run) => run.reduce((least, x) => Math.min(least, x), Infinity), isResult]),
  ReduceProd: reduction([
    (run) => run.reduce((all, x) => all * x, 1),
    (x, _, run) => {
      const own = run.indexOf(x);
      return run.reduce((all, other, i) => (i === own ? all : all * other), 1);
    },
  ]),
  ReduceSum: reduction(SUM),
  ReduceSumSquare: reduction([(run) => total(run, (x) => x * x), (x) => 2 * x]),
  ArgMax: placeOfExtreme(1),
  ArgMin: placeOfExtreme(-1),
  GlobalAveragePool: ({ p }, x) => folded(p, x, axesFrom(x, 2), MEAN),
  GlobalMaxPool: ({ p }, x) => folded(p, x, axesFrom(x, 2), MAX),

  Softmax: softmax(exp),
  LogSoftmax: softmax((x) => x),
  BatchNormalization(call, x) {
    const [{ p, input, number, node }, fit] = [call, byChannel(x)];
    const training = number("training_mode", 0) || node.outputs.length > 1;
    need(!training, "it normalises by its batch; call eval() before the export");
    const centred = p.zip(x, fit(input(3)), (a, b) => a - b);
    return normalised(call, centred, fit(input(4)), fit);
  },
  InstanceNormalization: (call, x) =>
    normalised(call, ...moments(call.p, x, axesFrom(x, 2)), byChannel(x)),
  LayerNormalization: (call, x) =>
    normalised(call, ...moments(call.p, x, axesFrom(x, call.number("axis", -1))), (same) => same),
});
