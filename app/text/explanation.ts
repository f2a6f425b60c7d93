/** Explanations for the terminal: each original beside its counterfactual. */
import type { RewardExplanation } from "../../eval/explain/result.ts";
import { decimalsFor, sentenceOn } from "../../eval/explain/sentence.ts";
import type { World } from "../../lib/contracts.ts";
import { mean, range } from "../../lib/numbers.ts";
import { counted } from "../../lib/words.ts";
import type { Explanation } from "../../search/explain.ts";
import type { Robustness } from "../../search/robustness.ts";
import type { Path, Optimality } from "../../search/problem.ts";
import { demandOf } from "../../search/question.ts";
import { indented, percent, sideBySide } from "./words.ts";

/** One side: its drawing, and the reward of each step. */
function column<S>(title: string, path: Path<S>, world: World<S>, decimals: number): string[] {
  const { steps, transitions, rewards } = path;
  const names = range(steps).map((i) =>
    i < transitions.length ? world.environment.actions[transitions[i].action] : "(ended)",
  );
  const labels = [...(rewards.length > steps ? ["(start)"] : []), ...names, "mean"];
  const figures = [...rewards, mean(rewards)].map((reward) => reward.toFixed(decimals));
  const width = Math.max(...figures.map(({ length }) => length));
  const table = labels.map((label, i) => label.padEnd(14) + figures[i].padStart(width + 1));
  return [title, ...table, "", ...world.draw(transitions)];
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

function explanationAsText<S>(explanation: Explanation<S>, world: World<S>): string[] {
  const { episode, original, counterfactual, quality, luck } = explanation;
  const decimals = decimalsFor(explanation);
  const columns = sideBySide(
    [
      column("Original", original, world, decimals),
      column("Counterfactual", counterfactual, world, decimals),
    ],
    6,
  );
  return [
    `Episode ${episode}, from step ${original.start} (quality ${quality.toFixed(2)}${optimalityAsText(explanation)})`,
    sentenceOn(explanation, world),
    ...(luck ? [robustnessAsText(luck)] : []),
    "",
    ...indented(columns),
  ];
}

/** All the explanations, under a heading that says which reward they explain. */
export function explanationsAsText<S>(
  { reward, question, noneFound, artifacts }: RewardExplanation<S>,
  world: World<S>,
) {
  const demand = question && demandOf(question, world.environment.actions);
  const verdictOn = (proven?: boolean) =>
    proven === undefined ? "" : proven ? " (proven)" : " (unproven)";
  return [
    `Explaining ${reward.about}, in ${world.name}.`,
    ...(demand ? [`Asked for: a counterfactual that ${demand}.`] : []),
    `Key: ${world.legend}.`,
    ...artifacts.explanations.flatMap((explanation) => [
      "",
      ...explanationAsText(explanation, world),
    ]),
    ...noneFound.flatMap(({ episode, reason, proven }) => [
      "",
      `Episode ${episode}: none found${verdictOn(proven)}; ${reason}.`,
    ]),
  ];
}
