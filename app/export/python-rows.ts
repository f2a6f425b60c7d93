/** What exported rules and guardrails share: tests on a row, and the row of an observation. */
import { sampleOf } from "../../env/custom/defaults.ts";
import { spaceOf } from "../../lib/actions.ts";
import type { Action, World } from "../../lib/contracts.ts";
import { sum } from "../../lib/numbers.ts";
import { type Clause, type Condition, type Formula, namesAsked } from "../../rules/condition.ts";
import { quoted } from "../../rules/print.ts";
import type { Wrappable } from "../gym/world.ts";
import { compared, summed } from "./syntax.ts";
import { block, def, SYNTAX } from "./python-syntax.ts";

/** Any world. One from Gymnasium can say how Python reads it. */
export type Exported = World<unknown, Action> & Partial<Wrappable>;

/** As `valueOf` in rules/table.ts. */
const VALUE = def("value(row, name)", [
  '"""Text, a float, or None if it is missing. A boolean is its word."""',
  "cell = row.get(name)",
  "# NumPy would round a threshold to compare it with a float32.",
  'cell = cell.item() if hasattr(cell, "item") else cell',
  "if isinstance(cell, bool):",
  '    return "true" if cell else "false"',
  "if cell is None or isinstance(cell, str):",
  "    return cell",
  "return None if math.isnan(cell) else float(cell)",
]);

const NUMBER = def("number(row, name)", [
  '"""A float, which is NaN if it is missing or is text."""',
  "cell = value(row, name)",
  "return cell if isinstance(cell, float) else math.nan",
]);

/** Whether a condition does arithmetic or asks about order, so that it needs NaN for what is missing. */
const isNumeric = ([subject, operator]: Condition) =>
  typeof subject !== "string" || (operator !== "==" && operator !== "!=");

function testOf(condition: Condition): string {
  const [subject] = condition;
  const call = (helper: string, name: string) => `${helper}(row, ${quoted(name)})`;
  const operand = isNumeric(condition)
    ? summed(SYNTAX, subject, (name) => call("number", name))
    : ({ code: call("value", subject as string), type: "text" } as const);
  return compared(SYNTAX, operand, condition);
}

/** An expression that is true if a clause fires on `row`. It binds more tightly than `or`. */
export const firesOnRow = (form: Formula["form"], clause: Clause): string =>
  form === "dnf"
    ? clause.map(testOf).join(" and ") || "True"
    : `not (${clause.map(testOf).join(" or ") || "False"})`;

/** The functions that those expressions call. They need `import math`. */
export const helpersFor = (conditions: readonly Condition[]): string[][] => [
  conditions.length > 0 ? VALUE : [],
  conditions.some(isNumeric) ? NUMBER : [],
];

/** Whether a world's features are its observation's numbers, in order, throughout random play. */
function observesFeatures({ features, encoders, environment }: Exported): boolean {
  const [names, [encoder, other]] = [Object.keys(features.kinds), Object.values(encoders)];
  if (other || encoder?.shape.length !== 1 || sum(encoder.shape) !== names.length) return false;
  return sampleOf(environment)().every(({ state }) => {
    const [row, observation] = [features.of(state), new Float32Array(names.length)];
    encoder.write(state, observation, 0);
    return names.every((name, i) => Math.fround(row[name] as number) === observation[i]);
  });
}

/** How Python talks to a world, as far as whyrl can know. */
export interface Interface {
  /** The function `features(obs)`, unless the features are not to be had from an observation. */
  readonly features?: string[];
  /** The argument of `env.step`, from `action`, an index or a list as whyrl has it. */
  readonly sent: string;
  /** The reverse, for a discrete action. */
  readonly index: string;
}

/** The interface that some conditions need. */
export function interfaceOf(world: Exported, conditions: readonly Condition[]): Interface {
  const names = namesAsked(conditions);
  const reader = (sources: readonly string[]) =>
    def("features(obs)", [
      '"""What the rules ask about, from one observation."""',
      "return {",
      ...block(names.map((name, i) => `${quoted(name)}: ${sources[i]},`)),
      "}",
    ]);
  const bridged = world.server?.expressions(names);
  if (bridged)
    return { features: reader(bridged.named), sent: bridged.sent, index: bridged.actions[0] };

  const all = Object.keys(world.features.kinds);
  const isObserved = !world.server && observesFeatures(world);
  const { kind } = spaceOf(world.environment);
  return {
    features: isObserved ? reader(names.map((name) => `obs[${all.indexOf(name)}]`)) : undefined,
    sent: kind === "discrete" ? "action" : `np.array(action${kind === "box" ? ', "float32"' : ""})`,
    index: "action",
  };
}

/** A file of a heading and some definitions, each of which starts with a blank line. */
export const moduleOf = (heading: readonly string[], blocks: readonly string[][]): string =>
  `${[heading, ...blocks.filter(({ length }) => length > 0)].map((lines) => lines.join("\n")).join("\n\n")}\n`;
