/** What summarising a policy and summarising a log share: learning rules, and scoring them. */
import { part, type Work } from "../../lib/contracts.ts";
import { blame } from "../../lib/errors.ts";
import { assess, type RuleScores, type Scores } from "../../rules/assess.ts";
import type { Clause } from "../../rules/condition.ts";
import type { Fit } from "../../rules/learner/fit.ts";
import { parseRules } from "../../rules/parse.ts";
import { printRules } from "../../rules/print.ts";
import type { Label, RuleSet, Stage } from "../../rules/rule-set.ts";
import { summarise, type SummaryOptions } from "../../rules/stages.ts";
import { resolve, type Vocabulary } from "../../rules/statement.ts";
import { newActions, unseenNames } from "./notices.ts";
import type { Place, TrainTestSplit } from "./split.ts";

/** How to learn rules. The learner's options hold for each stage. */
export interface RuleOptions extends Omit<SummaryOptions, "rowWeights"> {
  readonly seed?: number;
  /** Rules to score, in place of learning any: their text, or a function that reads them. */
  readonly rules?: string | ((vocabulary: Vocabulary) => RuleSet);
  /** Whether to also learn under five complexity penalties, to show accuracy against size. */
  readonly sweep?: boolean;
}

/** Rules that were learned also have their objective and its bound. */
type Rules = Omit<RuleSet, "stages"> & { readonly stages: readonly (Stage & Partial<Fit>)[] };

/** Scores on the training rows, and on the test rows if there are any. */
interface Scored {
  readonly train: Scores;
  readonly test?: Scores;
}

/** One yes-or-no stage. A rule's own figures are from the test rows, if there are any. */
export interface StageSummary
  extends Scored, Partial<Pick<Fit, "objective" | "lowerBound" | "optimal" | "whyEmpty">> {
  readonly positive: Label | readonly Label[];
  readonly negative: Label | readonly Label[];
  readonly form: Stage["form"];
  readonly rules: readonly (RuleScores & { readonly conditions: Clause })[];
}

/** Size and accuracy when both complexity penalties are `lambda`. */
export interface SweepPoint extends ReturnType<typeof sizeOfRules> {
  readonly lambda: number;
  readonly trainAccuracy: number;
  readonly testAccuracy?: number;
}

/** Rules and their scores. docs/rules.md describes the figures. */
export interface RuleSummary extends Scored {
  readonly seed: number;
  readonly actions: readonly Label[];
  readonly stages: readonly StageSummary[];
  readonly text: string;
  readonly sweep?: readonly SweepPoint[];
  readonly notices: readonly string[];
  /** What the command's JSON leaves out. */
  readonly artifacts: {
    readonly rules: Rules;
    /** Where each counter-example came from, by its `row`. */
    readonly places: Readonly<Record<number, Place>>;
  };
}

const SWEEP_LAMBDAS = [0.03, 0.01, 0.003, 0.001, 0.0003];

/** How many rules and conditions all the stages have. */
export function sizeOfRules({ stages }: RuleSet): { rules: number; conditions: number } {
  const clauses = stages.flatMap((stage) => stage.clauses);
  return { rules: clauses.length, conditions: clauses.flat().length };
}

/** The five scores alone, without those of stages or rules. */
export function scoresIn({ rows, accuracy, f1, baseline, ceiling }: Scores): Scores {
  return { rows, accuracy, f1, baseline, ceiling };
}

/** The rules, scored on both sides of the split. The order of the keys is part of a digest. */
export function scoreRules(rules: Rules, split: TrainTestSplit) {
  const [train, test] = [assess(rules, split.train), split.test && assess(rules, split.test)];
  const side = (labels: readonly Label[]) => (labels.length === 1 ? labels[0] : labels);
  const stages = rules.stages.map((stage, i): StageSummary => ({
    positive: side(stage.positive),
    negative: side(stage.negative),
    form: stage.form,
    rules: stage.clauses.map((conditions, k) => ({
      conditions,
      ...(test ?? train).stages[i].rules[k],
    })),
    objective: stage.objective,
    lowerBound: stage.lowerBound,
    optimal: stage.optimal,
    whyEmpty: stage.whyEmpty,
    train: scoresIn(train.stages[i]),
    test: test && scoresIn(test.stages[i]),
  }));
  const overall = { train: scoresIn(train), test: test && scoresIn(test) };
  return { actions: rules.actions, stages, ...overall, text: printRules(rules) };
}

/** Learns rules from the training rows, or reads the given ones, and scores them. */
export function* summariseSplit(
  split: TrainTestSplit,
  vocabulary: Vocabulary,
  { seed = 0, rules: given, sweep, stages: named, ...learning }: RuleOptions,
): Work<RuleSummary> {
  const actionNamed = (name: Label) => resolve(name, vocabulary.actions, "one of the actions");
  const stages = blame("--stages", () => named?.map((group) => group.map(actionNamed)));
  const lambdas = sweep ? SWEEP_LAMBDAS : [];
  const learn = (index: number, penalties?: SummaryOptions) =>
    part(index, 1 + lambdas.length, summarise(split.train, { ...learning, ...penalties, stages }));

  let rules: Rules;
  if (given === undefined) rules = yield* learn(0);
  else if (typeof given === "string") rules = blame("rules", () => parseRules(given, vocabulary));
  else rules = given(vocabulary);
  const scored = scoreRules(rules, split);

  const points: SweepPoint[] = [];
  for (const [i, lambda] of lambdas.entries()) {
    const other = yield* learn(1 + i, { lambda0: lambda, lambda1: lambda, complexity: undefined });
    const { train, test } = scoreRules(other, split);
    const accuracies = { trainAccuracy: train.accuracy, testAccuracy: test?.accuracy };
    points.push({ lambda, ...sizeOfRules(other), ...accuracies });
  }

  const { placeOf } = split.test ?? split.train;
  const places = scored.stages
    .flatMap((stage) => stage.rules.flatMap((rule) => rule.counterExamples))
    .map(({ row }) => [row, placeOf(row)] as const);
  return {
    seed,
    ...scored,
    sweep: sweep ? points : undefined,
    notices: [...split.notices, ...unseenNames(rules, split), ...newActions(rules, split)],
    artifacts: { rules, places: Object.fromEntries(places) },
  };
}
