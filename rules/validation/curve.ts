/** A validation curve: for each complexity penalty, the errors of the folds' rules on rows that they never saw. */
import type { Work } from "../../lib/contracts.ts";
import { cached } from "../../lib/cached.ts";
import { mean, standardDeviation, sum } from "../../lib/numbers.ts";
import type { Clause, Condition } from "../condition.ts";
import { firing } from "../firing.ts";
import type { FitOptions } from "../learner/options.ts";
import { Path, type PathRules } from "../learner/path.ts";
import type { Sum } from "../learner/sums.ts";
import { selectNumbers, selectRows, type Table } from "../table.ts";
import type { Fold } from "./folds.ts";

/** A stage's rows, and how to learn from them. */
export interface StageProblem {
  readonly table: Table;
  readonly labels: Uint8Array;
  readonly options: FitOptions;
  /** Sums for conditions to ask about. It must ignore the rows of no weight. */
  readonly proposeSums?: (weights: Float64Array) => readonly Sum[];
}

/** The weights of the rows labelled 0 and 1. */
export type ClassWeights = FitOptions["classWeights"];

/** The weight of one label's rows that a fold's rules get wrong, before class weights. */
interface Wrong {
  readonly byGroup: Float64Array;
  readonly total: number;
}

/** How the folds' rules do under one penalty. */
export interface Point {
  readonly lambda: number;
  /** The clauses of all the folds, and a fold's mean number of conditions. */
  readonly clauses: readonly Clause[];
  readonly conditions: number;
  /** For each fold and label. */
  readonly wrong: readonly (readonly Wrong[])[];
  /** The share of the weight that is wrong, with class weights. */
  readonly error: number;
}

/** Six penalties to a decade, from where no rule pays. The path starts at 0.003, and goes both ways. */
const LAMBDAS = [1, 2, 3, 4, 5, 6, 7, 8]
  .flatMap((power) => [7, 5, 3, 2, 1.5, 1].map((digits) => Number(`${digits}e-${power}`)))
  .filter((lambda) => lambda <= 0.3);
const START = LAMBDAS.indexOf(0.003);

/** Many rows support more rules than anyone would read, so a lower penalty than this must leave few conditions. */
const READABLE = { lambda: 0.001, conditions: 30 };

/** Each row's weight in the objective. */
export function weightsIn({ labels, options }: StageProblem): Float64Array {
  const { rowWeights, classWeights = [1, 1] } = options;
  return new Float64Array(labels.length).map(
    (_, i) => (rowWeights?.[i] ?? 1) * classWeights[labels[i]],
  );
}

/** A path whose rules, thresholds and sums all come from a fold's training rows alone. */
function pathOf(problem: StageProblem, weights: Float64Array, { train }: Fold, least: number) {
  const { table, labels, options, proposeSums } = problem;
  const seen = new Float64Array(table.rows);
  for (const row of train) seen[row] = weights[row];
  const rowWeights = selectNumbers(weights, train);
  const own = {
    ...options,
    classWeights: undefined,
    rowWeights,
    sums: proposeSums?.(seen) ?? options.sums,
  };
  const ownLabels = new Uint8Array(train.length).map((_, i) => labels[train[i]]);
  return new Path(selectRows(table, train), ownLabels, own, least);
}

/** Scores rules on a fold's own groups. Neighbouring penalties often share their rules, so it remembers. */
function scorerOf({ table, labels, options }: StageProblem, { held, starts }: Fold) {
  const [own, { form = "dnf" }] = [selectRows(table, held), options];
  const firingOf = cached((condition: Condition) => firing(own, form, [condition]));
  const score = ({ clauses }: PathRules) => {
    const fired = new Uint8Array(held.length);
    for (const clause of clauses) {
      const all = new Uint8Array(held.length).fill(1);
      for (const passes of clause.map(firingOf))
        for (let i = 0; i < all.length; i++) all[i] &= passes[i];
      for (let i = 0; i < all.length; i++) fired[i] |= all[i];
    }
    const wrong = [0, 1].map(() => new Float64Array(starts.length - 1));
    for (let i = 0, group = 0; i < held.length; i++) {
      if (i === starts[group + 1]) group++;
      const row = held[i];
      const said = form === "dnf" ? fired[i] : 1 - fired[i];
      if (said !== labels[row]) wrong[labels[row]][group] += options.rowWeights?.[row] ?? 1;
    }
    return wrong.map((byGroup): Wrong => ({ byGroup, total: sum(byGroup) }));
  };
  return cached(score);
}

/** The weight that is wrong in all the folds. */
export const lossOf = (wrong: Point["wrong"], [w0, w1]: ClassWeights = [1, 1]): number =>
  sum(wrong.map(([zeros, ones]) => w0 * zeros.total + w1 * ones.total));

/** The weight that is wrong in each group of all the folds. */
function lossesOf({ wrong }: Point, [w0, w1]: ClassWeights = [1, 1]): Float64Array {
  const losses = new Float64Array(sum(wrong.map(([zeros]) => zeros.byGroup.length)));
  let at = 0;
  for (const [{ byGroup: zeros }, { byGroup: ones }] of wrong)
    for (let g = 0; g < zeros.length; g++) losses[at++] = w0 * zeros[g] + w1 * ones[g];
  return losses;
}

/** The standard error of the sum of independent values. */
const errorOfSum = (values: Float64Array) =>
  (standardDeviation(values) * values.length) / Math.sqrt(values.length - 1);

/** Whether `a` loses more than `b` by over a standard error of their difference, paired by group. */
export function isWorse(a: Point, b: Point, classWeights: ClassWeights): boolean {
  // Neighbouring penalties often share their rules, and a log may have a million groups.
  if (a.wrong.every((fold, k) => fold === b.wrong[k])) return false;
  const own = lossesOf(b, classWeights);
  const differences = lossesOf(a, classWeights).map((loss, g) => loss - own[g]);
  // Each group also trains the other folds, so a pattern that two share by chance counts twice.
  const paired = Math.SQRT2 * errorOfSum(differences);
  // Rules that differ in a handful of rows can agree on their sign by luck, and show too little spread.
  return sum(differences) > Math.max(paired, errorOfSum(own) / 2);
}

/** The point of least error. The first wins a tie. */
export const bestOf = (points: readonly Point[]): Point =>
  points.reduce((a, b) => (b.error < a.error ? b : a));

/** Whether larger rules than the last point's might yet do better, and still be read. */
function mayImprove(points: readonly Point[], classWeights: ClassWeights): boolean {
  const [last, best] = [points.at(-1)!, bestOf(points)];
  const hasOverfitted =
    isWorse(last, best, classWeights) || last.conditions > 2 * best.conditions + 3;
  return (
    !hasOverfitted && (last.lambda > READABLE.lambda || last.conditions <= READABLE.conditions)
  );
}

/** The curve, from the highest penalty down to where lower ones stop helping. */
export function* validationCurve(problem: StageProblem, all: readonly Fold[]): Work<Point[]> {
  const weights = weightsIn(problem);
  const folds = all.filter(({ train }) => train.some((row) => weights[row] > 0));
  // Under a quarter of a row, a penalty only breaks ties.
  const lambdas = LAMBDAS.filter((lambda, i) => i <= START || 4 * lambda * weights.length >= 1);
  const total = folds.length + 1;

  const paths: Path[] = [];
  for (const fold of folds) {
    const path = pathOf(problem, weights, fold, lambdas.at(-1)!);
    path.generate(lambdas[START]);
    for (let i = START - 1; i >= 0; i--)
      if (path.prune(lambdas[i], lambdas[i + 1])) path.search(lambdas[i]);
    yield { done: paths.push(path), total };
  }

  const { classWeights } = problem.options;
  const scorers = folds.map((fold) => scorerOf(problem, fold));
  let validated = 0;
  for (const { held } of folds) for (const row of held) validated += weights[row];
  validated ||= 1;
  const pointAt = (lambda: number): Point => {
    const rules = paths.map((path) => path.best(lambda));
    const wrong = rules.map((one, k) => scorers[k](one));
    const [clauses, conditions] = [
      rules.flatMap((one) => one.clauses),
      mean(rules.map((one) => one.conditions)),
    ];
    return { lambda, clauses, conditions, wrong, error: lossOf(wrong, classWeights) / validated };
  };

  // On the way down only every third penalty gets a search, and pruning serves those between.
  let points = lambdas.slice(0, START + 1).map(pointAt);
  const isExact = (path: Path) => path.best(points.at(-1)!.lambda).errors === 0;
  while (
    points.length < lambdas.length &&
    !paths.every(isExact) &&
    mayImprove(points, classWeights)
  ) {
    const next = Math.min(points.length + 2, lambdas.length - 1);
    for (const path of paths) {
      path.search(lambdas[next]);
      for (let i = next - 1; i >= 0; i--) path.prune(lambdas[i], lambdas[i + 1]);
    }
    points = lambdas.slice(0, next + 1).map(pointAt);
    yield { done: folds.length + points.length / lambdas.length, total };
  }
  return points.filter(
    ({ lambda, conditions }) => lambda >= READABLE.lambda || conditions <= READABLE.conditions,
  );
}
