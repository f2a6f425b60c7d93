/** Compares and quotes the text of a log. */
import { listed } from "../../lib/words.ts";

/** Text without outer or invisible spaces, and with one encoding of each space, break and accent. */
export function tidy(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.trim();
  return text
    .replace(/[\r\u200b\ufeff]/g, "")
    .replace(/\p{Zs}/gu, " ")
    .trim()
    .normalize();
}

/** Case folding: spellings that differ only in letter case, width or spacing become equal. */
export const fold = (text: string): string =>
  tidy(text).normalize("NFKC").replace(/ +/g, " ").toLowerCase();

/** Text whose lines all end in LF. The CR of a CRLF stays as a stray space, which spares a copy of the text. */
export const withLineFeeds = (text: string): string => text.replace(/\r(?!\n)/g, "\n");

/** How many line feeds a text has. */
export function countBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** A cell as messages quote it: short, and on one line. */
export const quoted = (cell: string | number | boolean): string =>
  JSON.stringify(typeof cell === "string" && cell.length > 50 ? `${cell.slice(0, 47)}...` : cell);

/** A list for a message. A long one is cut to its first three items. */
export const firstFew = (items: readonly string[]): string =>
  listed(items.length > 4 ? [...items.slice(0, 3), `${items.length - 3} more`] : items);
