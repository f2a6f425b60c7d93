/** What the playground adds to the look of every page. */
export const PLAYGROUND_STYLE = `
body { max-width: 76rem; padding-top: 0.5rem; }
[hidden] { display: none !important; }
nav { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 0.2em; border-bottom: 2px solid var(--line); }
nav > * { padding: 0.45em 0.6em; }
nav strong { padding-left: 0; }
nav [aria-current] { background: var(--ink); color: var(--paper); text-decoration: none; border-radius: 5px 5px 0 0; }
h1 { margin: 0.5em 0 0.3em; }
h2 { font-size: 1.1em; margin: 1.1em 0 0.4em; padding: 0; border: 0; }
.lesson { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(17em, 100%), 1fr)); gap: 0.4em 1.6em; margin: 0.4em 0 0.7em; padding-bottom: 0.7em; border-bottom: 1px solid var(--line); font-size: 0.88em; line-height: 1.35; }
.lesson dt { margin: 0; color: var(--accent); }
.command { display: flex; flex-wrap: wrap; align-items: center; gap: 0.4em 0.6em; margin: 0.6em 0; }
.command code { flex-basis: 100%; min-width: 0; padding: 0.5em 0.8em; background: var(--wash); overflow-wrap: anywhere; user-select: all; }
.command code span { display: inline-block; white-space: pre-wrap; }
button, select, input, textarea { font: inherit; color: inherit; max-width: 100%; accent-color: var(--accent); }
button, select, textarea, input[type="number"], input[type="text"] { min-height: 2.4em; padding: 0.3em 0.7em; background: var(--paper); border: 1.5px solid var(--soft); border-radius: 5px; }
button { cursor: pointer; background: var(--wash); }
button[aria-disabled="true"] { cursor: default; border-style: dashed; opacity: 0.55; }
input[type="number"] { width: 4.5em; }
textarea { width: 100%; font-family: ui-monospace, monospace; font-size: 0.88em; }
fieldset { min-width: 0; margin: 0; padding: 0; border: 0; }
progress { width: 100%; accent-color: var(--accent); }
.waiting { display: block; height: 0.6em; }
.waiting:not([value]) { visibility: hidden; }
.controls { display: flex; flex-wrap: wrap; align-items: center; gap: 0.5em 0.7em; margin: 0.6em 0; }
.controls > label { max-width: 100%; }
.columns { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0 2.5em; }
@media (min-width: 56rem) { .columns { grid-template-columns: minmax(0, 1fr) minmax(0, 2fr); } }
.dial { display: grid; grid-template-columns: 1fr auto; column-gap: 0.6em; font-variant-numeric: tabular-nums; }
.dial input { grid-column: 1 / -1; width: 100%; height: 1.6em; margin: 0; }
.complaint:not(:empty) { margin: 0.6em 0; padding: 0.4em 0.8em; border: 2px solid var(--bad); border-left-width: 8px; font-weight: bold; }
.complaint:empty { margin: 0; }
.controls > .complaint { order: 1; flex-basis: 100%; }
.controls > .complaint:empty { position: absolute; }
[aria-busy="true"] { opacity: 0.5; }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
`;
