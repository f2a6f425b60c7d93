/** Tells the files that whyrl wrote in a folder from the user's own. */
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../../lib/errors.ts";
import { withFiles } from "../load/files.ts";
import { digestIn, type Manifest, readManifest } from "./manifest.ts";
import { parseChecksummed } from "./checksummed.ts";

/** What `read` gives, or nothing if the input is bad. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return withFiles(read);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Whether a file of this name could be made with nothing in its way, not even a link. */
export function isFree(folder: string, name: string): boolean {
  const entry = (part: string) => ifReadable(() => lstatSync(join(folder, part)));
  const parent = dirname(name);
  return (
    !entry(name) && (parent === "." || (entry(parent)?.isDirectory() ?? isFree(folder, parent)))
  );
}

/** The names in a folder, with those inside the folders that long runs make. */
export const namesIn = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() && /^(seed-\d+|jobs)$/.test(entry.name)
      ? readdirSync(join(folder, entry.name)).map((name) => `${entry.name}/${name}`)
      : [entry.name],
  );

/** The names under which long runs save their progress. */
export const PROGRESS = /^((seed-\d+\/)?checkpoint|jobs\/.*)\.safetensors$/;
const SEED_RESULT =
  /^(seed-\d+)\/((policy|reward)\.safetensors|curve\.jsonl|report\.html|result\.json)$/;

/** What earlier runs have left in a folder. */
export interface EarlierRun {
  readonly manifest?: Manifest;
  /** The manifest's files that still match their digests. */
  readonly listed: readonly string[];
  /** Checkpoints that no manifest lists, and the results of a stopped run's finished seeds. */
  readonly unfinished: readonly string[];
  /** The commands that wrote those files. */
  readonly commands: readonly string[];
}

export function earlierRun(folder: string): EarlierRun {
  const manifest = ifReadable(() => readManifest(folder));
  const listed = [...(manifest?.inputs ?? []), ...(manifest?.results ?? [])]
    .filter(({ name, sha256 }) => ifReadable(() => digestIn(folder, name)) === sha256)
    .map(({ name }) => name);
  const names = namesIn(folder).filter((name) => !listed.includes(name));
  const commands = manifest && listed.length > 0 ? [manifest.command] : [];
  // A checkpoint holds its own digest, and says which learner made it.
  const saved = names.filter((name) => {
    const path = join(folder, name);
    if (!PROGRESS.test(name) || !lstatSync(path).isFile()) return false;
    const content = ifReadable(() => parseChecksummed(readFileSync(path)));
    const { algorithm } = (content?.recipe ?? {}) as { algorithm?: string };
    return content && commands.push(algorithm ? `train ${algorithm}` : "experiment");
  });
  const isSeedResult = (name: string) =>
    !manifest && saved.includes(`${SEED_RESULT.exec(name)?.[1]}/checkpoint.safetensors`);
  return { manifest, listed, unfinished: [...saved, ...names.filter(isSeedResult)], commands };
}
