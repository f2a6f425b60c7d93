/** Learns rules for any number of actions, one yes-or-no stage at a time (second paper, Section 2). */
import { part, type Work } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import type { Trace } from "../lib/trace.ts";
import { type Fit, type FitOptions, fitRules } from "./learner/fit.ts";
import { choicesOf, type Label, type RuleSet, type Stage } from "./rule-set.ts";
import { type Column, MISSING, selectRows, type Table } from "./table.ts";

/** Situations, and the action that was taken in each. */
export interface Decisions {
  readonly features: Table;
  readonly actions: Column;
}

/** The decisions with these indices. */
export const selectDecisions = (
  { features, actions }: Decisions,
  rows: ArrayLike<number>,
): Decisions => ({
  features: selectRows(features, rows),
  actions: selectRows({ rows: features.rows, columns: [actions] }, rows).columns[0],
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
  /** Receives each round of column generation: see `tracer`. */
  readonly trace?: Trace;
}

/** A rule set whose stages also say how good they are. */
export interface Summary extends RuleSet {
  readonly stages: readonly (Stage & Fit)[];
}

/** More distinct actions than this are most likely a continuous quantity. */
export const MOST_LABELS = 64;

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
  const rows = codes.map((_, i) => i).filter((i) => isChoice[codes[i]]);
  return { rows, labels: new Uint8Array(rows.length).map((_, i) => isPositive[codes[rows[i]]]) };
}

/** Fits each stage to the rows in which one of its actions was taken. */
export function* summarise(
  { features, actions }: Decisions,
  options: SummaryOptions = {},
): Work<Summary> {
  const { stages: wanted = [], balanced = false, rowWeights, ...fitOptions } = options;
  const counts = tally(actions);
  const splits = plan(counts, wanted);
  const stages: (Stage & Fit)[] = [];
  for (const split of splits) {
    const { rows, labels } = rowsOfStage(actions, split);
    const positives = labels.reduce((total, label) => total + label, 0);
    const half = rows.length / 2;
    const weights = typeof rowWeights === "function" ? rowWeights(split) : rowWeights;
    const work = fitRules(
      rows.length < features.rows ? selectRows(features, rows) : features,
      labels,
      {
        ...fitOptions,
        stage: stages.length,
        rowWeights: weights && Float64Array.from(rows, (row) => weights[row]),
        classWeights: balanced ? [half / (rows.length - positives), half / positives] : undefined,
      },
    );
    stages.push({ ...(yield* part(stages.length, splits.length, work)), ...split });
  }
  return { actions: splits.length > 0 ? choicesOf(splits[0]) : [...counts.keys()], stages };
}
