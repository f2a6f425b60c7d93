/** A folder's manifest.json: the command that made it, and the digest of each of its files. */
import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { join, normalize, sep } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import * as v from "valibot";
import { blame, FailedCheck, InputError } from "../../lib/errors.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import { chunksOf, MOST_JSON, parseLimited, readUnrecorded, withFiles } from "../load/files.ts";

/** The `command` of a folder that a program wrote with `writeRun`. */
export const FROM_LIBRARY = "library";

export const MANIFEST = "manifest.json";
const FORMAT = "whyrl.manifest";
const VERSION = 1;

const isInside = (name: string): boolean =>
  name.split(/[/\\]/).every((part) => !/^\.{0,2}$|\0/.test(part));

const files = v.array(
  v.strictObject({
    name: v.pipe(v.string(), v.check(isInside, "a name must stay inside the folder")),
    sha256: v.pipe(v.string(), v.regex(/^[\da-f]{64}$/, "expected 64 hexadecimal digits")),
  }),
);

const schema = v.object({
  whyrl: v.string(),
  command: v.string(),
  arguments: v.array(v.string()),
  options: v.array(v.string()),
  seed: v.union([wholeNumber(0), v.array(wholeNumber(0))]),
  world: v.optional(v.string()),
  ignoresMasks: v.optional(v.boolean()),
  shipped: files,
  inputs: files,
  results: files,
});

/** A folder's manifest.json. docs/formats.md says what each key holds. */
export type Manifest = v.InferOutput<typeof schema>;

/** A file in a manifest. */
export type Listed = Manifest["results"][number];

function digestOfChunks(chunks: Iterable<string | Uint8Array>): string {
  const hash = createHash("sha256");
  for (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

/** The SHA-256 of a file of any size inside a folder. No link is followed, and no device is read. */
export function digestIn(folder: string, name: string): string {
  let path = folder;
  for (const part of normalize(name).split(sep)) {
    path = join(path, part);
    const entry = withFiles(() => lstatSync(path));
    if (!entry.isFile() && !entry.isDirectory())
      throw new InputError("it is a link, or no ordinary file");
  }
  return withFiles(() => digestOfChunks(chunksOf(path)));
}

const RESAVED =
  "only its line ends or encoding have changed, as by git or an editor; verify a copy of its very bytes";

/** Whether some bytes would pass `test` as plain UTF-8, with either kind of line end. */
function isResaved(bytes: Uint8Array, test: (text: string) => boolean): boolean {
  const text = legacyHookDecode(bytes);
  return ["\n", "\r\n"].some((end) => test(text.replace(/\r\n?|\n/g, end)));
}

/** Throws `FailedCheck` unless a file matches its digest. */
export function demandDigest(folder: string, { name, sha256 }: Listed): void {
  if (digestIn(folder, name) === sha256) return;
  const path = join(folder, name);
  const matches = (text: string) => digestOfChunks([text]) === sha256;
  const cause = lstatSync(path).size <= MOST_JSON && isResaved(readUnrecorded(path), matches);
  throw new FailedCheck(`it differs from its digest in the manifest${cause ? `: ${RESAVED}` : ""}`);
}

/** A manifest ends with the digest of all its earlier bytes. */
const endingOf = (start: string | Uint8Array): string => `${digestOfChunks([start])}"\n}\n`;

const isChecksummed = (text: string): boolean =>
  text.endsWith(endingOf(text.slice(0, -endingOf("").length)));

/** The text of a manifest. */
export function manifestAsText(manifest: Manifest): string {
  const whole = { format: FORMAT, version: VERSION, ...manifest, digest: "" };
  const start = JSON.stringify(whole, null, 2).slice(0, -'"\n}'.length);
  return start + endingOf(start);
}

/** The manifest in some bytes. Throws `FailedCheck` if they do not match their own digest. */
export function parseManifest(bytes: Uint8Array): Manifest {
  const text = Buffer.from(bytes).toString();
  const start = bytes.subarray(0, -endingOf("").length);
  const isIntact = text.endsWith(endingOf(start));
  if (!isIntact && isResaved(bytes, isChecksummed))
    throw new FailedCheck(`it differs from its own digest: ${RESAVED}`);
  const json = parseLimited(text);
  const { version } = check(v.object({ format: v.literal(FORMAT), version: v.number() }), json);
  if (version !== VERSION)
    throw new InputError(`its format has version ${version}; this whyrl reads ${VERSION}`);
  if (!isIntact)
    throw new FailedCheck("it differs from its own digest, which covers even its spacing");
  return check(schema, json);
}

/** A folder's manifest. */
export function readManifest(folder: string): Manifest {
  const path = join(folder, MANIFEST);
  return blame(path, () => {
    if (!withFiles(() => lstatSync(path)).isFile())
      throw new InputError("it is a link, or no ordinary file");
    return parseManifest(readUnrecorded(path, MOST_JSON));
  });
}
