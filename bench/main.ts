/** `npm run bench -- [SECTION...] [--json] [--reference DIR]`. docs/speed.md has the method. */
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { textTable } from "../app/text/words.ts";
import { audit } from "./audit.ts";
import { bridge } from "./bridge.ts";
import { scale, threads } from "./commands.ts";
import { comparisonHacks, comparisons } from "./comparisons.ts";
import { distill } from "./distill/run.ts";
import { continuousHacks, hacks, moreContinuousHacks, moreHacks } from "./hacks/run.ts";
import { repairs } from "./hacks/repairs.ts";
import { horizon } from "./horizon.ts";
import { kernels } from "./kernels.ts";
import { log, moreLogs } from "./logs.ts";
import { planted } from "./policy-diff.ts";
import { paper, pendulum, ppo } from "./ppo.ts";
import { replay } from "./replay.ts";
import { rules } from "./rules.ts";
import { search } from "./search.ts";
import { noisySize, size } from "./size.ts";
import { startUp } from "./start-up.ts";
import type { Row, Section } from "./section.ts";

const USUAL: Record<string, Section> = { search, rules, kernels, ppo };
const ALL: Record<string, Section> = {
  ...USUAL,
  size,
  "noisy-size": noisySize,
  pendulum,
  "start-up": startUp,
  threads,
  scale,
  horizon,
  log,
  "more-logs": moreLogs,
  replay,
  paper,
  bridge,
  distill,
  audit,
  comparisons,
  "comparison-hacks": comparisonHacks,
  hacks,
  repairs,
  planted,
  "more-hacks": moreHacks,
  "continuous-hacks": continuousHacks,
  "more-continuous-hacks": moreContinuousHacks,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: { type: "boolean" },
    reference: { type: "string", default: "../shared/reference" },
  },
});
const chosen = positionals.includes("all")
  ? Object.keys(ALL)
  : positionals.length > 0
    ? positionals
    : Object.keys(USUAL);
if (!chosen.every((name) => Object.hasOwn(ALL, name))) {
  console.error(`The sections are ${Object.keys(ALL).join(", ")}, or all.`);
  process.exit(2);
}

/** A table with a column for each row, since rows are few and their figures many. */
function asText(rows: Row[]): string {
  const show = (cell: Row[string]) =>
    typeof cell === "number"
      ? String(Number(cell.toPrecision(cell < 1000 ? 4 : 5)))
      : (cell ?? "-");
  const names = [...new Set(rows.flatMap(Object.keys))];
  return textTable(names.map((name) => [name, ...rows.map((row) => show(row[name]))])).join("\n");
}

const machine = `${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}`;
const results: Record<string, Row[]> = {};
if (!values.json) console.log(machine);
for (const name of chosen) {
  results[name] = await ALL[name](values.reference);
  if (!values.json) console.log(`\n${asText(results[name])}`);
}
if (values.json) console.log(JSON.stringify({ machine, ...results }));
