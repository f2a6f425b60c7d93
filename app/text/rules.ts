/** What `whyrl rules` found, as text and as files. */
import type { RulesInPlay } from "../../eval/summary/play.ts";
import type { Range } from "../../eval/summary/ranges.ts";
import { type RuleSummary, type Scored, sizeOfRules } from "../../eval/summary/rules.ts";
import type { StageSummary, SweepPoint } from "../../eval/summary/rules.ts";
import type { Place } from "../../eval/summary/split.ts";
import { counted } from "../../lib/words.ts";
import { type Clause, type Condition, holds, namesAsked } from "../../rules/condition.ts";
import { printActions, printLabel, printStage } from "../../rules/print.ts";
import {
  choicesOf,
  conditionsOf,
  type RuleSet,
  sameActions,
  type Stage,
} from "../../rules/rule-set.ts";
import { type Row, type Value, valueOf } from "../../rules/table.ts";
import { isUseful } from "./bound.ts";
import { evaluationsTable } from "./evaluation.ts";
import {
  conclusionsOf,
  distillHint,
  intervalAsText,
  type Part,
  partsOf,
} from "./rule-conclusions.ts";
import type { Summary } from "./rule-conclusions.ts";
import { digits, indented, percent, textTable } from "./words.ts";

type Rule = StageSummary["rules"][number];

/** Scores on the fitted rows, and on any that were held out. A real action's errors come first. */
export function scoresTable({ train, test }: Scored): string[][] {
  const isReal = train.error !== undefined;
  const row = (name: string, scores: Scored["train"]) => [
    name,
    String(scores.rows),
    ...(isReal
      ? [
          ...[scores.error!, scores.baselineError!, scores.leastError!].map(digits),
          percent(scores.accuracy),
        ]
      : [scores.accuracy, scores.f1, scores.baseline, scores.ceiling].map(percent)),
  ];
  const figures = isReal
    ? ["RMS error", "baseline", "least possible", "right range"]
    : ["accuracy", "F1", "baseline", "ceiling"];
  return [["", "rows", ...figures], row("fitted", train), ...(test ? [row("held out", test)] : [])];
}

/** What that table's less usual columns mean. */
export const scoresKey = ({ train }: Scored): string =>
  train.error === undefined
    ? "Baseline: always guessing the commonest. Ceiling: the most that any rules on these features could get."
    : "Baseline: the error of always giving the mean.";

/** How the policy and its rules play. */
export const playTable = ({ policy, rules }: RulesInPlay): string[][] =>
  evaluationsTable("From the same starts", { policy, rules });

/** What each number that the rules give stands for. */
export function rangesTable(ranges: readonly Range[]): string[][] {
  const span = ({ above, upTo }: Range) => {
    if (above === undefined) return upTo === undefined ? "all" : `up to ${upTo}`;
    return upTo === undefined ? `above ${above}` : `${above} to ${upTo}`;
  };
  const rows = ranges.map((range) => [String(range.action), span(range), percent(range.share)]);
  return [["The rules give", "for actions", "share"], ...rows];
}

/** Each action's recall. */
export const recallsTable = ({ recalls, test }: RuleSummary): string[][] => [
  ["Action", `${test ? "held-out" : "fitted"} rows`, "recall", "95% interval"],
  ...recalls.map(({ action, rows, recall, interval }) => [
    printLabel(action),
    String(rows),
    percent(recall),
    rows > 0 ? intervalAsText(interval) : "-",
  ]),
];

/** The heading of the stage with this index. */
export const titleOfStage = ({ positive, negative }: Stage, index: number): string =>
  `Stage ${index + 1}: ${printActions(positive)}, against ${printActions(negative)}`;

/** Where a later stage applies, such as "where stage 1 gives left or right". */
export function scopeOfStage({ stages }: RuleSet, index: number): string | undefined {
  const choices = choicesOf(stages[index]);
  const parent = stages.findIndex(({ positive, negative }) =>
    [positive, negative].some((side) => sameActions(side, choices)),
  );
  if (parent < 0) return undefined;
  const { positive, negative } = stages[parent];
  return `where stage ${parent + 1} gives ${printActions(sameActions(positive, choices) ? positive : negative)}`;
}

/** Which rows a later stage's figures are of. */
export const SCORED_ON =
  "It is scored on the rows where one of those actions was taken, not on those that the earlier stage passes on.";

const FEATURES_SHOWN = 6;

/** Such as "episode 3, step 14". */
export const placeAsText = (place: Place): string =>
  Object.entries(place)
    .map((pair) => pair.join(" "))
    .join(", ");

/** A row with its numbers rounded, but never so far that one of the conditions would change. */
function roundedRow(row: Row, conditions: Clause): Row {
  for (let precision = 4; ; precision++) {
    const round = (cell: Row[string]) =>
      typeof cell === "number"
        ? Number(Math.abs(cell) < 1000 ? cell.toPrecision(precision) : cell.toFixed(precision - 4))
        : cell;
    const near = Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, round(cell)]));
    const holdsIn = (one: Row, condition: Condition) =>
      holds(condition, (name) => valueOf(one, name));
    if (conditions.every((one) => holdsIn(near, one) === holdsIn(row, one))) return near;
  }
}

/** A stage's lines with their figures. The conditions of `otherwise` are those of all its rules. */
export const linesOf = ({ rules, otherwise }: StageSummary): Rule[] => [
  // A stage with no rule still has a line, which never fires.
  ...(rules.length > 0 ? rules : [NEVER]),
  { ...otherwise, conditions: rules.flatMap(({ conditions }) => conditions) },
];

const NEVER: Rule = {
  conditions: [],
  support: 0,
  agreement: NaN,
  disagreement: NaN,
  interval: [NaN, NaN],
  counterExamples: [],
};

/** A line for each of a rule's counter-examples. */
export function counterExamplesOf(
  { conditions, counterExamples }: Rule,
  { artifacts, ranges }: RuleSummary,
): string[] {
  const asked = namesAsked(conditions);
  const show = (value: Value) => (value === null ? "missing" : printLabel(value));
  return counterExamples.map(({ row, features, action }) => {
    const near = roundedRow(features, conditions);
    // The rule's own features come first, and then as many others as fit.
    const names = [...new Set([...asked, ...Object.keys(features)])];
    const shown = names
      .slice(0, Math.max(FEATURES_SHOWN, asked.length))
      .map((name) => `${printLabel(name)} ${show(valueOf(near, name))}`);
    const taken = ranges ? valueOf(roundedRow({ action }, []), "action") : action;
    return `but ${show(taken)} at ${placeAsText(artifacts.places[row])}: ${shown.join(", ")}${shown.length < names.length ? ", ..." : ""}`;
  });
}

function ruleAsText(rule: Rule, summary: RuleSummary): string[] {
  const { support, agreement, disagreement, interval } = rule;
  if (support === 0) return ["support 0"];
  return [
    `support ${support}, agreement ${percent(agreement)}, disagreement ${percent(disagreement)}; 95% interval of agreement: ${intervalAsText(interval)}`,
    ...counterExamplesOf(rule, summary),
  ];
}

/** How a stage's size was chosen. */
function validationAsText({ validation, positive, negative }: StageSummary): string[] {
  if (!validation) return [];
  const { lambda, classWeights: weights, byEpisodes, exact } = validation;
  if (exact)
    return [
      "Cross-validation had too few rows or episodes to confirm these rules. They are kept since they fit every row, and are too short to do so by chance.",
    ];
  const blocks = byEpisodes ? "" : " It held out blocks of rows, as the episodes are too few.";
  const chosen = `Cross-validation chose the size: a penalty of ${lambda} for each rule and condition.${blocks}`;
  if (!weights) return [chosen];
  const rare = printActions([weights[1] > weights[0] ? positive : negative].flat());
  return [
    chosen,
    `Since the action ${rare} is rare, each of its rows counts as ${Math.max(...weights)}, so the rules can give it where it is less likely than not.`,
  ];
}

/** How a stage was learned: its size, its objective, and what is proven of that. */
export function objectiveAsText(stage: StageSummary): string[] {
  const { objective, lowerBound = 0, optimal, whyEmpty } = stage;
  if (objective === undefined) return [];
  const [value, bound] = [objective, lowerBound].map((figure) => Number(figure.toPrecision(5)));
  const proven = isUseful(lowerBound, objective)
    ? `with the conditions that it tried, no rule set has an objective below ${bound}`
    : "no useful lower bound was proven, so judge the rules by their held-out figures";
  const optimality = optimal
    ? "proven optimal for the conditions that it tried"
    : `not proven optimal; ${proven}`;
  return [
    ...validationAsText(stage),
    `Objective ${value} (what the search minimises: the share of errors on the fitted rows, plus any penalties), ${optimality}.`,
    ...(whyEmpty ? [`No rule: ${whyEmpty}`] : []),
  ];
}

/** Accuracy against size, or for a real action the error. */
function sweepTable(sweep: readonly SweepPoint[]): string[][] {
  const rows = sweep.map(({ lambda, rules, conditions, trainError, testError, ...point }) => [
    ...[lambda, rules, conditions].map(String),
    ...(trainError === undefined
      ? [point.trainAccuracy, point.testAccuracy ?? NaN].map(percent)
      : [trainError, testError].map((error) => (error === undefined ? "-" : digits(error)))),
  ]);
  return [["Both lambdas", "rules", "conditions", "fitted", "held out"], ...rows];
}

/** One dimension's rules with their figures and counter-examples, and then its scores. */
function partAsText(summary: Part): string[] {
  const { name, ranges, artifacts } = summary;
  const stages = artifacts.rules.stages.flatMap((stage, i) => {
    const scored = summary.stages[i];
    const notes = linesOf(scored).map((rule) => ruleAsText(rule, summary));
    const scope = scopeOfStage(artifacts.rules, i);
    return [
      "",
      titleOfStage(stage, i),
      ...(scope ? [`Only ${scope}.`, SCORED_ON] : []),
      "",
      ...indented(
        printStage(stage).flatMap((line, k) => [line, ...indented(notes[k], 4)]),
        4,
      ),
      "",
      ...indented([...textTable(scoresTable(scored)), ...objectiveAsText(scored)], 4),
    ];
  });
  const size = sizeOfRules(artifacts.rules);
  const { length: conditions } = conditionsOf(artifacts.rules);
  const terms = size.conditions > conditions ? ` with ${size.conditions} terms` : "";
  return [
    ...(name === undefined ? [] : ["", `For ${printLabel(name)}`]),
    ...(ranges ? ["", ...indented(textTable(rangesTable(ranges)), 4)] : []),
    ...(stages.length > 0 ? stages : ["", summary.text.trim()]),
    "",
    `In all${name === undefined ? "" : `, for ${printLabel(name)}`}: ${counted(size.rules, "rule")}, ${counted(conditions, "condition")}${terms}`,
    "",
    ...indented([...textTable(scoresTable(summary)), scoresKey(summary)], 4),
    ...(stages.length > 0 ? ["", ...indented(textTable(recallsTable(summary)), 4)] : []),
  ];
}

/** The conclusions, and then the notices, the rules and how they play. */
export function summaryAsText(summary: Summary): string[] {
  const { notices, play, dimensions } = summary;
  const sweepOf = ({ sweep }: RuleSummary) => (sweep ? ["", ...textTable(sweepTable(sweep))] : []);
  const [verdict, ...conclusions] = conclusionsOf(summary);
  return [
    verdict + distillHint(summary),
    ...conclusions,
    "",
    ...notices,
    ...partsOf(summary).flatMap((part) => [
      ...partAsText(part),
      ...(dimensions ? sweepOf(part) : []),
    ]),
    ...(play ? ["", ...textTable(playTable(play))] : []),
    ...sweepOf(summary),
  ];
}
