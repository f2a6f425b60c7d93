/** Divides decisions into training rows and test rows. */
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { counted } from "../../lib/words.ts";
import type { Decisions } from "../../rules/stages.ts";
import type { Vocabulary } from "../../rules/statement.ts";
import { groupsOf, indicesWhere, selectRows } from "../../rules/table.ts";

/** Where a decision came from: `{ episode, step }` in play, `{ line }` in a file, or else `{ row }`. */
export type Place = Readonly<Record<string, number>>;

/** Decisions, and where each came from. */
export interface PlacedDecisions extends Decisions {
  readonly placeOf: (row: number) => Place;
}

/** Rows to fit, and rows to test on if there are any. */
export interface TrainTestSplit {
  readonly train: PlacedDecisions;
  readonly test?: PlacedDecisions;
  /** Whether the actions are quantities, which rules give by their ranges. */
  readonly isReal?: boolean;
  /** If those are a policy's modes: how far its draws lie from them, as a root mean square. */
  readonly noise?: number;
}

/** What rules are learned from: a split for each of the action's dimensions, all of the same rows. */
export interface Dataset {
  readonly splits: readonly TrainTestSplit[];
  readonly vocabulary: Vocabulary;
  /** How the rows and columns were chosen. */
  readonly notices: readonly string[];
}

/** One episode in this many is held out. */
const TEST_EVERY = 5;

/** Holds out a random fifth of the groups, each whole, in every dimension. `groups` gives each row's group. */
export function splitByGroup(
  dimensions: readonly PlacedDecisions[],
  groups: Int32Array,
  unit: "episode" | "row",
  seed: number,
): Omit<Dataset, "vocabulary"> {
  // Ordered by first appearance, so that what the episodes are called changes nothing.
  const { groupOf, groups: count } = groupsOf(groups);
  if (count < 2) {
    const splits = dimensions.map((all) => ({ train: { ...all, episodes: groups } }));
    return { splits, notices: [`There is only one ${unit}, so nothing is held out.`] };
  }
  const order = new Random(seed).fork("hold out").shuffled(range(count));
  const [held, isHeld] = [Math.ceil(count / TEST_EVERY), new Uint8Array(count)];
  for (const group of order.slice(0, held)) isHeld[group] = 1;
  const [all, columns] = [dimensions[0], dimensions.map(({ actions }) => actions)];
  const [train, test] = [0, 1].map((side) => {
    const rows = indicesWhere(groups.length, (i) => isHeld[groupOf[i]] === side);
    const features = selectRows(all.features, rows);
    const placeOf = (row: number) => all.placeOf(rows[row]);
    const selected = selectRows({ ...all.features, columns }, rows).columns;
    const episodes = unit === "episode" ? rows.map((row) => groups[row]) : undefined;
    return selected.map((actions) => ({ features, actions, placeOf, episodes }));
  });
  return {
    splits: train.map((side, i) => ({ train: side, test: test[i] })),
    notices: [`Held out ${held} of ${counted(count, unit)}.`],
  };
}
