/** Keeps two commands from writing into one folder at once. */
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../lib/errors.ts";
import { discardDraft, prune } from "./draft.ts";
import type { Run } from "../run.ts";

/** The name of a process's lock file. It holds the process's id, so that a kill leaves no stale lock. */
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
 * Locks a folder. Each process writes its own lock file before it looks for others, so two can
 * never both go on. `made` is the outermost folder that was made on the way to it.
 */
export function lock(run: Run, folder: string, made?: string): void {
  made ??= mkdirSync(resolve(folder), { recursive: true });
  writeFileSync(join(folder, lockOf(process.pid)), "");
  const pids = readdirSync(folder).flatMap((name) => LOCK.exec(name)?.[1] ?? []);
  for (const pid of pids.map(Number).filter((pid) => pid !== process.pid)) {
    const isWriting = isAlive(pid);
    rmSync(join(folder, lockOf(isWriting ? process.pid : pid)), { force: true });
    if (isWriting)
      throw new InputError(`process ${pid} is writing there; if not, delete ${lockOf(pid)}`);
  }
  // A command that wrote nothing leaves no folder behind.
  run.unlock = () => {
    run.unlock = undefined;
    discardDraft(folder);
    rmSync(join(folder, lockOf(process.pid)), { force: true });
    if (made) prune(folder, made);
  };
}
