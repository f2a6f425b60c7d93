/** Bits of English that messages and descriptions share. */

/** "1 step", "2 steps". */
export const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? "" : "s"}`;

/** "a", "a and b", "a, b and c". */
export const listed = (items: readonly string[]): string =>
  items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join("");

/** "1,000,000". */
export const many = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

/** Three digits, whatever the unit. */
export const digits = (value: number): string => String(Number(value.toPrecision(3)));

/** Lines, set in by some spaces. An empty line stays empty. */
export const indented = (lines: readonly string[], spaces = 2): string[] =>
  lines.map((line) => line && " ".repeat(spaces) + line);

/** A share in whole percents, which rounds nothing to none or to all. */
export function wholePercent(share: number): string {
  const rounded = Math.round(100 * share);
  return `${rounded % 100 === 0 && rounded !== 100 * share ? Number((100 * share).toFixed(2)) : rounded}%`;
}

/** A share in percent to two digits, for one that may be tiny. It too is never rounded to all. */
export function twoDigitPercent(share: number): string {
  const short = Number((100 * share).toPrecision(2));
  return `${short === 100 && share < 1 ? Math.floor(1000 * share) / 10 : short}%`;
}
