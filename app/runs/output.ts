/** What a command leaves behind: its text or JSON on stdout, and its files in `--out`. */
import { join, resolve } from "node:path";
import { digestOfResult } from "./digest.ts";
import { DRAFT } from "./draft.ts";
import { closeFolder } from "./folder.ts";
import type { Run } from "../run.ts";
import type { Trained } from "../text/training.ts";
import { printable, printableJson } from "../text/words.ts";
import type { Report } from "../page/report/document.ts";
import type { Used } from "../page/report/what-was-run.ts";
import { writeResult } from "./write.ts";

export { claimFolder, folderFor } from "./claim.ts";

/** A command's findings. */
export interface CommandOutcome {
  /** What the digest covers: nothing in it may depend on the machine, a path or the time. */
  readonly result: object;
  /** Further keys of the JSON document, outside the digest. */
  readonly remarks?: object;
  readonly text: readonly string[];
  /** For the report of several seeds: the source of a training run's world, its model files, and the run. */
  readonly trainedOn?: Omit<Used, "world"> & { readonly source: string };
  readonly trained?: Trained;
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
}

interface OutputOptions {
  readonly out?: string;
  readonly json?: boolean;
}

/** The name of a folder's report. */
export const REPORT = "report.html";

/** The report as a file, if there is a folder for it. Its charts load slowly, so `make` imports them. */
export async function reportFiles(
  run: Run,
  { out }: OutputOptions,
  used: Used,
  make: () => Promise<Report>,
): Promise<Record<string, string>> {
  if (out === undefined) return {};
  return { [REPORT]: (await import("../page/report/document.ts")).pageOf(await make(), run, used) };
}

const documentOf = ({ result, remarks }: CommandOutcome): string =>
  printableJson({ ...result, ...remarks, digest: digestOfResult(result) });

/** Writes an outcome's files, with `result.json` last. That leaves out the folder's own path. */
export function writeOutcome(run: Run, out: string, outcome: CommandOutcome): void {
  for (const [name, content] of Object.entries(outcome.files ?? {}))
    writeResult(run, join(out, name), content);
  const remarks = { ...outcome.remarks, out: undefined };
  writeResult(run, join(out, "result.json"), `${documentOf({ ...outcome, remarks })}\n`);
}

/** Writes an outcome into a claimed folder, and completes that. */
export function saveOutcome(run: Run, out: string, outcome: CommandOutcome): void {
  writeOutcome(run, join(out, DRAFT), outcome);
  if (!run.sandbox) closeFolder(run, out);
}

/** Writes the files, if there is a folder for them, and prints the text or the document. */
export function deliver(run: Run, options: OutputOptions, outcome: CommandOutcome): void {
  if (options.out !== undefined) saveOutcome(run, options.out, outcome);
  if (!run.sandbox) print(options, outcome);
}

/** Prints the text or the document. */
export function print({ out, json }: OutputOptions, outcome: CommandOutcome): void {
  const report =
    out !== undefined && outcome.files?.[REPORT]
      ? ["", `The report is ${resolve(out, REPORT)}`]
      : [];
  console.log(json ? documentOf(outcome) : [...outcome.text, ...report].map(printable).join("\n"));
}

/** What to say when long work is interrupted. A rerun has nothing to save. */
export const howToResume = (run: Run, out: string): string | undefined =>
  run.sandbox
    ? undefined
    : `Stopped. To go on, repeat the command with --resume --out ${printable(out)}`;

/** Says why a check has neither passed nor failed. */
export function leaveUndecided(run: Run, why: string): void {
  console.error(printable(`whyrl: ${why}`));
  run.exitCode = 3;
}
