/** Comparisons of two behaviours, and the likelihood that every learner of rewards gives them. */
import type { Trajectory } from "./contracts.ts";
import { exp, log } from "./maths.ts";

/** Two episodes, or two stretches of episodes, to choose between. */
export interface Pair<S, A = number> {
  readonly first: Trajectory<S, A>;
  readonly second: Trajectory<S, A>;
  /** For stretches: the steps from each episode's start that lead up to them, which a file needs. */
  readonly leadIns?: readonly [Trajectory<S, A>, Trajectory<S, A>];
}

/** For each answer, the weight that it puts on the first being better. */
export const LABELS = { first: 1, second: 0, "cannot tell": 0.5 } as const;

/** An answer. */
export type Choice = keyof typeof LABELS;

/** A pair with its answer. It is `simulated` if a reference reward gave it, and not a person. */
export interface Comparison<S, A = number> extends Pair<S, A> {
  readonly choice: Choice;
  readonly simulated?: boolean;
}

/**
 * The Bradley-Terry model: the first is chosen with the logistic of its `lead` in return. As in
 * Christiano et al. (2017), 2.2.3, a share of `mistakes` goes the other way whatever the lead, so
 * that one wrong answer cannot outweigh many right ones. Gives the cross-entropy against a label,
 * its derivative in the lead, and the Fisher information of an answer about the lead.
 */
export function bradleyTerry(lead: number, label: number, mistakes: number) {
  // Beyond 30, the logistic rounds to 1 and its logarithm would be lost.
  const logistic = 1 / (1 + exp(-Math.max(-30, Math.min(30, lead))));
  const probability = mistakes + (1 - 2 * mistakes) * logistic;
  const rise = (1 - 2 * mistakes) * logistic * (1 - logistic);
  const variance = probability * (1 - probability);
  return {
    probability,
    loss: -label * log(probability) - (1 - label) * log(1 - probability),
    slope: ((probability - label) * rise) / variance,
    information: (rise * rise) / variance,
  };
}
