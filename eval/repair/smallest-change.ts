/**
 * The smallest change to a reward under which an intended behaviour beats every known exploit, as a
 * linear program. A behaviour's value is linear in the changes, through its feature expectations
 * (Abbeel and Ng, 2004), and the margin grows with the harm (Ratliff et al., 2006, eq. 3).
 */
import { argmax, range, sum } from "../../lib/numbers.ts";
import { Budget } from "../../rules/learner/budget.ts";
import { solve } from "../../rules/learner/simplex.ts";

/** What the program needs to know of a behaviour. */
export interface Valued {
  /** Its discounted return by the reward as it is. */
  readonly value: number;
  /** The discounted sum of each target's values: its feature expectations. */
  readonly features: readonly number[];
  /** What it loses by the intent: 0 if it is as good as the best, and 1 if it gains nothing. */
  readonly loss: number;
}

/** One way to change the reward: a target's weight may move in one direction, by at most `most`. */
export interface Direction {
  readonly target: number;
  readonly sign: number;
  /** For each unit. */
  readonly cost: number;
  readonly most: number;
}

/** A weight for each target, and what the change costs. */
export interface Change {
  readonly weights: readonly number[];
  readonly cost: number;
}

/** A behaviour's value under a change. */
export const valueUnder = (weights: readonly number[], { value, features }: Valued): number =>
  value + sum(weights.map((weight, k) => weight * features[k]));

/** The price of falling short of a constraint, which no change is worth. */
const HARD = 1e6;
const MOST_LINES = 3;
/** A further line must save this share of the cost, since a short patch is easier to trust. */
const LINE_WORTH = 0.5;

/**
 * Minimises cost . w, for w >= 0 and, for each exploit e,
 * value(intended) - value(e) + (features(intended) - features(e)) . w >= margin * loss(e).
 */
function solveFor(
  intended: Valued,
  exploits: readonly Valued[],
  moves: readonly Direction[],
  margin: number,
) {
  // Rows are in units of the margin, and columns of their cost, so that the pivots are near 1.
  const demands = [
    ...exploits.map(({ value, loss }) => loss - (intended.value - value) / margin),
    ...moves.map(({ most, cost }) => -most * cost),
  ];
  const columns = moves.map(({ target, sign, cost }, j) => {
    const gains = exploits.map(({ features }) => intended.features[target] - features[target]);
    return {
      cost: 1,
      rows: Int32Array.from([...range(exploits.length), exploits.length + j]),
      entries: Float64Array.from([...gains.map((gain) => (sign * gain) / margin / cost), -1]),
    };
  });
  const penalties = Float64Array.from(demands, () => HARD);
  const program = { columns, demands: Float64Array.from(demands), penalties };
  const solution = solve(program, new Budget(1e8));
  const cost = sum(solution.weights);
  if (solution.value - cost > 1e-6 * HARD) return undefined;
  const weights = intended.features.map(() => 0);
  moves.forEach(
    ({ target, sign, cost }, j) => (weights[target] += (sign * solution.weights[j]) / cost),
  );
  return { weights, cost };
}

/** The sets of `size` items, in order. */
const subsets = <T>(items: readonly T[], size: number): T[][] =>
  size === 0
    ? [[]]
    : items.flatMap((item, i) =>
        subsets(items.slice(i + 1), size - 1).map((rest) => [item, ...rest]),
      );

/** The cheapest change of at most three targets under which some intended behaviour wins, if there is one. */
export function smallestChange(
  behaviours: readonly Valued[],
  moves: readonly Direction[],
  margin: number,
): Change | undefined {
  const exploits = behaviours.filter(({ loss }) => loss > 0);
  const intended = behaviours.filter(({ loss }) => loss === 0);
  const cheapest = (changes: (Change | undefined)[]) => {
    const found = changes.filter((change) => change !== undefined);
    return found.at(argmax(found.map(({ cost }) => -cost)));
  };
  const using = (some: readonly Direction[]) =>
    cheapest(intended.map((one) => solveFor(one, exploits, some, margin)));
  const targets = [...new Set(moves.map(({ target }) => target))];
  const byTarget = targets.map((own) => moves.filter(({ target }) => target === own));
  // With every move allowed, the program bounds what any few of them can do.
  const bound = using(moves);
  let best: Change | undefined;
  for (let size = 1; bound && size <= MOST_LINES; size++) {
    if (best && bound.cost > LINE_WORTH * best.cost) break;
    const change = cheapest(subsets(byTarget, size).map((some) => using(some.flat())));
    if (change && !(best && change.cost > LINE_WORTH * best.cost)) best = change;
  }
  return best;
}

/** The weight of one target, nearest to 0, at which an intended behaviour ties with the best exploit. */
export function tyingWeight(behaviours: readonly Valued[], target: number): number | undefined {
  const exploits = behaviours.filter(({ loss }) => loss > 0);
  const ties = behaviours
    .filter(({ loss }) => loss === 0)
    .flatMap((intended) => {
      let [low, high] = [-Infinity, Infinity];
      for (const { value, features } of exploits) {
        const [lead, slope] = [
          value - intended.value,
          intended.features[target] - features[target],
        ];
        if (slope > 0) low = Math.max(low, lead / slope);
        else if (slope < 0) high = Math.min(high, lead / slope);
        else if (lead > 0) return [];
      }
      return low > high ? [] : [low >= 0 ? low : high];
    });
  return ties.filter(Number.isFinite).sort((a, b) => Math.abs(a) - Math.abs(b))[0];
}
