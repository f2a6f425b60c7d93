/**
 * A graph is run as a list of steps over arrays that are made once, for one shape of input. What
 * does not depend on the input is computed while the list is made. Every operator is built from the
 * few kinds of step here, and each stands beside its derivative, which saliency needs.
 */
import type { Backend } from "../../lib/kernels/backend.ts";
import { type Layout, lengthOf, transposeOf } from "../../lib/kernels/matrix.ts";
import { sameShape, type Shape, showShape, sizeOf } from "../../lib/tensor.ts";
import type { Kind, Value } from "./graph.ts";
import { broadcast, LIMITS, need } from "./limits.ts";

/** Gives a value's gradient buffer, into which backward steps accumulate. */
export type Gradients = (value: Value) => Float32Array;

/** One of a value's equal blocks, seen as a matrix. */
type Block = readonly [value: Value, layout: Layout, index?: number, count?: number];

const blockOf = ([value, layout, index = 0, count = 1]: Block, all = value.data) => ({
  data: all.subarray((index * all.length) / count, ((index + 1) * all.length) / count),
  layout,
});

/** The steps of one graph, and the means to add more. */
export class Program {
  readonly backend: Backend;
  readonly steps: { forward: () => void; backward: (at: Gradients) => void }[] = [];
  /** The numbers that it holds, and about how many operations one run takes. */
  numbers = 0;
  work = 0;
  private taken = 0;

  constructor(backend: Backend) {
    this.backend = backend;
  }

  /** Allocates a value. It is frozen, a constant, if all the values that it is made `from` are. */
  value(shape: Shape, kind: Kind, from?: readonly Value[]): Value {
    const fits = (length: number) =>
      Number.isInteger(length) && length >= 0 && length <= LIMITS.tensor;
    const shown = `a tensor of shape ${showShape(shape.slice(0, LIMITS.axes + 1))}`;
    need(
      shape.length <= LIMITS.axes && [...shape, sizeOf(shape)].every(fits),
      `${shown} is impossible or too large`,
    );
    this.numbers += sizeOf(shape);
    need(this.numbers <= LIMITS.numbers, `one state needs more than ${LIMITS.numbers} numbers`);
    const frozen = from?.every((value) => value.frozen);
    return { shape, kind, data: new Float32Array(sizeOf(shape)), frozen };
  }

  /** A frozen value of these numbers. */
  constant(numbers: ArrayLike<number>, shape: Shape = [], kind: Kind = "float"): Value {
    const y = this.value(shape, kind, []);
    y.data.set(numbers);
    return y;
  }

  /** A frozen value with one number in every entry. */
  filled(entry: number, shape: Shape, kind: Kind = "float"): Value {
    const y = this.value(shape, kind, []);
    y.data.fill(entry);
    return y;
  }

  /** Adds a step that fills `y`, or takes it now if `y` is frozen. */
  step(
    y: Value,
    work: number,
    forward: () => void,
    backward: (at: Gradients) => void = () => {},
  ): Value {
    this.work += work + 100;
    need(++this.taken <= LIMITS.steps, `one state needs more than ${LIMITS.steps} steps`);
    need(this.work <= LIMITS.work, `one state needs more than ${LIMITS.work} operations`);
    if (y.frozen) forward();
    else this.steps.push({ forward, backward });
    return y;
  }

  /** Entry i of the result is x's entry `sources[i]`, or `fill` where that is negative. */
  take(x: Value, y: Value, sources: Int32Array, fill = 0): Value {
    const [from, to] = [x.data, y.data];
    const forward = () => {
      for (let i = 0; i < to.length; i++) to[i] = sources[i] < 0 ? fill : from[sources[i]];
    };
    return this.step(y, to.length, forward, (at) => {
      const [dx, dy] = [at(x), at(y)];
      for (let i = 0; i < dy.length; i++) if (sources[i] >= 0) dx[sources[i]] += dy[i];
    });
  }

  /** For each index of `shape`: where `place` puts it in a tensor of shape `within`, or else -1. */
  places(within: Shape, shape: Shape, place: (index: number[]) => Shape): Int32Array {
    const index = shape.map(() => 0);
    return new Int32Array(sizeOf(shape)).map(() => {
      const at = place(index);
      let source = 0;
      for (let axis = 0; axis < within.length && source >= 0; axis++)
        source = at[axis] >= 0 && at[axis] < within[axis] ? source * within[axis] + at[axis] : -1;
      for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--)
        index[axis] = 0;
      return source;
    });
  }

  /** x's entries in a new order. `place` gives a result's index in x, or one outside for `fill`. */
  arrange(x: Value, shape: Shape, place: (index: number[]) => Shape, fill?: number): Value {
    const y = this.value(shape, x.kind, [x]);
    const sources = this.places(x.shape, shape, place);
    need(fill !== undefined || !sources.includes(-1), "an index is out of range");
    const unmoved = sources.length === x.data.length && sources.every((source, i) => source === i);
    return unmoved ? { ...x, shape } : this.take(x, y, sources, fill);
  }

  /** x, repeated to fill a shape. */
  expand(x: Value, shape: Shape): Value {
    if (sameShape(x.shape, shape)) return x;
    const skipped = shape.length - x.shape.length;
    return this.arrange(x, shape, (index) =>
      x.shape.map((n, axis) => (n === 1 ? 0 : index[skipped + axis])),
    );
  }

  /** f of each pair of entries, after broadcasting. Its slopes are central differences in float64. */
  zip(left: Value, right: Value, f: (a: number, b: number) => number, kind = left.kind): Value {
    const y = this.value(broadcast(left.shape, right.shape), kind, [left, right]);
    const [a, b] = [this.expand(left, y.shape), this.expand(right, y.shape)];
    const [as, bs, ys] = [a.data, b.data, y.data];
    const forward = () => {
      for (let i = 0; i < ys.length; i++) ys[i] = f(as[i], bs[i]);
    };
    return this.step(y, ys.length, forward, (at) => {
      if (kind !== "float") return;
      const [da, db, dy] = [at(a), at(b), at(y)];
      for (let i = 0; i < dy.length; i++) {
        if (dy[i] === 0) continue;
        const [h, k] = [1e-6 * Math.abs(as[i]) || 1e-9, 1e-6 * Math.abs(bs[i]) || 1e-9];
        // At the edge of f's domain there is no slope, and nothing passes.
        if (!a.frozen)
          da[i] += (dy[i] * (f(as[i] + h, bs[i]) - f(as[i] - h, bs[i]))) / (2 * h) || 0;
        if (!b.frozen)
          db[i] += (dy[i] * (f(as[i], bs[i] + k) - f(as[i], bs[i] - k))) / (2 * k) || 0;
      }
    });
  }

  /** f of each entry. */
  map(x: Value, f: (x: number) => number, kind = x.kind): Value {
    return this.zip(x, { ...x, frozen: true }, f, kind);
  }

  /** A kernel of the back end that works entry by entry, and the kernel of its derivative. */
  kernel(
    x: Value,
    f: (out: Float32Array) => void,
    back: (dy: Float32Array, y: Float32Array) => void,
  ): Value {
    const y = this.value(x.shape, x.kind, [x]);
    return this.step(
      y,
      y.data.length,
      () => f(y.data),
      (at) => {
        back(at(y), y.data);
        addTo(at(x), at(y));
      },
    );
  }

  /** Reduces each equal run of x's entries to one number. `slope` is f's partial derivative. */
  fold(
    x: Value,
    shape: Shape,
    f: (run: Float32Array) => number,
    slope: (x: number, y: number, run: Float32Array) => number,
  ): Value {
    const y = this.value(shape, x.kind, [x]);
    const run = new Float32Array(x.data.length / y.data.length || 0);
    const load = (i: number) => {
      for (let j = 0; j < run.length; j++) run[j] = x.data[i * run.length + j];
      return run;
    };
    const forward = () => {
      for (let i = 0; i < y.data.length; i++) y.data[i] = f(load(i));
    };
    return this.step(y, x.data.length, forward, (at) => {
      const dx = at(x);
      at(y).forEach((dy, i) =>
        load(i).forEach(
          (entry, j) => (dx[i * run.length + j] += dy * slope(entry, y.data[i], run)),
        ),
      );
    });
  }

  /** Fills a block of y with the product of two blocks, plus a frozen bias in each column. */
  product(left: Block, right: Block, result: Block, bias?: Float32Array): void {
    const { multiply } = this.backend;
    // Each block is a view of its own, so a back end may keep it packed for this one layout.
    const [a, b, y] = [
      blockOf(left),
      { ...blockOf(right), frozen: right[0].frozen },
      blockOf(result),
    ];
    const work = y.data.length * lengthOf(a.layout.columns) + b.data.length;
    this.step(
      result[0],
      work,
      () => multiply(a, b, y, bias),
      (at) => {
        const [da, dy] = [left, result].map((block) => blockOf(block, at(block[0])));
        addTo(da.data, multiply(dy, transposeOf(b), { ...da, data: da.data.slice() }));
        if (b.frozen) return;
        const db = blockOf(right, at(right[0]));
        addTo(db.data, multiply(transposeOf(a), dy, { ...db, data: db.data.slice() }));
      },
    );
    // The back ends may pass over a zero, so they would disagree beside an infinite weight.
    for (const [{ frozen }, { data }] of [
      [left[0], a],
      [right[0], b],
    ] as const)
      need(!frozen || data.every(Number.isFinite), "its weights are not all finite");
  }

  /** Computes every value from the inputs as they now stand. */
  run(): void {
    for (const { forward } of this.steps) forward();
  }

  /** After a run: the gradients of one entry of y. Values that share an array share a gradient. */
  gradients(y: Value, entry: number): Gradients {
    const all = new Map<Float32Array, Float32Array>();
    const at = ({ data }: Value) =>
      all.get(data) ?? all.set(data, new Float32Array(data.length)).get(data)!;
    at(y)[entry] = 1;
    for (const { backward } of [...this.steps].reverse()) backward(at);
    return at;
  }
}

function addTo(totals: Float32Array, terms: Float32Array): void {
  for (let i = 0; i < totals.length; i++) totals[i] += terms[i];
}
