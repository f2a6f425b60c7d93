/** A rule set as the source of one TypeScript function, which needs nothing else. */
import { indented } from "../lib/words.ts";
import type { Condition } from "./condition.ts";
import { printSum, quoted } from "./print.ts";
import {
  choicesOf,
  exitsOf,
  type Label,
  type RuleSet,
  sameActions,
  type Stage,
} from "./rule-set.ts";

/** Users' text reaches the code only through here, as a string literal. */
const literal = (label: Label): string =>
  typeof label === "number" ? String(label) : quoted(label);

const HELPERS = {
  own: "(name: string) => (Object.hasOwn(row, name) ? row[name] : undefined)",
  value: '(name: string) => (typeof own(name) === "boolean" ? String(own(name)) : own(name))',
  present: "(name: string) => (value(name) ?? null) !== null && !Number.isNaN(value(name))",
  number: '(name: string) => (typeof value(name) === "number" ? Number(value(name)) : NaN)',
};

const typeOf = ({ actions, dimensions }: RuleSet): string =>
  dimensions ? `[${dimensions.map(typeOf).join(", ")}]` : actions.map(literal).join(" | ");

/** The source of `decide(row)`, which gives the same action as `predict` on every row, or a list of them. */
export function rulesToTypeScript(ruleSet: RuleSet): string {
  const used = new Set<keyof typeof HELPERS>();
  function test([subject, operator, value]: Condition): string {
    const call = (helper: keyof typeof HELPERS, column = subject as string) => {
      used.add("own").add("value").add(helper);
      return `${helper}(${quoted(column)})`;
    };
    if (typeof subject !== "string") {
      const spell = (label: Label) =>
        typeof label === "number" ? literal(label) : call("number", label);
      const sum = printSum(subject, spell, "Math.abs");
      if (value === null) return `${operator === "==" ? "" : "!"}Number.isNaN(${sum})`;
      if (operator === "!=") return `(!Number.isNaN(${sum}) && ${sum} !== ${literal(value)})`;
      return `${sum} ${operator === "==" ? "===" : operator} ${literal(value)}`;
    }
    if (value === null) return (operator === "==" ? "!" : "") + call("present");
    if (operator === "==") return `${call("value")} === ${literal(value)}`;
    if (operator === "!=") return `(${call("present")} && ${call("value")} !== ${literal(value)})`;
    return `${call("number")} ${operator} ${literal(value)}`;
  }

  function choose(stages: readonly Stage[], group: readonly Label[]): string[] {
    const stage = stages.find((stage) => sameActions(group, choicesOf(stage)));
    if (!stage) return [`return ${literal(group[0])};`];
    const { fired, otherwise } = exitsOf(stage);
    const rules = stage.clauses.map((clause) =>
      stage.form === "dnf"
        ? `(${clause.map(test).join(" && ") || "true"})`
        : `!(${clause.map(test).join(" || ") || "false"})`,
    );
    if (rules.length === 0) return choose(stages, otherwise);
    const alternatives = rules.map((rule, i) => (i < rules.length - 1 ? `${rule} ||` : rule));
    return [
      "if (",
      ...indented(alternatives),
      ") {",
      ...indented(choose(stages, fired)),
      "}",
      ...choose(stages, otherwise),
    ];
  }

  const { actions, stages, dimensions } = ruleSet;
  const body = dimensions
    ? [
        ...dimensions.flatMap((one, i) => [
          `// ${literal(actions[i])}`,
          `function dimension${i}(): ${typeOf(one)} {`,
          ...indented(choose(one.stages, one.actions)),
          "}",
        ]),
        `return [${dimensions.map((_, i) => `dimension${i}()`).join(", ")}];`,
      ]
    : choose(stages, actions);
  const helpers = [...used].map((name) => `const ${name} = ${HELPERS[name]};`);
  return [
    "/** Chooses an action. A feature that is absent, null or NaN satisfies no comparison. */",
    "export function decide(",
    `  ${used.size > 0 ? "row" : "_row"}: Readonly<Record<string, number | string | boolean | null | undefined>>,`,
    `): ${typeOf(ruleSet)} {`,
    ...indented([...helpers, ...body]),
    "}",
    "",
  ].join("\n");
}
