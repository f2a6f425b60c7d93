/** A message, either way: a mark, two lengths, so many bytes of rows, and so many of JSON. */
import { readSync, writeSync } from "node:fs";
import { parseJson } from "../../lib/schema.ts";

export interface Message {
  readonly json?: unknown;
  /** Those of a message that was read last only until the next one is. */
  readonly rows: Buffer;
}

const MARK = Buffer.from("\nwhyrl\0\n");
const HEAD = MARK.length + 8;

/** Writes a message, and waits until it is written. */
export function send(file: number, json: unknown, rows: Uint8Array = new Uint8Array()): void {
  const text = json === undefined ? "" : JSON.stringify(json);
  const bytes = Buffer.allocUnsafe(HEAD + rows.length + Buffer.byteLength(text));
  bytes.set(MARK);
  bytes.writeUInt32LE(rows.length, MARK.length);
  bytes.writeUInt32LE(bytes.length - HEAD - rows.length, MARK.length + 4);
  bytes.set(rows, HEAD);
  if (text) bytes.write(text, HEAD + rows.length);
  for (let at = 0; at < bytes.length;) at += writeSync(file, bytes, at);
}

/** Gives a function that waits for a file's next message, or for its end. */
export function receiver(file: number): () => Message | undefined {
  let [buffer, start, end] = [Buffer.alloc(1 << 16), 0, 0];

  /** Whether so many bytes from `start` on could be read. */
  function holds(count: number): boolean {
    while (end - start < count) {
      const roomy = count > buffer.length ? Buffer.alloc(2 * count) : buffer;
      if (start > 0 || roomy !== buffer) buffer.copy(roomy, 0, start, end);
      [buffer, start, end] = [roomy, 0, end - start];
      const read = readSync(file, buffer, end, buffer.length - end, null);
      if (read === 0) return false;
      end += read;
    }
    return true;
  }

  return () => {
    // Anything before the mark is a banner of whatever started Python.
    while (holds(HEAD) && MARK.some((byte, i) => buffer[start + i] !== byte)) start++;
    if (end - start < HEAD) return undefined;
    const [rowBytes, textBytes] = [8, 4].map((back) => buffer.readUInt32LE(start + HEAD - back));
    if (!holds(HEAD + rowBytes + textBytes)) return undefined;
    const rows = buffer.subarray(start + HEAD, start + HEAD + rowBytes);
    start += HEAD + rowBytes + textBytes;
    if (textBytes === 0) return { rows };
    return { rows, json: parseJson(buffer.toString("utf8", start - textBytes, start)) };
  };
}
