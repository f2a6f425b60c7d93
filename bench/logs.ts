/** `whyrl rules` on logs of a million rows of ten real-valued columns, in which hardly a number repeats. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { Random } from "whyrl";
import { type Row, scratch } from "./section.ts";
import { file, timeCommand } from "./whole-command.ts";

const ROWS = 1_000_000;
const NAMES = Array.from({ length: 10 }, (_, j) => `x${j}`);

type Policy = (x: readonly number[]) => number;

const twoRules: Policy = (x) => Number((x[0] > 0.5 && x[1] < 0.3) || (x[2] > 1 && x[3] > -0.5));
const oneSum: Policy = (x) => Number(x[0] + 0.5 * x[1] - 0.7 * x[2] > 0.2);
const fourActions: Policy = (x) =>
  twoRules(x) || (x[4] > 0.7 ? 2 : x[5] < -0.4 && x[6] > 0 ? 3 : 0);

/** What sets a log apart from the usual one. */
interface Kind {
  readonly policy?: Policy;
  readonly actions?: number;
  /** The share of rows whose action is replaced by another. */
  readonly noise?: number;
  readonly episodeLength?: number;
  readonly format?: "csv" | "jsonl";
  readonly out?: boolean;
}

function logOf({
  policy = twoRules,
  actions = 2,
  noise = 0.05,
  episodeLength,
  format = "csv",
}: Kind): string {
  const random = new Random(0);
  const names = [...(episodeLength ? ["episode"] : []), ...NAMES, "action"];
  const lines = Array.from({ length: ROWS }, (_, row) => {
    const x = NAMES.map(() => random.normal());
    const slip = random.uniform() < noise ? 1 + random.integer(actions - 1) : 0;
    const cells = [
      ...(episodeLength ? [Math.floor(row / episodeLength)] : []),
      ...x.map((value) => value.toFixed(8)),
      (policy(x) + slip) % actions,
    ];
    return format === "csv"
      ? cells.join()
      : `{${cells.map((cell, j) => `"${names[j]}": ${cell}`).join(", ")}}`;
  });
  return file(`log.${format}`, format === "csv" ? [names.join(), ...lines] : lines);
}

async function timed(kinds: Readonly<Record<string, Kind>>): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [log, kind] of Object.entries(kinds)) {
    const name = logOf(kind);
    const { seconds, cpuSeconds, memory } = await timeCommand(`rules ${name}`, {
      out: kind.out ?? false,
    });
    const size = statSync(join(scratch, name)).size / 1e6;
    rows.push({ log, "file MB": size, s: seconds, "CPU s": cpuSeconds, "peak MB": memory });
  }
  return rows;
}

/** CSV with no episodes, and two actions that follow two rules in 19 rows of 20. */
export const log = (): Promise<Row[]> => timed({ usual: {} });

/** Each differs from the usual log in one way. */
export const moreLogs = (): Promise<Row[]> =>
  timed({
    "--out": { out: true },
    episodes: { episodeLength: 200 },
    "no noise": { noise: 0 },
    "JSON Lines": { format: "jsonl" },
    "a sum decides": { policy: oneSum },
    "four actions": { policy: fourActions, actions: 4 },
  });
