/** Summarises a dataset: a discrete action as one set of rules, and a list as one for each dimension. */
import { part, type Work } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { mean } from "../../lib/numbers.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import type { Scores } from "../../rules/assess.ts";
import { parseRules } from "../../rules/parse.ts";
import { printLabel, printRules } from "../../rules/print.ts";
import type { Label, RuleSet } from "../../rules/rule-set.ts";
import { MOST_LABELS } from "../../rules/stages.ts";
import type { Vocabulary } from "../../rules/statement.ts";
import { resolve } from "../../rules/tokens.ts";
import type { RuleOptions, RuleSummary, ScoredRules, SplitSummary } from "./rules.ts";
import { summariseSplit } from "./rules.ts";
import type { Dataset } from "./split.ts";

/** Each stage's default budget, as there are many. On a log of Hopper, far more gains about 2% in error. */
const BUDGET = 5e8;

function meanScores(all: readonly Scores[]): Scores {
  const [accuracy, f1, baseline, ceiling] = (
    ["accuracy", "f1", "baseline", "ceiling"] as const
  ).map((name) => mean(all.map((scores) => scores[name])));
  return { rows: all[0].rows, accuracy, f1, baseline, ceiling };
}

/** The scores of rules with dimensions, from those of each. */
export const joinScores = (rules: RuleSet, each: readonly ScoredRules[]) => ({
  actions: rules.actions,
  stages: [],
  dimensions: each.map((scored, i) => ({ ...scored, name: String(rules.actions[i]) })),
  train: meanScores(each.map(({ train }) => train)),
  test: each[0].test && meanScores(each.map(({ test }) => test!)),
  recalls: [],
  text: printRules(rules),
});

/** Refuses `stages` and `ranges` that do not fit the actions, and gives the stages by the actions' own names. */
export function checkedStages(
  { actions, dimensions }: Vocabulary,
  isReal: boolean,
  { stages, ranges }: RuleOptions,
) {
  if (ranges !== undefined) {
    blame("ranges", () => check(wholeNumber(2, MOST_LABELS), ranges));
    if (!isReal) throw new InputError("--ranges needs actions that are numbers");
  }
  if (stages && dimensions) throw new InputError("--stages needs one discrete action at each step");
  const actionNamed = (name: Label) => resolve(name, actions, "one of the actions");
  return blame("--stages", () => stages?.map((group) => group.map(actionNamed)));
}

/** Learns rules, or reads the given ones, and scores them. */
export function* summariseDataset(
  { splits, vocabulary, notices }: Dataset,
  { seed = 0, rules: source, stages: named, ...options }: RuleOptions,
): Work<RuleSummary> {
  const { actions, dimensions } = vocabulary;
  const isReal = splits.some((split) => split.isReal);
  const stages = checkedStages(vocabulary, isReal, { ...options, stages: named });
  const given =
    typeof source === "string"
      ? blame("rules", () => parseRules(source, vocabulary))
      : source?.(vocabulary);

  if (!dimensions) {
    const only = yield* summariseSplit(splits[0], { ...options, stages }, given);
    return {
      seed,
      ...only.scored,
      notices: [...notices, ...only.notices],
      artifacts: only.artifacts,
    };
  }
  const learning = { ...options, budget: options.budget ?? BUDGET };
  const each: SplitSummary[] = [];
  for (const [i, split] of splits.entries())
    each.push(
      yield* part(i, splits.length, summariseSplit(split, learning, given?.dimensions?.[i])),
    );
  const rules = { actions, stages: [], dimensions: each.map(({ artifacts }) => artifacts.rules) };
  const scores = each.map(({ scored }) => scored);
  const byDimension = (textsOf: (one: SplitSummary) => readonly string[]) =>
    each.flatMap((one, i) => textsOf(one).map((text) => `${printLabel(actions[i])}: ${text}`));
  const warnings = byDimension((one) => one.artifacts.warnings);
  const places = each.flatMap(({ artifacts }) => Object.entries(artifacts.places));
  return {
    seed,
    ...joinScores(rules, scores),
    notices: [...notices, ...byDimension((one) => one.notices)],
    artifacts: { rules, places: Object.fromEntries(places), warnings },
  };
}
