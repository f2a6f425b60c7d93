/** Divides rows into folds for cross-validation, keeping each episode whole. */
import { clamp, range, sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { groupsOf, indicesWhere } from "../table.ts";

/** The rows to learn from, and those to validate on. */
export interface Fold {
  readonly train: Int32Array;
  /** Group after group. */
  readonly held: Int32Array;
  /** Where each group starts among the held rows, and where the last one ends. */
  readonly starts: Int32Array;
}

const FOLDS = 5;

/** Fewer episodes than this give no standard error worth having, so their rows are cut into blocks. */
const LEAST_EPISODES = 3;
const BLOCKS = 50;

/** A large table uses only as many folds as hold this many rows of its rarer label, in this many groups. */
const ENOUGH = { rows: 2500, groups: 30 };

/** Stratified folds, whose groups are episodes or, if those are too few, blocks of consecutive rows. */
export function foldsOf(episodes: ArrayLike<number>, labels: Uint8Array) {
  const rows = labels.length;
  const whole = groupsOf(episodes);
  const byEpisodes = whole.groups >= LEAST_EPISODES;
  const blockOf = (_: number, row: number) => Math.floor((BLOCKS * row) / rows);
  const { groupOf, groups } = byEpisodes ? whole : groupsOf(whole.groupOf.map(blockOf));

  // Dealing the groups in order of their rarer label spreads it over all the folds.
  const rarer = Number(2 * sum(labels) < rows);
  const counts = new Int32Array(groups);
  groupOf.forEach((group, row) => (counts[group] += Number(labels[row] === rarer)));
  const order = new Random(0).shuffled(range(groups)).sort((a, b) => counts[b] - counts[a]);
  const parts = Math.min(FOLDS, groups);
  const foldOf = new Uint8Array(groups);
  order.forEach((group, i) => (foldOf[group] = i % parts));

  const needed = Math.max(ENOUGH.rows / sum(counts), ENOUGH.groups / groups);
  const folds = range(clamp(Math.ceil(needed * parts), 1, parts)).map((k): Fold => {
    const held = indicesWhere(rows, (row) => foldOf[groupOf[row]] === k);
    held.sort((a, b) => groupOf[a] - groupOf[b] || a - b);
    return {
      train: indicesWhere(rows, (row) => foldOf[groupOf[row]] !== k),
      held,
      starts: indicesWhere(held.length + 1, (i) => groupOf[held[i]] !== groupOf[held[i - 1]]),
    };
  });
  return { folds, byEpisodes };
}
