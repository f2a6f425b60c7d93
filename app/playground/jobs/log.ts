/** The jobs of the view of a user's log. They call what `whyrl rules FILE` calls. */
import Papa from "papaparse";
import { lava } from "../../../env/lava/index.ts";
import { playSteps } from "../../../eval/played.ts";
import { type LogSummary, summariseLog } from "../../../eval/summary/log.ts";
import type { Progress, Work } from "../../../lib/contracts.ts";
import { policyOf } from "../../../nn/model.ts";
import { type LogFileOptions, readLogs } from "../../../eval/logs/parse/read.ts";
import { shipped } from "../models.ts";

/** A file's name and content, with the command's options. */
export interface GivenLog {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly options: LogFileOptions;
}

/** Rules for a log. The first report names its columns, so that a refusal can be answered. */
export function* rulesForLog({
  name,
  bytes,
  options,
}: GivenLog): Work<LogSummary, Progress & { columns?: string[] }> {
  const { logs, roles } = readLogs(name, () => bytes, options);
  yield { done: 0, total: 1, columns: logs.log.table.columns.map((column) => column.name) };
  return yield* summariseLog(logs, roles);
}

/** A CSV file of the half-trained agent's decisions in 300 episodes. */
export function* sampleLog(): Work<string> {
  const policy = policyOf(shipped("lava-half-trained"), lava);
  const { steps } = yield* playSteps(lava, policy, { count: 300, seed: 0 });
  const rows = steps
    .filter(({ repeats }) => !repeats)
    .map(({ episode, features, action }) => ({ episode, ...features, action }));
  return `${Papa.unparse(rows, { newline: "\n" })}\n`;
}
