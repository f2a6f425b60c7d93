/** The actions that a table tries: all of them where they are few, and otherwise a coarse grid. */
import { allows } from "../../lib/actions.ts";
import type { ActionSpace } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";

/** Some actions of a space, each with a number. */
export interface ActionGrid<A> {
  readonly actions: readonly A[];
  /** Whether the space has no others, so that what is best among them is best. */
  readonly isWhole: boolean;
  /** An action's number, or -1 if it is not on the grid. */
  readonly indexOf: (action: A) => number;
  /** The numbers of the actions that a mask allows. */
  readonly allowedBy: (mask?: readonly boolean[]) => number[];
}

/** A grid with more points than this is replaced by a fixed sample of them. */
const MOST_POINTS = { box: 32, "multi-discrete": 256, discrete: Infinity };
const SAMPLED = 32;

/** The values of each dimension: a head's options, or a box's centre and bounds, and a lone one's quartiles. */
function levelsOf<A>({ bounds, heads = [] }: ActionSpace<A>): number[][] {
  if (!bounds) return heads.map(({ length }) => range(length));
  return bounds.low.map((low, i) => {
    const [high, centre] = [bounds.high[i], (low + bounds.high[i]) / 2];
    const quartiles = bounds.low.length === 1 ? [(low + centre) / 2, (centre + high) / 2] : [];
    return [centre, low, high, ...quartiles];
  });
}

/** The grid of a space. */
export function actionGrid<A>(space: ActionSpace<A>): ActionGrid<A> {
  const levels = levelsOf(space);
  const fits = levels.reduce((count, { length }) => count * length, 1) <= MOST_POINTS[space.kind];
  const random = new Random(0);
  const points = fits
    ? levels.reduce<number[][]>((all, own) => all.flatMap((p) => own.map((x) => [...p, x])), [[]])
    : range(SAMPLED).map((i) => levels.map((own) => (i === 0 ? own[0] : random.pick(own))));
  const actions = (space.kind === "discrete" ? points.flat() : points) as A[];
  const indices = new Map(actions.map((action, i) => [String(action), i]));
  // Most actions that are asked about are the grid's own objects, which need no turning into text.
  const own = new Map(actions.map((action) => [action, indices.get(String(action))]));
  return {
    actions,
    isWhole: fits && space.kind !== "box",
    indexOf: (action) =>
      typeof action === "number" ? action : (own.get(action) ?? indices.get(String(action)) ?? -1),
    allowedBy: (mask) => range(actions.length).filter((i) => allows(space, mask, actions[i])),
  };
}
