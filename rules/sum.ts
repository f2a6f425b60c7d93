/** Reads one side of a comparison: a feature, a number, or a weighted sum such as `a - 0.5 * abs(b)`. */
import type { Features } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import { within } from "../lib/limits.ts";
import type { Subject, Term } from "./condition.ts";
import { printLabel } from "./print.ts";
import { labelOf, resolve, Tokens } from "./tokens.ts";

type Kinds = Features<never>["kinds"];

const QUOTED = /^("(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”|‘[^’]*’)/s;
const NUMBER = /^(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?/i;
/** Words, which may hold hyphens. The dash in `x-0.5*y` is a minus. */
const NAME = /^[\p{L}_]([\p{L}\p{N}_.[\]]|[ -](?![\d.]+\*)[\p{L}\p{N}_])*/u;
/** A sign after a space, a leading minus, a number as a factor, or a bracket or a quote. */
const LIKE_A_SUM = / [-+*/]|^-|(^|[-+])[\d.]+\*|[*/][\d.]+($|[-+])|["'“‘()]/;
/** Each is a level of recursion here, and in the parsers that read exported code. */
const MOST_BRACKETS = 50;

/** Some words as one text, with plain signs for those that word processors write. */
const textOf = (words: readonly string[]) =>
  words
    .map((word) => (QUOTED.test(word) ? word : word.replace(/[−–]/g, "-").replace(/[×·]/g, "*")))
    .join(" ");

const unquoted = (text: string) => String(new Tokens(text).label("a feature"));

const featureNamed = (name: string, kinds?: Kinds, open?: boolean) =>
  kinds ? String(resolve(name, Object.keys(kinds), "one of the features", open)) : name;

const isKnown = (name: string, kinds: Kinds) =>
  Object.hasOwn(kinds, featureNamed(name, kinds, true));

/**
 * The feature that some words name as a whole, if any. Names such as `hours-per-week` and `km/h` hold
 * signs, so a name comes before a sum. With no `kinds` to ask, the words' look decides.
 */
export function featureIn(words: readonly string[], kinds?: Kinds): string | undefined {
  if (!words[1] && QUOTED.test(words[0])) return featureNamed(unquoted(words[0]), kinds);
  const label = labelOf(words.join(" "));
  const isName = kinds
    ? isKnown(String(label), kinds)
    : typeof label === "number" || !LIKE_A_SUM.test(textOf(words));
  return isName ? featureNamed(String(label), kinds) : undefined;
}

/** The terms that some words spell. */
export function parseSum(words: readonly string[], kinds?: Kinds): Term[] {
  let rest = textOf(words);
  within(words.filter((word) => word === "(").length, MOST_BRACKETS, "brackets");
  function take(pattern: RegExp) {
    const text = pattern.exec(rest)?.[0];
    rest = rest.slice(text?.length).trim();
    return text;
  }
  function fail(expected: string): never {
    throw new InputError(`expected ${expected}, but found "${rest || words.join(" ")}"`);
  }

  function readName(): string {
    const inQuotes = take(QUOTED);
    if (inQuotes) return unquoted(inQuotes);
    const name = take(NAME) ?? fail(rest[0] === "|" ? "abs(x)" : "a feature or a number");
    const [head] = name.split("-");
    // A dash is a minus if a feature comes before it, unless the whole is a feature too.
    if (head === name || (kinds && !isKnown(head, kinds))) return name;
    if (!kinds || isKnown(name, kinds))
      throw new InputError(`put ${name} in quotes, or spaces around a minus`);
    rest = `${name.slice(head.length)} ${rest}`;
    return head;
  }

  function readFactor(): Omit<Term, "weight"> {
    const opening = take(/^(abs )?\(/i);
    if (opening) {
      const of = simplified(readTerms());
      if (!take(/^\)/)) fail('")"');
      return opening === "(" ? { of } : { of, abs: true };
    }
    const of = featureNamed(readName(), kinds);
    if (typeof kinds?.[of] === "object")
      throw new InputError(`${printLabel(of)} holds categories, so it is no number`);
    return { of };
  }

  function readTerm(): Term {
    let term: Term = { weight: 1 };
    do {
      let { weight } = term;
      for (let sign; (sign = take(/^[-+]/));) if (sign === "-") weight = -weight;
      const digits = take(NUMBER);
      if (!digits && term.of !== undefined) fail("a number after *");
      term = digits
        ? { ...term, weight: weight * Number(digits) + 0 }
        : { ...term, weight, ...readFactor() };
      if (!term.divisor && take(/^\//))
        term = { ...term, divisor: Number(take(NUMBER)) || fail("a number above 0 after /") };
    } while (take(/^\*/));
    return Number.isFinite(term.weight + (term.divisor ?? 0)) ? term : fail("a finite number");
  }

  function readTerms(): Term[] {
    const terms = [readTerm()];
    while (/^[-+]/.test(rest)) terms.push(readTerm());
    return terms;
  }

  const terms = readTerms();
  return rest ? fail("one of + - * /") : terms;
}

/** A sum of one term that changes nothing is what that term holds. */
export function simplified(terms: readonly Term[]): Subject {
  const [{ weight, of = terms, abs, divisor }] = terms;
  return weight === 1 && !abs && !divisor && !terms[1] ? of : terms;
}
