/**
 * Chooses how the SIMD back end computes a product. Every way gives the same bits, so the choice is
 * one of speed alone. Costs are measured ones, where one term of one row of a dense panel is 1.
 */
import { type Axis, type Layout, lengthOf, type Matrix } from "./matrix.ts";
import { PANEL_WIDTH, TILE_ROWS } from "./simd-product.ts";
import { roundUp } from "./workspace.ts";

const SAMPLES = 31;

/** Whether an axis's entries are neighbours in memory. */
export const isAdjacent = (axis: Axis): boolean => axis.length === 1 && axis[0][1] === 1;

/** Whether one whole row follows another, with no gap. */
export const isRowMajor = ({ rows, columns }: Layout): boolean =>
  isAdjacent(columns) && rows.length === 1 && rows[0][1] === columns[0][0];

/** Estimates the share of non-zero entries. A prime stride keeps the sample from aliasing the rows. */
function densityOf(data: Float32Array): number {
  let terms = 0;
  for (let i = 0; i < SAMPLES; i++) if (data[(i * 104729) % data.length] !== 0) terms++;
  return terms / SAMPLES;
}

/** Whether to use the sparse kernel, which skips a's zeros, and the product's estimated cost. */
export function planOf(a: Matrix, b: Matrix, out: Layout): { sparse: boolean; cost: number } {
  const height = lengthOf(out.rows);
  const width = lengthOf(out.columns);
  const depth = lengthOf(b.layout.rows);
  const panels = Math.ceil(width / PANEL_WIDTH);
  const dense = roundUp(height, TILE_ROWS) * depth * panels;
  // Listing costs 1 a term, and the end of each list is a mispredicted branch.
  const overhead = height * (depth + 6 * panels);
  const listed =
    overhead < dense ? overhead + 1.2 * densityOf(a.data) * height * depth * panels : Infinity;
  const packing = depth * panels * (isAdjacent(b.layout.columns) ? 2 : 8);
  const scattering = isRowMajor(out) ? 0 : height * width;
  return { sparse: listed < dense, cost: Math.min(dense, listed) + packing + scattering };
}
