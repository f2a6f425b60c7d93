/** Takes the folder of `--out`, and refuses it before any work is done if something could be lost. */
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { blame, InputError } from "../../lib/errors.ts";
import * as draft from "./draft.ts";
import { earlierRun, isFree, namesIn, PROGRESS } from "./earlier-run.ts";
import { withFiles } from "../load/files.ts";
import { lock, LOCK } from "./lock.ts";
import type { Run } from "../run.ts";
import { MANIFEST } from "./manifest.ts";

/** The options that decide whether a folder may be written. */
export interface Claim {
  readonly out?: string;
  readonly force?: boolean;
  readonly resume?: boolean;
  readonly seeds?: readonly number[];
}

/** Refuses another command's run, and the user's files where this one's results are sure to go. */
function refuseOthers(run: Run, out: string): void {
  const { manifest, listed, commands } = earlierRun(out);
  const progress = draft.progressFolder(out);
  const paused = progress === out ? [] : earlierRun(progress).commands;
  const own = run.invocation!.command;
  const other = [...commands, ...paused].find((command) => command !== own);
  if (other !== undefined)
    throw new InputError(
      `it holds a run of \`${other}\`, which \`${own}\` never replaces; choose another folder`,
    );
  const results = manifest?.results.map(({ name }) => name) ?? [MANIFEST];
  const taken = [...results, "result.json"].find(
    (name) => !PROGRESS.test(name) && !listed.includes(name) && !isFree(out, name),
  );
  if (taken !== undefined) throw draft.notOurs(taken);
}

/** Whether there is a run to resume. Refuses to go on with only some seeds if the rest would be lost. */
function canResume(out: string, { seeds, force }: Claim): boolean {
  const progress = draft.progressFolder(out);
  const saved = namesIn(progress).filter((name) => PROGRESS.test(name));
  const isLeftOut = (name: string) => {
    const seed = /^seed-(\d+)/.exec(name)?.[1];
    return seed === undefined ? seeds !== undefined : !seeds?.includes(Number(seed));
  };
  const wouldLose = progress !== out || existsSync(join(out, MANIFEST));
  if (!force && (wouldLose ? saved.some(isLeftOut) : saved.length > 0 && saved.every(isLeftOut)))
    throw new InputError("it holds another run's results; choose another, or add --force");
  return saved.length > 0;
}

/** Locks a folder and opens its draft. Returns true if the run starts afresh beside earlier files. */
function claim(run: Run, out: string, options: Claim, made?: string): boolean {
  if (out === "") throw new InputError("--out needs the name of a folder");
  return blame(out, () =>
    withFiles(() => {
      lock(run, out, made);
      if (draft.isDraftComplete(out)) draft.commitDraft(out);
      draft.discardDraft(out);
      const isResumed = options.resume && canResume(out, options);
      // A run that was killed before its first checkpoint left at most a partial file.
      const isUsed = namesIn(out).some((name) => !LOCK.test(name) && !name.endsWith(".partial"));
      if (isUsed) refuseOthers(run, out);
      if (isUsed && !isResumed && !options.force)
        throw new InputError(
          options.resume
            ? "it holds files, but no checkpoint to resume"
            : "the folder holds files already; choose another, or add --force",
        );
      draft.openDraft(out);
      return isUsed && !isResumed;
    }),
  );
}

/** Claims the folder of `--out`, if one is given. */
export function claimFolder(run: Run, options: Claim): void {
  if (options.out === undefined) run.provenance = undefined;
  else if (!run.sandbox) claim(run, options.out, options);
}

/** Claims a folder for work that can be resumed: that of `--out`, or a new one in `runs`. */
export function folderFor(run: Run, options: Claim, name: string): string {
  const { out, resume } = options;
  if (out !== undefined) {
    if (!run.sandbox && claim(run, out, options))
      blame(out, () => withFiles(() => draft.beginAgain(out)));
    return out;
  }
  if (resume) throw new InputError("--resume needs --out, the folder of the run");
  for (let number = 1; ; number++) {
    const folder = join("runs", `${name}-${number}`);
    if (existsSync(folder)) continue;
    // If two processes race, `mkdirSync` tells only one that it made the folder.
    const runs = blame("runs", () => withFiles(() => mkdirSync("runs", { recursive: true })));
    const made = blame(folder, () => withFiles(() => mkdirSync(folder, { recursive: true })));
    if (made === undefined) continue;
    claim(run, folder, options, runs ?? made);
    return folder;
  }
}
