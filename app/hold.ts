/** Keeps two commands from writing into one folder at once. */
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError } from "../lib/errors.ts";
import { withFiles } from "./files.ts";

/** The folder that this process holds, and the outermost one that it made on the way. */
let held: { folder: string; made?: string } | undefined;

const lockOf = (pid: number | string) => `.running-${pid}`;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/**
 * Takes a folder for this process, and gives the names in it. Each claimant leaves its mark before
 * it looks for others, so two can never both go on.
 */
export function hold(folder: string, made?: string): string[] {
  return withFiles(() => {
    made ??= mkdirSync(resolve(folder), { recursive: true });
    writeFileSync(join(folder, lockOf(process.pid)), "");
    held = { folder, made };
    const names = readdirSync(folder);
    const pids = names.flatMap((name) => /^\.running-([1-9]\d*)$/.exec(name)?.[1] ?? []);
    for (const pid of pids.filter((pid) => Number(pid) !== process.pid)) {
      if (isAlive(Number(pid)))
        throw new InputError(`process ${pid} is writing there; if not, delete ${lockOf(pid)}`);
      rmSync(join(folder, lockOf(pid)), { force: true });
    }
    return names.filter((name) => !pids.map(lockOf).includes(name));
  });
}

/** Removes a folder and those around it, up to `last`, while they are empty. */
export function prune(folder: string, last: string): void {
  for (let at = resolve(folder); at.startsWith(resolve(last)); at = dirname(at)) {
    if (!existsSync(at) || readdirSync(at).length > 0) return;
    rmdirSync(at);
  }
}

/** Gives the folder up. A command that wrote nothing leaves none behind. */
export function release(): void {
  if (held) rmSync(join(held.folder, lockOf(process.pid)), { force: true });
  if (held?.made) prune(held.folder, held.made);
  held = undefined;
}
