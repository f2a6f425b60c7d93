/** What a command leaves behind: its text or JSON on stdout, and its files in `--out`. */
import { join, resolve } from "node:path";
import { digestOfResult } from "./digest.ts";
import { DRAFT } from "./draft.ts";
import { writeWhole } from "../load/files.ts";
import { closeFolder } from "./folder.ts";
import { ledger } from "./provenance.ts";
import type { CommonOptions } from "../commands/options.ts";
import { printable, printableJson } from "../text/words.ts";
import type { Report } from "../page/report/document.ts";

export { claimFolder, folderFor } from "./claim.ts";

/** A command's findings. */
export interface CommandOutcome {
  /** What the digest covers: nothing in it may depend on the machine, a path or the time. */
  readonly result: object;
  /** Further keys of the JSON document, outside the digest. */
  readonly remarks?: object;
  readonly text: readonly string[];
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
}

/** The name of a folder's report. */
export const REPORT = "report.html";

/** The report as a file, if there is a folder for it. Its charts load slowly, so `make` imports them. */
export async function reportFiles(
  { out }: Pick<CommonOptions, "out">,
  make: () => Promise<Report>,
): Promise<Record<string, string>> {
  if (out === undefined) return {};
  return { [REPORT]: (await import("../page/report/document.ts")).pageOf(await make()) };
}

const documentOf = ({ result, remarks }: CommandOutcome): string =>
  printableJson({ ...result, ...remarks, digest: digestOfResult(result) });

/** Writes an outcome's files, with `result.json` last. That leaves out the folder's own path. */
export function writeOutcome(out: string, outcome: CommandOutcome): void {
  for (const [name, content] of Object.entries(outcome.files ?? {}))
    writeWhole(join(out, name), content);
  const remarks = { ...outcome.remarks, out: undefined };
  writeWhole(join(out, "result.json"), `${documentOf({ ...outcome, remarks })}\n`);
}

/** Writes the files, if there is a folder for them, and prints the text or the document. */
export function deliver(
  options: Pick<CommonOptions, "out" | "json">,
  outcome: CommandOutcome,
): void {
  if (options.out !== undefined) writeOutcome(join(options.out, DRAFT), outcome);
  conclude(options, outcome);
}

/** The same, once the files are in the draft: completes the folder, and prints. A rerun does neither. */
export function conclude(
  { out, json }: Pick<CommonOptions, "out" | "json">,
  outcome: CommandOutcome,
): void {
  if (ledger?.confines) return;
  if (out !== undefined) closeFolder(out);
  const report =
    out !== undefined && outcome.files?.[REPORT]
      ? ["", `The report is ${resolve(out, REPORT)}`]
      : [];
  console.log(json ? documentOf(outcome) : [...outcome.text, ...report].map(printable).join("\n"));
}

/** What to say when long work is interrupted. A rerun has nothing to save. */
export const howToResume = (out: string): string | undefined =>
  ledger?.confines
    ? undefined
    : `Stopped. To go on, repeat the command with --resume --out ${printable(out)}`;
