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
