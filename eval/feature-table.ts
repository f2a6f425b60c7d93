/** Explanations as tables of numbers for the proxy, split by initial state and scaled without leakage. */
import ndarray, { type NdArray } from "ndarray";
import ops from "ndarray-ops";
import { InputError } from "../lib/errors.ts";
import { range } from "../lib/numbers.ts";
import { tensor, type Tensor } from "../lib/tensor.ts";
import type { ProxyData } from "../nn/proxy.ts";

/** One explanation, as a training sample for the proxy. */
export interface Example {
  /** The episode's initial state, numbered from 0 in order of first appearance. */
  readonly layout: number;
  readonly features: readonly number[];
  readonly rewards: readonly [original: number, counterfactual: number];
}

/** Rows to learn from, and rows to be tested on. */
export interface ExampleSplit {
  readonly train: readonly Example[];
  readonly test: readonly Example[];
}

/** Grouped k-fold cross-validation: the initial states go into `count` folds in turn. */
export function foldsOf(examples: readonly Example[], count: number): ExampleSplit[] {
  const starts = [...new Set(examples.map(({ layout }) => layout))];
  const foldOf = new Map(starts.map((layout, i) => [layout, i % count]));
  return range(count).map((fold) => ({
    train: examples.filter(({ layout }) => foldOf.get(layout) !== fold),
    test: examples.filter(({ layout }) => foldOf.get(layout) === fold),
  }));
}

/** Holds out every fifth initial state. It goes by their numbers, so every set is split alike. */
export const holdOut = (examples: readonly Example[]): ExampleSplit => ({
  train: examples.filter(({ layout }) => layout % 5 !== 4),
  test: examples.filter(({ layout }) => layout % 5 === 4),
});

type Matrix = NdArray<Float64Array>;

const matrixOf = (rows: readonly (readonly number[])[]): Matrix =>
  ndarray(Float64Array.from(rows.flat()), [rows.length, rows[0].length]);

/** Shifts and scales both in place, so that `train` has mean 0 and deviation 1. `test` is scaled alike. */
function standardise(train: Matrix, test: Matrix): void {
  const varies = ops.sup(train) > ops.inf(train);
  const centre = ops.sum(train) / train.size;
  for (const part of [train, test]) ops.subseq(part, centre);
  // A column that is constant in training carries no information, so it is 0 in the test too.
  const factor = varies ? Math.sqrt(train.size / ops.norm2squared(train)) : 0;
  for (const part of [train, test]) ops.mulseq(part, factor);
}

/** A split as the proxy's tensors. A column has a scale of its own; both rewards share one. */
export function lessonsOf({ train, test }: ExampleSplit): { train: ProxyData; test: ProxyData } {
  if (train.length < 2 || test.length < 2) {
    throw new InputError(
      `too few explanations for a proxy: ${train.length} to learn from, ${test.length} to test on`,
    );
  }
  const seen = new Set(train.map(({ layout }) => layout));
  const leak = test.find(({ layout }) => seen.has(layout));
  if (leak)
    throw new InputError(`initial state ${leak.layout} is in both the training and the test rows`);

  const [features, rewards] = (["features", "rewards"] as const).map((part) =>
    [train, test].map((rows) => matrixOf(rows.map((row) => row[part]))),
  );
  for (const j of range(features[0].shape[1]))
    standardise(features[0].pick(null, j), features[1].pick(null, j));
  standardise(rewards[0], rewards[1]);
  const asTensor = ({ data, shape }: Matrix): Tensor => tensor(data, shape);
  const [learned, tested] = [0, 1].map((side) => ({
    features: asTensor(features[side]),
    rewards: asTensor(rewards[side]),
  }));
  return { train: learned, test: tested };
}
