/** An experiment's table as an SVG figure. Shape tells series apart as well as colour does. */
import * as Plot from "@observablehq/plot";

import type { Figure, ResultTable } from "../../eval/experiments/plan.ts";
import { plotted } from "./charts.ts";
import { Html, html, scrolling } from "./html.ts";
import { COLOURS } from "./style.ts";

type Rows = ResultTable["rows"];

function heatMap(rows: Rows, { x, y, by = "" }: Figure): Plot.PlotOptions {
  const order = [...new Set(rows.map((row) => row[x]))];
  const label = (row: Rows[number]) => Number(row[by]).toFixed(2);
  return {
    marginLeft: 120,
    marginRight: 10,
    width: 800,
    x: { domain: order, label: null },
    y: { domain: order, label: null },
    color: { scheme: "RdBu", domain: [-1.6, 1.6] },
    marks: [
      Plot.cell(rows, { x, y, fill: by }),
      Plot.text(rows, { x, y, text: label, fill: "black" }),
    ],
  };
}

function chart(
  rows: Rows,
  { kind, x, y, by, panels }: Figure,
  colours: string[],
): Plot.PlotOptions {
  const series = [...new Set(rows.map((row) => (by ? row[by] : "")))];
  const categories =
    typeof rows[0][x] === "string" ? [...new Set(rows.map((row) => row[x]))] : undefined;
  const colour = by ? (row: Rows[number]) => row[by] : undefined;
  const marks = series.flatMap((name, i) => {
    const own = rows.filter((row) => !by || row[by] === name);
    // Series stand side by side within a category, so that their intervals do not overlap.
    const place = {
      x,
      fy: panels,
      dx: categories ? 12 * (i - (series.length - 1) / 2) : 0,
      stroke: colour,
    };
    const key = { frameAnchor: "top-left", dx: 10 + 110 * i, dy: -16, fy: panels } as const;
    return [
      "low" in own[0] && Plot.ruleX(own, { ...place, y1: "low", y2: "high" }),
      kind === "lines" && Plot.line(own, { ...place, y }),
      Plot.dot(own, { ...place, y, symbol: colour, r: 4 }),
      by && Plot.dot(own.slice(0, 1), { ...key, stroke: colour, symbol: colour, r: 4 }),
      by &&
        Plot.text(own.slice(0, 1), {
          ...key,
          dx: key.dx + 10,
          lineAnchor: "middle",
          text: () => String(name),
        }),
    ];
  });
  return {
    x: categories ? { type: "point", domain: categories, label: null } : { nice: true },
    y: { grid: true, nice: true, label: y === "value" ? null : y, labelAnchor: "center" },
    ...(panels && {
      fy: { label: null, padding: 0.2, domain: [...new Set(rows.map((row) => row[panels]))] },
    }),
    color: { type: "categorical", range: colours },
    marks: marks.filter((mark) => typeof mark === "object"),
  };
}

const SERIES = ["accent", "orange", "good", "purple"] as const;

function drawn(rows: Rows, figure: Figure, colours: string[], look: Plot.PlotOptions): Element {
  const options = figure.kind === "heat" ? heatMap(rows, figure) : chart(rows, figure, colours);
  return plotted({
    width: 720,
    height: 440,
    marginTop: 56,
    marginLeft: 60,
    marginRight: 70,
    marginBottom: 40,
    ...options,
    ...look,
  });
}

/** The figure in a page's own colours. One with few places fits a phone, and the others scroll there. */
export function figureOnPage({ title, rows }: ResultTable, figure: Figure): Html {
  const isSmall =
    !figure.by && !figure.panels && new Set(rows.map((row) => row[figure.x])).size <= 4;
  const svg = drawn(
    rows,
    figure,
    SERIES.map((name) => `var(--${name})`),
    {
      style: { fontSize: "13px" },
      ...(isSmall && { width: 400, height: 260, marginTop: 20, marginRight: 20 }),
    },
  );
  return scrolling(
    html`<div class="${!isSmall && "wide"}" role="img" aria-label="${title}">
      ${new Html(svg.outerHTML)}
    </div>`,
    "The figure",
  );
}

/** The text of an SVG file. Plot sets all text as text, never as markup. */
export function figureOf({ title, rows }: ResultTable, figure: Figure): string {
  const style = { background: "white", color: "black", fontSize: "12px" };
  const svg = drawn(
    rows,
    figure,
    SERIES.map((name) => COLOURS[name][0]),
    { style },
  );
  const heading = svg.ownerDocument.createElementNS("http://www.w3.org/2000/svg", "text");
  Object.entries({ x: "50%", y: "20", "font-size": "14" }).forEach(([name, value]) =>
    heading.setAttribute(name, value),
  );
  heading.textContent = title;
  svg.append(heading);
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  return svg.outerHTML;
}
