/** Learns rules for any number of actions, one yes-or-no stage at a time (second paper, Section 2). */
import { part, type Work } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import { sum } from "../lib/numbers.ts";
import type { Trace } from "../lib/trace.ts";
import { type Fit, type FitOptions, fitRules } from "./learner/fit.ts";
import { proposeSums } from "./linear.ts";
import { choicesOf, type Label, type RuleSet, type Stage } from "./rule-set.ts";
import {
  type Column,
  indicesWhere,
  MISSING,
  selectNumbers,
  selectRows,
  type Table,
} from "./table.ts";
import { chooseSize, type Validation } from "./validation/choose.ts";

/** Situations, and the action that was taken in each. */
export interface Decisions {
  readonly features: Table;
  readonly actions: Column;
  /** Each row's episode, if rows are not independent. Folds and intervals keep episodes whole. */
  readonly episodes?: ArrayLike<number>;
}

/** The decisions with these indices. */
export const selectDecisions = (
  { features, actions, episodes }: Decisions,
  rows: ArrayLike<number>,
): Decisions => ({
  features: selectRows(features, rows),
  actions: selectRows({ rows: features.rows, columns: [actions] }, rows).columns[0],
  ...(episodes && { episodes: selectNumbers(episodes, rows) }),
});

/** The two groups of actions that a stage tells apart. */
export type Sides = Pick<Stage, "positive" | "negative">;

/** How to summarise. The learner's options hold for each stage. */
export interface SummaryOptions extends Omit<FitOptions, "classWeights" | "rowWeights"> {
  /** A weight for each row, or a function that gives them for each stage. */
  readonly rowWeights?: ArrayLike<number> | ((stage: Sides) => ArrayLike<number>);
  /** The actions that the first stages split off. Later stages split off the rarest action first. */
  readonly stages?: readonly (readonly Label[])[];
  /** Gives both sides of each stage the same total weight. */
  readonly balanced?: boolean;
  /** Chooses each stage's size by cross-validation, unless a lambda or `complexity` sets it. */
  readonly validate?: boolean;
  /** Receives each round of column generation: see `tracer`. */
  readonly trace?: Trace;
}

/** A rule set whose stages also say how good they are. */
export interface Summary extends RuleSet {
  readonly stages: readonly (Stage & Fit & { readonly validation?: Validation })[];
}

/** More distinct actions than this are most likely a continuous quantity. */
export const MOST_LABELS = 64;

/** Fewer rows than this cannot be validated, so they get the learner's own penalties. */
export const LEAST_ROWS = 10;

/** How often each action was taken. Those that never were are left out. */
function tally({ name, values, codes }: Column): Map<Label, number> {
  if (codes.length === 0) throw new InputError("there is no row to learn from");
  if (codes.includes(MISSING))
    throw new InputError(`"${name}" is missing in row ${codes.indexOf(MISSING)}`);
  const counts = new Int32Array(values.length);
  for (const code of codes) counts[code]++;
  const taken = values
    .map((value, code) => [value, counts[code]] as const)
    .filter(([, count]) => count > 0);
  if (taken.length <= MOST_LABELS) return new Map<Label, number>(taken);
  throw new InputError(
    `"${name}" has ${taken.length} distinct values; rules choose among at most ${MOST_LABELS} actions`,
  );
}

/** The action that a group's rules should describe: the "yes" of a yes-or-no pair, or the rarest. */
function subjectOf(group: readonly Label[], counts: ReadonlyMap<Label, number>): Label {
  const words = group.map((label) => String(label).toLowerCase());
  if (["0,1", "-1,1", "no,yes", "false,true"].includes([...words].sort().join())) {
    return group[words.findIndex((word) => ["1", "yes", "true"].includes(word))];
  }
  return group.reduce((a, b) => ((counts.get(b) ?? 0) < (counts.get(a) ?? 0) ? b : a));
}

/** How the stages divide the actions. */
export function plan(counts: ReadonlyMap<Label, number>, wanted: readonly (readonly Label[])[]) {
  const splits: Sides[] = [];
  const groups = [[...counts.keys()]];
  const split = (index: number, positive: readonly Label[]) => {
    const negative = groups[index].filter((label) => !positive.includes(label));
    if (positive.length === 0 || negative.length === 0) return;
    splits.push({ positive, negative });
    groups.splice(index, 1, [...positive], negative);
  };
  for (const labels of wanted) {
    const taken = [...new Set(labels)].filter((label) => counts.has(label));
    const index = groups.findIndex((group) => taken.every((label) => group.includes(label)));
    if (index < 0) throw new InputError(`an earlier stage has already parted ${taken.join(", ")}`);
    split(index, taken);
  }
  for (let i = 0; i < groups.length; i++) {
    if (groups[i].length > 1) split(i, [subjectOf(groups[i], counts)]);
  }
  return splits;
}

/** The rows whose action is among a stage's choices, and for each whether it is a positive one. */
export function rowsOfStage({ values, codes }: Column, stage: Sides) {
  const choices = choicesOf(stage);
  const isChoice = values.map((value) => choices.includes(value));
  const isPositive = values.map((value) => Number(stage.positive.includes(value)));
  const rows = indicesWhere(codes.length, (i) => isChoice[codes[i]]);
  return { rows, labels: new Uint8Array(rows.length).map((_, i) => isPositive[codes[rows[i]]]) };
}

/** Whether these options leave the size of the rules to cross-validation. */
export const leavesSizeOpen = ({
  lambda0,
  lambda1,
  complexity,
}: Pick<FitOptions, "lambda0" | "lambda1" | "complexity">): boolean =>
  (lambda0 ?? lambda1 ?? complexity) === undefined;

/** Fits a stage to the rows in which one of its actions was taken. */
function* fitStage(
  decisions: Decisions,
  sides: Sides,
  stage: number,
  { balanced, rowWeights, validate, trace, ...given }: Omit<SummaryOptions, "stages">,
): Work<Fit & { validation?: Validation }> {
  const { rows, labels } = rowsOfStage(decisions.actions, sides);
  const own = rows.length < decisions.features.rows ? selectDecisions(decisions, rows) : decisions;
  const weights = typeof rowWeights === "function" ? rowWeights(sides) : rowWeights;
  const [half, positives] = [rows.length / 2, sum(labels)];
  const options: FitOptions = {
    ...given,
    rowWeights: weights && selectNumbers(weights, rows),
    classWeights: balanced ? [half / (rows.length - positives), half / positives] : undefined,
  };
  const table = own.features;
  if (!validate || decisions.features.rows < LEAST_ROWS || !leavesSizeOpen(options))
    return yield* fitRules(table, labels, { ...options, stage, trace });

  const problem = {
    table,
    labels,
    options,
    proposeSums: options.sums ? undefined : (seen: Float64Array) => proposeSums(own, sides, seen),
  };
  const {
    options: chosen,
    seeds,
    validation,
  } = yield* part(0, 2, chooseSize(problem, own.episodes ?? rows));
  const found = yield* part(1, 2, fitRules(table, labels, { ...chosen, seeds, stage, trace }));
  const whyEmpty = "none did clearly better than no rule in cross-validation";
  const varies = table.columns.some(({ codes }) => codes.some((code) => code !== codes[0]));
  return { ...found, ...(found.whyEmpty && varies && { whyEmpty }), validation };
}

/** Learns each stage's rules. */
export function* summarise(
  decisions: Decisions,
  { stages: wanted = [], ...options }: SummaryOptions = {},
): Work<Summary> {
  const counts = tally(decisions.actions);
  const { episodes } = decisions;
  if (episodes && episodes.length !== decisions.features.rows)
    throw new InputError(
      `"episodes": ${episodes.length} entries for ${decisions.features.rows} rows`,
    );
  const splits = plan(counts, wanted);
  const stages: Summary["stages"][number][] = [];
  for (const [i, sides] of splits.entries()) {
    const fit = yield* part(i, splits.length, fitStage(decisions, sides, i, options));
    stages.push({ ...fit, ...sides });
  }
  return { actions: splits.length > 0 ? choicesOf(splits[0]) : [...counts.keys()], stages };
}
