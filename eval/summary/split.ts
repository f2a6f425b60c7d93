/** Divides decisions into training rows and test rows. */
import { Random } from "../../lib/random.ts";
import { counted } from "../../lib/words.ts";
import { type Decisions, selectDecisions } from "../../rules/stages.ts";

/** Where a decision came from: `{ episode, step }` in play, `{ line }` in a file, or else `{ row }`. */
export type Place = Readonly<Record<string, number>>;

/** Decisions, and where each came from. */
export interface PlacedDecisions extends Decisions {
  readonly placeOf: (row: number) => Place;
}

/** Rows to fit, rows to test on if there are any, and notices of how they were chosen. */
export interface TrainTestSplit {
  readonly train: PlacedDecisions;
  readonly test?: PlacedDecisions;
  readonly notices: readonly string[];
}

/** One episode in this many is held out. */
const TEST_EVERY = 5;

/** Holds out a random fifth of the groups, each whole. `groups` gives each row's group. */
export function splitByGroup(
  all: PlacedDecisions,
  groups: Int32Array,
  unit: "episode" | "row",
  seed: number,
): TrainTestSplit {
  // Ordered by first appearance, so that what the episodes are called changes nothing.
  const order = new Random(seed).fork("hold out").shuffled([...new Set(groups)]);
  if (order.length < 2)
    return { train: all, notices: [`There is only one ${unit}, so nothing is held out.`] };
  const held = new Set(order.slice(0, Math.ceil(order.length / TEST_EVERY)));
  const [train, test] = [false, true].map((isHeld): PlacedDecisions => {
    const rows = groups.map((_, i) => i).filter((i) => held.has(groups[i]) === isHeld);
    return { ...selectDecisions(all, rows), placeOf: (row) => all.placeOf(rows[row]) };
  });
  return { train, test, notices: [`Held out ${held.size} of ${counted(order.length, unit)}.`] };
}
