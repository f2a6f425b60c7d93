/** The report of `whyrl experiment`: its answer in plain words, and then each table with its figure. */
import type { Results, ResultTable } from "../../../eval/experiments/plan.ts";
import { counted, listed } from "../../../lib/words.ts";
import { READINGS } from "../../text/experiment.ts";
import { cellAsText } from "../../text/words.ts";
import { figureOnPage } from "../figures.ts";
import { type Html, html, section, table, withCode } from "../html.ts";
import type { Report } from "./document.ts";

const HEADINGS = new Map([
  ["value", "mean"],
  ["low", "95% low"],
  ["high", "95% high"],
  ["found", "explanations found"],
  ["deviation", "standard deviation"],
  ["steps", "mean length in steps"],
  ["start", "mean starting step"],
]);

function tableView(one: ResultTable): Html {
  const { title, rows, figure, rankings } = one;
  const headingOf = (column: string) => HEADINGS.get(column) ?? column;
  const cells = rows.map((row) => Object.values(row).map(cellAsText));
  const content = table([Object.keys(rows[0]).map(headingOf), ...cells], title);
  if ("p" in rows[0] && !figure)
    return html`<details>
      <summary>${title}</summary>
      ${content}
    </details>`;
  return section(
    title,
    figure && figureOnPage(one, figure),
    rankings &&
      html`<p>
        The tests compare only the column "${headingOf(figure!.y)}". Bars are its 95% intervals.
      </p>`,
    content,
  );
}

/** Times differ between runs, so their tables stay out of a page that must repeat. */
export function experimentReport(
  name: keyof typeof READINGS,
  repeats: number,
  { tables: all, findings }: Results,
): Report {
  const { question, terms, answer, next } = READINGS[name](all);
  const tables = all.filter((one) => !one.unrepeatable && !one.fileOnly && one.rows.length > 0);
  const others = all
    .filter((one) => one.unrepeatable || one.fileOnly)
    .map(({ name }) => `${name}.csv`);
  const tests =
    '"Clearly" means p < 0.05, allowing for the number of tests. The tests are on paired differences, within each repeat, so a gap can be clear where intervals overlap. More repeats may show other gaps.';
  return {
    title: question,
    verdict: `The experiment "${name}"`,
    summary: answer[0],
    findings: [...answer.slice(1), ...(terms ? [terms.join(" ")] : [])],
    trust: `It rests on ${counted(repeats, "independent repeat")}, and holds only for what was run here. ${findings.length > 0 ? tests : ""}`,
    next: withCode(next),
    body: [
      tables.map(tableView),
      others.length > 0 && html`<p>More figures are in ${listed(others)}.</p>`,
    ],
  };
}
