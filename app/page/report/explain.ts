/** The report of `whyrl explain`. */
import type { RewardExplanation } from "../../../eval/explain/result.ts";
import type { Action } from "../../../lib/contracts.ts";
import { statesOf } from "../../../lib/rollout.ts";
import type { Explanation } from "../../../search/explain.ts";
import { optimalityAsText, robustnessAsText } from "../../text/explanation.ts";
import { keyTo } from "../board.ts";
import { criteriaTable, explanationView } from "../explanation.ts";
import { html, section } from "../html.ts";
import type { AnyWorld } from "../../run.ts";
import type { Report } from "./document.ts";

/** A page of more would be slow to open. `result.json` has them all. */
const SHOWN = 20;

export function explainReport(
  {
    reward,
    weights,
    bounds,
    explanations,
    noneFound,
    artifacts,
  }: RewardExplanation<unknown, Action>,
  world: AnyWorld,
): Report {
  const shown = artifacts.explanations.slice(0, SHOWN).map((one, i) => {
    const { sentence, differences } = explanations[i];
    return { ...one, sentence, differences };
  });
  const titleOf = ({ episode, original }: Explanation<unknown, Action>) =>
    `Episode ${episode}, from step ${original.start}`;
  const states = shown.flatMap(({ original }) => statesOf(original.transitions));
  const cut =
    Math.max(explanations.length, noneFound.length) > SHOWN
      ? ` The first ${SHOWN} are here, and all are in result.json.`
      : "";
  return {
    title: `What the reward pays for, in ${world.name}`,
    summary: `This explains ${reward.about}. An explanation sets what the agent did beside what it could have done, and this run found ${explanations.length}.${cut}`,
    findings: [
      ...shown.map(
        (one) =>
          html`<a href="#episode-${one.episode}">Episode ${one.episode}</a>: ${one.sentence}`,
      ),
      ...noneFound
        .slice(0, SHOWN)
        .map(({ episode, reason }) => `Episode ${episode}: none found; ${reason}.`),
    ],
    body: [
      world.grid && shown.length > 0 && keyTo(world.grid, states),
      shown.map(
        (one) =>
          html`<div id="episode-${one.episode}">
            ${section(
              titleOf(one),
              html`<p>${one.sentence} ${one.luck && robustnessAsText(one.luck)}</p>`,
              explanationView(one, world, titleOf(one), one.differences),
              html`<h3>
                Why this one: quality ${one.quality.toFixed(2)}${optimalityAsText(one)}
              </h3>`,
              criteriaTable(one, weights, bounds),
            )}
          </div>`,
      ),
    ],
  };
}
