/** How well rules match some decisions, as a whole, stage by stage and rule by rule. */
import { mean, range, sum } from "../lib/numbers.ts";
import { type Clause, satisfies } from "./condition.ts";
import { choicesOf, exitsOf, type Label, type RuleSet, type Stage } from "./rule-set.ts";
import { type Decisions, rowsOfStage } from "./stages.ts";
import { subjectColumn } from "./subject-column.ts";
import { cellOf, type Row, rowOf, type Table, type Value } from "./table.ts";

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

/** One rule, on the rows of its stage. Agreement is a share of the rows where it fires. */
export interface RuleScores {
  readonly support: number;
  readonly agreement: number;
  readonly disagreement: number;
  /** The first few distinct situations in which it fires and another action was taken. */
  readonly counterExamples: readonly { row: number; features: Row; action: Value }[];
}

/** Scores of the whole, of each stage on the rows of its own actions, and of each rule. */
export interface Assessment extends Scores {
  readonly stages: readonly (Scores & { readonly rules: readonly RuleScores[] })[];
}

const COUNTER_EXAMPLES = 3;

/** 1 in each row where a clause fires. Each condition is tried once for each distinct value. */
export function firing(table: Table, form: Stage["form"], clause: Clause): Uint8Array {
  const fired = new Uint8Array(table.rows).fill(1);
  for (const condition of clause) {
    const column = subjectColumn(table, condition[0]);
    // Shifted by one, so that a missing cell comes first.
    const passes = Uint8Array.from([null, ...column.values], (value) =>
      Number(satisfies(value, condition) === (form === "dnf")),
    );
    for (let i = 0; i < table.rows; i++) fired[i] &= passes[column.codes[i] + 1];
  }
  return fired;
}

/** A small id for each row, which two rows share exactly if their features are equal. */
function situationsOf({ rows, columns }: Table): Float64Array {
  const keys = new Float64Array(rows);
  const renumber = () => {
    const numbers = new Map<number, number>();
    keys.forEach((key, i) => {
      if (!numbers.has(key)) numbers.set(key, numbers.size);
      keys[i] = numbers.get(key) as number;
    });
    return numbers.size;
  };
  // Each column is one more digit of the key, for as long as a double holds it exactly.
  let span = 1;
  for (const { values, codes } of columns) {
    if (span * (values.length + 1) > Number.MAX_SAFE_INTEGER) span = renumber();
    for (let i = 0; i < rows; i++) keys[i] += span * (codes[i] + 1);
    span *= values.length + 1;
  }
  renumber();
  return keys;
}

/** The scores of `answers`, where classes count from 0. F1 is the mean over `classes`. */
function scoresOf(
  truths: Int32Array,
  answers: ArrayLike<number>,
  situations: Float64Array,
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
export function assess(rules: RuleSet, { features, actions }: Decisions): Assessment {
  const situations = situationsOf(features);
  const labels: Label[] = [...new Set([...actions.values, ...rules.actions])];
  // A group's id is its first action's index. Each row starts in the group of all actions, and each
  // stage narrows it.
  const leaderOf = (group: readonly Label[]) =>
    Math.min(...group.map((label) => labels.indexOf(label)));
  const answers = new Int32Array(features.rows).fill(leaderOf(rules.actions));

  const stages = rules.stages.map((stage) => {
    const { rows, labels: truths } = rowsOfStage(actions, stage);
    const firedSide = Number(stage.form === "dnf");
    const anyFired = new Uint8Array(features.rows);
    const scores = stage.clauses.map((clause): RuleScores => {
      const fired = firing(features, stage.form, clause);
      fired.forEach((bit, i) => (anyFired[i] |= bit));
      const support = rows.reduce((total, row) => total + fired[row], 0);
      const against = rows.filter((row, i) => fired[row] === 1 && truths[i] !== firedSide);
      const firsts = new Map<number, number>();
      for (const row of against) {
        if (firsts.size < COUNTER_EXAMPLES && !firsts.has(situations[row]))
          firsts.set(situations[row], row);
      }
      return {
        support,
        agreement: (support - against.length) / support,
        disagreement: against.length / support,
        counterExamples: [...firsts.values()].map((row) => ({
          row,
          features: rowOf(features, row),
          action: cellOf(actions, row),
        })),
      };
    });
    const exits = exitsOf(stage);
    const [here, ifFired, ifNot] = [choicesOf(stage), exits.fired, exits.otherwise].map(leaderOf);
    answers.forEach(
      (group, i) => (answers[i] = group !== here ? group : anyFired[i] ? ifFired : ifNot),
    );
    const said = rows.map((row) => Number(anyFired[row] === firedSide));
    const seen = new Float64Array(rows.length).map((_, i) => situations[rows[i]]);
    return { ...scoresOf(new Int32Array(truths), said, seen, [1]), rules: scores };
  });
  return { ...scoresOf(actions.codes, answers, situations, range(labels.length)), stages };
}
