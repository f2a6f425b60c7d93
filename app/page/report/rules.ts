/** The report of `whyrl rules`. */
import type { RuleSummary, StageSummary } from "../../../eval/summary/rules.ts";
import type { Place } from "../../../eval/summary/split.ts";
import { printLabel, printStage } from "../../../rules/print.ts";
import type { RuleSet } from "../../../rules/rule-set.ts";
import { board, keyTo } from "../board.ts";
import { lineChart } from "../charts.ts";
import {
  abreast,
  bullets,
  type Content,
  figure,
  html,
  preformatted,
  section,
  table,
} from "../html.ts";
import { counterExamplesOf, objectiveAsText, placeAsText } from "../../text/rules.ts";
import { linesOf, recallsTable, scopeOfStage } from "../../text/rules.ts";
import { conclusionsOf, intervalAsText, partsOf } from "../../text/rule-conclusions.ts";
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
  return abreast(
    rule.counterExamples.map(({ row, action }, i) => {
      const place = summary.artifacts.places[row];
      const caption = `But here it took "${action}" (${placeAsText(place)}).`;
      return figure(board(grid, [played.stateAt(place)], lines[i]), caption);
    }),
  );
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
      scope &&
        html`<p>
          Only ${scope}. Its figures are of the decisions in which one of those was taken.
        </p>`,
      views,
      table(scoresTable(scored), `${prefix}Scores of stage ${i + 1}`),
      html`<p>${objectiveAsText(scored).join(" ")}</p>`,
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

export function rulesReport(summary: Summary, played?: Played): Report {
  const { notices, play, dimensions, artifacts } = summary;
  const grid = played?.world.grid;
  const [verdict, ...conclusions] = conclusionsOf(summary);
  const returns = play && table(playTable(play), "Play");
  return {
    title: played ? `The policy as rules, in ${played.world.name}` : "The log as rules",
    summary: verdict,
    findings: [...conclusions, ...outlineOf(artifacts.rules)],
    body: [
      html`<p class="aside">${notices.join(" ")}</p>`,
      grid && keyTo(grid, [played.stateAt({ episode: 0, step: 0 })], true),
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
