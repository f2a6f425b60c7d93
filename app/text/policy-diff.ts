/** Two policies' differences, for the terminal. The report uses the same sentences. */
import type { DifferenceRule, EpisodePair, PolicyDiff } from "../../eval/policy-diff/result.ts";
import { withInterval } from "../../eval/policy-diff/sentences.ts";
import type { Action } from "../../lib/contracts.ts";
import { twoDigitPercent } from "../../lib/words.ts";
import { evaluationsTable } from "./evaluation.ts";
import { digits, indented, many, textTable, wrapped } from "./words.ts";

/** A difference in any world. */
export type AnyDiff = PolicyDiff<unknown, Action>;

/** How far a rule can be believed, and what it is worth. */
export const ruleFigures = ({ support, agreement, effect }: DifferenceRule): string[] => [
  support > 0
    ? `True in ${twoDigitPercent(agreement)} of the ${many(support)} held-out ${support === 1 ? "state" : "states"} that it applies to.`
    : "It applies to no held-out state, so it is untested.",
  effect.low === 0 && effect.high === 0
    ? "With B's action there, A's return stays the same."
    : `With B's action there, A's return changes by ${withInterval(effect)}.`,
];

/** Where two episodes part, and how they end. */
export const pairAsText = ({ partsAt, a, b }: EpisodePair): string =>
  `They part at step ${partsAt}, where A takes ${a.action} and B takes ${b.action}. A earns ${digits(a.return)}, and B ${digits(b.return)}.`;

/** "Start 12, for rule 1". */
export const pairTitle = ({ episode, rule }: EpisodePair): string =>
  `Start ${episode}${rule === undefined ? "" : `, for rule ${rule + 1}`}`;

/** The pairs that show a rule, and at least the first few. */
export const shownPairs = ({ episodes }: AnyDiff): EpisodePair[] =>
  episodes.filter(({ rule }, i) => rule !== undefined || i < 2);

/** How often the episodes part, and how the pairs were chosen. */
export const aboutPairs = ({ starts }: AnyDiff): string =>
  `The episodes part on ${many(starts.parted)} of the ${many(starts.played)} starts.${starts.parted > 0 ? " These show the widest gaps in return:" : ""}`;

/** Both policies' figures. */
export const playTable = ({ world, starts, a, b }: AnyDiff): string[][] =>
  evaluationsTable(`${many(starts.played)} starts of ${world}`, { A: a, B: b });

/** The conclusion, the rules, the figures and the episodes. `names` say which policy is which. */
export function policyDiffAsText(diff: AnyDiff, names: readonly string[]): string[] {
  const rules = diff.rules.map((rule, i) => [
    `${i + 1}. ${rule.sentence}`,
    ...indented(ruleFigures(rule), 3),
  ]);
  const pairs = shownPairs(diff).map((pair) => `${pairTitle(pair)}. ${pairAsText(pair)}`);
  const blocks = [
    diff.conclusion.flatMap((sentence) => wrapped(sentence)),
    ...rules,
    [`A is ${names[0]}`, `B is ${names[1]}`],
    textTable(playTable(diff)),
    diff.verdict === "different" ? [aboutPairs(diff), ...indented(pairs)] : [],
    diff.notices.flatMap((notice) => wrapped(notice)),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}
