/** The learners' formulas, as pure functions. A name that ends in `Next` belongs to time t + 1. */
import type { Status } from "../../lib/contracts.ts";
import { mean as meanOf, standardDeviation } from "../../lib/numbers.ts";
import { constantLike } from "../losses.ts";
import { add, clip, mean, minimum, multiply, scale, subtract } from "../operations.ts";
import type { Variable } from "../tape.ts";

/** One step of experience, as the critic sees it. */
export interface ValuedStep {
  readonly reward: number;
  readonly value: number;
  /** The value of the state that the step reached, not of the one after a reset. */
  readonly valueNext: number;
  readonly status: Status;
}

/**
 * Generalised advantage estimation, GAE (Schulman et al., 2017, eqs. 11 and 12): A_t = delta_t +
 * gamma lambda A_(t+1). Truncation bootstraps, and termination does not.
 */
export function advantages(steps: readonly ValuedStep[], gamma: number, lambda: number): number[] {
  const estimates = steps.map(() => 0);
  for (let t = steps.length - 1, later = 0; t >= 0; t--) {
    const { reward, value, valueNext, status } = steps[t];
    const delta = reward + (status === "terminated" ? 0 : gamma * valueNext) - value;
    later = estimates[t] = delta + (status === "running" ? gamma * lambda * later : 0);
  }
  return estimates;
}

/** The values, shifted and scaled to mean 0 and standard deviation 1. A single value is kept. */
export function standardised(values: readonly number[]): readonly number[] {
  if (values.length < 2) return values;
  const [centre, spread] = [meanOf(values), standardDeviation(values) + 1e-8];
  return values.map((value) => (value - centre) / spread);
}

/** The clipped surrogate loss (eq. 7, negated): -mean min(r A, clip(r, 1 - eps, 1 + eps) A). */
export function clippedLoss(ratio: Variable, advantage: readonly number[], epsilon: number) {
  const A = constantLike(ratio, advantage);
  const clipped = clip(ratio, 1 - epsilon, 1 + epsilon);
  return scale(mean(minimum(multiply(ratio, A), multiply(clipped, A))), -1);
}

/** Logits in which a forbidden action has probability 0. They stay finite, so p ln p is no NaN. */
export function masked(logits: Variable, allowed: readonly (readonly boolean[])[]): Variable {
  const mask = allowed.flat().map((may) => (may ? 0 : -1e30));
  return add(logits, constantLike(logits, mask));
}

/** The approximate KL(old, new) from the probability ratio r: r - 1 - ln r, never negative. */
export const approximateKl = (ratio: number, logRatio: number): number => ratio - 1 - logRatio;

/** The share of the targets' variance that the predictions explain; 0 if there is none. */
export function explainedVariance(targets: readonly number[], errors: readonly number[]): number {
  const unexplained = standardDeviation(errors) / standardDeviation(targets);
  return Number.isFinite(unexplained) ? 1 - unexplained * unexplained : 0;
}

/** The discounted return after entering an absorbing state: gamma r + gamma^2 r + ... */
export const absorbingReturn = (reward: number, gamma: number): number =>
  (gamma * reward) / (1 - gamma);

/**
 * AIRL's shaped reward (Fu et al., 2018, eq. 4): f = g(s) + gamma h(s') - h(s). The potential of a
 * terminal state is 0, or the shaping would change which policy is best.
 */
export function shapedReward(
  { g, h, hNext }: Record<"g" | "h" | "hNext", Variable>,
  statuses: readonly Status[],
  gamma: number,
): Variable {
  const discounts = statuses.map((status) => (status === "terminated" ? 0 : gamma));
  return subtract(add(g, multiply(constantLike(hNext, discounts), hNext)), h);
}

/** The logit of AIRL's discriminator D = e^f / (e^f + pi), which is f - ln pi. */
export const discriminatorLogit = (f: Variable, logPi: readonly number[]): Variable =>
  subtract(f, constantLike(f, logPi));
