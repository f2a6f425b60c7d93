/** How Python spells a test, and lays out a function. */
import { indented } from "../../lib/words.ts";
import { literal, type Syntax } from "./syntax.ts";

export const SYNTAX: Syntax = {
  words: {
    abs: "abs",
    and: " and ",
    or: " or ",
    not: "not ",
    "==": "==",
    "!=": "!=",
    true: "True",
    false: "False",
    comment: "#",
  },
  isMissing: ({ code, type }) => (type === "number" ? `math.isnan(${code})` : `${code} is None`),
  isPresent: ({ code, type }) =>
    type === "number" ? `not math.isnan(${code})` : `${code} is not None`,
  is: ({ code }, value) => `${code} in ${value ? '(True, "true")' : '(False, "false")'}`,
  when: (tests, statement) => [`if ${tests.join(" and ")}:`, `    ${statement}`],
  end: "",
};

/** Lines of source. Those that are not text are left out. */
export type Lines = (string | false | undefined)[];

/** The body of a function, or of a statement that ends in a colon. */
export const block = (lines: Lines): string[] =>
  indented(
    lines.filter((line) => typeof line === "string"),
    4,
  );

/** A function, after a blank line. */
export const def = (signature: string, body: Lines): string[] => [
  "",
  `def ${signature}:`,
  ...block(body),
];

export const listOf = (items: readonly (string | number)[]): string =>
  `[${items.map(literal).join(", ")}]`;
