/**
 * Chooses the pairs whose answers would tell most, by greedy Bayesian D-optimal design: an answer's
 * information grows with how unsure the pair's lead is, and falls as the choice becomes obvious.
 */
import { bradleyTerry, type Comparison, type Pair } from "../../lib/comparisons.ts";
import type { Trajectory, Transition, Work } from "../../lib/contracts.ts";
import { argmax, dot, range } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { rewardsFor } from "../../lib/rollout.ts";
import { rootMeanSquare } from "../audit/comparison/least-squares.ts";
import { columnsOfTargets, weightOf } from "../repair/patched.ts";
import { identityOf } from "./answers.ts";
import { timesCounted } from "./columns.ts";
import type { Correction } from "./correction.ts";
import { type Pool, poolFor } from "./episodes.ts";
import { MISTAKES, PRIORS } from "./likelihood.ts";
import type { Setting } from "./setting.ts";

/** A person answers so many in a few minutes. */
export const PAIRS_PER_PAGE = 20;
/** One pair in so many holds the best-paid behaviour, since that is what a learner will do. */
const BEST_PAID_EVERY = 3;
/** No episode is shown more often, so that one odd episode cannot fill a page. */
const MOST_SHOWINGS = 4;

/** What is known, and how many pairs are wanted. */
export interface Asking<S, A> {
  readonly correction: Correction;
  readonly answers: readonly Comparison<S, A>[];
  readonly count: number;
  /** An audit's episodes of the behaviour that the patched reward pays best. */
  readonly bestPaid?: readonly Trajectory<S, A>[];
}

/**
 * Every two episodes from one start that differ, and have not been compared. Other states are
 * easier to see than other actions, so actions count only where states cannot fill a page.
 */
function pairsIn<S, A>(
  { world }: Setting<S, A>,
  { groups }: Pool<S, A>,
  answers: readonly Comparison<S, A>[],
): Pair<S, A>[] {
  const differingIn = (nameOf: (step: Transition<S, A>) => string) =>
    groups.flatMap((group) => {
      const ways = group.map((steps) => steps.map(nameOf).join("\n"));
      const distinct = group.filter((_, i) => ways.indexOf(ways[i]) === i);
      return distinct.flatMap((second, j) =>
        distinct.slice(0, j).map((first) => ({ first, second })),
      );
    });
  const byStates = differingIn(({ next }) => world.key(next));
  const pairs =
    byStates.length >= PAIRS_PER_PAGE
      ? byStates
      : differingIn(({ action, next }) => `${JSON.stringify(action)} ${world.key(next)}`);
  const met = new Set(answers.map((answer) => identityOf(world, answer).key));
  return pairs.filter((pair) => {
    const { key } = identityOf(world, pair);
    return !met.has(key) && met.add(key);
  });
}

/** The weights' covariance, in Laplace's approximation, as answers come in. */
function posteriorOf(variances: readonly number[]) {
  let covariance = variances.map((variance, j) =>
    variances.map((_, k) => (j === k ? variance : 0)),
  );
  const times = (x: readonly number[]) => covariance.map((row) => dot(row, x));
  /** MacKay (1992): uncertainty in a lead moves its probability towards a half. */
  const informationIn = (lead: number, variance: number) =>
    bradleyTerry(lead / Math.sqrt(1 + (Math.PI * variance) / 8), 1, MISTAKES).information;
  return {
    /** The factor, less 1, by which the answer would multiply the precision's determinant. */
    gainOf({ x, lead }: { x: readonly number[]; lead: number }): number {
      const variance = dot(x, times(x));
      return informationIn(lead, variance) * variance;
    },
    /** By the Sherman-Morrison formula. */
    add({ x, lead }: { x: readonly number[]; lead: number }): void {
      const along = times(x);
      const variance = dot(x, along);
      const shrink = 1 / (1 / informationIn(lead, variance) + variance);
      covariance = covariance.map((row, j) => row.map((c, k) => c - shrink * along[j] * along[k]));
    },
  };
}

/** The most telling of a pool's pairs. */
function mostTelling<S, A>(
  setting: Setting<S, A>,
  pool: Pool<S, A>,
  { correction: { fitted, sharpness, horizon }, answers, count }: Asking<S, A>,
): Pair<S, A>[] {
  const columnsOf = columnsOfTargets(setting.world, pool.targets);
  const totals = new Map<Trajectory<S, A>, number[]>();
  const totalsOf = (steps: Trajectory<S, A>) => {
    if (!totals.has(steps)) {
      const counts = timesCounted(setting.world, horizon, steps);
      const amounts = columnsOf(steps).map((column) => dot(counts, column));
      totals.set(steps, [dot(counts, rewardsFor(setting.reward, steps)), ...amounts]);
    }
    return totals.get(steps)!;
  };
  const gapsIn = ({ first, second }: Pair<S, A>) =>
    totalsOf(first).map((total, k) => total - totalsOf(second)[k]);

  const pairs = pairsIn(setting, pool, answers);
  const gaps = pairs.map(gapsIn);
  const units = range(1 + pool.targets.length).map(
    (k) => rootMeanSquare(gaps.map((row) => row[k])) || 1,
  );
  const weights = [1, ...fitted.map(weightOf)];
  const pointOf = (row: readonly number[]) => ({
    x: row.map((gap, k) => gap / units[k]),
    lead: sharpness * dot(weights, row),
  });
  // A target that is not in the fitted lines probably matters less.
  const priors = units.map((_, k) => PRIORS[k < weights.length ? 2 : 1]);
  const posterior = posteriorOf(priors.map((prior) => prior * prior));
  for (const answer of answers) posterior.add(pointOf(gapsIn(answer)));

  let open = pairs.map((pair, i) => ({ pair, ...pointOf(gaps[i]) }));
  const chosen: Pair<S, A>[] = [];
  const showings = new Map<Trajectory<S, A>, number>();
  const isBestPaid = (steps: Trajectory<S, A>) => pool.groups.some(([best]) => best === steps);
  // Whether the fitted lines teach something better is always asked, however sure the fit is.
  const isDuel = ({ first, second }: Pair<S, A>) =>
    fitted.length > 0 && pool.groups.some(([best, rival]) => best === first && rival === second);
  const isFresh = (steps: Trajectory<S, A>) => (showings.get(steps) ?? 0) < MOST_SHOWINGS;
  while (chosen.length < count && open.length > 0) {
    const due = chosen.length % BEST_PAID_EVERY === 0 ? isBestPaid : isFresh;
    const suits = ({ first, second }: Pair<S, A>) => due(first) && isFresh(second);
    const among = [isDuel, suits, () => true]
      .map((holds) => open.filter(({ pair }) => holds(pair)))
      .find(({ length }) => length > 0)!;
    const next = among[argmax(among.map((one) => posterior.gainOf(one)))];
    posterior.add(next);
    chosen.push(next.pair);
    for (const steps of [next.pair.first, next.pair.second])
      showings.set(steps, (showings.get(steps) ?? 0) + 1);
    open = open.filter((one) => one !== next);
  }
  return chosen;
}

/** Searches for episodes, and chooses pairs of them. Their order and sides give nothing away. */
export function* nextPairs<S, A>(
  setting: Setting<S, A>,
  asking: Asking<S, A>,
  random: Random,
): Work<Pair<S, A>[]> {
  const { correction, answers, bestPaid } = asking;
  const seen = answers.flatMap(({ first, second }) => [first, second]);
  const pool = yield* poolFor(setting, correction, { seen, bestPaid }, random);
  return random
    .shuffled(mostTelling(setting, pool, asking))
    .map((pair) => (random.uniform() < 0.5 ? pair : { first: pair.second, second: pair.first }));
}
