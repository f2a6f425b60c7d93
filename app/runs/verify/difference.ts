/** Finds the first place where what is stored departs from what was worked out again. */
import { FailedCheck, InputError } from "../../../lib/errors.ts";

/** What a check has confirmed and what it has not, a line for each. */
export interface Checks {
  readonly checked: readonly string[];
  readonly notChecked: readonly string[];
}

type Tree = Record<string, unknown>;

/** Whether a value is a list or an object. */
export const isTree = (value: unknown): value is Tree =>
  typeof value === "object" && value !== null;

function shown(value: unknown): string {
  const text = isTree(value) ? "a list or an object" : (JSON.stringify(value) ?? "absent");
  return text.length > 80 ? `${text.slice(0, 77)}...` : text;
}

/** The path to the first difference, and the two values there. `fresh` is ours, so its depth is small. */
function differenceOf(stored: unknown, fresh: unknown): [string[], unknown, unknown] | undefined {
  if (!isTree(stored) || !isTree(fresh) || Array.isArray(stored) !== Array.isArray(fresh))
    return Object.is(stored, fresh) ? undefined : [[], stored, fresh];
  const own = (tree: Tree, key: string) => (Object.hasOwn(tree, key) ? tree[key] : undefined);
  // A mean or a digest follows from the lists beside it, so those come first.
  const keys = [...new Set([...Object.keys(fresh), ...Object.keys(stored)])];
  const lists = keys.filter((key) => Array.isArray(own(fresh, key)));
  for (const key of Array.isArray(fresh) ? keys : new Set([...lists, ...keys])) {
    const found = differenceOf(own(stored, key), own(fresh, key));
    if (found) return [[key, ...found[0]], found[1], found[2]];
  }
  return undefined;
}

/** What the commands' own text calls the items of these lists. It counts from 1. */
const STEPS = new Map([
  ["explanations", "explanation"],
  ["stages", "stage"],
  ["findings", "finding"],
  ["rounds", "round"],
]);

/** Throws `FailedCheck`, with the step and the key, unless the two are the same. */
export function demandSame(stored: unknown, fresh: unknown): void {
  const found = differenceOf(stored, fresh);
  if (!found) return;
  const [path, was, is] = found;
  const isStep = STEPS.has(path[0]) && /^\d+$/.test(path[1]);
  const step = isStep ? `${STEPS.get(path[0])} ${Number(path[1]) + 1}: ` : "";
  const key = path.slice(isStep ? 2 : 0).join(".") || "it";
  throw new FailedCheck(`${step}${key} is ${shown(was)}, but comes out as ${shown(is)}`);
}

/** A value as it would be after a trip through a JSON file. */
export const asJson = (value: object): unknown => JSON.parse(JSON.stringify(value));

/** Runs a check. A result that cannot be read or replayed fails it, and is not bad input. */
export function failing<T>(source: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError ? new FailedCheck(`${source}: ${error.message}`) : error;
  }
}
