/** The formulas of Rainbow (Hessel et al., 2018), as pure functions. */
import type { Trajectory, Transition } from "../../lib/contracts.ts";
import { negativeEntropy } from "../../lib/maths.ts";
import { clamp, range } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import type { Support } from "../heads.ts";
import { constantLike } from "../losses.ts";
import { logSoftmax, multiply, scale, square, subtract, sum } from "../operations.ts";
import type { Variable } from "../tape.ts";

/** Up to n steps as one: the target is `reward` plus `discount` times the value of `next`. */
export interface NStepTransition<S> {
  readonly state: S;
  readonly action: number;
  readonly reward: number;
  readonly discount: number;
  readonly next: S;
}

/** The n-step return (eq. 2). Truncation bootstraps, and termination does not. */
function nStepOver<S>(steps: Trajectory<S>, gamma: number): NStepTransition<S> {
  let reward = 0;
  let discount = 1;
  for (const step of steps) {
    reward += discount * step.reward;
    discount *= step.status === "terminated" ? 0 : gamma;
  }
  const { state, action } = steps[0];
  return { state, action, reward, discount, next: steps[steps.length - 1].next };
}

/**
 * Removes the complete n-step transitions from one environment's `recent` steps: the oldest once it
 * has n steps, and all of them when the episode ends. So none crosses into the next episode.
 */
export function takeNStepTransitions<S>(recent: Transition<S>[], n: number, gamma: number) {
  const ended = recent[recent.length - 1].status !== "running";
  const batch: NStepTransition<S>[] = [];
  for (; recent.length >= (ended ? 1 : n); recent.shift()) batch.push(nStepOver(recent, gamma));
  return batch;
}

/**
 * Phi_z of eq. 3 (Bellemare et al., 2017, Algorithm 1): moves each atom z to reward + discount z,
 * and shares its mass between the two atoms on either side.
 */
export function project(
  masses: readonly number[],
  { reward, discount }: Pick<NStepTransition<unknown>, "reward" | "discount">,
  { atoms, low, high }: Support,
): number[] {
  const gap = (high - low) / (atoms - 1);
  const projected = range(atoms).map(() => 0);
  masses.forEach((mass, j) => {
    const place = clamp((reward + discount * (low + j * gap) - low) / gap, 0, atoms - 1);
    // With floor and ceil, a mass that lands on an atom would be lost.
    const below = Math.min(Math.floor(place), atoms - 2);
    projected[below] += mass * (below + 1 - place);
    projected[below + 1] += mass * (place - below);
  });
  return projected;
}

/** Each row's squared TD error (eq. 1). Its priority in replay comes from the absolute error. */
export function tdLoss(values: Variable, targets: readonly number[][]) {
  const losses = sum(square(subtract(constantLike(values, targets.flat()), values)));
  return { losses, errors: Array.from(losses.data, Math.sqrt) };
}

/** Each row's cross-entropy with its target distribution. Its priority comes from the KL (eq. 3). */
export function categoricalLoss(logits: Variable, targets: readonly number[][]) {
  const losses = sum(scale(multiply(constantLike(logits, targets.flat()), logSoftmax(logits)), -1));
  // The KL divergence is the cross-entropy minus the target's own entropy.
  const errors = targets.map((target, i) => Math.max(losses.data[i] + negativeEntropy(target), 0));
  return { losses, errors };
}

/** Factorised noise (Fortunato et al., 2018, eqs. 10 and 11), with f(x) = sgn(x) sqrt|x|. */
export function factorisedNoise(outputs: number, inputs: number, random: Random) {
  const f = (x: number) => Math.sign(x) * Math.sqrt(Math.abs(x));
  const [bias, before] = [outputs, inputs].map((count) =>
    range(count).map(() => f(random.normal())),
  );
  const weight = new Float32Array(outputs * inputs);
  for (let i = 0, at = 0; i < outputs; i++) {
    for (let j = 0; j < inputs; j++) weight[at++] = bias[i] * before[j];
  }
  return { weight, bias };
}
