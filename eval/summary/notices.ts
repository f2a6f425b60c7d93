/** Notices for when the rules and the rows do not use the same names, or the rows are very few. */
import { counted } from "../../lib/words.ts";
import { printLabel, printSubject } from "../../rules/print.ts";
import type { Label, RuleSet } from "../../rules/rule-set.ts";
import { LEAST_ROWS, leavesSizeOpen, type SummaryOptions } from "../../rules/stages.ts";
import type { Column } from "../../rules/table.ts";
import type { TrainTestSplit } from "./split.ts";

/** A notice of the actions and categories that the rules name and no row has: they may be typos. */
function unseenNames(rules: RuleSet, { train, test = train }: TrainTestSplit): string[] {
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
        ? [`${printSubject(name)} == ${printLabel(value)}`]
        : [],
    );
  const unseen = [
    ...actions.map((action) => `the action ${printLabel(action)}`),
    ...new Set(categories),
  ];
  return unseen.length > 0 ? [`The rules name what no row has: ${unseen.join(", ")}.`] : [];
}

/** A notice of the actions that were taken and that the rules can never give. */
function newActions(rules: RuleSet, { train, test }: TrainTestSplit): string[] {
  const lacking = new Map<Label, number>();
  for (const { values, codes } of test ? [train.actions, test.actions] : [train.actions]) {
    const known = values.map((value) => rules.actions.includes(value));
    for (const code of codes)
      if (!known[code]) lacking.set(values[code], (lacking.get(values[code]) ?? 0) + 1);
  }
  if (lacking.size === 0) return [];
  const some = [...lacking]
    .slice(0, 10)
    .map(([label, rows]) => `${printLabel(label)} (${counted(rows, "row")})`);
  return [
    `These actions are new to the rules, and count as errors: ${some.join(", ")}${lacking.size > 10 ? ", ..." : ""}.`,
  ];
}

/** A notice that the size could not be chosen by cross-validation. */
const unvalidated = ({ train }: TrainTestSplit, options: SummaryOptions): string[] =>
  leavesSizeOpen(options) && train.features.rows < LEAST_ROWS
    ? [`Fewer than ${LEAST_ROWS} rows are too few to validate rules on, so any may fit chance.`]
    : [];

/**
 * All notices, and the `warnings` among them, which put the rules' figures in doubt. `learning` is
 * absent if the rules were given.
 */
export function noticesFor(rules: RuleSet, split: TrainTestSplit, learning?: SummaryOptions) {
  const [unseen, lacking] = [unseenNames(rules, split), newActions(rules, split)];
  const few = learning ? unvalidated(split, learning) : [];
  const isConstant = rules.stages.length === 0 && lacking.length === 0;
  const constant = isConstant ? ["There is only one action, so no rule is needed."] : [];
  return {
    notices: [...unseen, ...lacking, ...constant, ...few],
    warnings: [...unseen, ...lacking, ...few],
  };
}
