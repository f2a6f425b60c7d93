/** The rule learner on the reference tables, beside AIX360's recorded results. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as whyrl from "whyrl";
import { median, type Row, seconds } from "./section.ts";
import { trainingRows } from "./tables.ts";

interface Recorded {
  readonly file: string;
  readonly objective: number;
  readonly fitCpuSeconds: number;
  readonly fitCpuSecondsRepeat?: number;
}

export function rules(reference: string): Row[] {
  const folder = join(reference, "tables");
  if (!existsSync(folder)) return [{ skipped: `${folder} is absent` }];
  const text = (name: string) => readFileSync(join(folder, name), "utf8");
  const { datasets } = JSON.parse(text("aix360.json")) as { datasets: Record<string, Recorded> };
  const total = { ours: 0, theirs: 0 };
  const timesOf = (ours: number, theirs: number) => ({
    seconds: ours,
    "AIX360 seconds": theirs,
    "times as quick": theirs / ours,
  });

  const rows = Object.entries(datasets).map(([name, recorded]) => {
    const { table, labels } = trainingRows(text(recorded.file));
    let fit!: whyrl.Fit;
    // Ours includes making the conditions. Theirs does not, and is the quicker of two runs.
    const once = () =>
      (fit = whyrl.finish(whyrl.fitRules(table, labels, { thresholds: "deciles" })));
    const ours = median([once, once, once].map(seconds));
    const theirs = Math.min(recorded.fitCpuSeconds, recorded.fitCpuSecondsRepeat ?? Infinity);
    total.ours += ours;
    total.theirs += theirs;
    return {
      table: name,
      objective: fit.objective,
      "lower bound": fit.lowerBound,
      "share proven": fit.lowerBound / fit.objective,
      "AIX360 objective": recorded.objective,
      ...timesOf(ours, theirs),
    };
  });
  return [...rows, { table: "sum", ...timesOf(total.ours, total.theirs) }];
}
