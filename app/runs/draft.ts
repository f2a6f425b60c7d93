/** New results are written beside a folder's old ones, and take their place only once complete. */
import * as fs from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { blame, InputError } from "../../lib/errors.ts";
import { withFiles } from "../load/files.ts";
import { MANIFEST, readManifest } from "./manifest.ts";
import { earlierRun, isFree } from "./earlier-run.ts";

/** Holds the new results. They are complete once it has a manifest. */
export const DRAFT = ".whyrl-draft";
/** Holds the checkpoints of a long run that is to replace another. */
export const UNFINISHED = ".whyrl-unfinished";

/** Where a long run keeps its checkpoints. */
export const progressFolder = (out: string): string =>
  fs.existsSync(join(out, UNFINISHED)) ? join(out, UNFINISHED) : out;

/** The name that a file of this run will have in the finished folder. */
export const nameIn = (out: string, path: string): string =>
  relative(out, path)
    .split(sep)
    .filter((part) => part !== DRAFT && part !== UNFINISHED)
    .join("/");

const remove = (path: string) => fs.rmSync(path, { recursive: true, force: true });

/** Removes a folder and its parents, up to `last`, while they are empty. */
export function prune(folder: string, last: string): void {
  for (let at = resolve(folder); at.startsWith(resolve(last)); at = dirname(at)) {
    if (!fs.existsSync(at) || fs.readdirSync(at).length > 0) return;
    fs.rmdirSync(at);
  }
}

/** Makes the draft. It is private, since its files get their permissions only at the end. */
export function openDraft(out: string): void {
  fs.mkdirSync(join(out, DRAFT), { mode: 0o700 });
}

/** Makes an empty folder for a new run's checkpoints. A paused run's are restored if it saves none. */
export function beginAgain(out: string): void {
  if (progressFolder(out) !== out) fs.renameSync(join(out, UNFINISHED), join(out, DRAFT, "paused"));
  fs.mkdirSync(join(out, UNFINISHED), { mode: 0o700 });
}

/** Whether a run was killed with its results complete, but not yet in their place. */
export const isDraftComplete = (out: string): boolean => fs.existsSync(join(out, DRAFT, MANIFEST));

/** Removes incomplete results. Checkpoints stay. */
export function discardDraft(out: string): void {
  if (isDraftComplete(out)) return;
  const [unfinished, paused] = [join(out, UNFINISHED), join(out, DRAFT, "paused")];
  prune(unfinished, unfinished);
  if (fs.existsSync(paused) && !fs.existsSync(unfinished)) fs.renameSync(paused, unfinished);
  remove(join(out, DRAFT));
}

/** The refusal to replace a file. */
export const notOurs = (name: string): InputError =>
  new InputError(
    `${name} is your own file, or you have changed it, and whyrl never replaces those; move it away, or choose another folder`,
  );

/**
 * Moves a complete draft into place, and removes the rest of the earlier run but for the `kept`
 * paths. The manifest moves last, so that after a kill the next command can finish this.
 */
export function commitDraft(out: string, kept: readonly string[] = []): void {
  const { inputs, results } = readManifest(join(out, DRAFT));
  const names = [...inputs, ...results].map(({ name }) => name);
  const { listed, unfinished } = earlierRun(out);
  const moves = names.flatMap((name) => {
    const from = [DRAFT, UNFINISHED].map((part) => join(out, part, name)).find(fs.existsSync);
    return from ? [{ name, from }] : [];
  });
  const earlier = new Set([...listed, ...unfinished]);
  const taken = moves.find(({ name }) => !earlier.has(name) && !isFree(out, name));
  if (taken) {
    fs.rmSync(join(out, DRAFT, MANIFEST));
    throw notOurs(taken.name);
  }
  for (const name of progressFolder(out) === out ? listed : earlier) {
    if (names.includes(name) || kept.includes(resolve(out, name))) continue;
    fs.rmSync(join(out, name));
    if (name.includes("/")) prune(join(out, dirname(name)), join(out, name.split("/")[0]));
  }
  for (const { name, from } of moves) move(from, join(out, name));
  remove(join(out, UNFINISHED));
  move(join(out, DRAFT, MANIFEST), join(out, MANIFEST));
  remove(join(out, DRAFT));
}

/** A file that the user has made private stays so when it is replaced. */
function move(from: string, to: string): void {
  blame(basename(to), () =>
    withFiles(() => {
      fs.mkdirSync(dirname(to), { recursive: true });
      if (fs.existsSync(to))
        fs.chmodSync(from, fs.statSync(from).mode & (fs.statSync(to).mode | 0o700));
      fs.renameSync(from, to);
    }),
  );
}
