/**
 * Rules for a real-valued action give one of a few numbers, its _levels_. Each stands for the range
 * of actions that lie nearest to it, so the rules alone say what the ranges are.
 */
import type { Work } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { argmax, clamp, mean, sum } from "../../lib/numbers.ts";
import { namesAsked } from "../../rules/condition.ts";
import { choicesOf, conditionsOf, predict, type RuleSet } from "../../rules/rule-set.ts";
import { type Decisions, type Sides, summarise } from "../../rules/stages.ts";
import type { Summary, SummaryOptions } from "../../rules/stages.ts";
import { type Column, MISSING, rowOf } from "../../rules/table.ts";
import { clusterings } from "./k-means.ts";
import type { PlacedDecisions, TrainTestSplit } from "./split.ts";

/** A level, the edges of its range, and its share of the fitted rows. The outer ranges have one edge. */
export interface Range {
  readonly action: number;
  readonly above?: number;
  readonly upTo?: number;
  readonly share: number;
}

/** Root mean square errors, in the action's own units. */
export interface Errors {
  readonly error: number;
  /** Of always giving the fitted rows' mean. */
  readonly baselineError: number;
  /** Of always giving the right range: no rules with these levels can do better. */
  readonly leastError: number;
}

/** By default there are as few ranges as explain this share of the variance, up to `MOST_RANGES`. */
const EXPLAINED = 0.9;
const MOST_RANGES = 5;

/** The square root of the mean square. */
export const rootMeanSquare = (values: readonly number[]): number =>
  Math.sqrt(mean(values.map((value) => value * value)));

const numbersIn = ({ values, codes }: Column) => Array.from(codes, (code) => Number(values[code]));
const ascending = (labels: readonly unknown[]) => labels.map(Number).sort((a, b) => a - b);

function countsIn({ values, codes }: Column): number[] {
  const counts = values.map(() => 0);
  for (const code of codes) if (code !== MISSING) counts[code]++;
  return counts;
}

/** `value` with as few digits as the tolerance allows, and with none that float32 would have added. */
function rounded(value: number, tolerance: number): number {
  if (Math.abs(value) <= tolerance) return 0;
  for (let digits = 1; ; digits++) {
    const near = Number(value.toPrecision(digits));
    if (Math.abs(near - value) <= Math.max(tolerance, 1e-7 * Math.abs(value))) return near;
  }
}

/** A cluster's level: a value that most of its rows share, such as a bound, or else its rounded mean. */
function levelOf(values: readonly number[], counts: readonly number[]): number {
  const [rows, commonest] = [sum(counts), argmax(counts)];
  if (2 * counts[commonest] > rows) return rounded(values[commonest], 0);
  const meanOf = (numbers: readonly number[]) => sum(numbers.map((x, i) => x * counts[i])) / rows;
  const centre = meanOf(values);
  // Rounding by a quarter of a deviation adds at most 1/16 to the cluster's squared error.
  const tolerance = Math.sqrt(meanOf(values.map((x) => (x - centre) * (x - centre)))) / 4;
  const [lowest, highest] = [values[0], values.at(-1)!].map((x) => rounded(x, 0));
  return clamp(rounded(centre, tolerance), lowest, highest);
}

/** The levels for a column of actions, in ascending order: `wanted` of them, if there are so many values. */
export function levelsOf(actions: Column, wanted?: number): number[] {
  const all = countsIn(actions);
  const values = (actions.values as readonly number[]).filter((_, code) => all[code] > 0);
  const counts = all.filter((count) => count > 0);
  const huge = values.find((value) => Math.abs(value) > 1e100);
  if (huge)
    throw new InputError(`"${actions.name}" holds ${huge}, which is too large for an action`);
  let [bounds, total]: [readonly number[], number?] = [[]];
  for (const clustering of clusterings(values, counts)) {
    [bounds, total] = [clustering.bounds, total ?? clustering.cost];
    if (bounds.length > (wanted ?? MOST_RANGES)) break;
    if (!wanted && clustering.cost <= (1 - EXPLAINED) * total) break;
  }
  const levels = bounds
    .slice(1)
    .map((to, c) => levelOf(values.slice(bounds[c], to), counts.slice(bounds[c], to)));
  return [...new Set(levels)];
}

/** The edges lie halfway between the levels. */
const edgesOf = (levels: readonly number[]) =>
  levels.slice(1).map((level, i) => Number((levels[i] / 2 + level / 2).toPrecision(12)));

/** The column with each action replaced by its nearest level. */
export function quantised({ name, values, codes }: Column, levels: readonly number[]): Column {
  const edges = edgesOf(levels);
  const rangeOf = values.map((value) => edges.filter((edge) => Number(value) > edge).length);
  return { name, values: levels, codes: codes.map((code) => rangeOf[code] ?? MISSING) };
}

/** The split as the rules' stages see it, with any real actions replaced by the rules' levels. */
export function inRanges(split: TrainTestSplit, rules: RuleSet): TrainTestSplit {
  if (!split.isReal) return split;
  const levels = ascending(rules.actions);
  const side = (rows: PlacedDecisions) => ({ ...rows, actions: quantised(rows.actions, levels) });
  return { train: side(split.train), test: split.test && side(split.test) };
}

/** Stages that halve the levels again and again. Each describes its rarer half. */
export function halves(levels: readonly number[], counts: readonly number[]): number[][] {
  const halve = (from: number, to: number): number[][] => {
    if (to - from < 2) return [];
    const middle = (from + to) >> 1;
    const isLowerRarer = sum(counts.slice(from, middle)) < sum(counts.slice(middle, to));
    const rarer = isLowerRarer ? levels.slice(from, middle) : levels.slice(middle, to);
    return [rarer, ...halve(from, middle), ...halve(middle, to)];
  };
  return halve(0, levels.length);
}

/**
 * Each row's weight in a stage. To give an action the level beyond an edge adds to its squared error
 * in proportion to its distance from that edge. Weights are whole, so that they can be rechecked.
 */
export function errorWeightsIn(actions: Column, stage: Sides): number[] {
  const levels = ascending(choicesOf(stage));
  const sideOf = (level: number) => stage.positive.includes(level);
  const first = levels.findIndex((level) => sideOf(level) !== sideOf(levels[0]));
  const [low, gap] = [levels[first - 1], levels[first] - levels[first - 1]];
  return numbersIn(actions).map((x) => 1 + Math.floor(8 * Math.abs((x - low) / gap - 0.5)));
}

/** Chooses levels for the actions, and learns rules that give them. */
export function summariseRanges(
  decisions: Decisions,
  options: SummaryOptions,
  ranges?: number,
): Work<Summary> {
  const { actions } = decisions;
  const levels = levelsOf(actions, ranges);
  const column = quantised(actions, levels);
  const stages = halves(levels, countsIn(column));
  const rowWeights = (stage: Sides) => errorWeightsIn(actions, stage);
  return summarise({ ...decisions, actions: column }, { ...options, stages, rowWeights });
}

/** What each of the rules' levels stands for. */
export function rangesOf(rules: RuleSet, actions: Column): Range[] {
  const levels = ascending(rules.actions);
  const [edges, counts] = [edgesOf(levels), countsIn(quantised(actions, levels))];
  return levels.map((action, i) => ({
    action,
    above: edges[i - 1],
    upTo: edges[i],
    share: counts[i] / actions.codes.length,
  }));
}

/** The rules' errors on both sides of a split. */
export function errorsOf(rules: RuleSet, { train, test }: TrainTestSplit) {
  const centre = mean(numbersIn(train.actions));
  const asked = new Set(namesAsked(conditionsOf(rules)));
  const errorsIn = ({ features, actions }: Decisions): Errors => {
    const table = { ...features, columns: features.columns.filter(({ name }) => asked.has(name)) };
    const [truths, nearest] = [actions, quantised(actions, ascending(rules.actions))].map(
      numbersIn,
    );
    const errorOf = (answer: (row: number) => number) =>
      rootMeanSquare(truths.map((truth, row) => answer(row) - truth));
    return {
      error: errorOf((row) => Number(predict(rules, rowOf(table, row)).action)),
      baselineError: errorOf(() => centre),
      leastError: errorOf((row) => nearest[row]),
    };
  };
  return { train: errorsIn(train), test: test && errorsIn(test) };
}
