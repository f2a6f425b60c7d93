/** A file's bytes, wherever they came from: how many are read, and the text that they spell. */
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "../lib/errors.ts";
import { many } from "./words.ts";

/** The largest file that is read. */
export const MOST_BYTES = 500_000_000;

/** Refuses a size above the limit. */
export function checkSize(bytes: number, limit: number): void {
  if (bytes <= limit) return;
  throw new InputError(`it has more than ${many(limit)} bytes, the most that is read`);
}

/** UTF-8, or UTF-16 with a byte-order mark, as text. */
export function decodeText(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes);
  // oxlint-disable-next-line no-control-regex -- no text holds a NUL
  const bad = text.search(/[\0\ufffd]/);
  if (bad < 0) return text;
  const line = text.slice(0, bad).split("\n").length;
  throw new InputError(`line ${line} is not UTF-8 text; save the file as UTF-8`);
}
