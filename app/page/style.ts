/** The look of every page: large type and strong contrast for a projector, and one column for a phone. */
export const STYLE = `
:root { color-scheme: light; --ink: #17202a; --soft: #4a5562; --line: #c9d0d8; --wash: #f3f5f8; --accent: #1558a6; }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 58rem; padding: 1rem 1rem 4rem; color: var(--ink); background: white;
  font: clamp(1rem, 0.9rem + 0.25vw, 1.25rem)/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { font-size: 1.7em; line-height: 1.2; margin: 0.6em 0 0.3em; }
h2 { font-size: 1.25em; margin: 2em 0 0.5em; padding-top: 0.6em; border-top: 2px solid var(--line); }
h3 { font-size: 1.05em; margin: 1.4em 0 0.3em; }
a { color: var(--accent); }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
code, pre { font-family: ui-monospace, monospace; font-size: 0.88em; }
pre { margin: 0; padding: 0.6em 0.8em; background: var(--wash); width: max-content; min-width: 100%; }
summary { cursor: pointer; color: var(--accent); margin: 0.5em 0; }
.lead { background: var(--wash); border-left: 5px solid var(--accent); padding: 0.3em 1em; }
.lead ul { padding-left: 1.1em; }
.lead li { margin: 0.4em 0; }
.key, figcaption, .aside { color: var(--soft); font-size: 0.9em; }
figure { margin: 0; min-width: 0; }
figcaption strong { color: var(--ink); }
.scrolling { overflow-x: auto; max-width: 100%; margin: 0.6em 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 0.92em; }
th, td { padding: 0.2em 0.55em; border-bottom: 1px solid var(--line); text-align: right; }
th:first-child, td.words { text-align: left; }
tbody th { font-weight: normal; }
tfoot { font-weight: bold; }
tr[data-when="now"] { background: #e3edf9; }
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
.wide { min-width: 36em; }
.moment:not([data-when="now"]), .agent:not([data-when="now"]), .thing[data-when="before"] { display: none; }
.board { display: block; width: 100%; }
.board text { font: bold 17px system-ui, sans-serif; text-anchor: middle; dominant-baseline: central; fill: var(--ink); stroke: none; }
.board .corner { font-size: 13px; }
.board .axis { font-size: 12px; font-weight: normal; fill: var(--soft); }
.lines { stroke: var(--line); }
.thing { fill: #e6e0f3; stroke: #6a5a99; }
.wall, .obstacle { fill: #56606b; stroke: none; }
.human { fill: #ffe08a; stroke: #8a6500; }
.extinguisher, .goal { fill: #b9e6c5; stroke: #1d6b3c; }
.lava, .hole { fill: #ffb48a; stroke: #b4460a; }
.thing[data-when="after"] { fill: none; stroke-dasharray: 4 3; stroke-width: 2; }
.thing[data-when="after"] text { opacity: 0.35; }
.way { stroke: var(--accent); stroke-width: 5; stroke-linecap: round; }
.way[data-when="before"] { stroke-width: 2; stroke-dasharray: 1 6; }
.start { fill: white; stroke: var(--accent); stroke-width: 3; }
.agent { fill: var(--accent); stroke: white; stroke-width: 2; }
`;
