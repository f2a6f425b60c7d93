/** Text for people, on a terminal or a page: figures, columns, and users' text made harmless. */

/** One line with no control characters, so that a file's text cannot steer the terminal. */
export const printable = (text: string): string =>
  text
    .replace(/\s*\n\s*/g, " ")
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`);

/** Text broken at spaces into lines of at most `width`, but for a longer word. "[2, 3]" stays whole. */
export const wrapped = (text: string, width = 100): string[] =>
  text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s(?!\\d+])|$)|\\S+`, "g")) ?? [];

/** Blocks of lines, set side by side. */
export function sideBySide(blocks: readonly (readonly string[])[], gap = 4): string[] {
  const widths = blocks.map((lines) =>
    lines.reduce((most, { length }) => Math.max(most, length), 0),
  );
  const height = Math.max(...blocks.map((lines) => lines.length));
  return Array.from({ length: height }, (_, row) =>
    blocks
      .map((lines, i) => (lines[row] ?? "").padEnd(widths[i] + gap))
      .join("")
      .trimEnd(),
  );
}

/** Rows of cells as lines. The first column is set to the left, and the others to the right. */
export function textTable(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  const aligned = (cell: string, i: number) =>
    i === 0 ? cell.padEnd(widths[i]) : cell.padStart(widths[i]);
  return rows.map((row) => row.map(aligned).join("  ").trimEnd());
}

/** A share as a percentage. A share of nothing is a dash. */
export const percent = (share: number): string =>
  Number.isNaN(share) ? "-" : `${(100 * share).toFixed(1)}%`;

export { digits, indented } from "../../lib/words.ts";

/** What a reward is. An AIRL model's file says so in its paper's symbols. */
export const aboutReward = (about: string): string =>
  about.replace(
    "AIRL's base reward g(s), without the shaping h",
    "a reward that AIRL learned from demonstrations",
  );

/** A count, with its thousands set apart. */
export const many = (count: number): string => count.toLocaleString("en");

/** A cell of an experiment's table. */
export function cellAsText(cell: number | string): string {
  if (typeof cell === "string" || Number.isInteger(cell)) return String(cell);
  if (Number.isNaN(cell)) return "-";
  return Math.abs(cell) < 0.01 ? cell.toPrecision(2) : cell.toFixed(3);
}

/** JSON on one line. It escapes what `JSON.stringify` leaves for a terminal to act on. */
export const printableJson = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
