/** A patch: a few changes to a reward, as text that people edit. docs/repair.md has the grammar. */
import { sampleOf } from "../../env/custom/defaults.ts";
import type { World } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import type { Clause } from "../../rules/condition.ts";
import { printClause, printLabel, quoted } from "../../rules/print.ts";
import { readClause, readLines, resolve, type Tokens } from "../../rules/statement.ts";
import { stepFeatures } from "../audit/step-features.ts";

/** Multiplies one of the reward's named parts, or adds an amount in the steps where a clause holds. */
export type PatchLine =
  | { readonly term: string; readonly factor: number }
  | { readonly clause: Clause; readonly amount: number };

/** Every line applies, so their order does not matter. An empty patch changes nothing. */
export type Patch = readonly PatchLine[];

const VERSION = 1;
const HEADER = /^\s*#\s*whyrl patch,? version (\S+)/im;

/** One line, in rule text. */
export function printPatchLine(line: PatchLine): string {
  // Only a quoted name may be one that random play does not meet.
  if ("term" in line) return `multiply ${quoted(line.term)} by ${line.factor}`;
  const change = `${line.amount < 0 ? "subtract" : "add"} ${Math.abs(line.amount)}`;
  return line.clause.length > 0
    ? `${printClause("dnf", line.clause)}, ${change}`
    : `always ${change}`;
}

/** The text of `patch.txt`. */
export const printPatch = (patch: Patch): string =>
  [`# whyrl patch, version ${VERSION}`, ...patch.map(printPatchLine), ""].join("\n");

/** One patch that does what `first` does, and then `second`. */
export function joined(first: Patch, second: Patch): Patch {
  const factors = new Map<string, number>();
  for (const line of [...first, ...second])
    if ("term" in line) factors.set(line.term, (factors.get(line.term) ?? 1) * line.factor);
  return [
    ...[...factors].map(([term, factor]) => ({ term, factor: Number(factor.toPrecision(12)) })),
    ...[...first, ...second].filter((line) => "clause" in line),
  ];
}

/** The world as a patch sees it: `outcome` goes by its test of success, even one that shows late. */
export const withAnyTest = <S, A>(world: World<S, A>): World<S, A> => ({
  ...world,
  failure: world.failure ?? world.lateTest?.failure,
});

function readNumber(tokens: Tokens): number {
  const value = tokens.label("a number");
  if (typeof value === "number") return value;
  throw new InputError(`expected a number, but found "${value}"`);
}

/** The names that a patch may use. Those that only play can show are read from random play. */
function namesIn<S, A>(world: World<S, A>) {
  const [features, steps] = [stepFeatures(world), sampleOf(world.environment)];
  const outcomes = () =>
    steps().flatMap((step) =>
      step.status === "running" ? [] : world.failure ? (world.failure(step) ?? []) : [],
    );
  const kindOf = ({ role, kind }: (typeof features)[number]) =>
    role === "outcome"
      ? [...new Set(world.failure ? ["success", ...outcomes()] : ["terminated", "truncated"])]
      : kind;
  const partsOf = ({ state, action, next }: ReturnType<typeof steps>[number]) =>
    Object.keys(world.terms?.(state, action, next) ?? {});
  return {
    kinds: Object.fromEntries(features.map((feature) => [feature.name, kindOf(feature)])),
    /** The features whose values are all known. */
    closed: features.filter(({ role }) => ["action", "status", "event"].includes(role)),
    terms: () => [...new Set(steps().flatMap(partsOf))],
  };
}

function readTerm(tokens: Tokens, known: readonly string[]): string {
  const isQuoted = /^["'“‘]/.test(tokens.peek());
  const name = tokens.label("a part of the reward", "by");
  if (known.length === 0)
    throw new InputError(`${printLabel(name)} cannot be multiplied: the reward has no named parts`);
  return String(resolve(name, known, "one of the reward's parts", isQuoted));
}

/** Reads a patch for a world. A name that the world does not have is an error. */
export function parsePatch<S, A = number>(text: string, world: World<S, A>): Patch {
  const version = HEADER.exec(text)?.[1] ?? String(VERSION);
  if (version !== String(VERSION))
    throw new InputError(`its format has version ${version}; this whyrl reads ${VERSION}`);
  const { kinds, closed, terms } = namesIn(withAnyTest(world));
  const multiplied = new Set<string>();

  function readLine(tokens: Tokens): PatchLine[] {
    const opening = tokens.accept("multiply", "if", "always");
    if (!opening) tokens.fail('a change, such as "if x > 1, subtract 2" or "multiply part by 0.5"');
    if (opening === "multiply") {
      const term = readTerm(tokens, terms());
      if (multiplied.has(term)) throw new InputError(`${printLabel(term)} is multiplied twice`);
      multiplied.add(term);
      if (!tokens.accept("by")) tokens.fail('"by"');
      return [{ term, factor: readNumber(tokens) }];
    }
    const clause =
      opening === "if" ? readClause(tokens, "dnf", { kinds, actions: [], open: true }) : [];
    for (const [name, , value] of clause ?? []) {
      const kind = closed.find((feature) => feature.name === name)?.kind;
      if (typeof kind === "object" && value !== null) resolve(value, kind, `a value of ${name}`);
    }
    tokens.accept(",");
    tokens.accept("then");
    const verb = tokens.accept("add", "subtract") ?? tokens.fail('", add" or ", subtract"');
    const amount = (verb === "add" ? 1 : -1) * readNumber(tokens);
    return clause ? [{ clause, amount }] : [];
  }
  return readLines(text, (tokens) => {
    const lines = readLine(tokens);
    if (tokens.peek()) tokens.fail("the end of the line");
    return lines;
  }).flat();
}
