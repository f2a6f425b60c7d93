/** The report of `whyrl evaluate`: a policy beside random play, or without guardrails and with them. */
import type { Intervention } from "../../../eval/guarding.ts";
import { withInterval } from "../../../eval/policy-diff/sentences.ts";
import { outcomeOf } from "../../../eval/returns.ts";
import type { Action, Trajectory } from "../../../lib/contracts.ts";
import { counted, listed } from "../../../lib/words.ts";
import type { AnyWorld } from "../../run.ts";
import { evaluationsTable } from "../../text/evaluation.ts";
import * as text from "../../text/guardrails.ts";
import { type BesideRandom, besideRandomAsText, failuresAsText } from "../../text/play.ts";
import { returnAsText, standingOf } from "../../text/play.ts";
import { digits } from "../../text/words.ts";
import { during } from "../frames.ts";
import { code, type Content, html, section, table } from "../html.ts";
import { pairOf } from "../pair.ts";
import type { Report } from "./document.ts";

type Episode = Trajectory<unknown, Action>;

/** Such as "succeeds after 9 steps, and earns 0.84". */
function endingOf(world: AnyWorld, episode: Episode): string {
  const { failure, length, earned } = outcomeOf(world, episode);
  const end = failure === null ? "ends" : failure === undefined ? "succeeds" : `fails (${failure})`;
  return `${end} after ${counted(length, "step")}, and earns ${returnAsText(earned)}`;
}

const STANDINGS = {
  better: ["good", "Better than random play"],
  unreliable: ["caution", "Better than random play, but it often fails"],
  suspect: ["bad", "It earns more than random play, but succeeds less"],
  level: ["bad", "Not clearly better than random play"],
  worse: ["bad", "Worse than random play"],
} as const;

/** Fewer episodes than this say little. */
const FEW = 30;

/** A policy's play. `extremes` are its episodes of the lowest return and the highest. */
export function evaluateReport(
  world: AnyWorld,
  play: BesideRandom,
  extremes: readonly Episode[],
): Report {
  const { evaluation, random } = play;
  const { episodes, failures, returnDeviation } = evaluation;
  const standing = standingOf(play);
  const [gravity, verdict] = STANDINGS[standing];
  const ways = ["Worst", "Best"].map((title, i) => ({ title, transitions: extremes[i] }));
  const error = digits(returnDeviation / Math.sqrt(episodes - 1));
  return {
    title: `How the policy plays ${world.name}`,
    ...(episodes < FEW
      ? { gravity: "caution", verdict: "Too few episodes" }
      : { gravity, verdict }),
    summary: besideRandomAsText("The policy", play),
    findings:
      Object.keys(failures).length > 0 ? [`Its failures: ${failuresAsText(failures)}.`] : [],
    trust: `It played ${counted(episodes, "episode")} from fresh starts, and random play ${random.episodes}.${episodes > 1 ? ` Its mean return has a standard error of ${error}.` : ""}`,
    next:
      episodes < FEW
        ? html`Run this again with ${code("--count 1000")}.`
        : standing === "better" || standing === "unreliable"
          ? html`Watch its worst episode below. ${code("npx whyrl rules")} says what it does, as
            rules.`
          : html`Check with ${code("npx whyrl audit")} that its reward pays for the task. If it
            does, train for longer.`,
    body: [
      section(
        "The figures",
        table(evaluationsTable("", { "the policy": evaluation, "random play": random }), "Play"),
      ),
      section(
        "Its worst episode and its best, by return",
        html`<p>
          The worst ${endingOf(world, extremes[0])}. The best ${endingOf(world, extremes[1])}.
        </p>`,
        pairOf(world, ways, "the worst episode and the best"),
      ),
    ],
  };
}

/** One initial state, played without guardrails and with them. */
export interface GuardedEpisode {
  readonly episode: number;
  readonly sides: readonly Episode[];
  readonly interventions: readonly Intervention[];
}

/** The most steps that a sentence lists. */
const LISTED = 8;

function episodeView(world: AnyWorld, { episode, sides, interventions }: GuardedEpisode): Content {
  const [{ step, rule, wanted, taken }, ...later] = interventions;
  const steps = later.slice(0, LISTED).map((one) => String(one.step));
  if (later.length > LISTED) steps.push(`${later.length - LISTED} more`);
  const ways = [
    { title: "Without guardrails", transitions: sides[0] },
    {
      title: "With guardrails",
      transitions: sides[1],
      flagged: interventions.map((one) => one.step),
    },
  ];
  const last = Math.max(...sides.map(({ length }) => length));
  const moments = interventions.map(
    (one) =>
      html`<strong class="moment" ${during(one.step, one.step, last)}
        >Here ${code(one.rule)} acts: "${one.taken}" instead of "${one.wanted}".</strong
      >`,
  );
  return html`<article class="together">
    <h3>Episode ${episode}</h3>
    <p>
      <strong>At step ${step}, ${code(rule)} acted:</strong> the policy took "${taken}" instead of
      "${wanted}".
      ${
        later.length > 0 &&
        `A guardrail acted again at step${later.length > 1 ? "s" : ""} ${listed(steps)}.`
      }
      Without guardrails it ${endingOf(world, sides[0])}. With them it ${endingOf(world, sides[1])}.
    </p>
    ${pairOf(world, ways, `episode ${episode}`, html`<p>${moments}&nbsp;</p>`)}
  </article>`;
}

const GRAVITIES = {
  harm: "bad",
  help: "good",
  trade: "caution",
  unclear: "neutral",
  idle: "neutral",
} as const;

function nextStep(outcome: keyof typeof GRAVITIES, { effects }: text.Guarded): Content {
  const culprit = text.culpritOf(effects);
  if (outcome === "harm")
    return html`Do not use them as they are. Remove or narrow ${code(culprit.rule)}, which acted in
    ${culprit.worse} of the episodes that got worse.`;
  if (outcome === "idle")
    return "They changed no action. If you expected them to, check their conditions.";
  const look = effects.worse.length > 0 && "Look at the episodes that they made worse, below. ";
  return html`${look}Keep them if the failures that they prevent matter to you.
  ${code("npx whyrl train")} with ${code("--guard")} lets a policy adapt to them.`;
}

/** What guardrails did. The examples are the episodes that changed most, each way. */
export function guardrailsReport(
  world: AnyWorld,
  guarded: text.Guarded,
  examples: Record<"worse" | "better", readonly GuardedEpisode[]>,
  remarks: readonly string[],
): Report {
  const { before, after, effects } = guarded;
  const outcome = text.guardOutcome(guarded);
  const [head, ...rules] = text.ruleEffectsTable(effects);
  const columns = { "without guardrails": before, "with guardrails": after };
  const episodes = counted(after.episodes, "episode");
  const episodesMade = (way: "worse" | "better") =>
    examples[way].length > 0 &&
    section(
      `Episodes that they made ${way}: ${examples[way].length} of ${effects[way].length}, the largest change first`,
      html`<p>A red ${world.grid ? "ring" : "line"} marks where a guardrail acted.</p>`,
      examples[way].map((example) => episodeView(world, example)),
    );
  return {
    title: `What guardrails do to the policy, in ${world.name}`,
    gravity: GRAVITIES[outcome],
    verdict: text.GUARD_VERDICTS[outcome],
    summary: text.changeAsText(guarded),
    findings: [...text.episodesAsText(guarded), ...remarks],
    trust: `The policy played the same ${episodes} without them and with them.${after.episodes > 1 ? ` The mean return changes by ${withInterval(effects.meanReturn)}.` : ""}`,
    next: nextStep(outcome, guarded),
    body: [
      section(
        "What each rule did",
        table([head, ...rules.map(([rule, ...counts]) => [code(rule), ...counts])], "The rules"),
        html`<p>
          An episode is worse if it no longer succeeds or, with success unchanged, earns less. It
          counts for each rule that acted in it.
        </p>`,
        table(evaluationsTable(episodes, columns), "Play"),
      ),
      episodesMade("worse"),
      episodesMade("better"),
    ],
  };
}
