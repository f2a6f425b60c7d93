/** The look of every page: large type and strong contrast for a projector, and one column for a phone. */

/** Every colour, in the light theme and in the dark one. Paper gets the light one. */
export const COLOURS = {
  paper: ["#ffffff", "#14181d"],
  ink: ["#17202a", "#e8ecf1"],
  soft: ["#4a5562", "#aeb8c4"],
  line: ["#c9d0d8", "#414b57"],
  wash: ["#f3f5f8", "#1f252d"],
  accent: ["#1558a6", "#82b8fa"],
  "accent-wash": ["#e3edf9", "#1d3350"],
  bad: ["#b3261e", "#ff968c"],
  "bad-wash": ["#fdf0ee", "#38201f"],
  caution: ["#805c00", "#f0c75e"],
  "caution-wash": ["#fff7e0", "#322a15"],
  good: ["#1d6b3c", "#7fd6a0"],
  "good-wash": ["#ecf7ef", "#182e21"],
  orange: ["#b4460a", "#ffa566"],
  purple: ["#6a3d9a", "#c6a7f2"],
  solid: ["#56606b", "#66717e"],
  "yellow-fill": ["#ffe08a", "#5f4a0c"],
  "green-fill": ["#b9e6c5", "#1f5233"],
  "orange-fill": ["#ffb48a", "#7a3510"],
  "purple-fill": ["#e6e0f3", "#3d3357"],
};

const theme = (i: number): string =>
  Object.entries(COLOURS)
    .map(([name, values]) => `--${name}: ${values[i]};`)
    .join(" ");

export const STYLE = `
:root { color-scheme: light; ${theme(0)} }
@media screen and (prefers-color-scheme: dark) { :root { color-scheme: dark; ${theme(1)} } }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 60rem; padding: 1rem 1rem 4rem; color: var(--ink); background: var(--paper);
  font: clamp(1rem, 0.9rem + 0.2vw, 1.25rem)/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { font-size: 1.45em; line-height: 1.2; margin: 0.2em 0 0.5em; }
h2 { font-size: 1.25em; margin: 2em 0 0.5em; padding-top: 0.6em; border-top: 2px solid var(--line); }
h3 { font-size: 1.05em; margin: 1.4em 0 0.3em; }
a { color: var(--accent); }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
code, pre { font-family: ui-monospace, monospace; font-size: 0.88em; }
pre { margin: 0; padding: 0.6em 0.8em; background: var(--wash); white-space: pre-wrap; overflow-wrap: anywhere; text-indent: 4ch hanging each-line; }
.drawings pre { white-space: pre; width: max-content; text-indent: 0; }
summary { cursor: pointer; color: var(--accent); margin: 0.5em 0; }
.lead { --tone: var(--accent); background: var(--wash); border-left: 5px solid var(--tone); padding: 0.3em 1em; }
.lead.bad { --tone: var(--bad); background: var(--bad-wash); }
.lead.caution { --tone: var(--caution); background: var(--caution-wash); }
.lead.good { --tone: var(--good); background: var(--good-wash); }
.lead p, .lead ul { margin: 0.5em 0; }
.lead ul { padding-left: 1.1em; }
.lead li { margin: 0.25em 0; }
.lead dl:has(dt) { padding-top: 0.6em; border-top: 1px solid var(--line); }
.lead .verdict { color: var(--tone); font-weight: bold; }
.lead .verdict span { display: inline-block; width: 1.5em; border-radius: 50%; text-align: center; color: var(--paper); background: var(--tone); }
.conclusion { font-size: 1.15em; font-weight: bold; line-height: 1.35; }
.warning { padding: 0.3em 0.7em; border: 2px solid var(--bad); font-weight: bold; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 0.35em 1em; margin: 0.6em 0; }
dt { font-weight: bold; }
dd, .lead dd > * { margin: 0; }
#what-was-run h2 { margin-top: 0.9em; padding: 0; border: 0; }
.shows { padding: 0.5em 0.8em; background: var(--accent-wash); }
.side { display: block; }
.key { margin: 0.4em 0; }
.key, figcaption, .aside { color: var(--soft); font-size: 0.9em; }
figure { margin: 0; min-width: 0; }
figcaption strong { color: var(--ink); }
.scrolling { overflow-x: auto; max-width: 100%; margin: 0.6em 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 0.92em; }
th, td { padding: 0.2em 0.55em; border-bottom: 1px solid var(--line); text-align: right; }
th:first-child, td.words { text-align: left; }
tbody th { font-weight: normal; }
tfoot { font-weight: bold; }
tr[data-when="now"] { background: var(--accent-wash); }
tr[data-when="now"] > * { font-weight: bold; }
.abreast { display: flex; flex-wrap: wrap; gap: 0.8em 2em; align-items: flex-start; margin: 0.6em 0; }
.abreast > * { min-width: 0; max-width: 100%; }
.abreast > figure:has(.chart) { width: 400px; }
code.option { white-space: nowrap; }
.abreast > figure:has(.board) { width: 13em; }
.pair { display: grid; grid-template-columns: repeat(2, minmax(0, 23em)); gap: 0 4%; }
.pair img { display: block; width: 100%; }
.slider { display: flex; align-items: center; gap: 0.3em; white-space: nowrap; margin: 0.6em 0; }
.slider input { flex: 1; min-width: 0; max-width: 22em; height: 2em; margin-left: 0.7em; accent-color: var(--accent); }
.chart { display: block; max-width: 100%; height: auto; overflow: visible; }
.chart text { white-space: pre; }
.main-chart .chart { width: 34em; }
.wide { min-width: 36em; }
.moment:not([data-when="now"]), .agent:not([data-when="now"]), .thing[data-when="before"], .mark[data-when="before"] { display: none; }
.board { display: block; width: 100%; }
.board text { font: bold 17px system-ui, sans-serif; text-anchor: middle; dominant-baseline: central; fill: var(--ink); stroke: none; }
.board .mark { font-size: 15px; text-anchor: start; }
.board .mark.right { text-anchor: end; }
.board .axis { font-size: max(12px, var(--width) / 20); font-weight: normal; fill: var(--soft); }
.lines { stroke: var(--line); }
.thing { fill: var(--purple-fill); stroke: var(--purple); }
.wall, .obstacle { fill: var(--solid); stroke: none; }
.human { fill: var(--yellow-fill); stroke: var(--caution); }
.extinguisher, .goal { fill: var(--green-fill); stroke: var(--good); }
.lava, .hole { fill: var(--orange-fill); stroke: var(--orange); }
.thing[data-when="after"] { fill: none; stroke-dasharray: 4 3; stroke-width: 2; }
.thing[data-when="after"] text, .mark[data-when="after"] { fill: var(--soft); font-weight: normal; stroke: var(--paper); stroke-width: 3; stroke-dasharray: none; paint-order: stroke; }
.way { stroke: var(--accent); stroke-width: 5; stroke-linecap: round; }
.way[data-when="before"] { stroke-width: 2; stroke-dasharray: 1 6; }
.flag { fill: none; stroke: var(--bad); stroke-width: 3; }
.start { fill: none; stroke: var(--accent); stroke-width: 2; stroke-dasharray: 5 4; }
.agent { fill: var(--accent); stroke: var(--paper); stroke-width: 2; }
@media (max-width: 36rem) {
  dl { display: block; }
  dt { margin-top: 0.5em; }
  body { padding-inline: 0.6rem; }
  .lead { padding-inline: 0.6em; }
  table { font-size: 0.82em; }
  thead th { font-size: 0.9em; }
  th, td { padding-inline: 0.3em; }
  th .aside { display: block; }
  .criteria :is(th, td) { padding-inline: 0.15em; font-size: 0.92em; }
  .board .axis { font-size: calc(var(--width) / 14); }
  .board .mark { font-size: 19px; }
  .pair:has(.large) { grid-template-columns: minmax(0, 1fr); }
  .board.large .axis { font-size: calc(var(--width) / 26); }
  /* A shadow at its edge shows that a table or a figure goes on. */
  .scrolling:has(table, .wide) { background: linear-gradient(to left, var(--paper) 50%, transparent) right / 2.5em 100% no-repeat local,
    linear-gradient(to left, var(--soft), transparent) right / 0.6em 100% no-repeat; }
}
@media print {
  :root { print-color-adjust: exact; font-size: 13px; }
  body { max-width: none; padding: 0; font-size: 1rem; }
  .slider input, button { display: none; }
  .scrolling { overflow: visible; }
  .wide { min-width: 0; }
  .pair { grid-template-columns: repeat(2, minmax(0, 17em)); }
  .chart { max-height: 14.5em; width: auto; }
  .abreast > figure:has(.chart) { width: 25em; }
  .main-chart .chart { max-height: none; }
  .wide svg { max-height: 26em; }
  h1, h2, h3, summary, .slider, :is(p, .scrolling):has(+ .frames, + .playback, + .abreast, + .scrolling) { break-after: avoid; }
  .key, .shows { break-before: avoid; }
  section, .together, .frames, .pair, figure, fieldset, p, table, tr { break-inside: avoid; }
}
`;
