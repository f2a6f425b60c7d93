/** The report of `whyrl explain`. */
import type { RewardExplanation } from "../../../eval/explain/result.ts";
import type { Action } from "../../../lib/contracts.ts";
import { trueReward } from "../../../lib/rollout.ts";
import { counted, listed } from "../../../lib/words.ts";
import { demandOf } from "../../../search/question.ts";
import type { AnyWorld } from "../../run.ts";
import {
  optimalityAsText,
  originalOf,
  type Player,
  robustnessAsText,
} from "../../text/explanation.ts";
import { type Lesson, lessonOf } from "../../text/lesson.ts";
import { aboutReward } from "../../text/words.ts";
import { criteriaTable, explanationView, lessonView } from "../explanation.ts";
import { bullets, code, html, section } from "../html.ts";
import type { Report } from "./document.ts";

type Found = RewardExplanation<unknown, Action>;

/** A page of more would be slow to open. `result.json` has them all. */
const SHOWN = 20;
/** As many as the first screen has room for. */
const LEADING = 3;

/** What the pairs show most often, or else which side they prefer. */
function conclusionOf(lessons: readonly Lesson[]): string {
  const of = (count: number) => `${count} of ${counted(lessons.length, "pair")}`;
  const commonest = [...new Set(lessons.flatMap(({ pays }) => pays ?? []))]
    .map((pays) => ({ pays, count: lessons.filter((one) => one.pays === pays).length }))
    .sort((a, b) => b.count - a.count)
    .slice(0, LEADING);
  return commonest.length > 0
    ? `The reward pays ${listed(commonest.map(({ pays, count }) => `${pays} (the main cause in ${of(count)})`))}.`
    : `The reward prefers the original to its counterfactual in ${of(lessons.filter((one) => one.prefersOriginal).length)}.`;
}

/** Only the world's own reward can show another to be wrong, and only in these pairs. */
function judgementOf(lessons: readonly Lesson[]): Pick<Report, "gravity" | "verdict"> {
  if (lessons.some(({ isContested }) => isContested))
    return { gravity: "caution", verdict: "The reward disagrees with the world's own" };
  return lessons.every(({ isOwnReward }) => isOwnReward)
    ? { verdict: "This shows what the reward pays for, and cannot judge whether that is right" }
    : { verdict: "Nothing looks wrong here: no pair goes against the world's own reward" };
}

function pairView({ artifacts, explanations, weights, bounds }: Found, i: number, world: AnyWorld) {
  const [one, { sentence, differences }] = [artifacts.explanations[i], explanations[i]];
  const title = `Episode ${one.episode}, from step ${one.original.start}`;
  return html`<div id="episode-${one.episode}">
    ${section(
      title,
      html`<p>${sentence} ${one.luck && robustnessAsText(one.luck)}</p>`,
      explanationView(one, world, title, differences),
      html`<details ${i === 0 && "open"}>
        <summary>
          Why the search chose this pair: quality ${one.quality.toFixed(2)}${optimalityAsText(one)}
        </summary>
        ${criteriaTable(one, weights, bounds)}
      </details>`,
      lessonView(one, world),
    )}
  </div>`;
}

export function explainReport(found: Found, world: AnyWorld, player: Player): Report {
  const { reward, question, noneFound, artifacts } = found;
  const lessons = artifacts.explanations.map((one) => ({
    ...lessonOf(one, world),
    episode: one.episode,
  }));
  const contested = lessons.filter(({ isContested }) => isContested);
  const shown = lessons.slice(0, SHOWN);
  const reasons = noneFound
    .slice(0, SHOWN)
    .map(({ episode, reason }) => `Episode ${episode}: none found; ${reason}.`);
  const policyAdvice =
    player === "random" &&
    html`The originals here are random play: to explain an agent's, give ${code("--policy")}.`;
  const common = {
    title: `What the reward pays for, in ${world.name}`,
    facts: [
      ["Explained", reward.about !== trueReward().about && aboutReward(reward.about)],
      [
        "Question",
        question && `Find a counterfactual that ${demandOf(question, world.environment)}`,
      ],
    ] as const,
  };
  if (lessons.length === 0)
    return {
      ...common,
      gravity: "caution",
      verdict: "Nothing found",
      summary: "The search found no other way to act that changes the reward as was asked.",
      findings: reasons.slice(0, LEADING),
      trust: "A search can miss one, so this does not show that the reward ignores the actions.",
      next: html`Try more episodes (${code("--count")}), longer counterfactuals
      (${code("--max-steps")}), or a looser question. ${policyAdvice}`,
      body: [reasons.length > LEADING && section("Episodes with no pair", bullets(reasons))],
    };
  const leading = shown
    .toSorted((a, b) => Number(b.isContested) - Number(a.isContested))
    .slice(0, LEADING);
  return {
    ...common,
    ...judgementOf(lessons),
    summary: `${conclusionOf(lessons)}${contested.length > 0 ? ` In ${counted(contested.length, "pair")}, the world's own reward prefers the other side.` : ""}`,
    findings: [
      `A pair sets ${originalOf(player)} (the original) beside other actions from the same state (the counterfactual).`,
      ...leading.map(
        ({ episode, prefersOriginal, pays, isContested }) =>
          html`<a href="#episode-${episode}">Episode ${episode}</a>: the reward prefers the
            ${prefersOriginal ? "original" : "counterfactual"}${pays && `, and pays ${pays}`}.
            ${isContested && "The world's own reward disagrees."}`,
      ),
    ],
    trust: `The rewards shown are exact. But ${counted(lessons.length, "short pair")} cannot show what the reward does elsewhere${noneFound.length > 0 ? `, and ${counted(noneFound.length, "episode")} gave no pair` : ""}.`,
    next: html`Check that you would prefer the same side of each pair. To search for a way to
    exploit the reward, run ${code("npx whyrl audit")} on it. ${policyAdvice}`,
    body: [
      shown.map((_, i) => pairView(found, i, world)),
      reasons.length > 0 && section("Episodes with no pair", bullets(reasons)),
      Math.max(lessons.length, noneFound.length) > SHOWN &&
        html`<p>The first ${SHOWN} are here, and all are in result.json.</p>`,
    ],
  };
}
