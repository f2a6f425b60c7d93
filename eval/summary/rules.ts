/** What summarising a policy and summarising a log share: learning rules, and scoring them. */
import { part, type Work } from "../../lib/contracts.ts";
import { assess, type Recall, type RuleScores, type Scores } from "../../rules/assess.ts";
import { type Clause, namesIn } from "../../rules/condition.ts";
import type { Interval } from "../../rules/interval.ts";
import type { Fit } from "../../rules/learner/fit.ts";
import { printRules } from "../../rules/print.ts";
import { dimensionsOf, type Label, type RuleSet, type Stage } from "../../rules/rule-set.ts";
import { summarise, type SummaryOptions } from "../../rules/stages.ts";
import type { Vocabulary } from "../../rules/statement.ts";
import { cellOf } from "../../rules/table.ts";
import type { Validation } from "../../rules/validation/choose.ts";
import { noticesFor } from "./notices.ts";
import {
  type Errors,
  errorsOf,
  inRanges,
  type Range,
  rangesOf,
  summariseRanges,
} from "./ranges.ts";
import type { Place, TrainTestSplit } from "./split.ts";

/** How to learn rules. The learner's options hold for each stage. */
export interface RuleOptions extends Omit<SummaryOptions, "rowWeights" | "validate"> {
  readonly seed?: number;
  /** Rules to score, in place of learning any: their text, or a function that reads them. */
  readonly rules?: string | ((vocabulary: Vocabulary) => RuleSet);
  /** Whether to also learn under five complexity penalties, to show accuracy against size. */
  readonly sweep?: boolean;
  /** Into how many ranges to cut a real-valued action. By default, the data decides. */
  readonly ranges?: number;
}

/** Rules that were learned also have their objective and its bound. */
export interface Rules extends RuleSet {
  readonly stages: readonly (Stage & Partial<Fit> & { readonly validation?: Validation })[];
  readonly dimensions?: readonly Rules[];
}

/** Scores on the training rows, and on any test rows. The whole's accuracy has an interval, and a real action has its errors. */
export interface Scored {
  readonly train: Scores & Partial<Errors> & { readonly interval?: Interval };
  readonly test?: Scored["train"];
}

/** One yes-or-no stage. A rule's own figures are from the test rows, if there are any. */
export interface StageSummary
  extends Scored, Partial<Pick<Fit, "objective" | "lowerBound" | "optimal" | "whyEmpty">> {
  readonly positive: Label | readonly Label[];
  readonly negative: Label | readonly Label[];
  readonly form: Stage["form"];
  readonly rules: readonly (RuleScores & { readonly conditions: Clause })[];
  /** The rows in which no rule fires. */
  readonly otherwise: RuleScores;
  /** How the size was chosen, unless an option set it. */
  readonly validation?: Validation;
}

/** Size and accuracy when both complexity penalties are `lambda`. */
export interface SweepPoint extends ReturnType<typeof sizeOfRules> {
  readonly lambda: number;
  readonly trainAccuracy: number;
  readonly testAccuracy?: number;
  readonly trainError?: number;
  readonly testError?: number;
}

/** The rules of a discrete action or of one dimension, and their scores. */
export interface ScoredRules extends Scored {
  readonly actions: readonly Label[];
  readonly stages: readonly StageSummary[];
  /** On the test rows, if there are any. An action that is a list has them in each dimension. */
  readonly recalls: readonly Recall[];
  readonly text: string;
  /** Of a real action: what each number that the rules give stands for, and the policy's own noise. */
  readonly ranges?: readonly Range[];
  readonly noise?: number;
  readonly sweep?: readonly SweepPoint[];
}

/** Rules and their scores. docs/rules.md describes the figures. */
export interface RuleSummary extends ScoredRules {
  readonly seed: number;
  /** If an action is a list. Then `actions` names these, and `train` and `test` are their means. */
  readonly dimensions?: readonly (ScoredRules & { readonly name: string })[];
  readonly notices: readonly string[];
  /** What the command's JSON leaves out. */
  readonly artifacts: {
    readonly rules: Rules;
    /** Where each counter-example came from, by its `row`. */
    readonly places: Readonly<Record<number, Place>>;
    /** Those of the notices that put the figures in doubt. */
    readonly warnings: readonly string[];
  };
}

const SWEEP_LAMBDAS = [0.03, 0.01, 0.003, 0.001, 0.0003];

/** How many rules and conditions all the stages have. A sum counts once for each term. */
export function sizeOfRules(rules: RuleSet): { rules: number; conditions: number } {
  const clauses = dimensionsOf(rules).flatMap(({ stages }) => stages.flatMap((one) => one.clauses));
  const terms = clauses.flat().flatMap(([subject]) => namesIn(subject));
  return { rules: clauses.length, conditions: terms.length };
}

/** The five scores alone, without those of stages or rules. */
export function scoresIn({ rows, accuracy, f1, baseline, ceiling }: Scores): Scores {
  return { rows, accuracy, f1, baseline, ceiling };
}

/** The rules, scored on both sides of the split. The order of the keys is part of a digest. */
export function scoreRules(rules: Rules, split: TrainTestSplit): ScoredRules {
  const classes = inRanges(split, rules);
  const [train, test] = [assess(rules, classes.train), classes.test && assess(rules, classes.test)];
  // A counter-example shows a real action as it was, and not by its range.
  const { actions } = split.test ?? split.train;
  const exactly = (rule: RuleScores): RuleScores => ({
    ...rule,
    counterExamples: rule.counterExamples.map((one) => ({
      ...one,
      action: cellOf(actions, one.row),
    })),
  });
  const side = (labels: readonly Label[]) => (labels.length === 1 ? labels[0] : labels);
  const stages = rules.stages.map((stage, i): StageSummary => ({
    positive: side(stage.positive),
    negative: side(stage.negative),
    form: stage.form,
    rules: stage.clauses.map((conditions, k) => ({
      conditions,
      ...exactly((test ?? train).stages[i].rules[k]),
    })),
    otherwise: exactly((test ?? train).stages[i].otherwise),
    validation: stage.validation,
    objective: stage.objective,
    lowerBound: stage.lowerBound,
    optimal: stage.optimal,
    whyEmpty: stage.whyEmpty,
    train: scoresIn(train.stages[i]),
    test: test && scoresIn(test.stages[i]),
  }));
  const errors = split.isReal ? errorsOf(rules, split) : undefined;
  return {
    actions: rules.actions,
    stages,
    train: { ...scoresIn(train), interval: train.interval, ...errors?.train },
    test: test && { ...scoresIn(test), interval: test.interval, ...errors?.test },
    recalls: (test ?? train).recalls,
    text: printRules(rules),
    ...(split.isReal && { ranges: rangesOf(rules, split.train.actions), noise: split.noise }),
  };
}

/** What one dimension adds to a summary. */
export interface SplitSummary {
  readonly scored: ScoredRules;
  readonly notices: readonly string[];
  readonly artifacts: RuleSummary["artifacts"];
}

/** Learns one dimension's rules from the training rows, unless they are `given`, and scores them. */
export function* summariseSplit(
  split: TrainTestSplit,
  { sweep, ranges, ...learning }: Omit<RuleOptions, "rules" | "seed">,
  given?: RuleSet,
): Work<SplitSummary> {
  const lambdas = sweep ? SWEEP_LAMBDAS : [];
  const learn = (index: number, penalties?: SummaryOptions) => {
    // A sum of many terms would get round a limit on a rule's length.
    const sums = learning.maxConditions === undefined ? undefined : [];
    const options = { sums, ...learning, validate: true, ...penalties };
    const work = split.isReal
      ? summariseRanges(split.train, options, ranges)
      : summarise(split.train, options);
    return part(index, 1 + lambdas.length, work);
  };
  const rules: Rules = given ?? (yield* learn(0));
  const scored = scoreRules(rules, split);

  const points: SweepPoint[] = [];
  for (const [i, lambda] of lambdas.entries()) {
    const other = yield* learn(1 + i, { lambda0: lambda, lambda1: lambda, complexity: undefined });
    const { train, test } = scoreRules(other, split);
    const accuracies = { trainAccuracy: train.accuracy, testAccuracy: test?.accuracy };
    const errors = split.isReal && { trainError: train.error, testError: test?.error };
    points.push({ lambda, ...sizeOfRules(other), ...accuracies, ...errors });
  }

  const { placeOf } = split.test ?? split.train;
  const places = scored.stages
    .flatMap(({ rules, otherwise }) =>
      [...rules, otherwise].flatMap((rule) => rule.counterExamples),
    )
    .map(({ row }) => [row, placeOf(row)] as const);
  const classes = inRanges(split, rules);
  const { notices, warnings } = noticesFor(rules, classes, given ? undefined : learning);
  return {
    scored: { ...scored, sweep: sweep ? points : undefined },
    notices,
    artifacts: { rules, places: Object.fromEntries(places), warnings },
  };
}
