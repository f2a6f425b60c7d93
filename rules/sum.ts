/** Reads one side of a comparison: a feature, a number, or a weighted sum such as `a - 0.5 * abs(b)`. */
import type { Features } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import { within } from "../lib/limits.ts";
import { namesIn, type Subject, type Term, valueOfSubject } from "./condition.ts";
import { printLabel } from "./print.ts";
import { labelOf, resolve, Tokens } from "./tokens.ts";

type Kinds = Features<never>["kinds"];

const QUOTED = /^("(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”|‘[^’]*’)/s;
/** The signs, also as word processors write them. */
const [SIGN, TIMES, OVER] = [/^[-+−–]/, /^[*×·⋅]/, /^[/÷]/];
const ANY_SIGN = /[-+−–*×·⋅/÷]/;
/** A sign after a space or at the start, a number as a factor, or a bracket or a quote. */
const LIKE_A_SUM = / [-+−–*×·⋅/÷]|^[-−–]|(^|[-+−–])[\d.]+[*×·⋅]|[*×·⋅/÷][\d.]+($|[-+−–])|[()"'“‘]/;
/** Each is a level of recursion here, and in the parsers that read exported code. */
const MOST_BRACKETS = 50;

/** A subject as the terms of a sum. */
export const termsOf = (subject: Subject): readonly Term[] =>
  typeof subject === "string" ? [{ weight: 1, of: subject }] : subject;

const unquoted = (text: string) => String(new Tokens(text).label("a feature"));

const featureNamed = (name: string, kinds?: Kinds, open?: boolean) =>
  kinds ? String(resolve(name, Object.keys(kinds), "one of the features", open)) : name;

/**
 * The feature that some words name as a whole, if any. Names such as `hours-per-week` and `km/h` hold
 * signs, so a name comes before a sum. With no `kinds` to ask, the words' look decides.
 */
export function featureIn(words: readonly string[], kinds?: Kinds): string | undefined {
  const text = words.join(" ");
  if (!words[1] && QUOTED.test(text)) return featureNamed(unquoted(text), kinds);
  const label = labelOf(text);
  const name = featureNamed(String(label), kinds, true);
  const isName = kinds ? Object.hasOwn(kinds, name) : label !== text || !LIKE_A_SUM.test(text);
  return isName ? name : undefined;
}

/** The bare name at the start of the rest of a sum. It is refused if it could be a sum itself. */
function nameAt(rest: string, kinds?: Kinds): string | undefined {
  let name, isUnclear;
  if (kinds) {
    const isAt = (name: string) =>
      rest.slice(0, name.length).toLowerCase() === name.toLowerCase() &&
      /^ ?($|[-+−–*×·⋅/÷)])/.test(rest.slice(name.length)) &&
      labelOf(name) === name &&
      !/ [-+*/] /.test(name);
    const [longest] = Object.keys(kinds)
      .filter(isAt)
      .sort((a, b) => b.length - a.length);
    name = longest && rest.slice(0, longest.length);
    const parts = name?.split(ANY_SIGN) ?? [];
    isUnclear =
      parts[1] && parts.every((part) => labelOf(part) !== part || Object.hasOwn(kinds, part));
  } else {
    // The dash in `x-0.5*y` is a minus. Any other may be a hyphen.
    name = /^[\p{L}_]([\p{L}\p{N}_.[\]]|-(?![\d.]+[*×·⋅])(?=[\p{L}\p{N}]))*/u.exec(rest)?.[0];
    isUnclear = name?.includes("-");
  }
  if (isUnclear)
    throw new InputError(`put spaces around the signs in ${name}, or the name in quotes`);
  return name;
}

/** What some words come to: a number if they name no feature, and a plain name if that is all. */
export function parseSum(
  words: readonly string[],
  kinds?: Kinds,
  expected?: string,
): Subject | number {
  let rest = words.join(" ");
  const whole = labelOf(rest);
  if (typeof whole === "number") return whole;
  within(words.filter((word) => word === "(").length, MOST_BRACKETS, "brackets");
  const skip = <T extends string | undefined>(text: T) => (
    (rest = rest.slice(text?.length).trimStart()),
    text
  );
  const take = (pattern: RegExp) => skip(pattern.exec(rest)?.[0]);
  function fail(what: string): never {
    throw new InputError(`expected ${what}, but found ${rest ? `"${rest}"` : `only "${whole}"`}`);
  }

  function readFactor(): number | Omit<Term, "weight"> {
    const opening = take(/^(abs )?\(/i);
    if (opening) {
      const of = readTerms();
      if (!take(/^\)/)) fail('")" to close the sum');
      return opening === "(" ? { of } : { of, abs: true };
    }
    const inQuotes = take(QUOTED);
    const name = inQuotes ? unquoted(inQuotes) : skip(nameAt(rest, kinds)) || undefined;
    if (name === undefined) {
      const digits = take(/^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?(?= ?($|[-+−–*×·⋅/÷)]))/i);
      if (digits) return Number(digits);
      if (expected && rest === whole) fail(expected);
      // A slip in a name gets the list of names.
      const word = /^\p{L}.*?(?= ?[+*/()]| -|$)/u.exec(rest);
      if (word) featureNamed(word[0], kinds);
      fail("a feature or a number, with * between them");
    }
    const of = featureNamed(name, kinds);
    if (typeof kinds?.[of] === "object")
      throw new InputError(`${printLabel(of)} holds categories, so it is no number`);
    return { of };
  }

  function readTerm(): Term {
    let [weight, factor, divisor]: [number, Omit<Term, "weight">?, number?] = [1];
    for (let isDivisor; ;) {
      for (let sign; (sign = take(SIGN));) if (sign !== "+") weight = -weight;
      const next = readFactor();
      const isNumber = typeof next === "number";
      if (isDivisor ? !isNumber || !next || divisor : !isNumber && factor)
        throw new InputError(
          "a term may be multiplied only by numbers, and divided by one that is not 0",
        );
      if (!isNumber) factor = next;
      else if (isDivisor) divisor = next;
      else weight *= next;
      if (!(isDivisor = take(OVER)) && !take(TIMES)) break;
    }
    if (!Number.isFinite(weight + (divisor ?? 0))) throw new InputError("a number is too large");
    return { weight: weight + 0, ...factor, ...(divisor && { divisor }) };
  }

  function readTerms(): Subject {
    const terms = [readTerm()];
    while (SIGN.test(rest)) terms.push(readTerm());
    const [{ weight, of, abs, divisor }, second] = terms;
    return weight === 1 && of !== undefined && !(abs || divisor || second) ? of : terms;
  }

  const sum = readTerms();
  if (rest) fail("one of + - * /");
  if (namesIn(sum).length > 0) return sum;
  // `-0.5` and `1/3` are numbers, but `10-20` and `2024-01-31` are more likely a range and a date.
  const value = valueOfSubject(sum, () => null) as number;
  rest = whole;
  return sum.length === 1 && Number.isFinite(value) ? value : fail(expected ?? "a feature");
}
