/** The report of `whyrl experiment`: each table, with its figure. */
import type { Results } from "../../../eval/experiments/plan.ts";
import { listed } from "../../../lib/words.ts";
import { figureOf } from "../figures.ts";
import { Html, html, scrolling, section, table } from "../html.ts";
import { cellAsText } from "../../text/words.ts";
import type { Report } from "./document.ts";

/** Times differ between runs, so their tables stay out of a page that must repeat. */
export function experimentReport(
  name: string,
  summary: string,
  { tables: all, findings }: Results,
): Report {
  const tables = all.filter((one) => !one.unrepeatable && !one.fileOnly && one.rows.length > 0);
  const others = all
    .filter((one) => one.unrepeatable || one.fileOnly)
    .map(({ name }) => `${name}.csv`);
  return {
    title: `The experiment "${name}"`,
    summary,
    findings,
    body: [
      tables.map((one) =>
        section(
          one.title,
          one.figure &&
            scrolling(
              html`<div class="wide" role="img" aria-label="${one.title}">
                ${new Html(figureOf({ ...one, title: "" }, one.figure))}
              </div>`,
              "The figure",
            ),
          table(
            [
              Object.keys(one.rows[0]),
              ...one.rows.map((row) => Object.values(row).map(cellAsText)),
            ],
            one.title,
          ),
        ),
      ),
      others.length > 0 && html`<p class="aside">More figures are in ${listed(others)}.</p>`,
    ],
  };
}
