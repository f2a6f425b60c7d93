import type { Evaluation } from "../../eval/returns.ts";
import { countOf } from "../../lib/numbers.ts";
import { counted } from "../../lib/words.ts";
import { aboutReward, type Model } from "../../nn/model.ts";
import type { Ranking } from "../../nn/rl/preferences.ts";
import { many, percent, textTable } from "./words.ts";

/** Evaluations from the same initial states, a column for each. */
export function evaluationsTable(
  heading: string,
  columns: Readonly<Record<string, Evaluation>>,
): string[][] {
  const all = Object.values(columns);
  const kinds = new Set(all.flatMap(({ failures }) => Object.keys(failures)));
  return [
    [heading, ...Object.keys(columns)],
    ["mean return", ...all.map(({ meanReturn }) => meanReturn.toFixed(2))],
    ["its deviation", ...all.map(({ returnDeviation }) => returnDeviation.toFixed(2))],
    ["mean length", ...all.map(({ meanLength }) => meanLength.toFixed(1))],
    ["success rate", ...all.map(({ successRate }) => percent(successRate))],
    ...[...kinds].map((kind) => [
      `failures: ${kind}`,
      ...all.map(({ failures }) => String(countOf(failures, kind))),
    ]),
  ];
}

/** The same as lines. */
export const evaluationsAsText = (...table: Parameters<typeof evaluationsTable>): string[] =>
  textTable(evaluationsTable(...table));

/** How well a reward ranks held-out comparisons, and what those could not teach it. */
export const rankingAsText = (
  reward: Model,
  { decided, agreed, unequal }: Ranking,
  endsEarly: boolean,
): string[] => [
  `This is ${aboutReward(reward)}.`,
  decided > 0
    ? `Held out from training, ${percent(agreed / decided)} of the ${many(decided)} with a chosen side are ranked as they were answered. A guess gets half.`
    : "No answer chose a side, so the reward has learned nothing.",
  ...(endsEarly && unequal === 0
    ? [
        "Episodes can end early here, but no comparison is of unequal lengths, so the reward may favour or shun an ending by chance. Compare short episodes with long ones.",
      ]
    : []),
];

/** How often guardrails stepped in, and how often one had to give way. */
export const guardingAsText = (interventions: number, overruled: number): string[] => [
  ...(overruled > 0
    ? [`At ${counted(overruled, "step")} a guardrail would have left no action, and was overruled.`]
    : []),
  `The guardrails stepped in ${counted(interventions, "time")}.`,
];
