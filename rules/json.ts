/** Rule sets as JSON, for programs. */
import * as v from "valibot";
import { blame, InputError } from "../lib/errors.ts";
import { check, finiteNumber } from "../lib/schema.ts";
import { OPERATORS, type Subject } from "./condition.ts";
import { checkStages, conditionsOf, type RuleSet } from "./rule-set.ts";

const FORMAT = "whyrl.rules";
/** Version 2 adds `dimensions`, and 3 adds sums. Rules are written in the first that can hold them. */
const VERSIONS = [1, 2, 3];

/** The schema of what a condition asks about. */
export function subjectSchema(): v.GenericSchema<Subject> {
  const term = v.strictObject({
    weight: finiteNumber(),
    of: v.exactOptional(v.lazy(() => subject)),
    abs: v.exactOptional(v.literal(true)),
    divisor: v.exactOptional(v.pipe(finiteNumber(), v.gtValue(0))),
  });
  const subject: v.GenericSchema<Subject> = v.union([
    v.string(),
    v.pipe(v.array(term), v.minLength(1)),
  ]);
  return subject;
}

const plain = ({ actions, stages }: RuleSet) => ({
  actions,
  stages: stages.map(({ positive, negative, form, clauses }) => ({
    positive,
    negative,
    form,
    clauses,
  })),
});

/** A rule set as a value for `JSON.stringify`, with the version of its format. */
export function rulesToJson(rules: RuleSet): object {
  const dimensions = rules.dimensions?.map((one, i) => ({ name: rules.actions[i], ...plain(one) }));
  const hasSum = conditionsOf(rules).some(([subject]) => typeof subject !== "string");
  const version = hasSum ? 3 : dimensions ? 2 : 1;
  return { format: FORMAT, version, ...(dimensions ? { dimensions } : plain(rules)) };
}

/** The rule set in a parsed JSON document. */
export function rulesFromJson(json: unknown): RuleSet {
  const { version } = check(v.object({ format: v.literal(FORMAT), version: v.number() }), json);
  if (!VERSIONS.includes(version))
    throw new InputError(
      `its format has version ${version}; this whyrl reads ${VERSIONS.join(", ")}`,
    );
  const label = v.union([finiteNumber(), v.string()]);
  const condition = v.pipe(
    v.strictTuple([subjectSchema(), v.picklist(OPERATORS), v.nullable(label)]),
    v.check(
      ([subject, , value]) => typeof subject === "string" || typeof value !== "string",
      "a sum is compared with a number",
    ),
    v.check(
      ([, operator, value]) => operator === "==" || operator === "!=" || typeof value === "number",
      "only numbers have an order",
    ),
  );
  const stage = v.object({
    positive: v.array(label),
    negative: v.array(label),
    form: v.picklist(["dnf", "cnf"]),
    clauses: v.array(v.array(condition)),
  });
  const entries = { actions: v.array(label), stages: v.array(stage) };
  const checked = (rules: RuleSet) => (checkStages(rules), rules);
  const hasDimensions = version === 2 || (version === 3 && "dimensions" in (json as object));
  if (!hasDimensions) return checked(check(v.object(entries), json));

  const list = v.pipe(v.array(v.object({ name: v.string(), ...entries })), v.minLength(1));
  const { dimensions } = check(v.object({ dimensions: list }), json);
  return {
    actions: dimensions.map(({ name }) => name),
    stages: [],
    dimensions: dimensions.map(({ name, ...rules }) => blame(name, () => checked(rules))),
  };
}
