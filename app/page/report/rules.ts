/** The report of `whyrl rules`. */
import type { PolicySummary } from "../../../eval/summary/policy.ts";
import { type RuleSummary, sizeOfRules, type StageSummary } from "../../../eval/summary/rules.ts";
import type { Place } from "../../../eval/summary/split.ts";
import { counted } from "../../../lib/words.ts";
import { printStage } from "../../../rules/print.ts";
import { evaluationsTable } from "../../text/evaluation.ts";
import { board, keyTo } from "../board.ts";
import { lineChart } from "../charts.ts";
import { abreast, bullets, type Content, figure, html, section, table } from "../html.ts";
import { counterExamplesOf, objectiveAsText, placeAsText } from "../../text/rules.ts";
import { scoresTable, titleOfStage } from "../../text/rules.ts";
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

export function rulesReport(
  summary: RuleSummary & Partial<Pick<PolicySummary, "play">>,
  played?: Played,
): Report {
  const { train, test, sweep = [], notices, play } = summary;
  const [scores, { rules }] = [test ?? train, summary.artifacts];
  const stages = rules.stages.map((stage, i) => {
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
      titleOfStage(stage, i),
      views,
      html`<h3><code>${lines[lines.length - 1]}</code></h3>`,
      table(scoresTable(scored), `Scores of stage ${i + 1}`),
      html`<p>${objectiveAsText(scored).join(" ")}</p>`,
    );
  });
  const grid = played?.world.grid;
  const bySize = (side: "trainAccuracy" | "testAccuracy") =>
    sweep.map((point) => [point.conditions, point[side] ?? NaN] as const).sort(([a], [b]) => a - b);
  const accuracy = `gives the action that was taken in ${percent(scores.accuracy)} of ${many(scores.rows)} ${test ? "held-out " : ""}decisions`;
  return {
    world: played?.world.source,
    title: played ? `The policy as rules, in ${played.world.name}` : "The log as rules",
    summary: `With ${counted(sizeOfRules(rules).rules, "rule")}, this summary ${accuracy}. Always guessing the commonest action gives ${percent(scores.baseline)}, and no rules on these features can pass ${percent(scores.ceiling)}.`,
    findings: rules.stages.map(
      (stage) =>
        html`<code
          >${printStage(stage).map((line, k) => html`${k > 0 && html`<br />`}${line}`)}</code
        >`,
    ),
    body: [
      html`<p class="aside">${notices.join(" ")}</p>`,
      grid && keyTo(grid, [played.stateAt({ episode: 0, step: 0 })], true),
      stages,
      section(
        "In all",
        table(scoresTable(summary), "Scores"),
        play && table(evaluationsTable("From the same starts", play), "Play"),
      ),
      sweep.length > 0 &&
        section(
          "Accuracy against size",
          lineChart(
            [
              ["fitted", bySize("trainAccuracy")],
              ...(test ? [["held out", bySize("testAccuracy")] as const] : []),
            ],
            { x: "conditions", y: "accuracy" },
          ),
        ),
    ],
  };
}
