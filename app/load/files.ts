/** Reads files. A refusal by the system becomes one line with the cause. */
import * as fs from "node:fs";
import { dirname, join, normalize, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { getSystemErrorMap } from "node:util";
import { blame, InputError } from "../../lib/errors.ts";
import { parseJson } from "../../lib/schema.ts";
import { checkSize, decodeText, MOST_BYTES } from "../../eval/logs/parse/bytes.ts";
import { recordRead, type Run } from "../run.ts";

/** Parsed JSON can take twenty times its text's size, so its limit is lower. */
export const MOST_JSON = MOST_BYTES / 10;

/** Runs a call to the file system, and counts its failure as bad input. */
export function withFiles<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    const { code, errno, message } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    throw new InputError(getSystemErrorMap().get(errno ?? 0)?.[1] ?? message);
  }
}

/** A file or a pipe, piece by piece. Each piece is overwritten by the next. */
export function* chunksOf(path: string): Generator<Uint8Array> {
  const [file, room] = [fs.openSync(path, "r"), Buffer.allocUnsafe(1 << 20)];
  try {
    for (let size; (size = fs.readSync(file, room)) > 0;) yield room.subarray(0, size);
  } finally {
    fs.closeSync(file);
  }
}

/** A file or a pipe, within the limit. It is not recorded as an input. */
export const readUnrecorded = (path: string, most = MOST_BYTES): Uint8Array =>
  withFiles(() => {
    const entry = fs.statSync(path);
    if (entry.isCharacterDevice() || entry.isBlockDevice())
      throw new InputError("it is a device, not a file");
    checkSize(entry.size, most);
    if (entry.isFile() && entry.size > 0) return fs.readFileSync(path);
    // A pipe tells no size beforehand.
    const chunks: Uint8Array[] = [];
    let size = 0;
    for (const chunk of chunksOf(path)) {
      checkSize((size += chunk.length), most);
      chunks.push(Buffer.from(chunk));
    }
    return Buffer.concat(chunks);
  });

/** Where the models that come with whyrl lie. */
export const shippedFolder = (): string => dirname(fileURLToPath(import.meta.resolve("#models/x")));

/** Whether a path is that of a model that comes with whyrl. */
export const isShipped = (path: string): boolean => dirname(path) === shippedFolder();

/** A file's permissions. A copy has our group, which gets no more than others if it is another. */
export function modeOf(path: string): number {
  const { mode = 0o600, gid } = fs.statSync(path, { throwIfNoEntry: false }) ?? {};
  return mode & (gid === process.getegid?.() ? 0o666 : 0o606 | ((mode & 0o006) << 3));
}

/** Whether there is such an input. For a rerun, only those in its manifest exist. */
export const inputExists = ({ sandbox }: Run, path: string): boolean =>
  sandbox?.inputs.includes(normalize(path).replaceAll(sep, "/")) ?? fs.existsSync(path);

/** An input's bytes, which the run records. `owner` is the file that led to it, if another did. */
export function readBytes(run: Run, path: string, owner = path, most?: number): Uint8Array {
  if (run.sandbox && !isShipped(path)) {
    if (!inputExists(run, path)) throw new InputError("it is none of the folder's inputs");
    return readUnrecorded(join(run.sandbox.folder, path), most);
  }
  const bytes = readUnrecorded(path, most);
  recordRead(run, owner, path, bytes);
  if (run.provenance && !isShipped(path)) run.provenance.mode &= modeOf(path) | 0o600;
  return bytes;
}

/** A file's text: UTF-8, or UTF-16 with a byte-order mark. */
export const readText = (run: Run, path: string, owner = path, most?: number): string =>
  withFiles(() => decodeText(readBytes(run, path, owner, most)));

/** A JSON document of the user's, within its limit and of a known version. */
export function parseLimited(text: string): unknown {
  checkSize(Buffer.byteLength(text), MOST_JSON);
  const json = parseJson(text);
  // What people type need not state its version, which is then the first.
  if (typeof json !== "object" || json === null || !("whyrl.version" in json)) return json;
  const { "whyrl.version": version, ...rest } = json;
  if (version === 1) return rest;
  throw new InputError(`its format has version ${JSON.stringify(version)}; this whyrl reads 1`);
}

/** What `read` makes of a JSON file. */
export const readJson = <T>(run: Run, path: string, read: (json: unknown) => T, owner = path): T =>
  blame(path, () => read(parseLimited(readText(run, path, owner, MOST_JSON))));

/** The same for a result of whyrl's own, which has only the limit of any file. */
export const readResult = <T>(run: Run, path: string, read: (json: unknown) => T): T =>
  blame(path, () => read(parseJson(readText(run, path))));

function parseLine(line: string): unknown {
  if (/^\s*[[{]\s*$/.test(line))
    throw new InputError("a JSON Lines file has one value on each line, with no line break inside");
  return parseLimited(line);
}

/** What `read` makes of each line of a JSON Lines file. Blank lines are passed over. */
export function readJsonLines<T>(
  run: Run,
  path: string,
  read: (json: unknown, line: number) => T,
): T[] {
  return blame(path, () =>
    readText(run, path)
      .split(/\r\n?|\n/)
      .flatMap((line, i) =>
        line.trim() ? [blame(`line ${i + 1}`, () => read(parseLine(line), i + 1))] : [],
      ),
  );
}

/** Values as the text of a JSON Lines file. */
export const jsonLines = (values: readonly unknown[]): string =>
  values.map((value) => `${JSON.stringify(value)}\n`).join("");
