/** A column's candidate conditions, and its bins: groups of values that no condition separates. */
import { range } from "../../lib/numbers.ts";
import type { Condition, Operator, Subject, Term } from "../condition.ts";
import { MISSING, type Column, type Value } from "../table.ts";
import { decileCuts, labelCuts, type ValueCounts } from "./cuts.ts";

/** Only this many of a column's categories, the heaviest, get conditions of their own. */
export const MOST_CATEGORIES = 1000;

/** Labelled rows, and how to turn their columns into conditions. */
export interface Examples {
  /** 1 on the rows that clauses should cover. */
  readonly targets: Uint8Array;
  readonly weights: Float64Array;
  readonly thresholds: "deciles" | "labels";
  readonly sums: readonly (readonly Term[])[];
  /** The complexity penalty of one condition, in units of row weight. */
  readonly perLiteral: number;
}

/** A column's conditions and bins. */
export interface Candidates {
  readonly conditions: readonly Condition[];
  /** A cell of each bin. Missing cells, if there are any, are the first bin. */
  readonly cells: readonly Value[];
  /** The bin of each code, at `code - MISSING`. */
  readonly binOf: Int32Array;
}

/** Counts the values that have weight, since a row with none is as good as absent. */
function countValues({ values, codes }: Column, { targets, weights }: Examples) {
  const [rows, negative, positive] = range(3).map(() => new Float64Array(values.length + 1));
  for (let i = 0; i < codes.length; i++) {
    const slot = codes[i] - MISSING;
    if (weights[i] > 0) rows[slot]++;
    (targets[i] === 1 ? positive : negative)[slot] += weights[i];
  }
  const used = range(values.length).filter((code) => rows[code - MISSING] > 0);
  const ofUsed = (all: Float64Array) => new Float64Array(used.map((code) => all[code - MISSING]));
  const counts: ValueCounts<Value> = {
    values: used.map((code) => values[code]),
    rows: ofUsed(rows),
    negative: ofUsed(negative),
    positive: ofUsed(positive),
  };
  return { counts, used, anyMissing: rows[0] > 0 };
}

/** The conditions' operators and operands, and for each value, its bin's key. */
interface Binning {
  readonly operators: readonly Operator[];
  readonly operands: readonly Value[];
  readonly keys: readonly number[];
}

function binNumbers(counts: ValueCounts<number>, cuts: readonly number[]): Binning {
  let passed = 0;
  const keys = counts.values.map((value) => {
    while (passed < cuts.length && cuts[passed] < value) passed++;
    return passed;
  });
  return { operators: ["<=", ">"], operands: cuts, keys };
}

function binCategories({ values, negative, positive }: ValueCounts<Value>, least: number): Binning {
  const weight = (i: number) => negative[i] + positive[i];
  const heaviest = range(values.length)
    .filter((i) => weight(i) > least)
    .sort((a, b) => weight(b) - weight(a) || a - b);
  const named = new Set(heaviest.slice(0, MOST_CATEGORIES));
  return {
    operators: values.length > 2 ? ["==", "!="] : ["=="],
    operands: values.filter((_, i) => named.has(i)),
    keys: values.map((_, i) => (named.has(i) ? i : -1)),
  };
}

/** A sum's cuts are rounded further: each may pass rows that weigh a quarter of a condition's penalty. */
function cutsOf(
  subject: Subject,
  counts: ValueCounts<number>,
  { thresholds, perLiteral }: Examples,
) {
  if (typeof subject !== "string") return labelCuts(counts, perLiteral / 4);
  return thresholds === "deciles" ? decileCuts(counts) : labelCuts(counts);
}

/** The candidates of a column, or of a sum and its column. Some may be constant, or equal to each other. */
export function candidatesOf(subject: Subject, column: Column, examples: Examples): Candidates {
  const { counts, used, anyMissing } = countValues(column, examples);
  // A category lighter than a condition's penalty is never worth an `==` or `!=`. The exceptions
  // are columns with missing cells, which `!=` also excludes, and those with two values.
  const least = anyMissing || used.length <= 2 ? 0 : examples.perLiteral;
  const numbers = counts as ValueCounts<number>;
  const { operators, operands, keys } =
    typeof counts.values[0] === "number" && (used.length > 2 || typeof subject !== "string")
      ? binNumbers(numbers, cutsOf(subject, numbers, examples))
      : binCategories(counts, least);

  const cells: Value[] = anyMissing ? [null] : [];
  const binOf = new Int32Array(column.values.length + 1);
  const binOfKey = new Map<number, number>();
  keys.forEach((key, i) => {
    if (!binOfKey.has(key)) binOfKey.set(key, cells.push(counts.values[i]) - 1);
    binOf[used[i] - MISSING] = binOfKey.get(key)!;
  });

  const conditions = operators.flatMap((operator) =>
    operands.map((operand): Condition => [subject, operator, operand]),
  );
  conditions.push([subject, "==", null], [subject, "!=", null]);
  return { conditions, cells, binOf };
}
