/** Charts, by Observable Plot. Series differ in shape and dash as well as in colour. */
import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { range } from "../../lib/numbers.ts";
import { digits } from "../text/words.ts";
import { timing } from "./frames.ts";
import { Html, html } from "./html.ts";

/** A plot as an SVG element. Plot sets all text as text, never as markup. */
export function plotted(options: Plot.PlotOptions): Element {
  const { document } = parseHTML("<html></html>");
  return Plot.plot({ ...options, document });
}

/** As much as a phone can show with readable labels. */
const WIDTH = 400;

function chart(label: string, options: Plot.PlotOptions): Html {
  const svg = plotted({ width: WIDTH, height: 230, ...options, style: { fontSize: "13px" } });
  // The page has its own rules for charts, and names each as one picture.
  svg.querySelector("style")?.remove();
  svg.setAttribute("class", "chart");
  return html`<div role="img" aria-label="${label}">${new Html(svg.outerHTML)}</div>`;
}

/** Named lists of [x, y]. */
export type Series = readonly (readonly [
  name: string,
  points: readonly (readonly [number, number])[],
])[];

/** Series take these in turn. */
const LOOKS = [
  { stroke: "var(--accent)", symbol: "circle", strokeDasharray: undefined },
  { stroke: "var(--orange)", symbol: "square", strokeDasharray: "6,4" },
  { stroke: "var(--good)", symbol: "triangle", strokeDasharray: "2,3" },
  { stroke: "var(--purple)", symbol: "diamond", strokeDasharray: "9,3,2,3" },
  { stroke: "var(--caution)", symbol: "star", strokeDasharray: "12,4" },
] as const;

/** Longer series are thinned to about this many points, and those of more than a few get no dots. */
const POINTS = { most: 400, dotted: 30 };

/** A chart's axes, by their labels, and what else it shows. */
export interface LineOptions {
  readonly x: string;
  readonly y: string;
  /** Values to compare with, such as the return of random play. */
  readonly levels?: readonly (readonly [name: string, value: number])[];
  /** Whether it is the page's main chart. */
  readonly wide?: boolean;
  /** Values of x to point out. */
  readonly flagged?: readonly number[];
  /** For a chart under a slider: that one's steps, and where they start. A line then follows it. */
  readonly steps?: number;
  readonly start?: number;
}

/** The room for one name in a key. */
const KEY = { row: 18, letter: 8, symbol: 28 };

/** A line at each step, of which the style shows the slider's. */
const cursor = (start: number, steps: number) =>
  Plot.ruleX(range(steps + 1), {
    x: (t: number) => start + t,
    stroke: "var(--soft)",
    strokeOpacity: 0.45,
    strokeWidth: 4,
    render(index, scales, values, dimensions, context, next) {
      const lines = next!(index, scales, values, dimensions, context)!;
      lines.querySelectorAll("line").forEach((line, t) => {
        const attributes = { class: "moment cursor", ...timing(t, t, steps) };
        for (const [name, value] of Object.entries(attributes)) line.setAttribute(name, `${value}`);
      });
      return lines;
    },
  });

/** Series against one axis, with a key if there are several. */
export function lineChart(
  series: Series,
  { levels = [], flagged = [], wide, steps, start = 0, ...axes }: LineOptions,
): Html {
  const room = KEY.symbol + KEY.letter * Math.max(...series.map(([name]) => name.length));
  const columns = Math.max(1, Math.floor((WIDTH - 60) / room));
  const rows = series.length > 1 ? Math.ceil(series.length / columns) : 0;
  const marks = series.flatMap(([name, all], i) => {
    const every = Math.ceil(all.length / POINTS.most);
    const points = all.filter(
      ([, y], j) => Number.isFinite(y) && (j % every === 0 || j === all.length - 1),
    );
    const { stroke, symbol, strokeDasharray } = LOOKS[i % LOOKS.length];
    const dots = all.length <= POINTS.dotted ? points : points.slice(-1);
    const key = {
      frameAnchor: "top-left",
      dx: 6 + room * (i % columns),
      dy: 4 - KEY.row * (rows - Math.floor(i / columns)),
    } as const;
    return [
      Plot.line(points, { stroke, strokeDasharray, strokeWidth: 2 }),
      Plot.dot(dots, { stroke, symbol, r: 4, strokeWidth: 2 }),
      series.length > 1
        ? [
            Plot.dot([0], { ...key, stroke, symbol, r: 4, strokeWidth: 2 }),
            Plot.text([name], { ...key, dx: key.dx + 10, lineAnchor: "middle" }),
          ]
        : [],
    ];
  });
  const last = Math.max(...series.map(([, points]) => points.at(-1)?.[0] ?? 0));
  const first = Math.min(
    steps === undefined ? Infinity : start,
    ...series.map(([, points]) => points.at(0)?.[0] ?? 0),
  );
  const plot = chart(`${axes.y}, by ${axes.x}`, {
    height: 212 + KEY.row * Math.max(1, rows),
    marginTop: 28 + KEY.row * rows,
    marginLeft: 56,
    marginBottom: 38,
    x: {
      label: axes.x,
      labelArrow: false,
      ticks: Math.min(5, last - first),
      tickFormat: last < 1000 ? "d" : "~s",
    },
    y: { label: axes.y, labelArrow: false, grid: true, nice: true, ticks: 5, tickFormat: ".6~g" },
    marks: [
      flagged.length > 0 ? Plot.ruleX(flagged, { className: "flag", strokeOpacity: 0.5 }) : [],
      Plot.ruleY(levels, { y: "1", strokeDasharray: "3,3", stroke: "var(--soft)" }),
      steps === undefined ? [] : cursor(start, steps),
      marks,
      Plot.text(levels, {
        y: "1",
        text: "0",
        frameAnchor: "right",
        dy: -9,
        fill: "var(--ink)",
        stroke: "var(--paper)",
      }),
    ],
  });
  return wide ? html`<div class="main-chart">${plot}</div>` : plot;
}

const SHADES = 20;

/** The shades of a heat map, above the numbers that they stand for. */
function scaleOf(low: number, high: number, width: number): Html {
  const at = (i: number) => low + ((high - low) * i) / SHADES;
  return chart(`The scale, from ${digits(low)} to ${digits(high)}`, {
    width,
    height: 46,
    marginTop: 8,
    marginBottom: 24,
    marginLeft: 30,
    marginRight: 24,
    x: { label: null, ticks: [low, at(SHADES / 2), high], tickFormat: digits },
    color: { scheme: "blues" },
    marks: [Plot.barX(range(SHADES), { x1: at, x2: (i: number) => at(i + 1), fill: at })],
  });
}

/** A shade for each cell, which darkens with its number, and a scale. A null cell stays blank. */
export function heatMap(rows: readonly (readonly (number | null)[])[], label: string): Html {
  const cells = rows.flatMap((row, y) =>
    row.flatMap((value, x) => (value === null ? [] : [{ x, y, value }])),
  );
  const values = Float64Array.from(cells, ({ value }) => value).sort();
  const [low, high] = [values[0], values[values.length - 1]];
  const [height, width] = [
    new Set(cells.map(({ y }) => y)).size,
    new Set(cells.map(({ x }) => x)).size,
  ];
  const side = Math.min(60, 370 / width);
  const text = {
    x: "x",
    y: "y",
    text: ({ value }: { value: number }) => digits(value),
    fill: ({ value }: { value: number }) => (value > low + 0.7 * (high - low) ? "white" : "black"),
  };
  // Where cells are small, only some are numbered.
  const every = Math.ceil(22 / side);
  const tickFormat = (place: number) => (place % every === 0 ? `${place}` : "");
  const map = chart(label, {
    width: 30 + side * width,
    height: 30 + side * height,
    margin: 0,
    marginTop: 30,
    marginLeft: 30,
    x: { axis: "top", label: null, tickSize: 0, tickFormat },
    y: { label: null, tickSize: 0, tickFormat },
    color: { scheme: "blues" },
    marks: [
      Plot.cell(cells, { x: "x", y: "y", fill: "value", stroke: "var(--line)" }),
      side >= 44 ? Plot.text(cells, text) : [],
    ],
  });
  const scale =
    high > low
      ? scaleOf(low, high, Math.max(200, 30 + side * width))
      : html`<p>Every cell has ${digits(low)}.</p>`;
  return html`${map}${cells.length > 0 && scale}`;
}

/** A bar for each name. */
export const barChart = (
  bars: readonly (readonly [name: string, value: number])[],
  axis: string,
): Html =>
  chart(axis, {
    height: 44 + 26 * bars.length,
    marginLeft: 230,
    marginBottom: 38,
    x: { label: axis, labelArrow: false, ticks: 4, tickFormat: ".6~g" },
    y: { label: null, domain: bars.map(([name]) => name), tickSize: 0 },
    marks: [
      Plot.axisY({ lineWidth: 17, textOverflow: "ellipsis", tickSize: 0 }),
      Plot.barX(bars, { y: "0", x: "1", fill: LOOKS[0].stroke }),
    ],
  });
