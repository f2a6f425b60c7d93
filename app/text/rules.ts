/** What `whyrl rules` found, as text and as files. */
import type { RulesInPlay } from "../../eval/summary/play.ts";
import type { PolicySummary } from "../../eval/summary/policy.ts";
import type { Range } from "../../eval/summary/ranges.ts";
import { type RuleSummary, type Scored, sizeOfRules } from "../../eval/summary/rules.ts";
import type { StageSummary, SweepPoint } from "../../eval/summary/rules.ts";
import type { Place } from "../../eval/summary/split.ts";
import { counted, listed } from "../../lib/words.ts";
import { namesAsked } from "../../rules/condition.ts";
import { printActions, printLabel, printStage } from "../../rules/print.ts";
import type { RuleSet, Stage } from "../../rules/rule-set.ts";
import { type Value, valueOf } from "../../rules/table.ts";
import { evaluationsTable } from "./evaluation.ts";
import { digits, percent, textTable } from "./words.ts";

type Rule = StageSummary["rules"][number];

/** One dimension, as a summary of its own. A discrete action is one, with no name. */
export type Part = RuleSummary & { readonly name?: string };

/** A summary's dimensions. */
export function partsOf(summary: RuleSummary): Part[] {
  const { seed, dimensions, artifacts } = summary;
  const part = (rules: RuleSet, i: number) => ({
    ...dimensions![i],
    seed,
    notices: [],
    artifacts: { ...artifacts, rules },
  });
  return artifacts.rules.dimensions?.map(part) ?? [summary];
}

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

type Summary = RuleSummary & Partial<Pick<PolicySummary, "play">>;

function matchOf({ name, train, test, ranges, artifacts }: Part): string {
  const { accuracy, baseline, error, baselineError } = test ?? train;
  const rows = test ? "held-out rows" : "fitted rows";
  const start = `${printLabel(name!)}: with ${counted(sizeOfRules(artifacts.rules).rules, "rule")}`;
  return ranges
    ? `${start} over ${counted(ranges.length, "range")}, the RMS error on ${rows} is ${digits(error!)}; always giving the mean makes it ${digits(baselineError!)}.`
    : `${start}, the choice is right in ${percent(accuracy)} of ${rows}; always taking the commonest gives ${percent(baseline)}.`;
}

/** For rules with dimensions: how they play, and how well they match each dimension. */
export function conclusionsOf(summary: Summary): string[] {
  const [parts, { play }] = [partsOf(summary), summary];
  const matches = parts.map(matchOf);
  if (!play) {
    const isReal = parts.some(({ ranges }) => ranges);
    return [
      ...matches,
      ...(isReal ? ["Any noise in the logged actions counts as error too."] : []),
    ];
  }
  const [rules, policy] = [play.rules, play.policy].map(({ meanReturn }) => meanReturn.toFixed(2));
  const noises = listed(parts.map(({ noise = 0 }) => digits(noise)));
  const aside = `Errors are measured against the policy's likeliest action; its own draws miss that by ${noises}.`;
  return [
    `Playing from the same starts, the rules earn ${rules} and the policy ${policy}.`,
    ...matches,
    ...(parts.some(({ noise }) => noise) ? [aside] : []),
  ];
}

/** The heading of the stage with this index. */
export const titleOfStage = ({ positive, negative }: Stage, index: number): string =>
  `Stage ${index + 1}: ${printActions(positive)}, against ${printActions(negative)}`;

const FEATURES_SHOWN = 6;

/** Such as "episode 3, step 14". */
export const placeAsText = (place: Place): string =>
  Object.entries(place)
    .map((pair) => pair.join(" "))
    .join(", ");

/** A line for each of a rule's counter-examples. */
export function counterExamplesOf(
  { conditions, counterExamples }: Rule,
  { artifacts, ranges }: RuleSummary,
): string[] {
  const asked = namesAsked(conditions);
  const show = (value: Value) => {
    if (value === null) return "missing";
    // Continuous control has 17 digits in every cell, and so many lines could not be read.
    const isLong = ranges && typeof value === "number" && !Number.isInteger(value);
    return printLabel(isLong ? Number(value.toPrecision(5)) : value);
  };
  return counterExamples.map(({ row, features, action }) => {
    // The rule's own features come first, and then as many others as fit.
    const names = [...new Set([...asked, ...Object.keys(features)])];
    const shown = names
      .slice(0, Math.max(FEATURES_SHOWN, asked.length))
      .map((name) => `${printLabel(name)} ${show(valueOf(features, name))}`);
    return `but ${show(action)} at ${placeAsText(artifacts.places[row])}: ${shown.join(", ")}${shown.length < names.length ? ", ..." : ""}`;
  });
}

function ruleAsText(rule: Rule, summary: RuleSummary): string[] {
  const { support, agreement, disagreement } = rule;
  if (support === 0) return ["support 0"];
  return [
    `support ${support}, agreement ${percent(agreement)}, disagreement ${percent(disagreement)}`,
    ...counterExamplesOf(rule, summary),
  ];
}

/** A stage's objective, and what is proven of it. */
export function objectiveAsText({
  objective,
  lowerBound = 0,
  optimal,
  whyEmpty,
}: StageSummary): string[] {
  if (objective === undefined) return [];
  const [value, bound] = [objective, lowerBound].map((figure) => Number(figure.toPrecision(5)));
  const optimality = optimal
    ? "proven optimal"
    : `not proven optimal; no rules can score below ${bound}`;
  return [`Objective ${value}, ${optimality}.`, ...(whyEmpty ? [`No rule: ${whyEmpty}`] : [])];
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

const indent = (lines: readonly string[]) => lines.map((line) => `    ${line}`);

/** One dimension's rules with their figures and counter-examples, and then its scores. */
function partAsText(summary: Part): string[] {
  const { name, ranges, artifacts } = summary;
  const stages = artifacts.rules.stages.flatMap((stage, i) => {
    const scored = summary.stages[i];
    const notes = scored.rules.map((rule) => ruleAsText(rule, summary));
    return [
      "",
      titleOfStage(stage, i),
      "",
      ...indent(printStage(stage).flatMap((line, k) => [line, ...indent(notes[k] ?? [])])),
      "",
      ...indent([...textTable(scoresTable(scored)), ...objectiveAsText(scored)]),
    ];
  });
  const size = sizeOfRules(artifacts.rules);
  return [
    ...(name === undefined ? [] : ["", `For ${printLabel(name)}`]),
    ...(ranges ? ["", ...indent(textTable(rangesTable(ranges)))] : []),
    ...(stages.length > 0 ? stages : ["", summary.text.trim()]),
    "",
    `In all${name === undefined ? "" : `, for ${printLabel(name)}`}: ${counted(size.rules, "rule")}, ${counted(size.conditions, "condition")}`,
    "",
    ...indent(textTable(scoresTable(summary))),
  ];
}

/** The notices, the rules, and how they play. Rules with dimensions are long, so conclusions lead. */
export function summaryAsText(summary: Summary): string[] {
  const { notices, play, dimensions } = summary;
  const sweepOf = ({ sweep }: RuleSummary) => (sweep ? ["", ...textTable(sweepTable(sweep))] : []);
  return [
    ...(dimensions ? [...conclusionsOf(summary), ""] : []),
    ...notices,
    ...partsOf(summary).flatMap((part) => [
      ...partAsText(part),
      ...(dimensions ? sweepOf(part) : []),
    ]),
    ...(play ? ["", ...textTable(playTable(play))] : []),
    ...sweepOf(summary),
  ];
}
