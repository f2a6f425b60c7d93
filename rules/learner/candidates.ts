/** A column's candidate conditions, and its bins: groups of values that no condition separates. */
import { range } from "../../lib/numbers.ts";
import type { Condition, Operator, Subject, Term } from "../condition.ts";
import { type Column, indicesWhere, isNumeric, MISSING, type Value, valueAt } from "../table.ts";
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
  readonly binOf: Uint16Array;
}

/** Counts the values that have weight, since a row with none is as good as absent. `used` has their codes. */
function countValues(column: Column, { targets, weights }: Examples) {
  const { values, codes } = column;
  const rows = new Int32Array(values.length + 1);
  for (let i = 0; i < codes.length; i++) if (weights[i] > 0) rows[codes[i] - MISSING]++;
  // One array for both labels spares a branch that no processor could predict.
  const byLabel = new Float64Array(2 * rows.length);
  for (let i = 0; i < codes.length; i++)
    byLabel[targets[i] * rows.length + codes[i] - MISSING] += weights[i];
  const anyMissing = rows[0] > 0;
  const used = indicesWhere(values.length, (code) => rows[code - MISSING] > 0);
  const counts: ValueCounts = {
    values: new Float64Array(used.length),
    // A column may have a million values, so their counts move to the front in place.
    rows: rows.subarray(0, used.length),
    negative: byLabel.subarray(0, used.length),
    positive: byLabel.subarray(rows.length, rows.length + used.length),
  };
  for (let i = 0; i < used.length; i++) {
    const slot = used[i] - MISSING;
    counts.values[i] = Number(valueAt(column, used[i]));
    counts.rows[i] = rows[slot];
    counts.negative[i] = byLabel[slot];
    counts.positive[i] = byLabel[rows.length + slot];
  }
  return { counts, used, anyMissing };
}

/** The conditions' operators and operands, and the key of each value's bin, which is asked for in order. */
interface Binning {
  readonly operators: readonly Operator[];
  readonly operands: readonly Value[];
  readonly keyOf: (i: number) => number;
}

function binNumbers({ values }: ValueCounts, cuts: readonly number[]): Binning {
  let passed = 0;
  const keyOf = (i: number) => {
    while (passed < cuts.length && cuts[passed] < values[i]) passed++;
    return passed;
  };
  return { operators: ["<=", ">"], operands: cuts, keyOf };
}

function binCategories(
  values: readonly Value[],
  { negative, positive }: ValueCounts,
  least: number,
): Binning {
  const weight = (i: number) => negative[i] + positive[i];
  const heaviest = range(values.length)
    .filter((i) => weight(i) > least)
    .sort((a, b) => weight(b) - weight(a) || a - b);
  // All the other categories share the key 0.
  const named = new Map(heaviest.slice(0, MOST_CATEGORIES).map((i, rank) => [i, rank + 1]));
  return {
    operators: values.length > 2 ? ["==", "!="] : ["=="],
    operands: values.filter((_, i) => named.has(i)),
    keyOf: (i) => named.get(i) ?? 0,
  };
}

/** A sum's cuts are rounded further: each may pass rows that weigh a quarter of a condition's penalty. */
function cutsOf(subject: Subject, counts: ValueCounts, { thresholds, perLiteral }: Examples) {
  if (typeof subject !== "string") return labelCuts(counts, perLiteral / 4);
  return thresholds === "deciles" ? decileCuts(counts) : labelCuts(counts);
}

/** The candidates of a column, or of a sum and its column. Some may be constant, or equal to each other. */
export function candidatesOf(subject: Subject, column: Column, examples: Examples): Candidates {
  const { counts, used, anyMissing } = countValues(column, examples);
  // A category lighter than a condition's penalty is never worth an `==` or `!=`. The exceptions
  // are columns with missing cells, which `!=` also excludes, and those with two values.
  const least = anyMissing || used.length <= 2 ? 0 : examples.perLiteral;
  const { operators, operands, keyOf } =
    isNumeric(column) && used.length > 0 && (used.length > 2 || typeof subject !== "string")
      ? binNumbers(counts, cutsOf(subject, counts, examples))
      : binCategories(
          Array.from(used, (code) => valueAt(column, code)),
          counts,
          least,
        );

  const cells: Value[] = anyMissing ? [null] : [];
  const binOf = new Uint16Array(column.values.length + 1);
  const binOfKey: number[] = [];
  for (let i = 0; i < used.length; i++)
    binOf[used[i] - MISSING] = binOfKey[keyOf(i)] ??= cells.push(valueAt(column, used[i])) - 1;

  const conditions = operators.flatMap((operator) =>
    operands.map((operand): Condition => [subject, operator, operand]),
  );
  conditions.push([subject, "==", null], [subject, "!=", null]);
  return { conditions, cells, binOf };
}
