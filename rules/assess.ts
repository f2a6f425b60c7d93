/** How well rules match some decisions, as a whole, stage by stage and rule by rule. */
import { mean, range, sum } from "../lib/numbers.ts";
import { firing } from "./firing.ts";
import { type Interval, intervalOf } from "./interval.ts";
import { choicesOf, exitsOf, type Label, type RuleSet } from "./rule-set.ts";
import { type Decisions, rowsOfStage } from "./stages.ts";
import {
  cellOf,
  groupsOf,
  indicesWhere,
  type Row,
  rowOf,
  type Table,
  type Value,
} from "./table.ts";

/** Shares of the rows. They are NaN where there are no rows. */
export interface Scores {
  readonly rows: number;
  readonly accuracy: number;
  /** For a stage, the F1 of its positive side. For the whole, the macro average over actions. */
  readonly f1: number;
  /** The accuracy of always giving the commonest answer. */
  readonly baseline: number;
  /** The accuracy of giving the commonest answer among equal rows: no rules can do better. */
  readonly ceiling: number;
}

/** One rule, or `otherwise`, on the rows of its stage. Agreement is a share of the rows where it fires. */
export interface RuleScores {
  readonly support: number;
  readonly agreement: number;
  readonly disagreement: number;
  /** Of the agreement, by whole episodes. */
  readonly interval: Interval;
  /** The first few distinct situations in which it fires and another action was taken. */
  readonly counterExamples: readonly { row: number; features: Row; action: Value }[];
}

/** Of the rows in which an action was taken, the share in which the rules give it. */
export interface Recall {
  readonly action: Label;
  readonly rows: number;
  readonly recall: number;
  readonly interval: Interval;
}

/** Scores of the whole, of each stage on the rows of its own actions, and of each rule. */
export interface Assessment extends Scores {
  /** Of the accuracy, by whole episodes. */
  readonly interval: Interval;
  readonly recalls: readonly Recall[];
  readonly stages: readonly (Scores & {
    readonly rules: readonly RuleScores[];
    readonly otherwise: RuleScores;
  })[];
}

const COUNTER_EXAMPLES = 3;

/** A small id for each row, which two rows share exactly if their features are equal. */
function situationsOf({ rows, columns }: Table): Int32Array {
  const keys = new Float64Array(rows);
  // Each column is one more digit of the key, for as long as a double holds it exactly.
  let span = 1;
  for (const { values, codes } of columns) {
    if (span * (values.length + 1) > Number.MAX_SAFE_INTEGER) {
      const { groupOf, groups } = groupsOf(keys);
      if (groups === rows) return groupOf;
      keys.set(groupOf);
      span = groups;
    }
    for (let i = 0; i < rows; i++) keys[i] += span * (codes[i] + 1);
    span *= values.length + 1;
  }
  return groupsOf(keys).groupOf;
}

/** The rows that pass a test. */
const among = (rows: Int32Array, passes: (row: number) => unknown) =>
  indicesWhere(rows.length, (i) => passes(rows[i])).map((i) => rows[i]);

/** The scores of `answers`, where classes count from 0. F1 is the mean over `classes`. */
function scoresOf(
  truths: Int32Array,
  answers: ArrayLike<number>,
  situations: Int32Array,
  classes: number[],
): Scores {
  const rows = truths.length;
  const count = (holds: (i: number) => boolean) =>
    truths.reduce((total, _, i) => total + Number(holds(i)), 0);
  const f1s = classes.map(
    (c) =>
      (2 * count((i) => truths[i] === c && answers[i] === c)) /
      (count((i) => truths[i] === c) + count((i) => answers[i] === c)),
  );
  const size = situations.reduce((most, situation) => Math.max(most, situation + 1), 0);
  const commonest = new Int32Array(size);
  let majority = 0;
  for (const c of new Set(truths)) {
    const counts = new Int32Array(size);
    truths.forEach((truth, i) => (counts[situations[i]] += Number(truth === c)));
    counts.forEach((n, situation) => (commonest[situation] = Math.max(commonest[situation], n)));
    majority = Math.max(majority, sum(counts));
  }
  return {
    rows,
    accuracy: count((i) => truths[i] === answers[i]) / rows,
    f1: mean(f1s.filter((f1) => !Number.isNaN(f1))),
    baseline: majority / rows,
    ceiling: sum(commonest) / rows,
  };
}

/** Scores the rules on the decisions. An action that the rules do not know counts as an error. */
export function assess(rules: RuleSet, { features, actions, episodes }: Decisions): Assessment {
  const situations = situationsOf(features);
  const labels: Label[] = [...new Set([...actions.values, ...rules.actions])];
  // A group's id is its first action's index. Each row starts in the group of all actions, and each
  // stage narrows it.
  const leaderOf = (group: readonly Label[]) =>
    Math.min(...group.map((label) => labels.indexOf(label)));
  const answers = new Int32Array(features.rows).fill(leaderOf(rules.actions));

  /** A line's figures, from the rows that it decides and the actions that it gives. */
  const scoreLine = (decided: Int32Array, given: readonly Label[]): RuleScores => {
    const isGiven = labels.map((label) => given.includes(label));
    const agrees = (row: number) => isGiven[actions.codes[row]];
    const [support, against] = [decided.length, among(decided, (row) => !agrees(row))];
    const firsts = new Map<number, number>();
    for (const row of against) {
      if (firsts.size < COUNTER_EXAMPLES && !firsts.has(situations[row]))
        firsts.set(situations[row], row);
    }
    return {
      support,
      agreement: (support - against.length) / support,
      disagreement: against.length / support,
      interval: intervalOf(decided, agrees, episodes),
      counterExamples: [...firsts.values()].map((row) => ({
        row,
        features: rowOf(features, row),
        action: cellOf(actions, row),
      })),
    };
  };

  const stages = rules.stages.map((stage) => {
    const { rows, labels: truths } = rowsOfStage(actions, stage);
    const [exits, anyFired] = [exitsOf(stage), new Uint8Array(features.rows)];
    const scores = stage.clauses.map((clause) => {
      const fired = firing(features, stage.form, clause);
      fired.forEach((bit, i) => (anyFired[i] |= bit));
      return scoreLine(
        among(rows, (row) => fired[row]),
        exits.fired,
      );
    });
    const otherwise = scoreLine(
      among(rows, (row) => !anyFired[row]),
      exits.otherwise,
    );
    const [here, ifFired, ifNot] = [choicesOf(stage), exits.fired, exits.otherwise].map(leaderOf);
    answers.forEach(
      (group, i) => (answers[i] = group !== here ? group : anyFired[i] ? ifFired : ifNot),
    );
    const said = rows.map((row) => Number(anyFired[row] === Number(stage.form === "dnf")));
    const seen = rows.map((row) => situations[row]);
    return { ...scoresOf(new Int32Array(truths), said, seen, [1]), rules: scores, otherwise };
  });

  const all = answers.map((_, row) => row);
  const isRight = (row: number) => answers[row] === actions.codes[row];
  const recalls = rules.actions.map((action): Recall => {
    const code = labels.indexOf(action);
    const taken = among(all, (row) => actions.codes[row] === code);
    const recall = among(taken, isRight).length / taken.length;
    return { action, rows: taken.length, recall, interval: intervalOf(taken, isRight, episodes) };
  });
  const scores = scoresOf(actions.codes, answers, situations, range(labels.length));
  return { ...scores, interval: intervalOf(all, isRight, episodes), recalls, stages };
}
