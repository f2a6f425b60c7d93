/** Reads rule text line by line. docs/rules.md has the grammar. */
import type { Features } from "../lib/contracts.ts";
import { blame, InputError } from "../lib/errors.ts";
import { within } from "../lib/limits.ts";
import {
  type Clause,
  type Condition,
  type Formula,
  type Operator,
  OPERATORS,
} from "./condition.ts";
import { printLabel } from "./print.ts";
import type { Label } from "./rule-set.ts";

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

/** A comment, text in quotes, a comparison, a bare word, or any other mark. */
const TOKEN = /#.*|"(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”|‘[^’]*’|[=!<>]=?|[^\s"'“‘,#=!<>()]+|\S/gs;
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Unclosed quotes take time in the square of a line's length. */
const LONGEST_LINE = 20_000;

/** The tokens of one line, taken from the left. */
export class Tokens {
  private readonly tokens: string[];
  private at = 0;

  constructor(line: string) {
    within(line.length, LONGEST_LINE, "characters");
    this.tokens = (line.match(TOKEN) ?? []).filter((token) => token[0] !== "#");
  }

  /** The token so many places ahead, in lower case; "" past the end. */
  peek(ahead = 0): string {
    return this.tokens[this.at + ahead]?.toLowerCase() ?? "";
  }

  /** Takes the next token if it is one of the words. */
  accept<Word extends string>(...words: Word[]): Word | undefined {
    const word = words.find((word) => word === this.peek());
    if (word !== undefined) this.at++;
    return word;
  }

  fail(expected: string): never {
    const found = this.peek() ? `"${this.tokens[this.at]}"` : "the end of the line";
    throw new InputError(`expected ${expected}, but found ${found}`);
  }

  /** A number, text in quotes, or bare words up to the next keyword or to `until`. */
  label(what: string, until?: string): Label {
    const token = this.tokens[this.at] ?? "";
    if (/^["'“‘]./s.test(token)) {
      try {
        const text = token[0] === '"' ? (JSON.parse(token) as string) : token.slice(1, -1);
        this.at++;
        return text;
      } catch {
        this.fail("text whose backslashes are doubled");
      }
    }
    const words: string[] = [];
    while (
      !/^(|[,"'“‘()]|[=!<>]=?|and|or|not|is|then|never)$/.test(this.peek()) &&
      this.peek() !== until
    )
      words.push(this.tokens[this.at++]);
    if (words.length === 0) this.fail(what);
    const text = words.join(" ");
    return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;
  }
}

/** The known name that a label stands for: the same, or else the only one in another case. */
export function resolve(label: Label, known: readonly Label[], what: string, open = false): Label {
  const exact = known.find((name) => String(name) === String(label));
  const alike = known.filter((name) => String(name).toLowerCase() === String(label).toLowerCase());
  if (exact !== undefined || alike.length === 1) return exact ?? alike[0];
  if (open) return typeof known[0] === "string" ? String(label) : label;
  const some = known.slice(0, 12).map(printLabel).join(", ") + (known.length > 12 ? ", ..." : "");
  throw new InputError(`${printLabel(label)} is not ${what} (${some})`);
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
  const name = String(tokens.label("a feature"));
  const column = kinds ? String(resolve(name, Object.keys(kinds), "one of the features")) : name;
  if (tokens.accept("is")) {
    const word = tokens.accept("missing", "present") ?? tokens.fail('"missing" or "present"');
    return [column, word === "missing" ? "==" : "!=", null];
  }
  const operator: Operator = tokens.accept("=")
    ? "=="
    : (tokens.accept(...OPERATORS) ?? tokens.fail(`one of ${OPERATORS.join(" ")}`));
  const kind = kinds?.[column];
  const ordered = operator !== "==" && operator !== "!=";
  if (typeof kind === "object") {
    if (ordered) throw new InputError(`${printLabel(column)} holds categories, so use == or !=`);
    const what = `a value of ${printLabel(column)}`;
    return [column, operator, readName(tokens, "a value", kind, what, vocabulary?.open)];
  }
  const value = tokens.label("a value");
  if (typeof value === "number" || !(ordered || kind)) return [column, operator, value];
  throw new InputError(`expected a number after ${operator}, but found "${value}"`);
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
