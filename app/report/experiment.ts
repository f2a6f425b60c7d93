/** The report of `whyrl experiment`: each table, with its figure. */
import type { Figure, Table } from "../../eval/experiments/lab.ts";
import { argmax } from "../../lib/numbers.ts";
import { listed } from "../../lib/words.ts";
import { figureOf } from "../figures.ts";
import { Html, html, scrolling, section, table } from "../page/html.ts";
import { cellAsText } from "../words.ts";
import type { Report } from "./document.ts";

/** Where a figure is highest and lowest, for each of its series. */
function extremesOf({ title, rows }: Table, { kind, x, y, by, panels }: Figure): string[] {
  const known = rows.filter((row) => Number.isFinite(row[y]));
  if (kind === "heat" || known.length < 2) return [];
  const seriesOf = (row: Table["rows"][number]) =>
    [by, panels].flatMap((column) => (column ? String(row[column]) : [])).join(", ");
  const clauses = [...new Set(known.map(seriesOf))].map((series) => {
    const own = known.filter((row) => seriesOf(row) === series);
    const [highest, lowest] = [1, -1].map((sign) => {
      const row = own[argmax(own.map((one) => sign * Number(one[y])))];
      return `${typeof row[x] === "string" ? row[x] : `${x} ${cellAsText(row[x])}`} (${cellAsText(row[y])})`;
    });
    return `${series && `with ${series}, `}${y === "value" ? "" : `${y} is `}highest for ${highest} and lowest for ${lowest}`;
  });
  return [`${title}: ${clauses.join("; ")}.`];
}

/** Times and p-values differ between runs, so their tables stay out of a page that must repeat. */
export function experimentReport(name: string, summary: string, all: readonly Table[]): Report {
  const tables = all.filter(({ unrepeatable, rows }) => !unrepeatable && rows.length > 0);
  const others = all.filter(({ unrepeatable }) => unrepeatable).map(({ name }) => `${name}.csv`);
  return {
    title: `The experiment "${name}"`,
    summary,
    findings: tables.flatMap((one) => (one.figure ? extremesOf(one, one.figure) : [])),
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
      others.length > 0 &&
        html`<p class="aside">Figures that depend on the machine are in ${listed(others)}.</p>`,
    ],
  };
}
