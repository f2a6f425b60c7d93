/** Conditions on a feature or on a weighted sum of features, and Boolean formulas of them. */
import type { Value } from "./table.ts";

/** The comparisons. Those of order are for numbers. */
export const OPERATORS = ["==", "!=", "<=", ">", "<", ">="] as const;

/** One of the comparisons. */
export type Operator = (typeof OPERATORS)[number];

/** One term of a sum: `weight * of / divisor`, or with `abs`, `weight * abs(of) / divisor`. */
export interface Term {
  readonly weight: number;
  /** A column, or a sum in brackets. With neither, the term is a constant. */
  readonly of?: Subject;
  readonly abs?: true;
  /** Kept apart from the weight, since 3 / 10 is 0.3 but 3 * 0.1 is not. */
  readonly divisor?: number;
}

/** What a condition asks about: a column's name, or a sum of terms. */
export type Subject = string | readonly Term[];

/** `[subject, "==", null]` asks whether a value is missing, and `"!="` whether it is present. */
export type Condition = readonly [subject: Subject, operator: Operator, value: Value];

/** Conditions joined by AND in a DNF, or by OR in a CNF. */
export type Clause = readonly Condition[];

/** A DNF holds if any of its clauses does, and a CNF if all do. */
export interface Formula {
  readonly form: "dnf" | "cnf";
  readonly clauses: readonly Clause[];
}

/** The columns in a subject, once for each term that names them. */
export const namesIn = (subject: Subject): string[] =>
  typeof subject === "string" ? [subject] : subject.flatMap(({ of = [] }) => namesIn(of));

/** The columns that some conditions ask about, each once. */
export const namesAsked = (conditions: readonly Condition[]): string[] => [
  ...new Set(conditions.flatMap(([subject]) => namesIn(subject))),
];

/** The same subject, about other columns. */
export const renamed = (subject: Subject, rename: (name: string) => string): Subject =>
  typeof subject === "string"
    ? rename(subject)
    : subject.map((term) =>
        term.of === undefined ? term : { ...term, of: renamed(term.of, rename) },
      );

/**
 * A subject's value, given each column's. A sum is missing unless all its columns hold numbers. It
 * is computed as it is written, from the left, and exported code does the same, to the same bits.
 */
export function valueOfSubject(subject: Subject, cell: (name: string) => Value): Value {
  if (typeof subject === "string") return cell(subject);
  let total = 0;
  for (const { weight, of, abs, divisor = 1 } of subject) {
    const value = of === undefined ? 1 : valueOfSubject(of, cell);
    if (typeof value !== "number") return null;
    total += (weight * (abs ? Math.abs(value) : value)) / divisor;
  }
  return Number.isNaN(total) ? null : total;
}

/** Whether a condition holds, given each column's value. */
export const holds = (condition: Condition, cell: (name: string) => Value): boolean =>
  satisfies(valueOfSubject(condition[0], cell), condition);

/** Whether a cell satisfies a condition. A missing one satisfies no comparison, not even `!=`. */
export function satisfies(cell: Value, [, operator, value]: Condition): boolean {
  if (value === null) return (cell === null) === (operator === "==");
  if (cell === null) return false;
  if (operator === "==") return cell === value;
  if (operator === "!=") return cell !== value;
  if (typeof cell !== typeof value) return false;
  if (operator === "<=") return cell <= value;
  if (operator === "<") return cell < value;
  return operator === ">" ? cell > value : cell >= value;
}
