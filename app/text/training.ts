/** Whether a training run worked, and what its diagnostics mean. */
import type { RoundReport } from "../../eval/learners.ts";
import { type BesideRandom, besideRandomAsText, standingOf } from "./play.ts";
import { many } from "./words.ts";

/** A finished run, as its report needs it. */
export interface Trained extends BesideRandom {
  readonly algorithm: string;
  readonly seed: number;
  readonly curve: readonly RoundReport[];
  /** The steps that it was asked to take. */
  readonly askedSteps?: number;
  /** The steps that its preset would have taken. */
  readonly usualSteps: number;
  /** The reward that the policy maximised, unless that is what the world's steps pay. */
  readonly otherReward?: string;
}

/** Fewer points than this make no curve. */
const LEAST_POINTS = 10;

/** How many steps a run took. */
export const stepsOf = ({ curve }: Trained): number => curve[curve.length - 1].done;

/** The mean true return of the latest training episodes, by step. */
export const returnCurve = ({ curve }: Trained) =>
  curve.flatMap(({ done, meanReturn = NaN }) =>
    Number.isFinite(meanReturn) ? [[done, meanReturn] as const] : [],
  );

/** As `standingOf`, but a run that fell short in a small part of its usual steps has not failed yet. */
export function outcomeOf(run: Trained) {
  const standing = standingOf(run);
  if (standing === "suspect") return standing;
  const share = stepsOf(run) / run.usualSteps;
  const hasCurve = returnCurve(run).length >= LEAST_POINTS;
  // With no test of success, beating random play does not show that the task is learned.
  if (standing === "better" && !Number.isNaN(run.evaluation.successRate)) return standing;
  const least = standing === "level" || standing === "worse" ? 1 / 2 : 1 / 10;
  return share < (hasCurve ? least : 1) ? "short" : standing;
}

/** Each outcome in a few words. */
export const VERDICTS = {
  better: "Training worked",
  unreliable: "Training helped, but the policy often fails",
  suspect: "The policy earns more than random play, but succeeds less",
  level: "No clear gain over random play",
  worse: "Worse than random play",
  short: "Too short to judge",
};

/** Such as "14,208 steps (10,000, rounded up to whole rollouts)". */
export function stepsAsText(run: Trained): string {
  const { askedSteps = Infinity } = run;
  const rounded =
    stepsOf(run) > askedSteps ? ` (${many(askedSteps)}, rounded up to whole rollouts)` : "";
  return `${many(stepsOf(run))} steps${rounded}`;
}

/** Why a run is too short to judge. */
export const shortnessAsText = (run: Trained): string =>
  `It trained for ${stepsAsText(run)}, and a full run takes ${many(run.usualSteps)}.`;

/** The verdict and the saved policy's figures, for a terminal. */
export function trainedAsText(run: Trained): string[] {
  const outcome = outcomeOf(run);
  return [
    `${VERDICTS[outcome]}.${outcome === "short" ? ` ${shortnessAsText(run)}` : ""}`,
    besideRandomAsText("The saved policy", run),
  ];
}

/** Each figure of a curve: its name, what it is, and which way is good. */
export const DIAGNOSTICS: Readonly<Record<string, readonly [string, string, string]>> = {
  validation: [
    "validation return",
    "What the greedy policy earns from fixed starts. The best of these networks is the one saved.",
    "Higher is better.",
  ],
  discriminatorAccuracy: [
    "discriminator accuracy",
    "How often AIRL tells the policy's steps from the expert's.",
    "Near 0.5 is good: the two look alike. Near 1, they do not.",
  ],
  discriminatorLoss: [
    "discriminator loss",
    "The cross-entropy of those guesses.",
    "Near 0.69 is good: it can only guess. Near 0, the policy is unlike the expert.",
  ],
  preferenceLoss: [
    "preference loss",
    "How badly the learned reward predicts the answers that it is fitted to.",
    "Lower is better; a guess scores 0.69.",
  ],
  comparisons: ["comparisons", "How many answers the reward has to learn from.", "More is better."],
  explainedVariance: [
    "explained variance",
    "How much of the returns' variance the value network predicts.",
    "Higher is better: 1 is perfect, and 0 no better than a constant.",
  ],
  entropy: [
    "entropy",
    "How random the policy's actions are.",
    "A slow fall is good. After a sudden one, it no longer explores.",
  ],
  divergence: [
    "approximate KL",
    "How far one round's updates move the policy.",
    "Small and steady is good. Spikes mean that updates are too large.",
  ],
  clippedShare: [
    "clip fraction",
    "The share of samples whose probability ratio left PPO's clip range.",
    "Low is good. It falls to 0 when the policy stops changing.",
  ],
  valueLoss: [
    "value loss",
    "The value network's error in predicting returns.",
    "Lower is better, though it may rise while the policy improves.",
  ],
  policyLoss: [
    "policy loss",
    "PPO's clipped objective, negated.",
    "Neither way is better: it stays near 0, and does not measure skill.",
  ],
  gradientNorm: [
    "gradient norm",
    "The size of the gradient, before it is clipped.",
    "Steady is good. Lasting growth means that training is unstable.",
  ],
  loss: [
    "loss",
    "How far the Q-network's predictions are from their targets.",
    "Lower is better, though it may rise as new rewards are found.",
  ],
  epsilon: [
    "epsilon",
    "The chance of a random action, for exploring.",
    "Neither way is better: it follows a schedule.",
  ],
  beta: [
    "beta",
    "How fully the bias of prioritised replay is corrected.",
    "Neither way is better: it follows a schedule.",
  ],
};
