/** The six quality criteria (3.1.1, B.1), each with its sign chosen so that higher is better. */
import type { ActionSpace, Distance, Distribution, Transition } from "../lib/contracts.ts";
import { mean, range } from "../lib/numbers.ts";

/** The criteria's names, in the paper's order. */
export const CRITERIA = [
  "validity",
  "proximity",
  "diversity",
  "stateImportance",
  "realisticness",
  "sparsity",
] as const;

/** The name of one criterion. */
export type Criterion = (typeof CRITERIA)[number];

/** A number for each criterion: its value, or its weight. */
export type Criteria = Readonly<Record<Criterion, number>>;

/** The low and high value of each criterion, which are normalised to 0 and 1. */
export type Bounds = Readonly<Record<Criterion, readonly [low: number, high: number]>>;

/** A record with one entry for each criterion. */
export const byCriterion = <T>(entry: (name: Criterion) => T): Record<Criterion, T> =>
  Object.fromEntries(CRITERIA.map((name) => [name, entry(name)])) as Record<Criterion, T>;

/** Table 2: the weights that the paper found most informative. */
export const PAPER_WEIGHTS: Criteria = {
  validity: 0.982,
  proximity: 0.98,
  diversity: 0.576,
  stateImportance: 0.528,
  realisticness: 0.303,
  sparsity: 0.851,
};

/** B.1.1: how much the mean rewards differ. */
export const validity = (original: number, counterfactual: number): number =>
  Math.abs(counterfactual - original);

/** For each step of two trajectories a and b, the distance to the nearest step of the other. */
export type Nearest = readonly [ofA: readonly number[], ofB: readonly number[]];

/** B.1.2: steps are compared as (action, next state). Two discrete actions are 0 or 1 apart. */
export const stepDistance =
  <S, A>(distance: Distance<S>, space: ActionSpace<A>): Distance<Outcome<S, A>> =>
  (a, b) =>
    distance(a.next, b.next) + 0.5 * space.distance(a.action, b.action);

type Outcome<S, A> = Pick<Transition<S, A>, "action" | "next">;

/**
 * Each step's distance to the other trajectory. Those `known` from shorter prefixes are reused, or
 * a long search would take cubic time.
 */
export function nearestSteps<Step>(
  a: readonly Step[],
  b: readonly Step[],
  distance: Distance<Step>,
  known: Nearest,
): Nearest {
  const [knownA, knownB] = [known[0].length, known[1].length];
  const ofA = a.map((_, i) => (i < knownA ? known[0][i] : Infinity));
  const ofB = b.map((_, j) => (j < knownB ? known[1][j] : Infinity));
  for (let i = 0; i < a.length; i++) {
    for (let j = i < knownA ? knownB : 0; j < b.length; j++) {
      const gap = distance(a[i], b[j]);
      ofA[i] = Math.min(ofA[i], gap);
      ofB[j] = Math.min(ofB[j], gap);
    }
  }
  return [ofA, ofB];
}

/** B.1.2: minus the modified Hausdorff distance, the larger of the two mean distances. */
export const proximity = (nearest: Nearest): number =>
  -Math.max(mean(nearest[0]), mean(nearest[1]));

/**
 * B.1.4, for each state of an episode: the policy's negative entropy, which is highest where it is
 * sure. In a box the entropy seldom depends on the state, so a state is important by how far the
 * policy departs there from its usual action.
 */
export function stateImportance<A>(policy: Distribution<A>[], space: ActionSpace<A>): number[] {
  if (space.kind !== "box") return policy.map(({ entropy }) => -entropy());
  const modes = policy.map(({ mode }) => space.encode(mode));
  const usual = space.decode(range(space.size).map((i) => mean(modes.map((mode) => mode[i]))));
  return policy.map(({ mode }) => space.distance(mode, usual));
}

/** B.1.5: the counterfactual's gain in reward. A trained policy is likelier to take a better one. */
export const realisticness = (original: number, counterfactual: number): number =>
  counterfactual - original;

/** B.1.6: minus the number of states on both sides. */
export const sparsity = (steps: number): number => -2 * (steps + 1);

/** A criterion's value on the scale of its bounds, not clamped. With no range it counts 0. */
export function normalised(value: number, bounds: Bounds[Criterion]): number {
  const width = bounds[1] - bounds[0];
  return width > 0 ? (value - bounds[0]) / width : 0;
}

/** 3.1.2: rho, the weighted sum of the normalised criteria. */
export function quality(criteria: Criteria, weights: Criteria, bounds: Bounds): number {
  // Written out, since a loop over the names took 7% of a search's own time.
  let rho = 0;
  rho += weights.validity * normalised(criteria.validity, bounds.validity);
  rho += weights.proximity * normalised(criteria.proximity, bounds.proximity);
  rho += weights.diversity * normalised(criteria.diversity, bounds.diversity);
  rho += weights.stateImportance * normalised(criteria.stateImportance, bounds.stateImportance);
  rho += weights.realisticness * normalised(criteria.realisticness, bounds.realisticness);
  rho += weights.sparsity * normalised(criteria.sparsity, bounds.sparsity);
  return rho;
}
