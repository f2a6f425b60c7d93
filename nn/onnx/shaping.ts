/** The operators that make constants, or that move numbers without changing them. */
import { InputError } from "../../lib/errors.ts";
import { clamp, range, sum } from "../../lib/numbers.ts";
import { sameShape, type Shape, sizeOf } from "../../lib/tensor.ts";
import { axisIn, type Call, type Operator, reshaped, transposed } from "./call.ts";
import type { Value } from "./graph.ts";
import { broadcast, need } from "./limits.ts";
import type { Program } from "./program.ts";

/** A list with one entry replaced by any number of others. */
const spliced = (list: Shape, at: number, ...entries: number[]) => [
  ...list.slice(0, at),
  ...entries,
  ...list.slice(at + 1),
];

/** x's entries along an axis at `indices`, which has the result's shape and may vary by state. */
function gathered(
  p: Program,
  x: Value,
  axis: number,
  indices: Value,
  place: (index: number[]) => Shape,
): Value {
  const [length, stride] = [x.shape[axis], sizeOf(x.shape.slice(axis + 1))];
  const y = p.value(indices.shape, x.kind, [x, indices]);
  const firsts = p.places(x.shape, y.shape, place);
  need(!firsts.includes(-1), "its indices do not fit its input");
  const sources = new Int32Array(firsts.length);
  p.step(y, sources.length, () =>
    indices.data.forEach((index, i) => {
      if (!(-length <= index && index < length))
        throw new InputError(`the index ${index} is out of range for a table of ${length}`);
      sources[i] = firsts[i] + (index < 0 ? index + length : index) * stride;
    }),
  );
  return p.take(x, y, sources);
}

function concat({ p, inputs, input, number }: Call, x: Value): Value {
  const parts = inputs.map((_, i) => input(i));
  const axis = axisIn(x.shape.length, number("axis"));
  need(
    parts.every(({ shape }) => sameShape(spliced(shape, axis, 0), spliced(x.shape, axis, 0))),
    "its inputs' shapes do not fit together",
  );
  const y = p.value(
    spliced(x.shape, axis, sum(parts.map(({ shape }) => shape[axis]))),
    x.kind,
    parts,
  );
  const width = sizeOf(y.shape.slice(axis));
  let end = 0;
  for (const part of parts) {
    const [start, run, { data }] = [end, sizeOf(part.shape.slice(axis)), part];
    const place = (i: number) => Math.floor(i / run) * width + start + (i % run);
    const forward = () => {
      for (let i = 0; i < data.length; i++) y.data[place(i)] = data[i];
    };
    p.step(y, data.length, forward, (at) => {
      const [dx, dy] = [at(part), at(y)];
      for (let i = 0; i < dx.length; i++) dx[i] += dy[place(i)];
    });
    end += run;
  }
  return y;
}

function slice({ p, moved, known }: Call, x: Value): Value {
  const [starts, ends] = [moved("starts", 1), moved("ends", 2)];
  const [shape, firsts, steps] = [[...x.shape], x.shape.map(() => 0), x.shape.map(() => 1)];
  moved("axes", 3, range(starts.length)).forEach((given, i) => {
    const axis = axisIn(shape.length, given);
    const [length, step] = [x.shape[axis], known(4)?.[i] ?? 1];
    const [start, end] = [starts[i], ends[i]].map((at) => (at < 0 ? at + length : at));
    const back = Number(step < 0);
    [firsts[axis], steps[axis]] = [clamp(start, 0, length - back), step];
    shape[axis] = Math.max(Math.ceil((clamp(end, -back, length - back) - firsts[axis]) / step), 0);
  });
  return p.arrange(x, shape, (index) => index.map((i, axis) => firsts[axis] + i * steps[axis]));
}

function pad({ p, moved, known, number, text }: Call, x: Value): Value {
  const [pads, rank] = [moved("pads", 1), x.shape.length];
  const axes = (known(3) ?? range(rank)).map((axis) => axisIn(rank, axis));
  const [before, after] = [0, axes.length].map((half) =>
    range(rank).map((axis) => (axes.includes(axis) ? pads[half + axes.indexOf(axis)] : 0)),
  );
  const wrap = (i: number, n: number) => ((i % n) + n) % n;
  const inside = new Map<string, (i: number, n: number) => number>([
    ["constant", (i) => i],
    ["edge", (i, n) => clamp(i, 0, n - 1)],
    ["reflect", (i, n) => n - 1 - Math.abs(wrap(i, 2 * n - 2 || 1) - (n - 1))],
    ["wrap", wrap],
  ]).get(text("mode", "constant"));
  need(inside, "its mode is not known");
  const shape = x.shape.map((n, axis) => before[axis] + n + after[axis]);
  // Negative pads crop first, so only what is left is wrapped or reflected.
  const [cutBefore, cutAfter] = [before, after].map((side) => side.map((n) => Math.max(-n, 0)));
  const left = x.shape.map((n, axis) => Math.max(n - cutBefore[axis] - cutAfter[axis], 0));
  const cropped = p.arrange(x, left, (index) => index.map((i, axis) => i + cutBefore[axis]));
  const place = (index: number[]) =>
    index.map((i, axis) => inside(i - Math.max(before[axis], 0), left[axis]));
  const fill = known(2)?.[0] ?? number("value", 0);
  return p.arrange(
    cropped,
    shape,
    place,
    text("mode", "constant") === "constant" ? fill : undefined,
  );
}

function split({ p, node, moved, number }: Call, x: Value): Value[] {
  const axis = axisIn(x.shape.length, number("axis", 0));
  const [length, even] = [x.shape[axis], Math.ceil(x.shape[axis] / node.outputs.length)];
  const lengths = moved(
    "split",
    1,
    node.outputs.map((_, i) => Math.min(even, length - i * even)),
  );
  need(sum(lengths) === length, "its parts do not add up to the whole");
  let end = 0;
  return lengths.map((n) => {
    const start = (end += n) - n;
    return p.arrange(x, spliced(x.shape, axis, n), (index) =>
      spliced(index, axis, start + index[axis]),
    );
  });
}

function oneHot({ p, known, number, input, opset }: Call, x: Value): Value {
  const axis = axisIn(x.shape.length + 1, number("axis", -1));
  const [depth, [off, on]] = [Math.trunc(known(1)?.[0] ?? NaN), known(2) ?? []];
  const classes = p.value([depth, ...x.shape.slice(axis).map(() => 1)], "integer", []);
  classes.data.set(range(depth));
  const indices = reshaped(x, [...x.shape.slice(0, axis), 1, ...x.shape.slice(axis)]);
  const isHot = (index: number, k: number) => index === k || (opset >= 11 && index + depth === k);
  const hot = p.zip(
    indices,
    classes,
    (index, k) => (isHot(Math.trunc(index), k) ? on : off),
    "integer",
  );
  return { ...hot, kind: input(2).kind };
}

/** The tensor that a node's attribute `value` holds. */
function valueIn({ node }: Call): Value | undefined {
  const value = node.attributes.get("value");
  return typeof value === "object" && "data" in value ? value : undefined;
}

/** The operators of this file, by name. */
export const shaping = (): Record<string, Operator> => ({
  Constant(call) {
    const [[name, given] = [""]] = call.node.attributes;
    if (!/^value_(int|float)s?$/.test(name)) return valueIn(call) ?? [];
    const numbers = typeof given === "number" ? [given] : call.list(name);
    return call.p.constant(
      numbers,
      typeof given === "number" ? [] : [numbers.length],
      name.includes("int") ? "integer" : "float",
    );
  },
  ConstantOfShape(call) {
    const value = valueIn(call);
    return call.p.filled(value?.data[0] ?? 0, call.moved("shape", 0), value?.kind);
  },
  Range({ p, known }, x) {
    const [start, limit, delta] = [0, 1, 2].map((i) => known(i)?.[0] ?? NaN);
    const y = p.value([Math.max(Math.ceil((limit - start) / delta), 0)], x.kind, []);
    y.data.forEach((_, i) => (y.data[i] = start + i * delta));
    return y;
  },
  Shape({ p, number }, x) {
    const lengths = x.shape.slice(number("start", 0), number("end", Infinity));
    return p.constant(lengths, [lengths.length], "integer");
  },
  Size: ({ p }, x) => p.constant([x.data.length], [], "integer"),

  Identity: (_, x) => x,
  Dropout({ known }, x) {
    need(!known(2)?.[0], "it drops at random; call eval() before the export");
    return x;
  },
  Flatten({ number }, x) {
    const axis = number("axis", 1);
    return reshaped(x, [sizeOf(x.shape.slice(0, axis)), sizeOf(x.shape.slice(axis))]);
  },
  Reshape({ moved, number }, x) {
    const shape = moved("shape", 1).map((n, axis) =>
      n === 0 && !number("allowzero", 0) ? x.shape[axis] : n,
    );
    return reshaped(
      x,
      shape.map((n) => (n === -1 ? x.data.length / -sizeOf(shape) : n)),
    );
  },
  Squeeze({ moved }, x) {
    const axes = moved("axes", 1, []).map((axis) => axisIn(x.shape.length, axis));
    return reshaped(
      x,
      x.shape.filter((n, axis) => (axes.length > 0 ? !axes.includes(axis) : n !== 1)),
    );
  },
  Unsqueeze({ moved }, x) {
    const [given, rest] = [moved("axes", 1), [...x.shape]];
    const axes = new Set(given.map((axis) => axisIn(rest.length + given.length, axis)));
    return reshaped(
      x,
      range(rest.length + given.length).map((axis) => (axes.has(axis) ? 1 : rest.shift()!)),
    );
  },

  Concat: concat,
  Expand: ({ p, moved }, x) => p.expand(x, broadcast(x.shape, moved("shape", 1))),
  Gather({ p, input, number }, x) {
    const [axis, { shape }] = [axisIn(x.shape.length, number("axis", 0)), input(1)];
    const upright = reshaped(input(1), [...shape, ...x.shape.slice(axis + 1).map(() => 1)]);
    const indices = p.expand(upright, spliced(x.shape, axis, ...shape));
    return gathered(p, x, axis, indices, (index) => [
      ...index.slice(0, axis),
      0,
      ...index.slice(axis + shape.length),
    ]);
  },
  GatherElements({ p, input, number }, x) {
    const axis = axisIn(x.shape.length, number("axis", 0));
    return gathered(p, x, axis, input(1), (index) => spliced(index, axis, 0));
  },
  OneHot: oneHot,
  Pad: pad,
  Slice: slice,
  Split: split,
  Tile({ p, moved }, x) {
    const shape = x.shape.map((n, axis) => n * moved("repeats", 1)[axis]);
    return p.arrange(x, shape, (index) => index.map((i, axis) => i % x.shape[axis]));
  },
  Transpose: ({ p, list }, x) => transposed(p, x, list("perm", range(x.shape.length).reverse())),
});
