/** Work in progress on disk: plain data in a checkpoint, with a digest that shows any damage. */
import * as v from "valibot";
import { blame, InputError } from "../../lib/errors.ts";
import { check } from "../../lib/schema.ts";
import { readCheckpoint, writeCheckpoint } from "../../nn/checkpoint.ts";
import { digestOf } from "./digest.ts";
import { readBack, writeResult } from "./write.ts";
import type { Run } from "../run.ts";

/** The name of a training run's checkpoint. */
export const CHECKPOINT = "checkpoint.safetensors";

/** The run's JSON ends the file, and the digest ends the JSON: 64 digits, a quote and a brace. */
const digestPlace = ({ length }: Uint8Array): number => length - 66;

/** Stores plain data, whole or not at all, with the SHA-256 of all the bytes before that digest. */
export function saveChecksummed(run: Run, path: string, content: object): void {
  const bytes = writeCheckpoint({ ...content, digest: "0".repeat(64) });
  const at = digestPlace(bytes);
  bytes.set(Buffer.from(digestOf(bytes.subarray(0, at))), at);
  writeResult(run, path, bytes);
}

/** The data in such a file's bytes. */
export function parseChecksummed(bytes: Uint8Array): Record<string, unknown> {
  const { digest, ...content } = check(v.record(v.string(), v.unknown()), readCheckpoint(bytes));
  if (digest !== digestOf(bytes.subarray(0, digestPlace(bytes))))
    throw new InputError("the checkpoint is damaged");
  return content;
}

/** What `saveChecksummed` stored. If a run configuration is given, the stored one must be the same. */
export function loadChecksummed(
  run: Run,
  path: string,
  configuration: object = {},
): Record<string, unknown> {
  return blame(path, () => {
    const content = parseChecksummed(readBack(run, path));
    // The file format calls the run configuration `recipe`.
    const stored = (content.recipe ?? {}) as Record<string, unknown>;
    for (const [name, value] of Object.entries(configuration)) {
      const [was, is] = [stored[name], value].map((part) => JSON.stringify(part) ?? "none");
      if (was !== is)
        throw new InputError(`that run has ${name} ${was}, but this command has ${is}`);
    }
    return content;
  });
}
