/** Explanations for the terminal: each original beside its counterfactual. */
import type { World } from "../../lib/contracts.ts";
import { mean, range } from "../../lib/numbers.ts";
import { counted, listed } from "../../lib/words.ts";
import type { Explanation, Explanations } from "../../search/explain.ts";
import type { Robustness } from "../../search/robustness.ts";
import type { Candidate, Path, Optimality } from "../../search/problem.ts";
import { demandOf, isAsked, type Question } from "../../search/question.ts";
import { percent, printable, sideBySide } from "./words.ts";

/** Enough decimals to show two digits of the gap between the sides, whatever the reward's unit. */
export function decimalsFor<S>({ criteria }: Candidate<S>): number {
  const exponent = Number(criteria.validity.toExponential().split("e")[1]);
  return Math.min(Math.max(2, 1 - exponent), 20);
}

/** One plain sentence on what differs, and on what the reward makes of it. */
export function sentenceOn<S>(candidate: Candidate<S>, world: World<S>): string {
  const { original, counterfactual, criteria } = candidate;
  const sides = [original, counterfactual].map(({ transitions }) => transitions);
  let deeds = sides.map(world.describe);
  // If the outcomes read alike, the difference is in the way there.
  if (deeds[0] === deeds[1]) {
    const names = sides.map((side) =>
      side.map(({ action }) => `"${world.environment.actions[action]}"`),
    );
    deeds = deeds.map((deed, i) => `${deed} by ${listed(names[i])}`);
  }
  const gap = criteria.validity.toFixed(decimalsFor(candidate));
  const verdict = `pays the counterfactual ${gap} ${criteria.realisticness > 0 ? "more" : "less"}`;
  return `Where the original ${deeds[0]}, the counterfactual ${deeds[1]}; on average the reward ${verdict}.`;
}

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

/** What exact search vouches for, to follow the quality. */
export function remarkOn({ proven, provenSteps }: Partial<Optimality>): string {
  if (proven === undefined) return "";
  if (proven) return ", proven the best";
  const partly = provenSteps ? `; none of at most ${counted(provenSteps, "step")} is better` : "";
  return `, unproven: the budget ran out${partly}`;
}

/** How the explanation fares under other luck. */
export function sentenceOnLuck({ replays, holds, reverses }: Robustness): string {
  const [held, reversed] = [holds, reverses].map(percent);
  return `Under other luck, that direction holds in ${held} of ${counted(replays, "replay")} and is reversed in ${reversed}.`;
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
    `Episode ${episode}, from step ${original.start} (quality ${quality.toFixed(2)}${remarkOn(explanation)})`,
    sentenceOn(explanation, world),
    ...(luck ? [sentenceOnLuck(luck)] : []),
    "",
    ...columns.map((line) => line && `  ${line}`),
  ];
}

/** All the explanations, under a heading that says which reward they explain. */
export function explanationsAsText<S>(
  found: Explanations<S>,
  world: World<S>,
  about: string,
  question: Question = {},
) {
  const demand = printable(demandOf(question, world.environment.actions));
  const verdictOn = (proven?: boolean) =>
    proven === undefined ? "" : proven ? " (proven)" : " (unproven)";
  return [
    `Explaining ${printable(about)}, in ${world.name}.`,
    ...(isAsked(question) ? [`Asked for: a counterfactual that ${demand}.`] : []),
    `Key: ${world.legend}.`,
    ...found.explanations.flatMap((explanation) => ["", ...explanationAsText(explanation, world)]),
    ...found.noneFound.flatMap(({ episode, reason, proven }) => [
      "",
      `Episode ${episode}: none found${verdictOn(proven)}; ${printable(reason)}.`,
    ]),
  ];
}
