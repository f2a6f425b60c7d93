/** A file's bytes, wherever they came from: how many are read, and the text that they spell. */
// Node 20's own TextDecoder misreads windows-1252. In a page, this import is the browser's own.
import { getBOMEncoding, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding-browser.js";
import { InputError } from "../../../lib/errors.ts";
import { many } from "../../../lib/words.ts";

/** The largest file that is read. */
export const MOST_BYTES = 500_000_000;

/** Refuses a size above the limit. */
export function checkSize(bytes: number, limit: number): void {
  if (bytes <= limit) return;
  throw new InputError(`it has more than ${many(limit)} bytes, the most that is read`);
}

/** The text of some bytes. As on the web, a byte-order mark overrides `encoding`. */
export function decodeText(
  bytes: Uint8Array,
  encoding = "utf-8",
  fix = "save the file as UTF-8",
): string {
  const name = getBOMEncoding(bytes) ?? normalizeEncoding(encoding);
  if (name === null || name === "replacement")
    throw new InputError(`there is no encoding "${encoding}"; try windows-1252 or shift_jis`);
  const fault = `it is not ${name.toUpperCase()} text`;
  let text: string;
  try {
    text = new TextDecoder(name, { fatal: true }).decode(bytes);
  } catch (error) {
    throw error instanceof TypeError ? new InputError(`${fault}; ${fix}`) : error;
  }
  if (text.includes("\0")) throw new InputError(`${fault}, since it holds a NUL; ${fix}`);
  return text;
}
