/** What `whyrl rules` found, as text and as files. */
import type { PolicySummary } from "../../eval/summary/policy.ts";
import { type RuleSummary, sizeOfRules } from "../../eval/summary/rules.ts";
import type { StageSummary, SweepPoint } from "../../eval/summary/rules.ts";
import type { Place } from "../../eval/summary/split.ts";
import { counted } from "../../lib/words.ts";
import type { Scores } from "../../rules/assess.ts";
import { rulesToJson } from "../../rules/json.ts";
import { printActions, printLabel, printRules, printStage } from "../../rules/print.ts";
import type { RuleSet, Stage } from "../../rules/rule-set.ts";
import { type Value, valueOf } from "../../rules/table.ts";
import { rulesToTypeScript } from "../../rules/typescript.ts";
import { evaluationsAsText } from "./evaluation.ts";
import { percent, textTable } from "./words.ts";

type Rule = StageSummary["rules"][number];

/** Rules in their three forms, by the names of the files. */
export const rulesAsFiles = (rules: RuleSet): Record<string, string> => ({
  "rules.txt": printRules(rules),
  "rules.json": `${JSON.stringify(rulesToJson(rules))}\n`,
  "rules.ts": rulesToTypeScript(rules),
});

/** Scores on the fitted rows, and on any that were held out. */
export function scoresTable({ train, test }: Pick<RuleSummary, "train" | "test">): string[][] {
  const row = (name: string, { rows, accuracy, f1, baseline, ceiling }: Scores) => [
    name,
    String(rows),
    ...[accuracy, f1, baseline, ceiling].map(percent),
  ];
  return [
    ["", "rows", "accuracy", "F1", "baseline", "ceiling"],
    row("fitted", train),
    ...(test ? [row("held out", test)] : []),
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
  { artifacts }: RuleSummary,
): string[] {
  const asked = conditions.map(([name]) => name);
  const show = (value: Value) => (value === null ? "missing" : printLabel(value));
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

/** Accuracy against size. */
function sweepTable(sweep: readonly SweepPoint[]): string[][] {
  const rows = sweep.map(({ lambda, rules, conditions, trainAccuracy, testAccuracy = NaN }) => [
    ...[lambda, rules, conditions].map(String),
    ...[trainAccuracy, testAccuracy].map(percent),
  ]);
  return [["Both lambdas", "rules", "conditions", "fitted", "held out"], ...rows];
}

/** The notices, the rules with their figures and counter-examples, and then the scores. */
export function summaryAsText(
  summary: RuleSummary & Partial<Pick<PolicySummary, "play">>,
): string[] {
  const { notices, play, sweep, artifacts } = summary;
  const indent = (lines: readonly string[]) => lines.map((line) => `    ${line}`);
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
    ...notices,
    ...(stages.length > 0 ? stages : ["", summary.text.trim()]),
    "",
    `In all: ${counted(size.rules, "rule")}, ${counted(size.conditions, "condition")}`,
    "",
    ...indent(textTable(scoresTable(summary))),
    ...(play ? ["", ...evaluationsAsText("From the same starts", play)] : []),
    ...(sweep ? ["", ...textTable(sweepTable(sweep))] : []),
  ];
}
