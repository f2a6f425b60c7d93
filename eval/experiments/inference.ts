/**
 * Confidence intervals, paired tests, and the sentences that they support. Measurements within a
 * repeat share its randomness, so only whole repeats count as independent samples.
 */
import { argmax, mean } from "../../lib/numbers.ts";
import { listed } from "../../lib/words.ts";
import { holm, tTest } from "../statistics.ts";
import type { Cell, Figure, Ranking, Results, Row, ResultTable } from "./plan.ts";

/** The family-wise error rate: the greatest chance that any claim about one table is false. */
export const ALPHA = 0.05;
const MOST_TESTS_SHOWN = 30;

/** These columns of a row. */
export const cellsOf = (row: Row, columns: readonly string[]): Row =>
  Object.fromEntries(columns.map((column) => [column, row[column]]));

/** The rows that agree in these columns, in the order that they first appear. */
export function groupsOf(rows: readonly Row[], columns: readonly string[]): Row[][] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const key = JSON.stringify(cellsOf(row, columns));
    groups.set(key, [...(groups.get(key) ?? []), row]);
  }
  return [...groups.values()];
}

/** A column's finite values. A repeat may have none, as when one side of a correlation is constant. */
export const valuesOf = (rows: readonly Row[], column: string): number[] =>
  rows.map((row) => Number(row[column])).filter(Number.isFinite);

/** The mean of each column over the rows with equal labels. That of `measure` gets an interval. */
export const averaged = (
  rows: readonly Row[],
  labels: readonly string[],
  measure?: string,
): Row[] =>
  groupsOf(rows, labels).map((group) => {
    const row: Record<string, Cell> = cellsOf(group[0], labels);
    for (const column of Object.keys(group[0])) {
      if (column === "repeat" || labels.includes(column)) continue;
      row[column] = mean(valuesOf(group, column));
      if (column === measure) ({ low: row.low, high: row.high } = tTest(valuesOf(group, column)));
    }
    return row;
  });

/** The rows, with their p-values adjusted for how many there are. */
export function adjusted<Test extends { p: number }>(tests: readonly Test[]): Test[] {
  const ps = holm(tests.map(({ p }) => p));
  return tests.map((test, i) => ({ ...test, p: ps[i] }));
}

/** Paired t-tests of every two values of `among`. Those that share a repeat share its originals. */
function pairedTests(rows: readonly Row[], among: string, measure: string) {
  const groups = groupsOf(rows, [among]);
  return groups.flatMap((first, i) =>
    groups.slice(i + 1).map((second) => {
      const differences = first.map((row, k) => Number(row[measure]) - Number(second[k][measure]));
      const { value: difference, ...test } = tTest(differences.filter(Number.isFinite));
      return { first: first[0][among], second: second[0][among], difference, ...test };
    }),
  );
}

/** Which of the other means the highest one is significantly above, and which not. */
function rankingOf(means: readonly Row[], tests: readonly Row[], among: string, measure: string) {
  const known = means.filter((row) => Number.isFinite(row[measure]));
  if (known.length < 2) return undefined;
  const top = known[argmax(valuesOf(known, measure))];
  const best = top[among];
  const isBeaten = (rival: Cell) =>
    tests.some(
      ({ first, second, difference, p }) =>
        Number(p) < ALPHA &&
        (Number(difference) > 0
          ? first === best && second === rival
          : first === rival && second === best),
    );
  const rivals = means.map((row) => row[among]).filter((rival) => rival !== best);
  const [beaten, level] = [true, false].map((is) => rivals.filter((one) => isBeaten(one) === is));
  return { best, mean: Number(top[measure]), beaten, level };
}

function verdictOn({ best, ...rivals }: Omit<Ranking, "within">, among: string): string {
  const [beaten, level] = [rivals.beaten, rivals.level].map((some) => listed(some.map(String)));
  const name = typeof best === "number" ? `${among} ${best}` : best;
  if (!level) return `highest for ${name}`;
  return `${name} ${beaten && `is above ${beaten}, but `}cannot be told apart from ${level}`;
}

/**
 * Compares the groups of the column `among` on the figure's `y`, separately within each group of the
 * columns `within`. The table needs a row for every group in every repeat. All pairs are tested and
 * adjusted together, so a claim about the best group holds although it was picked from the data.
 */
export function compared(
  among: string,
  within: readonly string[],
  { name, title, rows, figure }: ResultTable & { readonly figure: Figure },
): Results {
  const means = averaged(rows, [...within, among], figure.y);
  const tests = adjusted(
    groupsOf(rows, within).flatMap((group) =>
      pairedTests(group, among, figure.y).map((test) => ({
        ...cellsOf(group[0], within),
        ...test,
      })),
    ),
  );
  const rankings: Ranking[] = [];
  const findings = groupsOf(means, within).map((group, i) => {
    const labels = within.map((column) => group[0][column]);
    const ranking = rankingOf(group, groupsOf(tests, within)[i], among, figure.y);
    if (ranking) rankings.push({ ...ranking, within: labels });
    const verdict = ranking ? verdictOn(ranking, among) : "there is nothing to compare";
    return `${title}${labels.length > 0 ? ` (${labels.join(", ")})` : ""}: ${verdict}.`;
  });
  return {
    findings,
    tables: [
      { name, title, rows: means, figure, rankings },
      {
        name: `${name}-tests`,
        title: `${title}: paired t-tests, with p adjusted by Holm's method`,
        rows: tests,
        fileOnly: tests.length > MOST_TESTS_SHOWN,
      },
      { name: `${name}-repeats`, title: `${title}: each repeat`, rows, fileOnly: true },
    ],
  };
}

/** The table of mean times, which differ between machines. */
export function timesTable(rows: readonly Row[], labels: readonly string[]): ResultTable {
  const times = rows.map((row) => ({
    ...cellsOf(row, labels),
    "seconds an explanation": row.seconds,
  }));
  return { name: "costs", title: "Time", rows: averaged(times, labels), unrepeatable: true };
}

/** Several results as one, with more tables after them. */
export const joined = (results: readonly Results[], ...more: ResultTable[]): Results => ({
  findings: results.flatMap(({ findings }) => findings),
  tables: [...results.flatMap(({ tables }) => tables), ...more],
});
