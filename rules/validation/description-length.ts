/**
 * Finds rules that fit every row and are too short to do so by chance, by minimum description length.
 * Cross-validation loses them where the rows are few, or where one episode alone shows a rule.
 */
import { log } from "../../lib/maths.ts";
import { sum } from "../../lib/numbers.ts";
import { firing } from "../firing.ts";
import type { Clause } from "../condition.ts";
import { Path } from "../learner/path.ts";
import { type Column, groupsOf, MISSING, type Table } from "../table.ts";
import type { StageProblem } from "./curve.ts";

/** The penalty under which exact rules are sought. */
export const EXACT_LAMBDA = 0.001;

/** ln n! */
function logFactorial(n: number): number {
  let total = 0;
  for (let i = 2; i <= n; i++) total += log(i);
  return total;
}

/** The nats that say how many of n things are marked, and which: ln(k + 1) + ln C(n, k). */
const subsetLength = (n: number, k: number): number =>
  log(Math.min(k, n - k) + 1) + logFactorial(n) - logFactorial(k) - logFactorial(n - k);

/** How many distinct cells a column has, a missing one included. */
function cellsIn({ values, codes }: Column): number {
  const isUsed = new Uint8Array(values.length + 1);
  for (const code of codes) isUsed[code - MISSING] = 1;
  return sum(isUsed);
}

/** The nats that name each condition, in any order, and that end each rule. */
function rulesLength(clauses: readonly Clause[], { columns }: Table): number {
  const conditions = sum(columns.map((column) => 2 * (cellsIn(column) - 1)));
  const ofClause = ({ length }: Clause) => length * log(conditions) - logFactorial(length) + 1;
  return sum(clauses.map(ofClause)) - logFactorial(clauses.length);
}

/** The nats that list the wrong rows: singly, or by where their runs begin and end, so that a wrong episode counts once. */
function errorsLength(wrong: Uint8Array, episodes: ArrayLike<number>): number {
  const { groupOf, groups } = groupsOf(episodes);
  const latest = new Int8Array(groups).fill(-1);
  let [wrongAtStart, switches] = [0, 0];
  wrong.forEach((bit, row) => {
    const before = latest[groupOf[row]];
    if (before < 0) wrongAtStart += bit;
    else switches += Number(bit !== before);
    latest[groupOf[row]] = bit;
  });
  return Math.min(
    subsetLength(wrong.length, sum(wrong)),
    subsetLength(groups, wrongAtStart) + subsetLength(wrong.length - groups, switches),
  );
}

/** Rules that make no error, if they are shorter than the rules under `lambda` and the list of those rules' errors. */
export function shorterExactRules(
  { table, labels, options }: StageProblem,
  episodes: ArrayLike<number>,
  lambda: number,
): readonly Clause[] | undefined {
  const path = new Path(table, labels, options, EXACT_LAMBDA);
  path.generate(EXACT_LAMBDA);
  path.search(EXACT_LAMBDA);
  const exact = path.best(EXACT_LAMBDA);
  if (exact.errors > 0) return undefined;

  path.prune(lambda, EXACT_LAMBDA);
  path.search(lambda);
  const { clauses, errors } = path.best(lambda);
  if (errors === 0) return undefined;
  const { form = "dnf" } = options;
  const fired = clauses.map((clause) => firing(table, form, clause));
  const says = (row: number) => fired.some((bits) => bits[row]) === (form === "dnf");
  const wrong = labels.map((label, row) => Number(Number(says(row)) !== label));
  const rival = rulesLength(clauses, table) + errorsLength(wrong, episodes);
  return rulesLength(exact.clauses, table) < rival ? exact.clauses : undefined;
}
