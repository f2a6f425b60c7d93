/** One matrix product on the SIMD back end: which kernels run, and on what. */
import { lengthOf, type Matrix, transposeOf } from "./matrix.ts";
import type { Backend } from "./backend.ts";
import { plain } from "./plain.ts";
import { isAdjacent, isRowMajor, planOf } from "./simd-plan.ts";
import { PANEL_WIDTH, type PRODUCT_FUNCTIONS, TILE_ROWS } from "./simd-product.ts";
import { roundUp, type Workspace } from "./workspace.ts";

/** A compiled function. */
export type Kernel = (...parameters: number[]) => void;
type Kernels = Record<keyof typeof PRODUCT_FUNCTIONS, Kernel>;

/** Rows go through in blocks of about this many numbers, so that each pass finds them in cache. */
const BLOCK = 16384;

/** Sets up a zeroed result, and a function that adds a block of rows to their places in it. */
function scattering(kernels: Kernels, space: Workspace, { data, layout: out }: Matrix) {
  const [count, stride] = out.columns[out.columns.length - 1];
  const run = stride === 1 && count <= 4 ? count : 1;
  const kernel = run > 1 ? kernels.scatterRuns : kernels.scatter;
  const [rows, columns] = [space.offsets(out.rows), space.offsets(out.columns)];
  const [mask, target] = [space.mask(run), space.zeros(data.length + 4)];
  const add = (first: number, last: number, block: number) => {
    const [from, to] = [rows.start + 4 * first, rows.start + 4 * last];
    kernel(target, from, to, columns.start, columns.end, block, 4 * run, mask);
  };
  return { target, add };
}

/** Begins a call by packing b, unless it is frozen and packed already. */
function panelsOf(kernels: Kernels, space: Workspace, b: Matrix, count: number): number {
  const { rows, columns } = b.layout;
  const fill = (panels: number) => {
    const pack = isAdjacent(columns) ? kernels.packAdjacent : kernels.pack;
    const [row, column] = [space.offsets(rows), space.offsets(columns, PANEL_WIDTH)];
    pack(space.copyIn(b.data), row.start, row.end, column.start, column.end, panels);
  };
  if (b.frozen) return space.resident(b.data, count, fill);
  space.clear();
  const panels = space.reserve(count);
  fill(panels);
  return panels;
}

/** `Backend.multiply`, on these kernels. */
export function multiplier(kernels: Kernels, space: Workspace): Backend["multiply"] {
  function multiply(a: Matrix, b: Matrix, out: Matrix, sparse: boolean, bias?: Float32Array) {
    const height = lengthOf(out.layout.rows);
    const width = lengthOf(out.layout.columns);
    const depth = lengthOf(b.layout.rows);
    const paddedWidth = roundUp(width, PANEL_WIDTH);
    const panels = panelsOf(kernels, space, b, depth * paddedWidth);
    const left = space.copyIn(a.data);
    const rows = space.offsets(a.layout.rows, TILE_ROWS);
    const columns = space.offsets(a.layout.columns);
    const biases = bias ? space.copyIn(bias) : space.zeros(width);

    const blockRows = Math.max(Math.ceil(BLOCK / Math.max(depth, width)), 32);
    const block = Math.min(height, roundUp(blockRows, TILE_ROWS));

    const terms = space.reserve(sparse ? 2 * block * (depth + 1) : 0);
    const ends = space.reserve(block);
    // A row-major result is written in place. Any other is scattered, a block at a time.
    const scatter =
      isRowMajor(out.layout) && height * width === out.data.length
        ? undefined
        : scattering(kernels, space, out);
    const staged = space.reserve(((scatter ? block : height) + TILE_ROWS) * width + PANEL_WIDTH);
    const { multiplyDense, multiplySparse } = kernels;
    const stride = 4 * width;

    for (let first = 0; first < height; first += block) {
      const last = Math.min(first + block, height);
      const [from, to] = [rows.start + 4 * first, rows.start + 4 * last];
      const result = scatter ? staged : staged + first * stride;
      if (sparse) kernels.listTerms(left, from, to, columns.start, columns.end, terms, ends);
      // A ragged last panel spills into the next row. It goes first, so the spill is overwritten.
      for (let j = 4 * (paddedWidth - PANEL_WIDTH); j >= 0; j -= 4 * PANEL_WIDTH) {
        const [panel, shift, sums] = [panels + j * depth, biases + j, result + j];
        if (sparse) multiplySparse(terms, ends, ends + to - from, panel, shift, sums, stride);
        else multiplyDense(left, from, to, columns.start, columns.end, panel, shift, sums, stride);
      }
      scatter?.add(first, last, staged);
    }
    return space.copyOut(scatter?.target ?? staged, out.data);
  }

  return (a, b, out, bias) => {
    const { rows, columns } = out.layout;
    if (lengthOf(rows) * lengthOf(columns) * lengthOf(b.layout.rows) === 0)
      return plain.multiply(a, b, out, bias);
    const plan = planOf(a, b, out.layout);
    // A weight's gradient is asked for transposed. (a b)' = b' a' has the same sums, and may have
    // more zeros on its left.
    const turnedOut = transposeOf(out);
    if (!bias && isRowMajor(turnedOut.layout)) {
      const [left, right] = [transposeOf(b), transposeOf(a)];
      const turned = planOf(left, right, turnedOut.layout);
      if (turned.cost < plan.cost) return multiply(left, right, turnedOut, turned.sparse);
    }
    return multiply(a, b, out, plan.sparse, bias);
  };
}
