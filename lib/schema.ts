import * as v from "valibot";
import { InputError } from "./errors.ts";
import { within } from "./limits.ts";

/** A whole number from `least` to `most`. */
export const wholeNumber = (
  least: number,
  most = Number.MAX_SAFE_INTEGER,
): v.GenericSchema<number> => v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));

/** A finite number from `least` to `most`. valibot's own `number()` admits Infinity. */
export const finiteNumber = (least = -Infinity, most = Infinity): v.GenericSchema<number> =>
  v.pipe(v.number(), v.finite(), v.minValue(least), v.maxValue(most));

/** Two of a kind. `v.strictTuple` would add 60 bytes to every bundle that reads a model. */
export const pairOf = <T>(item: v.GenericSchema<T>) =>
  v.pipe(
    v.array(item),
    v.check(({ length }) => length === 2, "it must be a list of two"),
  ) as unknown as v.GenericSchema<[T, T]>;

/** Returns `value` as the schema reads it, or says where it does not fit. */
export function check<T>(schema: v.GenericSchema<unknown, T>, value: unknown): T {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = v.getDotPath(issue);
  if (path === null) throw new InputError(issue.message);
  if (issue.received === "undefined") throw new InputError(`"${path}" is missing`);
  if (issue.expected === "never") throw new InputError(`"${path}" is not a known key`);
  throw new InputError(`"${path}": ${issue.message}`);
}

/** Whatever walks a document recurses, so a deep one would overflow the stack. */
function checkNesting(text: string): void {
  for (let i = 0, depth = 0, quoted = false; i < text.length; i++) {
    const mark = text[i];
    if (mark === "\\") i++;
    else if (mark === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (mark === "[" || mark === "{") within(++depth, 64, "levels of nesting");
    else if (mark === "]" || mark === "}") depth--;
  }
}

/** `JSON.parse`, with a syntax error counted as bad input. */
export function parseJson(
  text: string,
  revive?: (key: string, value: unknown) => unknown,
): unknown {
  checkNesting(text);
  try {
    return JSON.parse(text, revive);
  } catch (error) {
    throw error instanceof SyntaxError
      ? new InputError(`not valid JSON (${error.message})`)
      : error;
  }
}
