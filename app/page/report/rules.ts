/** The report of `whyrl rules`. */
import type { Evaluation } from "../../../eval/returns.ts";
import { counted } from "../../../lib/words.ts";
import type { RuleScores } from "../../../rules/assess.ts";
import { printStage } from "../../../rules/print.ts";
import type { Sourced } from "../../decisions.ts";
import { evaluationsTable } from "../../text/evaluation.ts";
import { board, keyTo } from "../board.ts";
import { lineChart } from "../charts.ts";
import { abreast, figure, type Html, html, section, table } from "../html.ts";
import {
  counterExamplesOf,
  type RuleFindings,
  proofAsText,
  scoresTable,
  sizeOfRules,
  titleOfStage,
} from "../../text/rules.ts";
import { many, percent } from "../../text/words.ts";
import type { AnyWorld } from "../../load/worlds.ts";
import type { Report } from "./document.ts";

/** What is known beside the rules, where a policy was played. */
export interface Played {
  readonly world: AnyWorld;
  readonly play: Readonly<Record<string, Evaluation>>;
}

/** Each row is played again to be drawn, so only the first rules of a stage get pictures. */
const PICTURED = 10;

function counterExamplesView(
  scores: RuleScores,
  asked: string[],
  source: Sourced,
  world?: AnyWorld,
): Html {
  const lines = counterExamplesOf(scores, asked, source);
  const { stateAt } = source;
  const grid = world?.grid;
  if (!grid || !stateAt)
    return html`<ul>
      ${lines.map((line) => html`<li>${line}</li>`)}
    </ul>`;
  return abreast(
    scores.counterExamples.map(({ row, action }, i) =>
      figure(
        board(grid, [stateAt(row)], lines[i]),
        `But here it took "${action}" (${source.placeOf(row)}).`,
      ),
    ),
  );
}

export function rulesReport(
  found: RuleFindings,
  notices: readonly string[],
  played?: Played,
): Report {
  const { rules, split, train, test, sweep } = found;
  const [scores, source] = [test ?? train, split.test ?? split.train];
  const stages = rules.stages.map((stage, i) => {
    const lines = printStage(stage);
    const views = stage.clauses.map((clause, k) => {
      const own = scores.stages[i].rules[k];
      const agreement =
        own.support > 0 ? `, and agrees with ${percent(own.agreement)} of them` : "";
      return html`<h3><code>${lines[k]}</code></h3>
        <p>It fires in ${many(own.support)} of the decisions${agreement}.</p>
        ${
          own.counterExamples.length > 0 &&
          counterExamplesView(
            own,
            clause.map(([name]) => name),
            source,
            k < PICTURED ? played?.world : undefined,
          )
        }`;
    });
    return section(
      titleOfStage(stage, i),
      views,
      html`<h3><code>${lines[lines.length - 1]}</code></h3>`,
      table(scoresTable(train.stages[i], test?.stages[i]), `Scores of stage ${i + 1}`),
      html`<p>${proofAsText(stage).join(" ")}</p>`,
    );
  });
  const grid = played?.world.grid;
  const bySize = (side: "trainAccuracy" | "testAccuracy") =>
    sweep.map((point) => [point.conditions, point[side] ?? NaN] as const).sort(([a], [b]) => a - b);
  const accuracy = `gives the action that was taken in ${percent(scores.accuracy)} of ${many(scores.rows)} ${test ? "held-out " : ""}decisions`;
  return {
    world: played?.world.source,
    title: played ? `The policy as rules, in ${played.world.name}` : "The log as rules",
    summary: `With ${counted(sizeOfRules(rules).rules, "rule")}, this summary ${accuracy}. Always to guess the commonest action gives ${percent(scores.baseline)}, and no rules on these features can pass ${percent(scores.ceiling)}.`,
    findings: rules.stages.map(
      (stage) =>
        html`<code
          >${printStage(stage).map((line, k) => html`${k > 0 && html`<br />`}${line}`)}</code
        >`,
    ),
    body: [
      html`<p class="aside">${notices.join(" ")}</p>`,
      grid && source.stateAt && keyTo(grid, [source.stateAt(0)], true),
      stages,
      section(
        "In all",
        table(scoresTable(train, test), "Scores"),
        played && table(evaluationsTable("On the same layouts", played.play), "Play"),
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
