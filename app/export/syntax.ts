/** A condition as an expression, in any language that says how it spells a test. */
import type { Condition, Subject } from "../../rules/condition.ts";
import { printSum, quoted } from "../../rules/print.ts";

/** An expression. A number is NaN where it is missing; anything else is null or None. */
export interface Operand {
  readonly code: string;
  readonly type: "number" | "text" | "boolean";
  readonly isAlwaysPresent?: boolean;
}

/** How a language spells a test. */
export interface Syntax {
  readonly words: Record<
    "abs" | "and" | "or" | "not" | "==" | "!=" | "true" | "false" | "comment",
    string
  >;
  readonly isMissing: (operand: Operand) => string;
  readonly isPresent: (operand: Operand) => string;
  /** Whether a boolean that may be missing has this value. */
  readonly is: (operand: Operand, value: boolean) => string;
  readonly when: (tests: readonly string[], statement: string) => string[];
  readonly end: string;
}

/** Users' text reaches code only as a literal, or quoted in a comment of one line. */
export function literal(value: string | number): string {
  if (typeof value === "string") return quoted(value);
  // Python would read these digits as an exact integer, and not as the nearest float.
  return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : String(value);
}

/** A comparison, as `satisfies` makes it: what is missing satisfies none, not even `!=`. */
export function compared(syntax: Syntax, operand: Operand, [, operator, value]: Condition): string {
  const { words, isMissing, isPresent } = syntax;
  const { code, type, isAlwaysPresent } = operand;
  if (value === null && isAlwaysPresent) return operator === "==" ? words.false : words.true;
  if (value === null) return (operator === "==" ? isMissing : isPresent)(operand);
  if (type === "boolean" && (value === "true" || value === "false"))
    return syntax.is(operand, (value === "true") === (operator === "=="));
  const sign = operator === "==" || operator === "!=" ? words[operator] : operator;
  const test = `${code} ${sign} ${literal(value)}`;
  return operator === "!=" && !isAlwaysPresent ? isPresent(operand) + words.and + test : test;
}

/** A sum, given the code of each feature in it. A missing one is NaN, and so then is the sum. */
export function summed({ words }: Syntax, sum: Subject, codeOf: (name: string) => string): Operand {
  const spell = (label: string | number) =>
    typeof label === "number" ? literal(label) : codeOf(label);
  return { code: printSum(sum, spell, words.abs), type: "number" };
}
