/** Rules as text. What is printed parses back to the same rules, to the last digit of a threshold. */
import {
  type Clause,
  type Condition,
  type Formula,
  namesIn,
  type Subject,
  type Term,
} from "./condition.ts";
import { exitsOf, type Label, type RuleSet, type Stage } from "./rule-set.ts";

/** Words that are quoted when they are names or values. */
const KEYWORDS =
  /^(if|unless|then|never|otherwise|always|and|or|not|is|missing|present|true|false)$/i;

/** Text as a JSON string, with nothing in it that a terminal or an editor would act on. */
export const quoted = (text: string): string =>
  JSON.stringify(text).replace(
    /[\u007f-\u009f\u061c\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffd]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** A number, a bare word, or text in quotes. */
export function printLabel(label: Label): string {
  if (typeof label === "number") return String(label);
  return /^[\p{L}_][\p{L}\p{N}_.[\]-]*$/u.test(label) && !KEYWORDS.test(label)
    ? label
    : quoted(label);
}

/** In a sum, a hyphen would look like a minus. */
const printFactor = (label: Label): string =>
  typeof label === "string" && label.includes("-") ? quoted(label) : printLabel(label);

/** `a - 0.5 * abs(b)`, in rule text or, given how it spells things, in a programming language. */
export function printSum(subject: Subject, spell = printFactor, absolute = "abs"): string {
  if (typeof subject === "string") return spell(subject);
  const printTerm = ({ weight, of, abs, divisor }: Term, i: number) => {
    const sign = weight < 0 ? (i > 0 ? " - " : "-") : i > 0 ? " + " : "";
    const factors = of === undefined || Math.abs(weight) !== 1 ? [spell(Math.abs(weight))] : [];
    if (of !== undefined) {
      const inner = printSum(of, spell, absolute);
      const isBare = typeof of === "string" || (!of[1] && of[0].weight === 1 && !of[0].divisor);
      factors.push(abs ? `${absolute}(${inner})` : isBare ? inner : `(${inner})`);
    }
    return sign + factors.join(" * ") + (divisor ? ` / ${spell(divisor)}` : "");
  };
  return subject.map(printTerm).join("");
}

/** A name or a sum. */
export const printSubject = (subject: Subject): string =>
  typeof subject === "string" ? printLabel(subject) : printSum(subject);

/** `a == b`. */
export function printCondition([subject, operator, value]: Condition): string {
  if (value === null)
    return `${printSubject(subject)} is ${operator === "==" ? "missing" : "present"}`;
  // `a > b` is kept as `a - (b) > 0`. After `==`, a name would read as a category.
  if (typeof subject !== "string" && subject[1] && value === 0 && /[<>]/.test(operator)) {
    const { weight, of, abs, divisor } = subject.at(-1)!;
    if (weight === -1 && typeof of === "object" && !abs && !divisor && namesIn(of).length > 0)
      return `${printSum(subject.slice(0, -1))} ${operator} ${printSum(of)}`;
  }
  return `${printSubject(subject)} ${operator} ${printLabel(value)}`;
}

/** The first half of a rule: `if a and b`, or for a clause of a CNF, `unless a or b`. */
export function printClause(form: Formula["form"], clause: Clause): string {
  const conditions = clause.map(printCondition);
  return form === "dnf"
    ? `if ${conditions.join(" and ") || "true"}`
    : `unless ${conditions.join(" or ") || "false"}`;
}

/** `a or b`. */
export const printActions = (labels: readonly Label[]): string =>
  labels.map(printLabel).join(" or ");

/** A stage's lines: one for each rule, then `otherwise`. */
export function printStage(stage: Stage): string[] {
  const { fired, otherwise } = exitsOf(stage);
  // With no rule, a line that never fires keeps its actions in sight.
  const never = stage.form === "dnf" ? "if false" : "unless true";
  const tests =
    stage.clauses.length > 0
      ? stage.clauses.map((clause) => printClause(stage.form, clause))
      : [never];
  return [
    ...tests.map((test) => `${test}, then ${printActions(fired)}`),
    `otherwise ${printActions(otherwise)}`,
  ];
}

/** A rule set as the text that `parseRules` reads. */
export function printRules({ actions, stages, dimensions }: RuleSet): string {
  if (dimensions)
    return dimensions
      .map((one, i) => `for ${printLabel(actions[i])}\n${printRules(one)}`)
      .join("\n");
  if (stages.length === 0) return `always ${printActions(actions)}\n`;
  return `${stages.map((stage) => printStage(stage).join("\n")).join("\n\n")}\n`;
}
