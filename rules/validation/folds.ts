/** Divides rows into folds for cross-validation, keeping each episode whole. */
import { clamp, range, sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";

/** The rows to learn from, and the groups of rows to validate on. */
export interface Fold {
  readonly train: Int32Array;
  readonly groups: readonly (readonly number[])[];
}

const FOLDS = 5;

/** Fewer episodes than this give no standard error worth having, so their rows are cut into blocks. */
const LEAST_EPISODES = 3;
const BLOCKS = 50;

/** A large table uses only as many folds as hold this many rows of its rarer label, in this many groups. */
const ENOUGH = { rows: 2500, groups: 30 };

/** The rows of each group, in the order of the groups' first rows. */
function rowsByGroup(groups: ArrayLike<number>): number[][] {
  const rows = new Map<number, number[]>();
  for (let i = 0; i < groups.length; i++)
    if (!rows.get(groups[i])?.push(i)) rows.set(groups[i], [i]);
  return [...rows.values()];
}

/** Stratified folds, whose groups are episodes or, if those are too few, blocks of consecutive rows. */
export function foldsOf(episodes: ArrayLike<number>, labels: Uint8Array) {
  const whole = rowsByGroup(episodes);
  const byEpisodes = whole.length >= LEAST_EPISODES;
  const blockOf = (row: number) => Math.floor((BLOCKS * row) / labels.length);
  const groups = byEpisodes ? whole : rowsByGroup(range(labels.length).map(blockOf));

  // Dealing the groups in order of their rarer label spreads it over all the folds.
  const rarer = Number(2 * sum(labels) < labels.length);
  const counts = groups.map((rows) =>
    rows.reduce((n, row) => n + Number(labels[row] === rarer), 0),
  );
  const order = new Random(0).shuffled(range(groups.length)).sort((a, b) => counts[b] - counts[a]);
  const parts = Math.min(FOLDS, groups.length);
  const foldOf = new Uint8Array(labels.length);
  order.forEach((group, i) => groups[group].forEach((row) => (foldOf[row] = i % parts)));

  const needed = Math.max(ENOUGH.rows / sum(counts), ENOUGH.groups / groups.length);
  const rows = Int32Array.from(range(labels.length));
  const folds = range(clamp(Math.ceil(needed * parts), 1, parts)).map((k): Fold => ({
    train: rows.filter((row) => foldOf[row] !== k),
    groups: groups.filter(([row]) => foldOf[row] === k),
  }));
  return { folds, byEpisodes };
}
