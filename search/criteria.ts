/** The six quality criteria (3.1.1, B.1), each with its sign chosen so that higher is better. */
import type { Distance, Trajectory, Transition } from "../lib/contracts.ts";
import { negativeEntropy } from "../lib/maths.ts";
import { mean } from "../lib/numbers.ts";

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

type Move<S> = Pick<Transition<S>, "action" | "next">;

/** B.1.2: steps are compared as (action, next state). */
export const stepDistance = <S>(a: Move<S>, b: Move<S>, distance: Distance<S>): number =>
  distance(a.next, b.next) + (a.action === b.action ? 0 : 0.5);

/**
 * Each step's distance to the other trajectory. Those `known` from shorter prefixes are reused, or
 * a long search would take cubic time.
 */
export function nearestSteps<S>(
  a: Trajectory<S>,
  b: Trajectory<S>,
  distance: Distance<S>,
  known: Nearest,
): Nearest {
  const [knownA, knownB] = [known[0].length, known[1].length];
  const ofA = a.map((_, i) => (i < knownA ? known[0][i] : Infinity));
  const ofB = b.map((_, j) => (j < knownB ? known[1][j] : Infinity));
  for (let i = 0; i < a.length; i++) {
    for (let j = i < knownA ? knownB : 0; j < b.length; j++) {
      const gap = stepDistance(a[i], b[j], distance);
      ofA[i] = Math.min(ofA[i], gap);
      ofB[j] = Math.min(ofB[j], gap);
    }
  }
  return [ofA, ofB];
}

/** B.1.2: minus the modified Hausdorff distance, the larger of the two mean distances. */
export const proximity = (nearest: Nearest): number =>
  -Math.max(mean(nearest[0]), mean(nearest[1]));

/** B.1.4: the negative entropy of the policy, which is highest where the policy is sure. */
export const stateImportance = (probabilities: readonly number[]): number =>
  negativeEntropy(probabilities);

/** B.1.5: the counterfactual's gain in reward. A trained policy is likelier to take a better one. */
export const realisticness = (original: number, counterfactual: number): number =>
  counterfactual - original;

/** B.1.6: minus the number of states on both sides. */
export const sparsity = (steps: number): number => -2 * (steps + 1);

/** A criterion's value on the scale of its bounds, not clamped. With no range it counts 0. */
export const normalised = (value: number, [low, high]: Bounds[Criterion]): number =>
  high > low ? (value - low) / (high - low) : 0;

/** 3.1.2: rho, the weighted sum of the normalised criteria. */
export function quality(criteria: Criteria, weights: Criteria, bounds: Bounds): number {
  let rho = 0;
  for (const name of CRITERIA) rho += weights[name] * normalised(criteria[name], bounds[name]);
  return rho;
}
