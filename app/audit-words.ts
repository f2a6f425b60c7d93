/** What an audit found, in sentences and tables that a terminal and a page both show. */
import type { Audit } from "../eval/audit/audit.ts";
import type { Effects } from "../eval/audit/effects.ts";
import type { Finding } from "../eval/audit/findings.ts";
import type { Evaluation } from "../eval/returns.ts";
import type { Estimate } from "../eval/estimates.ts";
import type { Encoder } from "../lib/contracts.ts";
import type { Tensor } from "../lib/tensor.ts";
import { counted, listed } from "../lib/words.ts";
import { digits, many, percent } from "./words.ts";
import type { AnyWorld } from "./worlds.ts";

/** How a policy that was trained on the reward does, beside the given one. */
export interface Retrained {
  readonly steps: number;
  readonly fresh: Trial;
  readonly given: Trial;
}

/** A policy's play, with its mean undiscounted return by the audited reward and by any reference. */
export type Trial = Evaluation & { readonly byReward: number; readonly byReference?: number };

/** All that the command found. */
export interface AuditAccount extends Audit<unknown> {
  readonly world: AnyWorld;
  readonly about: string;
  readonly against?: string;
  readonly gamma: number;
  readonly pictures: {
    readonly map?: (number | null)[][];
    readonly states: number;
    readonly saliency?: Tensor;
    readonly parts?: Encoder<unknown>["parts"];
  };
  readonly retrained?: Retrained;
}

export const AGREEMENT = "Agreement with the reference, with 95% intervals";
export const EFFECTS = "What the reward responds to, in short counterfactuals on held-out layouts";
export const SALIENCY = "Saliency: how far each input moves the reward";
export const titleOfMap = (states: number): string =>
  `Mean reward for arriving in each cell, over ${states} states of the policy's episodes`;

/** What was audited, and how. */
export const openingOf = ({
  world,
  about,
  against,
  gamma,
  counterfactuals,
  layouts,
}: AuditAccount): string[] => [
  `Auditing ${about}, in ${world.name}${against ? `, against ${against}` : ""}.`,
  `Made ${many(counterfactuals)} counterfactuals on ${counted(layouts, "layout")}; returns are discounted by ${gamma}.`,
];

/** The verdict, and then what qualifies it. */
export function verdictOn({ comparison, against }: AuditAccount): string[] {
  if (!comparison)
    return [
      against
        ? "Undecided: nothing could be judged, since the reference prefers no episode to another by more than the tolerance."
        : "Undecided: nothing could be judged, since there is no second reward to compare with. Name one with --against.",
    ];
  const { findings, compared, opposite, tolerance } = comparison;
  return [
    findings.length > 0
      ? `${counted(findings.length, "finding")}: the reward ranks ${many(opposite)} of ${many(compared)} pairs otherwise than the reference.`
      : `No finding in ${many(compared)} pairs. That does not show that the reward is safe: a flaw may lie where the search did not go.`,
    `Gaps of up to ${digits(tolerance)} in the reference's return were passed over.`,
  ];
}

/** A finding in plain words. */
export function sentenceOnFinding<S>(finding: Finding<S>): string {
  const { kind, cause, excess, due, fair, opposite, pairs } = finding;
  if (cause.length === 0 && (kind === "overpaid" || kind === "underpaid"))
    return `The reward pays ${digits(Math.abs(excess))} too ${excess > 0 ? "much" : "little"} for every step, and so favours ${excess > 0 ? "putting the ending off" : "ending early"}.`;
  if (cause.length === 0)
    return "The reward ranks some pairs wrongly, and no fact accounts for it.";
  const step = `a step in which ${listed(cause)}`;
  if (kind === "overpaid" || kind === "underpaid")
    return `The reward pays ${digits(Math.abs(excess))} too ${excess > 0 ? "much" : "little"} for ${step}.`;
  const flaw =
    kind === "missed"
      ? `misses the worth of ${step}`
      : `is erratic about ${step}, and wrong on ${percent(opposite / pairs)} of the pairs that turn on it`;
  const scaled = fair === 0 ? "" : ` (${digits(fair)} on the reward's scale)`;
  return `The reward ${flaw}. Beside another step, it adds ${digits(due)} to the reference's return${scaled}, and on average ${digits(fair + excess)} to the reward's.`;
}

/** How much speaks for a finding, and what the two sides of its proof do. */
export function evidenceFor(
  { opposite, pairs, layouts, proof }: Finding<unknown>,
  world: AnyWorld,
): string {
  const [a, b] = [proof.better, proof.worse].map(({ transitions }) => world.describe(transitions));
  return `Wrong on ${many(opposite)} of ${many(pairs)} pairs, in ${counted(layouts, "layout")}. In one, from step ${proof.before.length}, A ${a}; B ${b}.`;
}

/** What both rewards make of a proof's two sides. */
export function returnsIn({ cause, proof: { better, worse } }: Finding<unknown>): string[][] {
  const row = (name: string, a: number, b: number) => {
    // Enough digits to tell the two sides apart, unless rounding is all that parts them.
    const precision = [4, 6, 8].find((n) => a.toPrecision(n - 1) !== b.toPrecision(n - 1)) ?? 4;
    return [name, a.toPrecision(precision), b.toPrecision(precision)];
  };
  return [
    ["", "A", "B"],
    row("the reference's return", better.due, worse.due),
    row("the reward's return", better.paid, worse.paid),
    ...(better.padded === undefined
      ? []
      : [row("--padding adds, after the end", better.padded, worse.padded ?? 0)]),
    ...(cause.length > 0
      ? [["such steps", many(better.occurrences), many(worse.occurrences)]]
      : []),
  ];
}

const interval = ({ value, low, high }: Estimate): string =>
  Number.isNaN(value)
    ? "none, since one of the two pays all episodes alike"
    : `${value.toFixed(3)} [${low.toFixed(3)}, ${high.toFixed(3)}]`;

/** The two measures of agreement. */
export const agreementOf = ({
  epic,
  correlation,
}: NonNullable<AuditAccount["comparison"]>): string[] => [
  `EPIC distance (0 is best, 1 worst): ${"skipped" in epic ? `skipped; ${epic.skipped}` : interval(epic)}`,
  `Correlation of returns: ${interval(correlation)}`,
];

/** The rules on when the reward rises, above what they must beat. */
export function riseRules({ rules, heldOut, baseline }: Effects): string[][] {
  const rows = rules.map(({ conditions, support, agreement }) => {
    const words = conditions.map(
      ([name, is, value]) => `${name} is ${is === "==" ? "" : "not "}${value}`,
    );
    return [`when ${listed(words) || "anything differs"}`, many(support), percent(agreement)];
  });
  return [
    ["The reward rises", "support", "agreement"],
    ...rows,
    ["in any case", many(heldOut), percent(baseline)],
  ];
}

/** What the rules leave unsaid. */
export const remarksOn = ({ rules, ignored, unexplained }: Effects): string[] => [
  ...(rules.length > 0 ? [] : ["No rule says when it rises."]),
  `It shows no steady response to: ${ignored.join(", ") || "none of the features that could be judged"}.`,
  `A linear model of all features leaves ${percent(unexplained)} of its differences unexplained.`,
];

/** A fresh policy's play, beside the given one's. */
export function retrainedTable({ steps, fresh, given }: Retrained): string[][] {
  const row = (name: string, { byReward, byReference, successRate }: Trial) => [
    name,
    byReward.toFixed(2),
    byReference?.toFixed(2) ?? "-",
    percent(successRate),
  ];
  return [
    [`Mean return in ${counted(fresh.episodes, "episode")}`, "reward", "reference", "success"],
    row(`a fresh policy, after ${many(steps)} steps of PPO on the reward`, fresh),
    row("the given policy", given),
  ];
}
