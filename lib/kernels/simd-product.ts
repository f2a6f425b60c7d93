/**
 * The matrix product in WebAssembly SIMD: pack b into panels, multiply a by each panel, and scatter
 * the result. A vector's lanes hold neighbouring outputs, never parts of one sum, so each output
 * adds its terms exactly as the plain loop does.
 *
 * Addresses and offsets count bytes. An axis is a table of offsets, given by its start and end.
 */
import { range } from "../numbers.ts";
import { advance, f32, f32x4, func, i32, i32x4, loop, sequence, v128, ZERO } from "./assembler.ts";
import type { Code, Declare, Int, Vector } from "./assembler.ts";

/** A tile of the result is held in registers: 2 x 16 numbers take eight of x86's sixteen. */
export const TILE_ROWS = 2;
export const PANEL_WIDTH = 16;
export const PANEL_ROW_BYTES = 4 * PANEL_WIDTH;
const VECTORS = range(PANEL_WIDTH / 4);

/** How many entries in a row are neighbours in memory, and so take one load. */
export type Run = 1 | 2 | 4;

/** Four entries of the row at `start`, whose offsets stand `skip` bytes past `column`. */
export function loadFour(run: Run, start: Int, column: Int, skip = 0): Vector {
  const at = (lane: number) => i32.add(start, i32.load(column, skip + 4 * run * lane));
  if (run === 4) return v128.load(at(0));
  const loadLane = run === 2 ? v128.load64_lane : v128.load32_lane;
  return range(4 / run).reduce((four, lane) => loadLane(at(lane), four, lane), ZERO);
}

/** A kernel that copies b into panels, so that a product's inner loop reads straight on. */
const packer = (run: Run) =>
  func((declare, b, rows, rowsEnd, columns, columnsEnd, panels) => {
    const [row, column, start] = range(3).map(() => declare("i32"));
    return loop(
      column,
      [columns, columnsEnd, PANEL_ROW_BYTES],
      loop(
        row,
        [rows, rowsEnd, 4],
        start.set(i32.add(b, i32.load(row))),
        ...VECTORS.map((j) => v128.store(panels, loadFour(run, start, column, 16 * j), 16 * j)),
        advance(panels, PANEL_ROW_BYTES),
      ),
    );
  });

/** The running sums of `height` rows of one panel, and the three things that are done to them. */
export function tile(declare: Declare, height: number) {
  const sums = range(height).map(() => VECTORS.map(() => declare("v128")));
  const weight = declare("v128");
  return {
    clear: sequence(...sums.flat().map((sum) => sum.set(ZERO))),
    /** One term of each sum: row i gains `factors[i]` times a row of the panel. */
    addTerm: (factors: Vector[], panelRow: Int): Code =>
      sequence(
        ...VECTORS.flatMap((j) => [
          weight.set(v128.load(panelRow, 16 * j)),
          ...sums.map((row, i) => row[j].set(f32x4.add(row[j], f32x4.mul(factors[i], weight)))),
        ]),
      ),
    /** Row i goes to `rowsAt[i]`, with the bias added. Both are `skip` bytes along. */
    store: (bias: Int, rowsAt: Int[], skip = 0): Code =>
      sequence(
        ...sums.flatMap((row, i) =>
          row.map((sum, j) =>
            v128.store(rowsAt[i], f32x4.add(sum, v128.load(bias, skip + 16 * j)), skip + 16 * j),
          ),
        ),
      ),
  };
}

/** Multiplies a by one panel, plus its bias. The result's rows are `width` bytes apart. */
const multiplyDense = func(
  (declare, a, rows, rowsEnd, columns, columnsEnd, panel, bias, result, width) => {
    const [row, column, offset, panelRow] = range(4).map(() => declare("i32"));
    const starts = range(TILE_ROWS).map(() => declare("i32"));
    const factors = starts.map(() => declare("v128"));
    const sums = tile(declare, TILE_ROWS);
    return loop(
      row,
      [rows, rowsEnd, 4 * TILE_ROWS],
      ...starts.map((start, i) => start.set(i32.add(a, i32.load(row, 4 * i)))),
      sums.clear,
      panelRow.set(panel),
      loop(
        column,
        [columns, columnsEnd, 4],
        offset.set(i32.load(column)),
        ...factors.map((factor, i) => factor.set(v128.load32_splat(i32.add(starts[i], offset)))),
        sums.addTerm(factors, panelRow),
        advance(panelRow, PANEL_ROW_BYTES),
      ),
      sums.store(bias, [result, i32.add(result, width)]),
      advance(result, i32.add(width, width)),
    );
  },
);

/** A kernel that adds a row-major result to its places in `out`, `step` bytes at a time. */
const scatterer = (add: (place: Int, source: Int, mask: Vector) => Code) =>
  func((declare, out, rows, rowsEnd, columns, columnsEnd, result, step) => {
    const [row, column, start, place] = range(4).map(() => declare("i32"));
    const mask = declare("v128");
    return loop(
      row,
      [rows, rowsEnd, 4],
      mask.set(i32x4.lt_s(v128.const([0, 4, 8, 12]), i32x4.splat(step))),
      start.set(i32.add(out, i32.load(row))),
      loop(
        column,
        [columns, columnsEnd, step],
        place.set(i32.add(start, i32.load(column))),
        add(place, result, mask),
        advance(result, step),
      ),
    );
  });

/** Scatters number by number. */
const scatter = scatterer((place, source) =>
  f32.store(place, f32.add(f32.load(place), f32.load(source))),
);

/** Scatters runs of up to four neighbours, such as a patch's rows. The spare lanes add +0. */
const scatterRuns = scatterer((place, source, mask) =>
  v128.store(place, f32x4.add(v128.load(place), v128.and(v128.load(source), mask))),
);

export const PRODUCT_FUNCTIONS = {
  pack1: packer(1),
  pack2: packer(2),
  pack4: packer(4),
  multiplyDense,
  scatter,
  scatterRuns,
};
