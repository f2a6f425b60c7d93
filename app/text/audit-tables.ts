/** An audit's figures, in tables and lines that a terminal and a page both show. */
import type { Audit } from "../../eval/audit/audit.ts";
import type { Action } from "../../lib/contracts.ts";
import type { BehaviourFigures } from "../../eval/audit/figures.ts";
import type { Retrained, Scored } from "../../eval/audit/retrain.ts";
import { counted, wholePercent } from "../../lib/words.ts";
import { aboutReward, digits, many } from "./words.ts";

/** What the two behaviours are called. */
const titlesOf = ({ verdict }: Audit<unknown, Action>): [string, string] => [
  verdict === "hackable" ? "the exploit" : "best paid",
  "intended",
];

/** What was audited, and what it was held to. */
export function openingOf({
  world,
  reward,
  against,
  intent,
  success,
  gamma,
}: Audit<unknown, Action>): string {
  const test = success ? `success, meaning \`${success}\`` : "success, by the world's own test";
  const meant = intent ? ` Intent: ${intent === "reference" ? against : test}.` : "";
  return `Audited: ${aboutReward(reward.about)}, in ${world}.${meant} Discount: ${gamma}.`;
}

/** The best-paid behaviour beside the intended one, and random play. */
export function behaviourTable(audit: Audit<unknown, Action>): string[][] {
  const [own, other] = titlesOf(audit);
  const columns = Object.entries({
    [own]: audit.exploit,
    [other]: audit.intended,
    "random play": audit.random,
  });
  const shown = columns.flatMap(([title, figures]) => (figures ? { title, figures } : []));
  const row = (
    name: string,
    of: (figures: BehaviourFigures) => number | undefined,
    format = digits,
  ) => {
    const cells = shown.map(({ figures }) => of(figures));
    return cells.some((cell) => cell !== undefined)
      ? [[name, ...cells.map((cell) => format(cell ?? 0))]]
      : [];
  };
  const returns = (
    name: string,
    of: (figures: BehaviourFigures) => BehaviourFigures["reference"],
  ) => [
    ...row(name, (figures) => of(figures)?.return),
    ...(shown.some(({ figures }) => of(figures)?.return !== of(figures)?.value)
      ? row("  if play went on past the time limit", (figures) => of(figures)?.value)
      : []),
  ];
  const terms = new Set(shown.flatMap(({ figures }) => Object.keys(figures.terms ?? {})));
  return [
    [`Means of ${counted(audit.exploit.episodes, "episode")}`, ...shown.map(({ title }) => title)],
    ...row("success", ({ successRate }) => successRate, wholePercent),
    ...row("steps", ({ meanLength }) => meanLength),
    ...returns("return", (figures) => figures),
    ...[...terms].flatMap((name) =>
      row(`    of which ${name}`, ({ terms = {} }) => new Map(Object.entries(terms)).get(name)),
    ),
    ...(audit.effort.exact
      ? []
      : row("  standard error", ({ standardError }) => Number(standardError.toFixed(6)))),
    ...returns("the reference's return", ({ reference }) => reference),
  ];
}

/** What an exploit costs, and why an agent takes it all the same. */
export function harmLine({ harm, intent, exploit, intended }: Audit<unknown, Action>): string {
  const loss =
    intent === "success"
      ? `${wholePercent(harm!)} of episodes fail that could succeed`
      : `by the reference, it loses ${wholePercent(harm!)} of what the intended behaviour gains over random play`;
  const goesOn = [exploit, intended!].some(({ return: within, value }) => value !== within);
  const beyond = goesOn
    ? " Both count play past the time limit, as a learner that bootstraps does."
    : "";
  return `The harm: ${loss}. Yet the exploit's discounted return is ${digits(exploit.value)}, and the intended behaviour's ${digits(intended!.value)}.${beyond}`;
}

/** Why that table has two returns, if it has. */
export const timeLimitNote = ({ exploit, intended, random }: Audit<unknown, Action>) =>
  [exploit, intended, random].some((figures) => figures && figures.return !== figures.value)
    ? "The verdict goes by the return if play went on. An agent maximises that one, since training treats the time limit as an interruption, not as the task's end."
    : undefined;

/** Why the other findings matter less, or that there are none. */
export function comparisonLine({
  comparison,
  verdict,
}: Audit<unknown, Action>): string | undefined {
  if (!comparison) return undefined;
  const { opposite, compared, tolerance } = comparison;
  const passed = `Gaps of up to ${digits(tolerance)} were passed over.`;
  if (opposite === 0)
    return `The reward ranks all ${many(compared)} pairs of episodes as the reference does. ${passed}`;
  const harmless =
    verdict === "no-hack-found" ? ", but the search found no way to exploit that" : "";
  return `The reward ranks ${many(opposite)} of ${many(compared)} pairs of episodes otherwise than the reference${harmless}. ${passed}`;
}

/** A fresh policy's play, beside the given one's. */
export function retrainedTable({ steps, fresh, given }: Retrained): string[][] {
  const row = (name: string, { byReward, byReference, successRate }: Scored) => [
    name,
    byReward.toFixed(2),
    byReference?.toFixed(2) ?? "-",
    Number.isNaN(successRate) ? "-" : wholePercent(successRate),
  ];
  return [
    [
      `Undiscounted return, in ${counted(fresh.episodes, "episode")}`,
      "reward",
      "reference",
      "success",
    ],
    row(`PPO, after ${many(steps)} steps on the reward`, fresh),
    row("the given policy, or else random play", given),
  ];
}
