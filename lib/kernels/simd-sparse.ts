/**
 * The SIMD product where the left matrix has many zeros: half of its numbers after a ReLU, and nearly
 * all in a one-hot input. Each row's other numbers are listed once, and then meet every panel.
 */
import { range } from "../numbers.ts";
import {
  advance,
  breakIf,
  f32x4,
  forever,
  func,
  i32,
  i32x4,
  loop,
  v128,
  ZERO,
} from "./assembler.ts";
import { loadFour, PANEL_ROW_BYTES, type Run, tile } from "./simd-product.ts";

/**
 * A kernel that lists each row as terms of 8 bytes: a number, and the offset of its row in a panel.
 * A zero closes each list, so that none is empty, and `ends` notes where each ends.
 */
const lister = (run: Run) =>
  func((declare, a, rows, rowsEnd, columns, columnsEnd, panelBytes, terms, ends) => {
    const [row, column, start, kept] = range(4).map(() => declare("i32"));
    const [numbers, offsets, step] = range(3).map(() => declare("v128"));
    const pairs = [0, 2].map((i) => i32x4.shuffle(i, 4 + i, i + 1, 5 + i)(numbers, offsets));
    const inRow = i32x4.lt_s(offsets, i32x4.splat(panelBytes));
    return loop(
      row,
      [rows, rowsEnd, 4],
      start.set(i32.add(a, i32.load(row))),
      step.set(i32x4.splat(4 * PANEL_ROW_BYTES)),
      offsets.set(v128.const(range(4).map((i) => i * PANEL_ROW_BYTES))),
      loop(
        column,
        [columns, columnsEnd, 16],
        numbers.set(loadFour(run, start, column)),
        kept.set(i32x4.bitmask(v128.and(f32x4.ne(numbers, ZERO), inRow))),
        // All four are written, and the next overwrites one that is not kept: no branch to mispredict.
        ...range(4).flatMap((i) => [
          v128.store64_lane(terms, pairs[i >> 1], i % 2),
          advance(terms, i32.and(i32.shl(kept, 3 - i), 8)),
        ]),
        offsets.set(i32x4.add(offsets, step)),
      ),
      v128.store64_lane(terms, ZERO, 0),
      advance(terms, 8),
      i32.store(ends, terms),
      advance(ends, 4),
    );
  });

/**
 * As `multiplyDense`, for listed rows. No two rows have the same terms, so a tile is one row. It spans
 * two panels if it can, since four vectors of sums alone would wait for their own last additions.
 */
const sparseMultiplier = (panels: 1 | 2) =>
  func((declare, term, ends, endsEnd, panelBytes, panel, bias, result, width) => {
    const [row, end, panelRow] = range(3).map(() => declare("i32"));
    const factor = declare("v128");
    const tiles = range(panels).map(() => tile(declare, 1));
    return loop(
      row,
      [ends, endsEnd, 4],
      ...tiles.map(({ clear }) => clear),
      end.set(i32.load(row)),
      forever(
        factor.set(v128.load32_splat(term)),
        panelRow.set(i32.add(panel, i32.load(term, 4))),
        tiles[0].addTerm([factor], panelRow),
        advance(term, 8),
        // With the exit here, V8 finishes one panel before it loads the next, and has registers enough.
        breakIf(i32.ge_u(term, end)),
        ...tiles.slice(1).map((second) => second.addTerm([factor], i32.add(panelRow, panelBytes))),
      ),
      ...tiles.map(({ store }, i) => store(bias, [result], i * PANEL_ROW_BYTES)),
      advance(result, width),
    );
  });

export const SPARSE_FUNCTIONS = {
  list1: lister(1),
  list2: lister(2),
  list4: lister(4),
  multiplySparse1: sparseMultiplier(1),
  multiplySparse2: sparseMultiplier(2),
};
