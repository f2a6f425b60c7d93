/** Explanations for the terminal: each original beside its counterfactual. */
import type { ExplanationSummary, RewardExplanation } from "../../eval/explain/result.ts";
import { decimalsFor } from "../../eval/explain/sentence.ts";
import { spaceOf } from "../../lib/actions.ts";
import type { World } from "../../lib/contracts.ts";
import { mean, range, sum } from "../../lib/numbers.ts";
import { counted } from "../../lib/words.ts";
import type { Criteria } from "../../search/criteria.ts";
import type { Explanation } from "../../search/explain.ts";
import type { Robustness } from "../../search/robustness.ts";
import type { Optimality } from "../../search/methods.ts";
import type { Path } from "../../search/problem.ts";
import { demandOf } from "../../search/question.ts";
import { BOX_KEY, boxTables } from "./box-steps.ts";
import { lessonOf } from "./lesson.ts";
import { aboutReward, indented, percent, sideBySide, textTable, wrapped } from "./words.ts";

/** Whose episodes are explained. */
export type Player = "policy" | "recorded" | "random";

/** What the original of a pair is. */
export const originalOf = (player: Player): string =>
  ({ policy: "what the policy did", recorded: "a recorded episode", random: "random play" })[
    player
  ];

/** What a figure of quality means. */
export const qualityScale = (weights: Criteria): string =>
  `Quality rates the explanation, not the reward: about 0 is poor, and ${sum(Object.values(weights)).toFixed(1)} would be the top of every criterion's range.`;

/** One side: its drawing, and the reward of each step. */
function column<S, A>(path: Path<S, A>, world: World<S, A>, decimals: number): string[] {
  const { steps, transitions, rewards } = path;
  const { show } = spaceOf(world.environment);
  const names = range(steps).map((i) =>
    i < transitions.length ? show(transitions[i].action) : "(ended)",
  );
  const labels = [...(rewards.length > steps ? ["(start)"] : []), ...names, "mean"];
  const figures = [...rewards, mean(rewards)].map((reward) => reward.toFixed(decimals));
  const width = Math.max(...figures.map(({ length }) => length));
  const room = Math.max(14, ...labels.map(({ length }) => length));
  const table = labels.map((label, i) => label.padEnd(room) + figures[i].padStart(width + 1));
  return [...table, "", ...world.draw(transitions)];
}

/** What exact search has proven, as words to put after the quality. */
export function optimalityAsText({ proven, provenSteps }: Partial<Optimality>): string {
  if (proven === undefined) return "";
  if (proven) return ", proven the best";
  const partly = provenSteps ? `; none of at most ${counted(provenSteps, "step")} is better` : "";
  return `, unproven: the budget ran out${partly}`;
}

/** Whether the explanation holds when the world's randomness is drawn again. */
export function robustnessAsText({ replays, holds, reverses }: Robustness): string {
  const [held, reversed] = [holds, reverses].map(percent);
  return `With other random draws, that direction holds in ${held} of ${counted(replays, "replay")} and is reversed in ${reversed}.`;
}

function explanationAsText<S, A>(
  explanation: Explanation<S, A>,
  { sentence, differences }: ExplanationSummary<A>,
  world: World<S, A>,
): string[] {
  const { episode, original, counterfactual, quality, luck } = explanation;
  const [left, right] = differences
    ? boxTables(explanation, world, differences).map(textTable)
    : [original, counterfactual].map((path) => column(path, world, decimalsFor(explanation)));
  const sides = [
    ["Original", ...left],
    ["Counterfactual", ...right],
  ];
  const isWide = differences && left[0].length + right[0].length > 92;
  const columns = isWide ? [...sides[0], "", ...sides[1]] : sideBySide(sides, 6);
  return [
    `Episode ${episode}, from step ${original.start} (quality ${quality.toFixed(2)}${optimalityAsText(explanation)})`,
    sentence,
    ...(luck ? [robustnessAsText(luck)] : []),
    "",
    ...indented(columns),
    "",
    ...wrapped(lessonOf(explanation, world).sentence),
  ];
}

/** All the explanations, under a heading that says which reward they explain. */
export function explanationsAsText<S, A>(
  { reward, question, weights, explanations, noneFound, artifacts }: RewardExplanation<S, A>,
  world: World<S, A>,
  player: Player,
) {
  const demand = question && demandOf(question, world.environment);
  const verdictOn = (proven?: boolean) =>
    proven === undefined ? "" : proven ? " (proven)" : " (unproven)";
  const shown = world.environment.space?.bounds
    ? BOX_KEY
    : `its actions and their rewards, above a drawing (${world.legend})`;
  const guide = [
    `Each pair sets ${originalOf(player)} (the original) beside other actions from the same state (the counterfactual). Each side shows ${shown}.`,
    qualityScale(weights),
  ];
  return [
    `Explaining ${aboutReward(reward.about)}, in ${world.name}.`,
    ...(demand ? [`Asked for: a counterfactual that ${demand}.`] : []),
    ...(player === "random" ? ["No policy was given, so actions were drawn at random."] : []),
    ...(explanations.length > 0 ? guide.flatMap((line) => wrapped(line)) : []),
    ...artifacts.explanations.flatMap((explanation, i) => [
      "",
      ...explanationAsText(explanation, explanations[i], world),
    ]),
    ...noneFound.flatMap(({ episode, reason, proven }) => [
      "",
      `Episode ${episode}: none found${verdictOn(proven)}; ${reason}.`,
    ]),
  ];
}
