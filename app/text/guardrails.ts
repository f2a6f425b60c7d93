/** Whether guardrails help, in words. The terminal and the report both lead with this. */
import { clearSignOf } from "../../eval/estimates.ts";
import type { GuardEffects, RuleEffect } from "../../eval/guarding.ts";
import type { Evaluation } from "../../eval/returns.ts";
import { argmax, countOf } from "../../lib/numbers.ts";
import { counted } from "../../lib/words.ts";
import { returnAsText } from "./play.ts";
import { many, percent, wrapped } from "./words.ts";

/** A policy's play without guardrails and with them. */
export interface Guarded {
  readonly before: Evaluation;
  readonly after: Evaluation;
  readonly effects: GuardEffects;
}

/** Success decides, and otherwise the return. Ending a kind of failure is a gain that neither may show. */
export function guardOutcome({ before, after, effects }: Guarded) {
  if (effects.rules.every(({ interventions }) => interventions === 0)) return "idle";
  const [succeeds, earns] = [effects.successRate, effects.meanReturn].map(clearSignOf);
  if (succeeds < 0) return "harm";
  if (succeeds > 0 || earns > 0) return earns < 0 ? "trade" : "help";
  const endsFailure = Object.keys(before.failures).some((kind) => !countOf(after.failures, kind));
  if (earns < 0) return endsFailure ? "trade" : "harm";
  return "unclear";
}

/** The rule most to blame for harm. One that never acted in a worse episode cannot be it. */
export const culpritOf = ({ rules }: GuardEffects): RuleEffect =>
  rules[argmax(rules.map(({ worse, better }) => (worse > 0 ? worse - better : -Infinity)))];

/** Each outcome in a few words. */
export const GUARD_VERDICTS = {
  harm: "The guardrails do harm",
  help: "The guardrails help",
  trade: "The guardrails help, at a cost in return",
  unclear: "No clear change in success or return",
  idle: "The guardrails never acted",
};

function change(before: number, after: number, format: (value: number) => string): string {
  const [from, to] = [before, after].map(format);
  return from === to
    ? `stays at ${to}`
    : `${after > before ? "rises" : "falls"} from ${from} to ${to}`;
}

/** Success and return, before and after. */
export function changeAsText({ before, after }: Guarded): string {
  const success = Number.isNaN(after.successRate)
    ? ""
    : `success ${change(before.successRate, after.successRate, percent)}, and `;
  return `With guardrails, ${success}the mean return ${change(before.meanReturn, after.meanReturn, returnAsText)}.`;
}

/** How many episodes changed, and how each kind of failure did. */
export function episodesAsText({ before, after, effects }: Guarded): string[] {
  const kinds = Object.keys({ ...before.failures, ...after.failures }).map((kind) => {
    const [was, is] = [before, after].map(({ failures }) => countOf(failures, kind));
    return `"${kind}" ${change(was, is, many)}`;
  });
  return [
    `Of ${counted(after.episodes, "episode")}, they made ${effects.worse.length} worse and ${effects.better.length} better.`,
    ...(kinds.length > 0 ? [`Failures: ${kinds.join("; ")}.`] : []),
  ];
}

/** The conclusion, for a terminal. */
export const guardedAsText = (guarded: Guarded): string[] =>
  wrapped(`${GUARD_VERDICTS[guardOutcome(guarded)]}. ${changeAsText(guarded)}`);

/** Each rule's counts. */
export const ruleEffectsTable = ({ rules }: GuardEffects): string[][] => [
  ["Rule", "times it acted", "in episodes", "made worse", "made better"],
  ...rules.map(({ rule, interventions, episodes, worse, better }) => [
    rule,
    ...[interventions, episodes, worse, better].map(many),
  ]),
];
