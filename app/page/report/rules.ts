/** The report of `whyrl rules`. */
import type { RuleSummary, StageSummary } from "../../../eval/summary/rules.ts";
import type { Place } from "../../../eval/summary/split.ts";
import { counted } from "../../../lib/words.ts";
import { printLabel, printStage } from "../../../rules/print.ts";
import type { RuleSet } from "../../../rules/rule-set.ts";
import { board, keyTo, marksOf } from "../board.ts";
import { lineChart } from "../charts.ts";
import {
  abreast,
  bullets,
  code,
  type Content,
  figure,
  html,
  preformatted,
  section,
  table,
} from "../html.ts";
import { counterExamplesOf, objectiveAsText, placeAsText } from "../../text/rules.ts";
import { linesOf, recallsTable, scopeOfStage, SCORED_ON, scoresKey } from "../../text/rules.ts";
import {
  conclusionsForPage,
  distillHint,
  intervalAsText,
  partsOf,
  standingInPlay,
} from "../../text/rule-conclusions.ts";
import type { Part, Summary } from "../../text/rule-conclusions.ts";
import { playTable, rangesTable, scoresTable, titleOfStage } from "../../text/rules.ts";
import { many, percent } from "../../text/words.ts";
import type { AnyWorld } from "../../run.ts";
import type { Report } from "./document.ts";

/** The world in which a policy was played, and a way to find a decision's state again. */
export interface Played {
  readonly world: AnyWorld;
  readonly stateAt: (place: Place) => unknown;
}

/** A picture costs a replay of its episode, so only the first rules of a stage get them. */
const PICTURED = 10;

function counterExamplesView(
  rule: StageSummary["rules"][number],
  summary: RuleSummary,
  played?: Played,
): Content {
  const lines = counterExamplesOf(rule, summary);
  const grid = played?.world.grid;
  if (!grid) return bullets(lines);
  const places = rule.counterExamples.map(({ row }) => summary.artifacts.places[row]);
  const states = places.map((place) => played.stateAt(place));
  const marks = marksOf(grid, states);
  const boards = rule.counterExamples.map(({ action }, i) => {
    const caption = `But here it took "${action}" (${placeAsText(places[i])}).`;
    return figure(board(grid, [states[i]], lines[i], 0, marks), caption);
  });
  return [abreast(boards), keyTo(grid, states, true)];
}

/** A section for each stage. `prefix` names their dimension, if they have one. */
function stagesView(summary: RuleSummary, played?: Played, prefix = ""): Content {
  const { rules } = summary.artifacts;
  return rules.stages.map((stage, i) => {
    const [lines, scored, scope] = [printStage(stage), summary.stages[i], scopeOfStage(rules, i)];
    const views = linesOf(scored).map((rule, k) => {
      const isOtherwise = k === lines.length - 1;
      const agreement =
        rule.support > 0
          ? `, and agrees with ${percent(rule.agreement)} of them (95% interval: ${intervalAsText(rule.interval)})`
          : "";
      return html`<h3><code>${lines[k]}</code></h3>
        <p>
          It ${isOtherwise ? "applies" : "fires"} in ${many(rule.support)} of the
          decisions${agreement}.
        </p>
        ${
          rule.counterExamples.length > 0 &&
          counterExamplesView(rule, summary, k < PICTURED || isOtherwise ? played : undefined)
        }`;
    });
    return section(
      prefix + titleOfStage(stage, i),
      scope && html`<p>Only ${scope}. ${SCORED_ON}</p>`,
      views,
      table(scoresTable(scored), `${prefix}Scores of stage ${i + 1}`),
      html`<p>${i === 0 && scoresKey(scored)} ${objectiveAsText(scored).join(" ")}</p>`,
    );
  });
}

/** Each stage's lines, under the outcome within which it applies. */
const outlineOf = (rules: RuleSet): Content[] =>
  rules.stages.map((stage, i) => {
    const scope = scopeOfStage(rules, i);
    const lines = printStage(stage).map((line, k) => html`${k > 0 && html`<br />`}${line}`);
    return html`Stage ${i + 1}${scope && `, only ${scope}`}:<br /><code>${lines}</code>`;
  });

function sweepView({ sweep, test, ranges }: RuleSummary, prefix = ""): Content {
  if (!sweep) return undefined;
  const figure = ranges ? "Error" : "Accuracy";
  const bySize = (side: "train" | "test") =>
    sweep
      .map((point) => [point.conditions, point[`${side}${figure}`] ?? NaN] as const)
      .sort(([a], [b]) => a - b);
  return section(
    `${prefix}${figure} against size`,
    lineChart(
      [["fitted", bySize("train")], ...(test ? [["held out", bySize("test")] as const] : [])],
      { x: "conditions", y: figure.toLowerCase() },
    ),
  );
}

function dimensionView(part: Part, played?: Played): Content {
  const name = printLabel(part.name!);
  return [
    section(
      `For ${name}`,
      preformatted(part.text.trim().split("\n"), `The rules for ${name}`),
      part.ranges && table(rangesTable(part.ranges), `The ranges of ${name}`),
      table(scoresTable(part), `Scores for ${name}`),
      table(recallsTable(part), `Recall for ${name}`),
    ),
    stagesView(part, played, `${name}. `),
    sweepView(part, `${name}. `),
  ];
}

const READ = "Read them as a description, and look at each rule's counter-examples below.";

/** Each verdict in a few words, and what follows from it. */
const JUDGEMENTS = {
  unplayed: { verdict: "A description of the log", next: READ },
  "too few": {
    gravity: "caution",
    verdict: "Too few episodes",
    next: html`Run this again with a higher ${code("--count")}.`,
  },
  "no skill": {
    gravity: "caution",
    verdict: "The policy shows no skill",
    next: "Train the policy further before you draw anything from its rules.",
  },
  enough: {
    gravity: "good",
    verdict: "The rules can stand in for the policy",
    next: "Check that each rule is one that you want. The counter-examples below show where the policy departs from them.",
  },
  short: {
    gravity: "caution",
    verdict: "The rules cannot stand in for the policy",
    next: `Do not run them in the policy's place. ${READ}`,
  },
} as const;

/** How often both succeed, if the world has a test of that. */
const successOf = ({ play }: Summary): string[] =>
  play && !Number.isNaN(play.rules.successRate)
    ? [
        `The rules succeed in ${percent(play.rules.successRate)} of episodes, and the policy in ${percent(play.policy.successRate)}.`,
      ]
    : [];

function trustIn(summary: Summary): string {
  const { play } = summary;
  const scored = partsOf(summary)[0].test
    ? "The rules were scored on decisions that they were not fitted to."
    : "Nothing was held out, so the rules may do worse on new decisions.";
  const played = play ? ` They played ${counted(play.rules.episodes, "episode")}.` : "";
  return `${scored}${played} They say what is done, and not why.`;
}

/** More lines of rules than this would push the rest of the opening off the first screen. */
const LEADING_LINES = 8;

export function rulesReport(summary: Summary, played?: Played): Report {
  const { notices, play, dimensions, artifacts } = summary;
  const [verdict, ...conclusions] = conclusionsForPage(summary);
  const { next, ...judgement } = JUDGEMENTS[standingInPlay(summary)];
  const outline = outlineOf(artifacts.rules);
  const isBrief =
    artifacts.rules.stages.flatMap((stage) => printStage(stage)).length <= LEADING_LINES;
  const returns = play && table(playTable(play), "Play");
  return {
    title: played ? `The policy as rules, in ${played.world.name}` : "The log as rules",
    ...judgement,
    summary: verdict,
    warnings: artifacts.warnings,
    findings: [...successOf(summary), ...conclusions, ...(isBrief ? outline : [])],
    trust: trustIn(summary),
    next: [next, distillHint(summary)],
    facts: [["Notes", notices.filter((notice) => !artifacts.warnings.includes(notice)).join(" ")]],
    body: [
      !isBrief && section("The rules", bullets(outline)),
      dimensions
        ? [
            partsOf(summary).map((part) => dimensionView(part, played)),
            returns && section("In play", returns),
          ]
        : [
            stagesView(summary, played),
            section(
              "In all",
              table(scoresTable(summary), "Scores"),
              table(recallsTable(summary), "Recall"),
              returns,
            ),
            sweepView(summary),
          ],
    ],
  };
}
