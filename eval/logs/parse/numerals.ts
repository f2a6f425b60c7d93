/** Numbers as people write them: with a decimal point or comma, and perhaps in thousands. */

/** A decimal mark. */
export type Mark = "." | ",";

/** Both decimal marks. */
const MARKS: readonly Mark[] = [".", ","];

function numeral(mark: Mark, other: Mark): RegExp {
  const thousands = `[1-9]\\d{0,2}([${other} '’])\\d{3}(?:\\1\\d{3})*`;
  const digits = `(?:\\d+|${thousands})(?:[${mark}]\\d*)?|[${mark}]\\d+`;
  return new RegExp(`^[-+−]?(?:${digits})(?:e[-+−]?\\d+)?$`, "i");
}

const NUMERALS = { ".": numeral(".", ","), ",": numeral(",", ".") };

/** The finite number that `text` spells with this decimal mark, or else NaN. */
export function parseNumber(text: string, mark: Mark): number {
  const match = NUMERALS[mark].exec(text);
  if (!match) return NaN;
  const ungrouped = match[1] ? text.replaceAll(match[1], "") : text;
  const value = Number(ungrouped.replace(",", ".").replaceAll("−", "-"));
  return Number.isFinite(value) ? value + 0 : NaN; // adding 0 turns -0 into 0
}

/** Whether `text` is a number with either decimal mark. */
export const isNumeral = (text: string): boolean => MARKS.some((mark) => NUMERALS[mark].test(text));

/** Whether `text` is a number, bare or dressed as a spreadsheet would: 5%, $5, (5), 5-, '5. */
export const isAmount = (text: string): boolean =>
  isNumeral(text) || isNumeral(text.replace(/^['=]|["%()\p{Sc}]|-$/gu, "").trim());

/** A whole number that a double holds exactly, or a fraction, as programs write them. */
const PLAIN = /^ *-?(?:[1-9]\d{0,14}|\d{1,15}[.,]\d+(?:e[-+]?\d\d?)?)[ \r]*$/i;

/** The decimal mark of a plain numeral, or "" if it is whole. Any other text has none. */
export function plainMarkOf(text: string): Mark | "" | undefined {
  if (!PLAIN.test(text)) return undefined;
  return text.includes(".") ? "." : text.includes(",") ? "," : "";
}

/** The decimal mark shown by the first of these spellings that can be read in one way only. */
export function markOf(spellings: readonly string[]): Mark | undefined {
  for (const text of spellings) {
    const marks = MARKS.filter((mark) => NUMERALS[mark].test(text));
    if (marks.length === 1) return marks[0];
  }
  return undefined;
}
