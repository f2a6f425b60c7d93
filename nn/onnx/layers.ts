/** Products, convolutions and pooling. The first two run on the back end, as our own layers do. */
import { type Axis, type Layout, rowMajor, transposed } from "../../lib/kernels/matrix.ts";
import { type Shape, showShape, sizeOf } from "../../lib/tensor.ts";
import { type Call, type Operator, reshaped } from "./call.ts";
import type { Value } from "./graph.ts";
import { broadcast, need, stridesOf } from "./limits.ts";
import { byChannel, MAX, SUM } from "./reducing.ts";

const misfit = (x: Value, w: Value) =>
  `a weight of shape ${showShape(w.shape)} does not fit an input of shape ${showShape(x.shape)}`;

function gemm({ p, input, inputs: [, , c], number }: Call, a: Value): Value {
  const b = input(1);
  const [left, right] = [a, b].map(({ shape: [rows, columns] }, i) =>
    number(i ? "transB" : "transA", 0)
      ? transposed(rowMajor(rows, columns))
      : rowMajor(rows, columns),
  );
  const [[height], [depth], [expected], [width]] = [
    left.rows,
    left.columns,
    right.rows,
    right.columns,
  ].flat();
  need(a.shape.length === 2 && b.shape.length === 2 && depth === expected, misfit(a, b));
  const [alpha, beta] = [number("alpha", 1), number("beta", 1)];
  const isBias =
    c?.frozen && alpha === 1 && beta === 1 && c.shape.at(-1) === width && c.data.length === width;
  const y = p.value([height, width], a.kind, [a, b]);
  p.product([a, left], [b, right], [y, rowMajor(height, width)], isBias ? c.data : undefined);
  if (isBias || (!c && alpha === 1)) return y;
  return p.zip(y, c ?? p.constant([0]), (product, term) => alpha * product + beta * term);
}

/** As in NumPy: a vector counts as a row on the left, and as a column on the right. */
function matMul({ p, input }: Call, a: Value): Value {
  const b = input(1);
  const [left, right] = [
    a.shape.length > 1 ? a.shape : [1, ...a.shape],
    b.shape.length > 1 ? b.shape : [...b.shape, 1],
  ];
  const [[height, depth], [expected, width]] = [left.slice(-2), right.slice(-2)];
  need(depth === expected && width >= 0, misfit(a, b));
  const stack = broadcast(left.slice(0, -2), right.slice(0, -2));
  const y = p.value(
    [...stack, ...a.shape.slice(-2, -1), ...(b.shape.length > 1 ? [width] : [])],
    a.kind,
    [a, b],
  );
  // With one matrix on the right, the whole stack is one product.
  const [count, rows] = right.length > 2 ? [sizeOf(stack), height] : [1, sizeOf(stack) * height];
  const as = p.expand(reshaped(a, left), [...stack, height, depth]);
  const bs = right.length > 2 ? p.expand(b, [...stack, depth, width]) : b;
  for (let i = 0; i < count; i++)
    p.product(
      [as, rowMajor(rows, depth), i, count],
      [bs, rowMajor(depth, width), i, count],
      [y, rowMajor(rows, width), i, count],
    );
  return y;
}

/** How a window moves along each axis of an image, after the batch and the channels. */
function windowsOf({ node, list, text, number }: Call, x: Value, kernel: Shape) {
  need(
    kernel.length > 0 && kernel.length === x.shape.length - 2 && x.data.length > 0,
    "its window does not fit its input",
  );
  const [mode, pads] = [text("auto_pad", "NOTSET"), list("pads", [])];
  return kernel.map((size, i) => {
    const length = x.shape[i + 2];
    const [stride, dilation] = ["strides", "dilations"].map((name) => list(name, []).at(i) ?? 1);
    const span = (size - 1) * dilation + 1;
    let [before, after] = [i, i + kernel.length].map((at) => pads.at(at) ?? 0);
    if (mode.startsWith("SAME")) {
      // As in ONNX Runtime: a pool's padding ignores its dilation, and a kernel that is smaller
      // than its stride gets negative padding, which crops. Conv rounds that crop another way.
      const isConv = node.operator === "Conv";
      const both = (Math.ceil(length / stride) - 1) * stride + (isConv ? span : size) - length;
      before = Math.trunc((both + Number(mode === "SAME_LOWER") + Number(isConv && both < 0)) / 2);
      after = both - before;
    }
    const padded = before + length + after;
    let count = (number("ceil_mode", 0) ? Math.ceil : Math.floor)((padded - span) / stride) + 1;
    // Rounding up adds no window that would start beyond the image.
    if (number("ceil_mode", 0) && (count - 1) * stride >= before + length) count--;
    const numbers = [size, stride, dilation, count, ...pads.map((pad) => pad + 1)];
    need(
      numbers.every((n) => Number.isInteger(n) && n >= 1 && n <= 1 << 24),
      "its window does not fit its input",
    );
    return { size, stride, dilation, before, padded, count };
  });
}
type Windows = ReturnType<typeof windowsOf>;

const padded = ({ p }: Call, x: Value, windows: Windows): Value =>
  windows.every(({ padded }, i) => padded === x.shape[i + 2])
    ? x
    : p.arrange(
        x,
        [...x.shape.slice(0, 2), ...windows.map(({ padded }) => padded)],
        (index) => index.map((i, axis) => (axis < 2 ? i : i - windows[axis - 2].before)),
        0,
      );

function conv(call: Call, image: Value): Value {
  const { p, input, inputs: [, , bias], number } = call; // prettier-ignore
  const [w, groups] = [input(1), number("group", 1)];
  const [[filters, channels, ...kernel], [batch]] = [w.shape, image.shape];
  need(
    channels * groups === image.shape[1] && filters % groups === 0 && filters > 0,
    misfit(image, w),
  );
  need(
    !call.node.attributes.has("ceil_mode") && (!bias || bias.data.length === filters),
    "it is malformed",
  );
  const windows = windowsOf(call, image, kernel);
  const x = padded(call, image, windows);
  const y = p.value([batch, filters, ...windows.map(({ count }) => count)], x.kind, [x, w]);
  const [, plane, ...strides] = stridesOf(x.shape);
  const within: Axis = windows.map(({ size, dilation }, i) => [size, dilation * strides[i]]);
  const patches: Layout = {
    rows: windows.map(({ count, stride }, i) => [count, stride * strides[i]]),
    columns: [[channels, plane], ...within],
  };
  const [width, blocks] = [filters / groups, batch * groups];
  const [weights, maps] = [sizeOf(w.shape.slice(1)), sizeOf(y.shape.slice(2))].map((height) =>
    transposed(rowMajor(width, height)),
  );
  for (let i = 0; i < blocks; i++) {
    const group = i % groups;
    const shifts = bias?.frozen
      ? bias.data.subarray(group * width, (group + 1) * width)
      : undefined;
    p.product([x, patches, i, blocks], [w, weights, group, groups], [y, maps, i, blocks], shifts);
  }
  return bias && !bias.frozen ? p.zip(y, byChannel(y)(bias), (a, b) => a + b) : y;
}

/** The largest entry of each window, or their sum. Padding is ignored. */
function pooled({ p }: Call, x: Value, windows: Windows, fold: typeof SUM): Value {
  const shape = [...x.shape.slice(0, 2), ...windows.map(({ count }) => count)];
  const place = (index: number[]) => [
    index[0],
    index[1],
    ...windows.map(
      ({ stride, dilation, before }, i) =>
        index[i + 2] * stride + index[i + shape.length] * dilation - before,
    ),
  ];
  const all = p.arrange(
    x,
    [...shape, ...windows.map(({ size }) => size)],
    place,
    fold === MAX ? -Infinity : 0,
  );
  return p.fold(all, shape, ...fold);
}

/** The operators of this file, by name. */
export const layers = (): Record<string, Operator> => ({
  Gemm: gemm,
  MatMul: matMul,
  Conv: conv,
  MaxPool: (call, x) => pooled(call, x, windowsOf(call, x, call.list("kernel_shape")), MAX),
  AveragePool(call, x) {
    const windows = windowsOf(call, x, call.list("kernel_shape"));
    // The divisor is the sum of a window of ones, over the padding too if that is to count.
    const counted = call.number("count_include_pad", 0);
    const sides = windows.map(({ padded }, i) => (counted ? padded : x.shape[i + 2]));
    const over = counted ? windows.map((window) => ({ ...window, before: 0 })) : windows;
    const counts = pooled(call, call.p.filled(1, [1, 1, ...sides]), over, SUM);
    return call.p.zip(pooled(call, x, windows, SUM), counts, (a, b) => a / b);
  },
});
