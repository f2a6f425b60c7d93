/**
 * The matrix product in WebAssembly SIMD: pack b into panels, multiply a by each panel, and scatter
 * the result. A vector's lanes hold neighbouring outputs, never parts of one sum, so each output
 * adds its terms exactly as the plain loop does.
 *
 * Addresses and offsets count bytes. An axis is a table of offsets, given by its start and end.
 */
import { range } from "../numbers.ts";
import { advance, f32, f32x4, func, i32, loop, sequence, v128 } from "./assembler.ts";
import type { Code, Declare, Int, Local, Vector } from "./assembler.ts";

/** A tile of the result is held in registers: 2 x 16 numbers take eight of x86's sixteen. */
export const TILE_ROWS = 2;
export const PANEL_WIDTH = 16;
const PANEL_ROW_BYTES = 4 * PANEL_WIDTH;
const VECTORS = range(PANEL_WIDTH / 4);

/** A kernel that copies b into panels, so that a product's inner loop reads straight on. */
const packer = (copyRow: (from: Int, column: Int, to: Int) => Code[]) =>
  func((declare, b, rows, rowsEnd, columns, columnsEnd, panels) => {
    const [row, column, start] = range(3).map(() => declare("i32"));
    return loop(
      column,
      [columns, columnsEnd, PANEL_ROW_BYTES],
      loop(
        row,
        [rows, rowsEnd, 4],
        start.set(i32.add(b, i32.load(row))),
        ...copyRow(start, column, panels),
        advance(panels, PANEL_ROW_BYTES),
      ),
    );
  });

/** Packs any b, number by number. */
const pack = packer((from, column, to) =>
  range(PANEL_WIDTH).map((j) =>
    f32.store(to, f32.load(i32.add(from, i32.load(column, 4 * j))), 4 * j),
  ),
);

/** Packs a b whose columns are neighbours in memory, four numbers at a time. */
const packAdjacent = packer((from, column, to) =>
  VECTORS.map((j) => v128.store(to, v128.load(i32.add(from, i32.load(column)), 16 * j), 16 * j)),
);

/** The running sums of `height` rows of one panel, and the three things that are done to them. */
function tile(declare: Declare, height: number) {
  const sums = range(height).map(() => VECTORS.map(() => declare("v128")));
  const factors = sums.map(() => declare("v128"));
  const weight = declare("v128");
  return {
    clear: sequence(...sums.flat().map((sum) => sum.set(f32x4.const(0)))),
    /** One term of each sum: row i gains the number at `factorsAt[i]` times a row of the panel. */
    addTerm: (factorsAt: Int[], panelRow: Int): Code =>
      sequence(
        ...factors.map((factor, i) => factor.set(v128.load32_splat(factorsAt[i]))),
        ...VECTORS.flatMap((j) => [
          weight.set(v128.load(panelRow, 16 * j)),
          ...sums.map((row, i) => row[j].set(f32x4.add(row[j], f32x4.mul(factors[i], weight)))),
        ]),
      ),
    store: (bias: Int, result: Local<"i32">, width: Int): Code =>
      sequence(
        ...sums.flatMap((row) => [
          ...row.map((sum, j) =>
            v128.store(result, f32x4.add(sum, v128.load(bias, 16 * j)), 16 * j),
          ),
          advance(result, width),
        ]),
      ),
  };
}

/** Multiplies a by one panel, plus its bias. The result's rows are `width` bytes apart. */
const multiplyDense = func(
  (declare, a, rows, rowsEnd, columns, columnsEnd, panel, bias, result, width) => {
    const [row, column, offset, panelRow] = range(4).map(() => declare("i32"));
    const starts = range(TILE_ROWS).map(() => declare("i32"));
    const factorsAt = starts.map((start) => i32.add(start, offset));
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
        sums.addTerm(factorsAt, panelRow),
        advance(panelRow, PANEL_ROW_BYTES),
      ),
      sums.store(bias, result, width),
    );
  },
);

/**
 * After a ReLU half of a's numbers are 0, and in a one-hot input nearly all. This lists the rest of
 * each row as terms of 8 bytes (a number, and the offset of its row in a panel), and notes in
 * `ends` where each row's list ends.
 */
const listTerms = func((declare, a, rows, rowsEnd, columns, columnsEnd, terms, ends) => {
  const [row, column, start, bits, offset] = range(5).map(() => declare("i32"));
  return loop(
    row,
    [rows, rowsEnd, 4],
    start.set(i32.add(a, i32.load(row))),
    offset.set(0),
    loop(
      column,
      [columns, columnsEnd, 4],
      // Every term is written, and the next one overwrites a zero: no branch to mispredict.
      bits.set(i32.load(i32.add(start, i32.load(column)))),
      i32.store(terms, bits),
      i32.store(terms, offset, 4),
      advance(terms, i32.shl(i32.ne(i32.shl(bits, 1), 0), 3)),
      advance(offset, PANEL_ROW_BYTES),
    ),
    // A closing zero, so that no list is empty.
    i32.store(terms, 0),
    i32.store(terms, 0, 4),
    advance(terms, 8),
    i32.store(ends, terms),
    advance(ends, 4),
  );
});

/** As `multiplyDense`, for rows that `listTerms` has listed. */
const multiplySparse = func((declare, term, ends, endsEnd, panel, bias, result, width) => {
  const [row, end, panelRow] = range(3).map(() => declare("i32"));
  const sums = tile(declare, 1);
  return loop(
    row,
    [ends, endsEnd, 4],
    sums.clear,
    end.set(i32.load(row)),
    loop(
      term,
      [term, end, 8],
      panelRow.set(i32.add(panel, i32.load(term, 4))),
      sums.addTerm([term], panelRow),
    ),
    sums.store(bias, result, width),
  );
});

/** A kernel that adds a row-major result to its places in `out`, `step` bytes at a time. */
const scatterer = (add: (place: Int, source: Int, mask: Vector) => Code) =>
  func((declare, out, rows, rowsEnd, columns, columnsEnd, result, step, maskAt) => {
    const [row, column, start, place] = range(4).map(() => declare("i32"));
    const mask = declare("v128");
    return loop(
      row,
      [rows, rowsEnd, 4],
      mask.set(v128.load(maskAt)),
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
  pack,
  packAdjacent,
  multiplyDense,
  listTerms,
  multiplySparse,
  scatter,
  scatterRuns,
};
