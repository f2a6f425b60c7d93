/** Reads rule text line by line. docs/rules.md has the grammar. */
import type { Features } from "../lib/contracts.ts";
import { blame, InputError } from "../lib/errors.ts";
import { within } from "../lib/limits.ts";
import {
  type Clause,
  type Condition,
  type Formula,
  namesIn,
  type Operator,
  OPERATORS,
  valueOfSubject,
} from "./condition.ts";
import { printLabel } from "./print.ts";
import type { Label } from "./rule-set.ts";
import { featureIn, parseSum, simplified } from "./sum.ts";
import { labelOf, resolve, Tokens } from "./tokens.ts";

/** What a rule can choose: one of some names, or any number. */
type Options = readonly Label[] | "number";

/** The names that rules may use. A typo then gets an error, not a rule that never fires. */
export interface Vocabulary {
  readonly actions: readonly Label[];
  /** If an action is a list: what each dimension can be. Then `actions` names the dimensions. */
  readonly dimensions?: readonly Options[];
  readonly kinds: Features<never>["kinds"];
  /** Whether there may be other actions and categories, as there may beyond any one log. */
  readonly open?: boolean;
}

/** One line. It has no `clause` if it can never fire, and an empty one if it always does. */
export interface Statement {
  readonly line: number;
  readonly form: Formula["form"];
  readonly clause?: Clause;
  readonly verb: "then" | "never" | "otherwise" | "always" | "for";
  readonly actions: readonly Label[];
}

/** Whether two names differ by punctuation at an end, or by one wrong, missing or swapped letter. */
function isSlip(typed: string, name: string): boolean {
  let [a, b] = [typed.toLowerCase(), name.toLowerCase()];
  if (a.replace(/^[.;:`]+|[.;:`?]+$/g, "") === b) return true;
  // Short names and numbered ones, such as `up` or `room7`, come in families that look alike.
  if (Math.max(a.length, b.length) < 4 || a.replace(/\D/g, "") !== b.replace(/\D/g, ""))
    return false;
  while (a && a[0] === b[0]) [a, b] = [a.slice(1), b.slice(1)];
  while (a && a.at(-1) === b.at(-1)) [a, b] = [a.slice(0, -1), b.slice(0, -1)];
  return (a.length <= 1 && b.length <= 1) || (a.length === 2 && b === a[1] + a[0]);
}

/** An action or a category. An open vocabulary admits a new one, unless it is bare and looks misspelt. */
function readName(
  tokens: Tokens,
  expected: string,
  known: readonly Label[],
  what: string,
  open?: boolean,
): Label {
  const isQuoted = /^["'“‘]/.test(tokens.peek());
  const name = resolve(tokens.label(expected), known, what, open);
  if (isQuoted || typeof name === "number" || known.includes(name)) return name;
  const meant = known.find((other) => isSlip(name, String(other)));
  if (meant === undefined) return name;
  throw new InputError(
    `${name} is not ${what}; write ${printLabel(meant)}, or "${name}" in quotes if you mean it`,
  );
}

function readCondition(tokens: Tokens, vocabulary?: Vocabulary): Condition {
  const kinds = vocabulary?.kinds;
  const words = tokens.words("a feature");
  const column = featureIn(words, kinds);
  const subject = column ?? simplified(parseSum(words, kinds));
  const kind = column === undefined ? "number" : kinds?.[column];
  if (tokens.accept("is")) {
    const word = tokens.accept("missing", "present") ?? tokens.fail('"missing" or "present"');
    return [subject, word === "missing" ? "==" : "!=", null];
  }
  const operator: Operator = tokens.accept("=")
    ? "=="
    : (tokens.accept(...OPERATORS) ?? tokens.fail(`one of ${OPERATORS.join(" ")}`));
  const ordered = operator !== "==" && operator !== "!=";
  if (typeof kind === "object") {
    if (ordered) throw new InputError(`${printLabel(column!)} holds categories, so use == or !=`);
    const what = `a value of ${printLabel(column!)}`;
    return [subject, operator, readName(tokens, "a value", kind, what, vocabulary?.open)];
  }
  if (!kind && !ordered) return [subject, operator, tokens.label("a value")];

  const others = tokens.words("a value");
  if (/^[<>]/.test(tokens.peek())) tokens.fail('"and", as in "a < x and x < b"');
  const right = blame(`expected a number after ${operator}, or a sum`, () =>
    parseSum(others, kinds),
  );
  if (namesIn(right).length > 0) {
    // In `0 < x`, the 0 is a number even if a column has that name.
    const isName = column !== undefined && labelOf(column) === column;
    const left = isName ? [{ weight: 1, of: column }] : parseSum(words, kinds);
    // In floats too, a - b has the sign that comparing a with b gives.
    return [[...left, { weight: -1, of: right }], operator, 0];
  }
  const value = valueOfSubject(right, () => null);
  // `1/3` is a number, but `10-20` and `2024-01-31` are more likely a range and a date.
  if (right[1] || !Number.isFinite(value) || namesIn(subject).length === 0)
    throw new InputError("a condition compares features with each other, or with one number");
  return [subject, operator, value];
}

/** Conditions up to a comma. There is no clause if it can never hold. */
export function readClause(
  tokens: Tokens,
  form: Formula["form"],
  vocabulary?: Vocabulary,
): Clause | undefined {
  const alone = /^(,|then|never)$/.test(tokens.peek(1));
  const constant = alone && tokens.accept("true", "false");
  if (constant) return (constant === "true") === (form === "dnf") ? [] : undefined;
  const [joiner, other] = form === "dnf" ? ["and", "or"] : ["or", "and"];
  const clause = [readCondition(tokens, vocabulary)];
  while (tokens.accept(joiner)) clause.push(readCondition(tokens, vocabulary));
  if (tokens.peek() === other)
    throw new InputError(`in place of "${other}", write a line for each part`);
  return clause;
}

function readAction(tokens: Tokens, options?: Options, open?: boolean): Label {
  if (typeof options === "object")
    return readName(tokens, "an action", options, "one of the actions", open);
  const action = tokens.label("an action");
  if (!options || typeof action === "number") return action;
  throw new InputError(`expected a number as the action, but found "${action}"`);
}

function readStatement(
  tokens: Tokens,
  line: number,
  vocabulary?: Vocabulary,
  options?: Options,
): Statement {
  const opening = tokens.accept("if", "unless");
  const form = opening === "unless" ? "cnf" : "dnf";
  const clause = opening ? readClause(tokens, form, vocabulary) : [];
  if (opening) tokens.accept(",");
  let verb = opening
    ? (tokens.accept("then", "never") ?? tokens.fail('"then" or "never"'))
    : (tokens.accept("otherwise", "always", "never") ??
      tokens.fail('a rule, such as "if a == b, then c"'));
  if (verb === "then" && tokens.accept("never")) verb = "never";
  if (verb === "otherwise") tokens.accept(",");

  const actions = new Set<Label>();
  do actions.add(readAction(tokens, options, vocabulary?.open));
  while (tokens.accept("or"));
  if (tokens.peek()) tokens.fail('"or" or the end of the line');
  return { line, form, clause, verb, actions: [...actions] };
}

/** A bare condition, such as `a > 1 and b == c or d is missing`, as the clauses of a DNF. */
export function readConditions(text: string, vocabulary: Vocabulary): Clause[] {
  const tokens = new Tokens(text);
  const clauses = [[readCondition(tokens, vocabulary)]];
  for (let joiner; (joiner = tokens.accept("and", "or"));) {
    if (joiner === "or") clauses.push([]);
    clauses[clauses.length - 1].push(readCondition(tokens, vocabulary));
  }
  if (tokens.peek()) tokens.fail('"and", "or" or the end');
  return clauses;
}

/** Reads each line of a text. Blank lines and comments are passed over, and an error names its line. */
export function readLines<T>(text: string, read: (tokens: Tokens, line: number) => T): T[] {
  within(text.length, 1_000_000, "characters");
  return text.split(/\r\n?|\n/).flatMap((source, i) =>
    blame(`line ${i + 1}`, () => {
      const tokens = new Tokens(source);
      return tokens.peek() ? [read(tokens, i + 1)] : [];
    }),
  );
}

/** The statements of a text. */
export function readStatements(text: string, vocabulary?: Vocabulary): Statement[] {
  const { actions, dimensions } = vocabulary ?? {};
  let options: Options | undefined = dimensions ? undefined : actions;
  const statements = readLines(text, (tokens, line): Statement => {
    if ((actions && !dimensions) || !tokens.accept("for")) {
      if (actions && !options) tokens.fail(`a dimension, as in "for ${printLabel(actions[0])}"`);
      return readStatement(tokens, line, vocabulary, options);
    }
    const typed = String(tokens.label("a dimension"));
    const name = actions ? resolve(typed, actions, "one of the action's dimensions") : typed;
    if (tokens.peek()) tokens.fail("the end of the line");
    options = dimensions?.[actions!.indexOf(name)];
    return { line, form: "dnf", verb: "for", actions: [name] };
  });
  if (statements.length === 0) throw new InputError("it holds no rule");
  return statements;
}
