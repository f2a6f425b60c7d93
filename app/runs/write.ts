/** Writes a run's files, and reads them back. */
import * as fs from "node:fs";
import { dirname } from "node:path";
import { blame } from "../../lib/errors.ts";
import { readUnrecorded, withFiles } from "../load/files.ts";
import type { Run } from "../run.ts";

/** Writes a file whole or not at all, and makes its folder if need be. */
export function writeWhole(path: string, content: string | Uint8Array, mode = 0o666): void {
  // The folder is locked, so a fixed name is safe; and the next write removes what a kill left.
  const partial = `${path}.partial`;
  blame(path, () =>
    withFiles(() => {
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.rmSync(partial, { force: true });
      try {
        fs.writeFileSync(partial, content, { flag: "wx", mode, flush: true });
        fs.renameSync(partial, path);
      } finally {
        fs.rmSync(partial, { force: true });
      }
    }),
  );
}

/** Writes a result or a checkpoint, and records it. */
export function writeResult(run: Run, path: string, content: string | Uint8Array): void {
  if (!run.sandbox) writeWhole(path, content, run.provenance?.mode);
  run.provenance?.written.set(path, run.sandbox && Buffer.from(content));
}

/** What this run wrote, perhaps before it was stopped and resumed. */
export function readBack({ sandbox, provenance }: Run, path: string): Uint8Array {
  if (sandbox) return provenance!.written.get(path)!;
  provenance?.written.set(path, undefined);
  // No size limit applies: a replay buffer can pass it, and a run must not lose its own checkpoint.
  return withFiles(() =>
    fs.statSync(path).isFile() ? fs.readFileSync(path) : readUnrecorded(path),
  );
}
