/** The lines that a correction may have, each as a column: how much more of it each pair's first side has. */
import type { Pair } from "../../lib/comparisons.ts";
import type { Trajectory, World } from "../../lib/contracts.ts";
import { log } from "../../lib/maths.ts";
import { dot, range, sum } from "../../lib/numbers.ts";
import { rewardsFor } from "../../lib/rollout.ts";
import { lastLapOf } from "../../search/optimisers/returns.ts";
import { rootMeanSquare, type Vector } from "../audit/comparison/least-squares.ts";
import { Literals, SILENT } from "../audit/literals.ts";
import { stepFeatures } from "../audit/step-features.ts";
import { type Target, valuesOfTargets } from "../repair/patched.ts";
import type { Setting } from "./setting.ts";

/** Differences, as multiples of their root mean square, which is the `unit`. */
export interface Scaled {
  readonly values: Vector;
  readonly unit: number;
}

/** A possible line. */
export interface Column extends Scaled {
  readonly target: Target;
  /** The log-likelihood that it must gain: the more lines of its kind, the more can fit by chance. */
  readonly cost: number;
  /** If it has one condition: the same with each further one. */
  readonly narrowed?: () => Column[];
}

/** What any line costs, in nats. */
const LINE_COST = 1.5;
/** Of two clauses that fit alike, the rarer one is taken, since it changes fewer steps. */
const COMMONNESS_COST = 0.1;

/**
 * How often each step counts in a side's return, which has no discount. An episode that the time
 * limit cuts short of `horizon` steps is taken to repeat its last lap until then.
 */
export function timesCounted<S, A>(
  world: World<S, A>,
  horizon: number,
  steps: Trajectory<S, A>,
): number[] {
  const { length } = steps;
  const isCut = steps[length - 1].status === "truncated" && 2 * length > world.environment.horizon;
  const lap = isCut ? lastLapOf(steps, world.distance) : length;
  // A lap is at most the second half, and a shorter one is believed less.
  const repeats = Math.max(horizon - length, 0) / (length / 2);
  return steps.map((_, t) => (t < lap ? 1 : 1 + repeats));
}

function scaled(differences: Vector): Scaled {
  const unit = rootMeanSquare(differences) || 1;
  return { values: Float64Array.from(differences, (value) => value / unit), unit };
}

/** The reward's named parts in some episodes. */
export function partsIn<S, A>({ terms }: World<S, A>, episodes: readonly Trajectory<S, A>[]) {
  const names = episodes
    .flat()
    .flatMap(({ state, action, next }) => Object.keys(terms?.(state, action, next) ?? {}));
  return [...new Set(names)].map((term): Target => ({ term }));
}

/**
 * The conditions that are met in some episodes, with each step's. A time limit is no ending to a
 * learner, so none is about one. `isPlain` holds for the few that are about no particular feature.
 */
export function conditionsIn<S, A>(world: World<S, A>, episodes: readonly Trajectory<S, A>[]) {
  const literals = new Literals(world, episodes);
  const rows = episodes.map((steps) => literals.of(steps));
  const roles = new Map(stepFeatures(world).map(({ name, role }) => [name, role]));
  const conditions = literals.list.flatMap(({ condition, question }, index) => {
    const role = roles.get(condition[0]);
    if (role === "outcome" || (role === "status" && condition[1] === "!=")) return [];
    return { index, question, condition, isPlain: role === "event" || role === "status" };
  });
  return { conditions, rows, count: literals.list.length };
}

/** The reward's own column, and one for each part and each condition. */
export function columnsFor<S, A>(
  { world, reward }: Setting<S, A>,
  pairs: readonly Pair<S, A>[],
  horizon: number,
): { own: Scaled; columns: Column[] } {
  const sides = pairs.flatMap(({ first, second }) => [first, second]);
  const counts = sides.map((side) => timesCounted(world, horizon, side));
  const differences = (totalOf: (side: number) => number) =>
    scaled(pairs.map((_, i) => totalOf(2 * i) - totalOf(2 * i + 1)));

  const parts = partsIn(world, sides);
  const partsOf = valuesOfTargets(world, parts);
  const paid = parts.length > 0 ? sides.map((steps) => steps.map(partsOf)) : [];

  const { conditions, rows, count } = conditionsIn(world, sides);
  type Met = (typeof conditions)[number];
  const steps = sum(counts.flat());
  const plainCost = LINE_COST + log(1 + conditions.filter(({ isPlain }) => isPlain).length);
  /** A column for each condition, joined to the `given` one if there is one. */
  function clauses(given?: Met, cost = 0): Column[] {
    const tallies = rows.map((side, i) => {
      const tally = new Float64Array(count);
      for (const [t, row] of side.entries())
        if (!given || row[given.question] === given.index)
          for (const literal of row) if (literal !== SILENT) tally[literal] += counts[i][t];
      return tally;
    });
    return conditions.flatMap((one) => {
      const share = sum(tallies.map((tally) => tally[one.index])) / steps;
      if (share === 0 || one.question === given?.question) return [];
      const own = one.isPlain ? plainCost : LINE_COST + log(conditions.length);
      let narrowed: Column[] | undefined;
      return {
        ...differences((side) => tallies[side][one.index]),
        target: { clause: given ? [given.condition, one.condition] : [one.condition] },
        cost: cost + own + COMMONNESS_COST * share,
        narrowed: given ? undefined : () => (narrowed ??= clauses(one, own - LINE_COST)),
      };
    });
  }

  return {
    own: differences((side) => dot(counts[side], rewardsFor(reward, sides[side]))),
    columns: [
      ...range(parts.length).map((k) => ({
        ...differences((side) =>
          dot(
            counts[side],
            paid[side].map((row) => row[k]),
          ),
        ),
        target: parts[k],
        cost: LINE_COST + log(parts.length) / 2,
      })),
      { ...differences((side) => sum(counts[side])), target: { clause: [] }, cost: plainCost },
      ...clauses(),
    ],
  };
}
