/** A rule set as a Python module, which needs nothing else. */
import { spaceOf } from "../../lib/actions.ts";
import { offsetsOf } from "../../lib/numbers.ts";
import { quoted } from "../../rules/print.ts";
import {
  choicesOf,
  conditionsOf,
  dimensionsOf,
  exitsOf,
  sameActions,
} from "../../rules/rule-set.ts";
import type { Label, RuleSet, Stage } from "../../rules/rule-set.ts";
import { literal } from "./syntax.ts";
import { type Exported, firesOnRow, helpersFor, interfaceOf, moduleOf } from "./python-rows.ts";
import { block, def, type Lines, listOf } from "./python-syntax.ts";

/** Python allows 100 levels of indentation, so a larger group is nested only if it is the smaller side. */
const MOST_NESTED = 32;

const MAY = def("may(allowed, *actions)", [
  "return allowed is None or any(action in allowed for action in actions)",
]);

/** Statements that return what `predict` gives. Under a mask they pass a stage as it does. */
function choice(stages: readonly Stage[], group: readonly Label[], isMasked: boolean): string[] {
  const stage = stages.find((stage) => sameActions(group, choicesOf(stage)));
  if (!stage) return [`return ${literal(group[0])}`];
  const { fired, otherwise } = exitsOf(stage);
  if (stage.clauses.length === 0 && !isMasked) return choice(stages, otherwise, isMasked);

  const may = (labels: readonly Label[]) => `may(allowed, ${labels.map(literal).join(", ")})`;
  const rules = stage.clauses.map((clause) => firesOnRow(stage.form, clause));
  if (isMasked) rules.push(`not ${may(otherwise)}`);
  const lines = rules.map((rule, i) => (i > 0 ? `or ${rule}` : rule));
  const [open, close] = isMasked ? [`${may(fired)} and (`, ")"] : ["(", ")"];
  const isTurned = fired.length > Math.max(MOST_NESTED, otherwise.length);
  const [inside, after] = isTurned ? [otherwise, fired] : [fired, otherwise];
  const test = isTurned
    ? [`if not (${open}`, ...block(lines), `${close}):`]
    : lines.length > 1 || isMasked
      ? [`if ${open}`, ...block(lines), `${close}:`]
      : [`if ${lines[0]}:`];
  return [...test, ...block(choice(stages, inside, isMasked)), ...choice(stages, after, isMasked)];
}

/** `decide`, and a function for each dimension. */
function deciders({ actions, stages, dimensions }: RuleSet, isMasked: boolean): string[][] {
  const about = `"""Chooses ${dimensions ? "a list of actions" : "an action"}. A feature that is absent, None or NaN satisfies no comparison."""`;
  const all = dimensions ? `(None,) * ${dimensions.length}` : "None";
  const signature = isMasked ? `decide(row, allowed=${all})` : "decide(row)";
  if (!dimensions) return [def(signature, [about, ...choice(stages, actions, isMasked)])];
  const calls = dimensions.map((_, i) => `dimension_${i}(row${isMasked ? `, allowed[${i}]` : ""})`);
  return [
    def(signature, [about, `return [${calls.join(", ")}]`]),
    ...dimensions.map((one, i) =>
      def(`dimension_${i}(row${isMasked ? ", allowed" : ""})`, [
        `# ${literal(actions[i])}`,
        ...choice(one.stages, one.actions, isMasked),
      ]),
    ),
  ];
}

/** Statements that set `action` as `rulePolicy` does: to an index, a list of them, or a point in the box. */
function actionFrom(rules: RuleSet, row: string, { environment }: Exported): Lines {
  const { heads, clip } = spaceOf(environment);
  if (!heads) {
    const [low, high] = [-Infinity, Infinity].map(
      (end) => clip(rules.actions.map(() => end)) as number[],
    );
    const isInside = rules.dimensions!.every(({ actions }, i) =>
      actions.every((x) => low[i] <= Number(x) && Number(x) <= high[i]),
    );
    const call = `decide(${row})`;
    return [`action = ${isInside ? call : `np.clip(${call}, ${listOf(low)}, ${listOf(high)})`}`];
  }
  // The rules may lack an action. Where a mask leaves only such ones, the first is taken.
  const isMasked = environment.actionMask !== undefined;
  if (!rules.dimensions && !isMasked) return [`action = ACTIONS.index(decide(${row}))`];
  if (!rules.dimensions)
    return [
      "allowed = [name for name, is_open in zip(ACTIONS, action_mask) if is_open]",
      `name = decide(${row}, allowed)`,
      "action = ACTIONS.index(name if name in allowed else allowed[0])",
    ];
  const indices = "action = [head.index(name) for head, name in zip(ACTIONS, names)]";
  if (!isMasked) return [`names = decide(${row})`, indices];
  return [
    `masks = np.split(np.hstack(action_mask), ${listOf(offsetsOf(heads).slice(1, heads.length))})`,
    "allowed = [[name for name, is_open in zip(*pair) if is_open] for pair in zip(ACTIONS, masks)]",
    `names = decide(${row}, allowed)`,
    "names = [name if name in some else some[0] for name, some in zip(names, allowed)]",
    indices,
  ];
}

/** What plays the rules in a world: `act`, and the names of its actions. */
function playerFor(rules: RuleSet, world: Exported) {
  const { features, sent } = interfaceOf(world, conditionsOf(rules));
  const { heads } = spaceOf(world.environment);
  const isMasked = world.environment.actionMask !== undefined;
  const given = features ? "obs" : "row";
  const statements = actionFrom(rules, features ? "features(obs)" : "row", world);
  const act = def(`act(${given}${isMasked ? ", action_mask" : ""})`, [
    `"""The action to give to env.step, for ${features ? "an observation" : "a dict of features"}."""`,
    ...(rules.dimensions ? ["import numpy as np", ""] : []),
    ...statements,
    `return ${sent}`,
  ]);
  // The rules may give a number where the world has its digits.
  const spelt = (head: readonly string[], { actions }: RuleSet) =>
    listOf(head.map((name) => actions.find((label) => String(label) === name) ?? name));
  const names = heads?.map((head, i) => spelt(head, dimensionsOf(rules)[i])).join(", ");
  return {
    usage: ` To play them: env.step(act(${given}${isMasked ? ', info["action_mask"]' : ""}))`,
    constants: names ? ["", `ACTIONS = ${rules.dimensions ? `[${names}]` : names}`] : [],
    blocks: [act, features ?? []],
  };
}

/** The source of `decide(row)`, which gives what `predict` does, and with a world, of `act`. */
export function rulesToPython(rules: RuleSet, world?: Exported): string {
  const conditions = conditionsOf(rules);
  const player = world && playerFor(rules, world);
  const isMasked = world?.environment.actionMask !== undefined;
  const heading = [
    `"""Rules that choose an action.${player?.usage ?? " To ask them: decide(row), with a dict of features."}"""`,
    ...(world ? ["", `# whyrl made them for the world ${quoted(world.name)}.`] : []),
    ...(conditions.length > 0 ? ["", "import math"] : []),
    ...(player?.constants ?? []),
  ];
  return moduleOf(heading, [
    ...deciders(rules, isMasked),
    ...(player?.blocks ?? []),
    isMasked ? MAY : [],
    ...helpersFor(conditions),
  ]);
}
