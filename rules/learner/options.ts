/** What a caller can ask of the learner, and the checks on it. */
import * as v from "valibot";
import { InputError } from "../../lib/errors.ts";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";
import type { Term } from "../condition.ts";
import { MISSING, type Table } from "../table.ts";

/** The objective, the kind of formula, and the limits on its size and on the work. */
export interface FitOptions {
  /** The cost of a clause, as a share of the rows' weight: 0.001 by default. */
  readonly lambda0?: number;
  /** The cost of a condition, likewise. */
  readonly lambda1?: number;
  /** Asks for the bounded objective instead: clauses and conditions number at most this. */
  readonly complexity?: number;
  /** "dnf" by default. */
  readonly form?: "dnf" | "cnf";
  /** Where numbers are cut: "labels" by default. */
  readonly thresholds?: "deciles" | "labels";
  /** Weighted sums that conditions may ask about too, as from `proposeSums`. Each term counts as a condition. */
  readonly sums?: readonly (readonly Term[])[];
  readonly rowWeights?: ArrayLike<number>;
  /** They multiply the weights of the rows labelled 0 and 1. */
  readonly classWeights?: readonly [negative: number, positive: number];
  /** The most conditions in one clause. */
  readonly maxConditions?: number;
  /** The most clauses. */
  readonly maxRules?: number;
  /** Steps of search, each a nanosecond or two. The default grows with the table. An open gap takes up to an eighth more. */
  readonly budget?: number;
}

type Test = (entry: number) => boolean;

const isList = (value: unknown) => typeof value === "object" && value !== null && "length" in value;

const term = v.strictObject({
  weight: finiteNumber(),
  of: v.string(),
  abs: v.optional(v.literal(true)),
});

const schema = v.strictObject({
  lambda0: v.optional(finiteNumber(0, 1e6)),
  lambda1: v.optional(finiteNumber(0, 1e6)),
  complexity: v.optional(wholeNumber(0)),
  form: v.optional(v.picklist(["dnf", "cnf"])),
  thresholds: v.optional(v.picklist(["deciles", "labels"])),
  sums: v.optional(v.array(v.pipe(v.array(term), v.nonEmpty()))),
  rowWeights: v.optional(v.custom<ArrayLike<number>>(isList, "Expected a list of numbers")),
  classWeights: v.optional(v.strictTuple([finiteNumber(0), finiteNumber(0)])),
  maxConditions: v.optional(wholeNumber(0)),
  maxRules: v.optional(wholeNumber(0)),
  budget: v.optional(wholeNumber(0)),
});

/** Refuses a table, labels or options that do not fit each other. */
export function checkInput(table: Table, labels: Uint8Array, options: FitOptions): void {
  const { lambda0, lambda1, complexity, rowWeights } = check(schema, options);
  if (complexity !== undefined && (lambda0 ?? lambda1) !== undefined) {
    throw new InputError(`give "complexity" or the lambdas, not both`);
  }
  if (table.rows === 0) throw new InputError("there are no rows to learn from");
  const checkEach = (name: string, list: ArrayLike<number>, kind: string, fits: Test) => {
    if (list.length !== table.rows) {
      throw new InputError(`${name}: ${list.length} entries for ${table.rows} rows`);
    }
    for (let i = 0; i < list.length; i++) {
      if (!fits(list[i])) throw new InputError(`${name}: entry ${i} is ${list[i]}, not ${kind}`);
    }
  };
  checkEach("labels", labels, "0 or 1", (label) => label === 0 || label === 1);
  if (rowWeights) {
    const isWeight = (weight: number) => Number.isFinite(weight) && weight >= 0;
    checkEach(`"rowWeights"`, rowWeights, "a finite number of 0 or more", isWeight);
  }
  for (const { name, values, codes } of table.columns) {
    const isCode = (code: number) => code >= MISSING && code < values.length;
    checkEach(`column "${name}"`, codes, "the code of a value", isCode);
  }
}
