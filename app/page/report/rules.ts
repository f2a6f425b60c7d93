/** The report of `whyrl rules`. */
import type { PolicySummary } from "../../../eval/summary/policy.ts";
import { type RuleSummary, sizeOfRules, type StageSummary } from "../../../eval/summary/rules.ts";
import type { Place } from "../../../eval/summary/split.ts";
import { counted } from "../../../lib/words.ts";
import { printLabel, printStage } from "../../../rules/print.ts";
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
import { conclusionsOf, type Part, partsOf } from "../../text/rules.ts";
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
  return summary.artifacts.rules.stages.map((stage, i) => {
    const [lines, scored] = [printStage(stage), summary.stages[i]];
    const views = scored.rules.map((rule, k) => {
      const agreement =
        rule.support > 0 ? `, and agrees with ${percent(rule.agreement)} of them` : "";
      return html`<h3><code>${lines[k]}</code></h3>
        <p>It fires in ${many(rule.support)} of the decisions${agreement}.</p>
        ${
          rule.counterExamples.length > 0 &&
          counterExamplesView(rule, summary, k < PICTURED ? played : undefined)
        }`;
    });
    return section(
      prefix + titleOfStage(stage, i),
      views,
      html`<h3><code>${lines[lines.length - 1]}</code></h3>`,
      table(scoresTable(scored), `${prefix}Scores of stage ${i + 1}`),
      html`<p>${objectiveAsText(scored).join(" ")}</p>`,
    );
  });
}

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
    ),
    stagesView(part, played, `${name}. `),
    sweepView(part, `${name}. `),
  ];
}

export function rulesReport(
  summary: RuleSummary & Partial<Pick<PolicySummary, "play">>,
  played?: Played,
): Report {
  const { train, test, notices, play, dimensions } = summary;
  const [scores, { rules }] = [test ?? train, summary.artifacts];
  const grid = played?.world.grid;
  const heading = {
    world: played?.world.source,
    title: played ? `The policy as rules, in ${played.world.name}` : "The log as rules",
  };
  const opening = [
    html`<p class="aside">${notices.join(" ")}</p>`,
    grid && keyTo(grid, [played.stateAt({ episode: 0, step: 0 })], true),
  ];
  const returns = play && table(playTable(play), "Play");
  const size = counted(sizeOfRules(rules).rules, "rule");
  if (dimensions) {
    return {
      ...heading,
      summary: `This summary has ${size}, for an action of ${counted(dimensions.length, "dimension")}.`,
      findings: conclusionsOf(summary),
      body: [
        opening,
        partsOf(summary).map((part) => dimensionView(part, played)),
        returns && section("In play", returns),
      ],
    };
  }
  const accuracy = `gives the action that was taken in ${percent(scores.accuracy)} of ${many(scores.rows)} ${test ? "held-out " : ""}decisions`;
  return {
    ...heading,
    summary: `With ${size}, this summary ${accuracy}. Always guessing the commonest action gives ${percent(scores.baseline)}, and no rules on these features can pass ${percent(scores.ceiling)}.`,
    findings: rules.stages.map(
      (stage) =>
        html`<code
          >${printStage(stage).map((line, k) => html`${k > 0 && html`<br />`}${line}`)}</code
        >`,
    ),
    body: [
      opening,
      stagesView(summary, played),
      section("In all", table(scoresTable(summary), "Scores"), returns),
      sweepView(summary),
    ],
  };
}
