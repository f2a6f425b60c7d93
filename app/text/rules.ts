/** What `whyrl rules` found, as JSON and as text. */
import { counted } from "../../lib/words.ts";
import type { Assessment, RuleScores, Scores } from "../../rules/assess.ts";
import { rulesToJson } from "../../rules/json.ts";
import type { Fit } from "../../rules/learner/fit.ts";
import { printActions, printLabel, printRules, printStage } from "../../rules/print.ts";
import type { Label, RuleSet, Stage } from "../../rules/rule-set.ts";
import { type Column, type Value, valueOf } from "../../rules/table.ts";
import { rulesToTypeScript } from "../../rules/typescript.ts";
import type { Sourced, Split } from "../decisions.ts";
import { percent, printable, textTable } from "./words.ts";

/** One setting of a sweep. */
export interface SweepPoint extends ReturnType<typeof sizeOfRules> {
  readonly lambda: number;
  readonly trainAccuracy: number;
  readonly testAccuracy?: number;
}

/** Rules and their scores. Rules that were read from a file have no objective. */
export interface RuleFindings {
  readonly rules: RuleSet & { readonly stages: readonly (Stage & Partial<Fit>)[] };
  readonly split: Split;
  readonly train: Assessment;
  readonly test?: Assessment;
  readonly sweep: readonly SweepPoint[];
}

/** How many rules and conditions all the stages have. */
export function sizeOfRules({ stages }: RuleSet): { rules: number; conditions: number } {
  const clauses = stages.flatMap((stage) => stage.clauses);
  return { rules: clauses.length, conditions: clauses.flat().length };
}

/** Rules in their three forms, by the names of the files. */
export const rulesAsFiles = (rules: RuleSet): Record<string, string> => ({
  "rules.txt": printRules(rules),
  "rules.json": `${JSON.stringify(rulesToJson(rules))}\n`,
  "rules.ts": rulesToTypeScript(rules),
});

const scoresIn = ({ rows, accuracy, f1, baseline, ceiling }: Scores): Scores => ({
  rows,
  accuracy,
  f1,
  baseline,
  ceiling,
});

/** The findings as JSON. A rule's own figures are from the held-out rows, if there are any. */
export function findingsAsJson({ rules, train, test, sweep }: RuleFindings): object {
  const side = (labels: readonly Label[]) => (labels.length === 1 ? labels[0] : labels);
  const stages = rules.stages.map((stage: Stage & Partial<Fit>, i) => ({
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
  const whole = { train: scoresIn(train), test: test && scoresIn(test) };
  return {
    actions: rules.actions,
    stages,
    ...whole,
    text: printRules(rules),
    sweep: sweep.length > 0 ? sweep : undefined,
  };
}

/** Scores on the fitted rows, and on any that were held out. */
export function scoresTable(train: Scores, test?: Scores): string[][] {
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

/** A line for each decision that went against a rule which asks about these features. */
export function counterExamplesOf(
  { counterExamples }: RuleScores,
  asked: readonly string[],
  { placeOf }: Sourced,
): string[] {
  const show = (value: Value) => (value === null ? "missing" : printLabel(value));
  return counterExamples.map(({ row, features, action }) => {
    // The rule's own features come first, and then as many others as fit.
    const names = [...new Set([...asked, ...Object.keys(features)])];
    const shown = names
      .slice(0, Math.max(FEATURES_SHOWN, asked.length))
      .map((name) => `${printLabel(name)} ${show(valueOf(features, name))}`);
    return `but ${show(action)} at ${placeOf(row)}: ${shown.join(", ")}${shown.length < names.length ? ", ..." : ""}`;
  });
}

function ruleAsText(scores: RuleScores, asked: readonly string[], source: Sourced): string[] {
  const { support, agreement, disagreement } = scores;
  if (support === 0) return ["support 0"];
  return [
    `support ${support}, agreement ${percent(agreement)}, disagreement ${percent(disagreement)}`,
    ...counterExamplesOf(scores, asked, source),
  ];
}

/** A stage's objective, and what is proven of it. */
export function proofAsText({
  objective,
  lowerBound = 0,
  optimal,
  whyEmpty,
}: Partial<Fit>): string[] {
  if (objective === undefined) return [];
  const [value, bound] = [objective, lowerBound].map((figure) => Number(figure.toPrecision(5)));
  const proof = optimal
    ? "proven optimal"
    : `not proven optimal; no rules can score below ${bound}`;
  return [
    `Objective ${value}, ${proof}.`,
    ...(whyEmpty ? [`No rule: ${printable(whyEmpty)}`] : []),
  ];
}

/** The rules, each with its figures and counter-examples, then the scores. */
export function findingsAsText({ rules, split, train, test }: RuleFindings): string[] {
  const indent = (lines: readonly string[]) => lines.map((line) => `    ${line}`);
  const stages = rules.stages.flatMap((stage, i) => {
    const scores = (test ?? train).stages[i].rules;
    const notes = stage.clauses.map((clause, k) =>
      ruleAsText(
        scores[k],
        clause.map(([column]) => column),
        split.test ?? split.train,
      ),
    );
    return [
      "",
      titleOfStage(stage, i),
      "",
      ...indent(printStage(stage).flatMap((line, k) => [line, ...indent(notes[k] ?? [])])),
      "",
      ...indent([
        ...textTable(scoresTable(train.stages[i], test?.stages[i])),
        ...proofAsText(stage),
      ]),
    ];
  });
  if (stages.length === 0) stages.push("", printRules(rules).trim());
  const size = sizeOfRules(rules);
  const heading = `In all: ${counted(size.rules, "rule")}, ${counted(size.conditions, "condition")}`;
  return [...stages, "", heading, "", ...indent(textTable(scoresTable(train, test)))];
}

/** Names each action and category that the rules speak of and no row has, since it may be a slip. */
function unseenNames({ rules, split: { train, test = train } }: RuleFindings): string[] {
  const columns = [train, test].flatMap(({ features }) => features.columns);
  const isIn = (some: readonly Column[], label: Label) =>
    some.some(({ values }) => (values as readonly Label[]).includes(label));
  const actions = rules.actions.filter((action) => !isIn([train.actions, test.actions], action));
  const categories = rules.stages
    .flatMap(({ clauses }) => clauses.flat())
    .flatMap(([name, , value]) =>
      typeof value === "string" &&
      !isIn(
        columns.filter((column) => column.name === name),
        value,
      )
        ? [`${printLabel(name)} == ${printLabel(value)}`]
        : [],
    );
  const unseen = [
    ...actions.map((action) => `the action ${printLabel(action)}`),
    ...new Set(categories),
  ];
  return unseen.length > 0 ? [`The rules name what no row has: ${unseen.join(", ")}.`] : [];
}

/** Where the rules and the rows do not have the same names. */
export const noticesOn = (found: RuleFindings): string[] => [
  ...unseenNames(found),
  ...newActions(found),
];

/** Names any action that was taken and that the rules cannot give, so that none vanishes unseen. */
function newActions({ rules, split: { train, test } }: RuleFindings): string[] {
  const lacking = new Map<Label, number>();
  for (const { values, codes } of test ? [train.actions, test.actions] : [train.actions]) {
    const known = values.map((value) => rules.actions.includes(value));
    for (const code of codes)
      if (!known[code]) lacking.set(values[code], (lacking.get(values[code]) ?? 0) + 1);
  }
  if (lacking.size === 0)
    return rules.stages.length > 0 ? [] : ["There is only one action, so no rule is needed."];
  const some = [...lacking]
    .slice(0, 10)
    .map(([label, rows]) => `${printLabel(label)} (${counted(rows, "row")})`);
  return [
    `These actions are new to the rules, and count as errors: ${some.join(", ")}${lacking.size > 10 ? ", ..." : ""}.`,
  ];
}

/** Accuracy against size. */
export function sweepAsText(sweep: readonly SweepPoint[]): string[] {
  if (sweep.length === 0) return [];
  const rows = sweep.map(({ lambda, rules, conditions, trainAccuracy, testAccuracy = NaN }) => [
    ...[lambda, rules, conditions].map(String),
    ...[trainAccuracy, testAccuracy].map(percent),
  ]);
  return [
    "",
    ...textTable([["Both lambdas", "rules", "conditions", "fitted", "held out"], ...rows]),
  ];
}
