/**
 * Matrices as views: entry (i, j) stands at `data[rowOffsets[i] + columnOffsets[j]]`. A transpose
 * and a convolution's patches are both views of this kind, so one product serves every layer,
 * forward and backward, and no patch is ever copied.
 */

/** Nested loops, outermost first. Each runs `count` times and moves `stride` places a time. */
export type Axis = readonly (readonly [count: number, stride: number])[];

/** Where a matrix's entries stand in its array. */
export interface Layout {
  readonly rows: Axis;
  readonly columns: Axis;
}

/** An array, seen as a matrix. */
export interface Matrix {
  readonly data: Float32Array;
  readonly layout: Layout;
  /** A promise that this array will always be seen with the same numbers in the same layout. */
  readonly frozen?: boolean;
}

/** The usual layout: one row after another. */
export const rowMajor = (rows: number, columns: number): Layout => ({
  rows: [[rows, columns]],
  columns: [[columns, 1]],
});

/** The same places, with rows and columns exchanged. */
export const transposed = ({ rows, columns }: Layout): Layout => ({ rows: columns, columns: rows });

/** A view of the same numbers, with rows and columns exchanged. */
export const transposeOf = ({ data, layout }: Matrix): Matrix => ({
  data,
  layout: transposed(layout),
});

/** How many rows, or columns, an axis has. */
export function lengthOf(axis: Axis): number {
  let length = 1;
  for (let level = 0; level < axis.length; level++) length *= axis[level][0];
  return length;
}

/** Writes the offset of each of an axis's entries, times `unit`, into `out` from index `at` on. */
export function writeOffsets(axis: Axis, out: Int32Array, at = 0, unit = 1): Int32Array {
  if (lengthOf(axis) === 0) return out;
  out[at] = 0;
  // From the innermost loop outwards, each loop repeats what is written so far, moved along.
  for (let level = axis.length - 1, written = 1; level >= 0; level--) {
    const [count, stride] = axis[level];
    const end = at + written * count;
    for (let i = at + written; i < end; i++) out[i] = out[i - written] + stride * unit;
    written *= count;
  }
  return out;
}
