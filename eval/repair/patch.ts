/** A patch: a few changes to a reward, as text that people edit. docs/repair.md has the grammar. */
import { sampleOf } from "../../env/custom/defaults.ts";
import type { Transition, World } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import type { Clause, Condition } from "../../rules/condition.ts";
import { printClause, printLabel, quoted } from "../../rules/print.ts";
import { readClause, readLines } from "../../rules/statement.ts";
import { resolve, type Tokens } from "../../rules/tokens.ts";
import { type StepFeature, stepFeatures } from "../audit/step-features.ts";

/** Multiplies one of the reward's named parts, or adds an amount in the steps where a clause holds. */
export type PatchLine =
  | { readonly term: string; readonly factor: number }
  | { readonly clause: Clause; readonly amount: number };

/** Every line applies, so their order does not matter. An empty patch changes nothing. */
export type Patch = readonly PatchLine[];

const VERSION = 1;
/** Far beyond any real reward, and small enough that a return does not overflow. */
const LARGEST = 1e30;
const HEADER = /^\s*#\s*whyrl patch,? version (\S+)/im;

const printPart = (name: string) => (/^by$/i.test(name) ? quoted(name) : printLabel(name));

/** One line, in rule text. */
export function printPatchLine(line: PatchLine): string {
  if ("term" in line) return `multiply ${printPart(line.term)} by ${line.factor}`;
  const change = `${line.amount < 0 ? "subtract" : "add"} ${Math.abs(line.amount)}`;
  return line.clause.length > 0
    ? `${printClause("dnf", line.clause)}, ${change}`
    : `always ${change}`;
}

/** The text of `patch.txt`. Given the world, it marks the parts that `parsePatch` would not know. */
export function printPatch<S, A = number>(patch: Patch, world?: World<S, A>): string {
  const terms = world && termsIn(world);
  const isRare = (line: PatchLine) => "term" in line && terms && !terms().includes(line.term);
  const lines = patch.map((line) => printPatchLine(line) + (isRare(line) ? ", if present" : ""));
  return [`# whyrl patch, version ${VERSION}`, ...lines, ""].join("\n");
}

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
  if (typeof value !== "number") throw new InputError(`expected a number, but found "${value}"`);
  if (Math.abs(value) <= LARGEST) return value;
  throw new InputError(`${value} is too large: keep a patch's numbers between -1e30 and 1e30`);
}

/** The row and the column of a cell, from text such as "[2, 3]". */
export const cellIn = (value: number | string): number[] | undefined =>
  /^\s*[[(]?\s*(-?\d+)\s*,\s*(-?\d+)\s*[\])]?\s*$/.exec(String(value))?.slice(1).map(Number);

/** The parts of the reward that random play meets. */
function termsIn<S, A>({ terms, environment }: World<S, A>, steps = sampleOf(environment)) {
  const partsOf = ({ state, action, next }: Transition<S, A>) =>
    Object.keys(terms!(state, action, next));
  return () => (terms ? [...new Set(steps().flatMap(partsOf))] : []);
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
  return {
    kinds: Object.fromEntries(features.map((feature) => [feature.name, kindOf(feature)])),
    features,
    terms: termsIn(world, steps),
  };
}

/** What follows "multiply". A part that random play does not meet may be a typo, so it must be marked. */
function readProduct(tokens: Tokens, known: readonly string[]) {
  const name = String(tokens.label("a part of the reward", "by"));
  if (!tokens.accept("by")) tokens.fail('"by"');
  const factor = readNumber(tokens);
  const mayBeRare = tokens.peek(1) === "if" && tokens.accept(",") && tokens.accept("if");
  if (mayBeRare && !tokens.accept("present"))
    tokens.fail('"present", as a factor takes no condition');
  const term = mayBeRare ? name : String(resolve(name, known, "", true));
  if (mayBeRare || known.includes(term)) return { term, factor };
  const parts = known.map(printLabel).join(", ") || "it met none";
  throw new InputError(
    `${printLabel(name)} is not a part of the reward in random play (${parts}); if it is a rare one, end the line with ", if present"`,
  );
}

/** Refuses a value that a feature can never have, and spells a cell as its feature does. */
function checked<S, A>(condition: Condition, features: readonly StepFeature<S, A>[]): Condition {
  const [name, operator, value] = condition;
  if (typeof name !== "string") return condition;
  const { role, kind } = features.find((feature) => feature.name === name)!;
  if (value === null || kind === "number") return condition;
  if (["action", "status", "event"].includes(role)) resolve(value, kind, `a value of ${name}`);
  if (role !== "place") return condition;
  const cell = cellIn(value);
  if (cell) return [name, operator, `[${cell.join(", ")}]`];
  throw new InputError(`${name} takes a row and a column in quotes, such as "[2, 3]"`);
}

/** Reads a patch for a world. A name that the world does not have is an error. */
export function parsePatch<S, A = number>(text: string, world: World<S, A>): Patch {
  const version = HEADER.exec(text)?.[1] ?? String(VERSION);
  if (version !== String(VERSION))
    throw new InputError(`its format has version ${version}; this whyrl reads ${VERSION}`);
  const { kinds, features, terms } = namesIn(withAnyTest(world));
  const multiplied = new Set<string>();

  function readLine(tokens: Tokens): PatchLine[] {
    const opening = tokens.accept("multiply", "if", "always");
    if (!opening) tokens.fail('a change, such as "if x > 1, subtract 2" or "multiply part by 0.5"');
    if (opening === "multiply") {
      if (!world.terms) throw new InputError("the reward has no named parts to multiply");
      const { term, factor } = readProduct(tokens, terms());
      if (multiplied.has(term)) throw new InputError(`${printLabel(term)} is multiplied twice`);
      multiplied.add(term);
      return [{ term, factor }];
    }
    const clause =
      opening === "if" ? readClause(tokens, "dnf", { kinds, actions: [], open: true }) : [];
    const conditions = clause?.map((one) => checked(one, features));
    tokens.accept(",");
    tokens.accept("then");
    const verb = tokens.accept("add", "subtract") ?? tokens.fail('", add" or ", subtract"');
    const amount = (verb === "add" ? 1 : -1) * readNumber(tokens);
    return conditions ? [{ clause: conditions, amount }] : [];
  }
  return readLines(text, (tokens) => {
    const lines = readLine(tokens);
    if (tokens.peek()) tokens.fail("the end of the line");
    return lines;
  }).flat();
}
