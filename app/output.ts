/** What a command leaves behind: its text or JSON on stdout, and its files in `--out`. */
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { blame, InputError } from "../lib/errors.ts";
import { digestOfResult } from "./digest.ts";
import { withFiles, writeWhole } from "./files.ts";
import { closeFolder, refuseOtherRun } from "./folder.ts";
import { hold } from "./hold.ts";
import { closeLedger, ledger } from "./ledger.ts";
import type { CommonOptions } from "./options.ts";
import { printable, printableJson } from "./words.ts";
import type { Report } from "./report/document.ts";

/** Refuses, before any work is done, a folder in which something could be overwritten. */
export function claimFolder({ out, force }: Pick<CommonOptions, "out" | "force">): void {
  if (out === undefined) return closeLedger();
  if (ledger?.confines) return;
  if (out === "") throw new InputError("--out needs the name of a folder");
  blame(out, () => {
    if (hold(out).length > 0 && !force) {
      throw new InputError("the folder holds files already; choose another, or add --force");
    }
  });
}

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
  return { [REPORT]: (await import("./report/document.ts")).pageOf(await make()) };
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
  if (options.out !== undefined) writeOutcome(options.out, outcome);
  conclude(options, outcome);
}

/** The same, once the files are written: adds the manifest, and prints. A rerun does neither. */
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

/** The folder of long work: the one to resume, a free one that is given, or a new one in `runs`. */
export function folderFor(
  { out, force, resume }: CommonOptions & { readonly resume?: boolean },
  name: string,
): string {
  if (out !== undefined) {
    claimFolder({ out, force: force ?? resume });
    if (resume && !force) refuseOtherRun(out);
    return out;
  }
  if (resume) throw new InputError("--resume needs --out, the folder of the run");
  for (let number = 1; ; number++) {
    const folder = join("runs", `${name}-${number}`);
    if (existsSync(folder)) continue;
    // Of two that try at once, only one is told that it made the folder.
    const runs = blame("runs", () => withFiles(() => mkdirSync("runs", { recursive: true })));
    const made = blame(folder, () => withFiles(() => mkdirSync(folder, { recursive: true })));
    if (made === undefined) continue;
    blame(folder, () => hold(folder, runs ?? made));
    return folder;
  }
}

/** What to say when long work is interrupted. A rerun has nothing to save. */
export const howToResume = (out: string): string | undefined =>
  ledger?.confines
    ? undefined
    : `Stopped. To go on, repeat the command with --resume --out ${printable(out)}`;
