/** Keeps two commands from writing into one folder at once. */
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../lib/errors.ts";
import { discardDraft, prune } from "./draft.ts";

/** The folder that this process holds, and the outermost one that it made on the way. */
let held: { folder: string; made?: string } | undefined;

/** The name of a process's mark. */
export const LOCK = /^\.running-([1-9]\d*)$/;
const lockOf = (pid: number | string) => `.running-${pid}`;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/**
 * Takes a folder for this process. Each claimant leaves its mark before it looks for others, so two
 * can never both go on.
 */
export function hold(folder: string, made?: string): void {
  made ??= mkdirSync(resolve(folder), { recursive: true });
  writeFileSync(join(folder, lockOf(process.pid)), "");
  const pids = readdirSync(folder).flatMap((name) => LOCK.exec(name)?.[1] ?? []);
  for (const pid of pids.map(Number).filter((pid) => pid !== process.pid)) {
    const isWriting = isAlive(pid);
    rmSync(join(folder, lockOf(isWriting ? process.pid : pid)), { force: true });
    if (isWriting)
      throw new InputError(`process ${pid} is writing there; if not, delete ${lockOf(pid)}`);
  }
  held = { folder, made };
}

/** Gives the folder up. A command that wrote nothing leaves none behind. */
export function release(): void {
  if (!held) return;
  const { folder, made } = held;
  held = undefined;
  discardDraft(folder);
  rmSync(join(folder, lockOf(process.pid)), { force: true });
  if (made) prune(folder, made);
}
