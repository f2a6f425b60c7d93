/** The rules that were found in a user's log, with their scores. */
import type { RuleSummary } from "../../../eval/summary/rules.ts";
import { printLabel, printStage } from "../../../rules/print.ts";
import { bullets, type Html, html, table } from "../../page/html.ts";
import { counterExamplesOf, objectiveAsText, scoresTable, titleOfStage } from "../../text/rules.ts";
import {
  linesOf,
  rangesTable,
  recallsTable,
  scopeOfStage,
  SCORED_ON,
  scoresKey,
} from "../../text/rules.ts";
import { conclusionsForPage, type Part, partsOf } from "../../text/rule-conclusions.ts";
import { many, percent } from "../../text/words.ts";
import { button } from "../controls.ts";
import type { ResultOf } from "../runner.ts";

type Found = ResultOf<"rulesForLog">;

/** The conclusion, after the file's name. */
export const summaryOf = (name: string, found: Found): string =>
  `${name}: ${conclusionsForPage(found).join(" ")}`;

function stageView(found: RuleSummary, i: number): Html {
  const [stage, scored] = [found.artifacts.rules.stages[i], found.stages[i]];
  const lines = printStage(stage).map((line) => html`<code>${line}</code>`);
  const rows = linesOf(scored).map((rule, k) => [
    lines[k],
    many(rule.support),
    percent(rule.agreement),
  ]);
  const against = linesOf(scored).flatMap((rule, k) =>
    rule.counterExamples.length === 0 ? [] : [lines[k], bullets(counterExamplesOf(rule, found))],
  );
  const scope = scopeOfStage(found.artifacts.rules, i);
  return html`<h2>${titleOfStage(stage, i)}</h2>
    ${scope && html`<p>Only ${scope}. ${SCORED_ON}</p>`}
    ${table([["Rule", "support", "agreement"], ...rows], `The rules of stage ${i + 1}`)}
    <p class="aside">${objectiveAsText(scored).join(" ")}</p>
    ${
      against.length > 0 &&
      html`<details>
        <summary>Rows that go against these rules</summary>
        ${against}
      </details>`
    }`;
}

const partView = (part: Part): Html =>
  html`${part.name !== undefined && html`<h2>For ${printLabel(part.name)}</h2>`}
    ${part.ranges && table(rangesTable(part.ranges), "Ranges")}
    ${part.stages.length > 0 ? part.stages.map((_, i) => stageView(part, i)) : html`<code>${part.text}</code>`}
    <h2>In all</h2>
    ${table(scoresTable(part), "Scores")} ${table(recallsTable(part), "Recall")}
    <p class="aside">${scoresKey(part)}</p>`;

/** The whole result, with a button that saves the rules. */
export const foundView = (name: string, found: Found): Html =>
  html`<p class="lead">${summaryOf(name, found)}</p>
    <div class="aside">${bullets(found.notices)}</div>
    ${partsOf(found).map(partView)}
    <div class="controls">${button("save-rules", "Save the rules")}</div>`;
