/** The words of a line of rule text, and the names that they stand for. */
import { InputError } from "../lib/errors.ts";
import { within } from "../lib/limits.ts";
import { printLabel } from "./print.ts";
import type { Label } from "./rule-set.ts";

/** A comment, text in quotes, a comparison, a bare word, or any other mark. */
const TOKEN = /#.*|"(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”|‘[^’]*’|[=!<>]=?|[^\s"'“‘,#=!<>()]+|\S/gs;
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** What ends a name, a value or a sum. */
const END = /^(|,|[=!<>]=?|and|or|not|is|then|never)$/;

/** Bare text as a label: the number that it spells, if any. */
export const labelOf = (text: string): Label =>
  NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;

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
    return labelOf(this.words(what, (word) => word === until || /^["'“‘()]$/.test(word)).join(" "));
  }

  /** The tokens up to the next keyword or comparison, or to one that `ends` them. */
  words(what: string, ends?: (token: string) => boolean): string[] {
    const words: string[] = [];
    while (!END.test(this.peek()) && !ends?.(this.peek())) words.push(this.tokens[this.at++]);
    return words.length > 0 ? words : this.fail(what);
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
