/** Rule sets as JSON, for programs. */
import * as v from "valibot";
import { blame, InputError } from "../lib/errors.ts";
import { check, finiteNumber } from "../lib/schema.ts";
import { OPERATORS } from "./condition.ts";
import { checkStages, type RuleSet } from "./rule-set.ts";

const FORMAT = "whyrl.rules";
/** Version 2 adds `dimensions`. Rules without them are still written as version 1. */
const VERSIONS = [1, 2];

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
  return dimensions
    ? { format: FORMAT, version: 2, dimensions }
    : { format: FORMAT, version: 1, ...plain(rules) };
}

/** The rule set in a parsed JSON document. */
export function rulesFromJson(json: unknown): RuleSet {
  const { version } = check(v.object({ format: v.literal(FORMAT), version: v.number() }), json);
  if (!VERSIONS.includes(version))
    throw new InputError(
      `its format has version ${version}; this whyrl reads ${VERSIONS.join(" and ")}`,
    );
  const label = v.union([finiteNumber(), v.string()]);
  const condition = v.pipe(
    v.strictTuple([v.string(), v.picklist(OPERATORS), v.nullable(label)]),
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
  if (version === 1) return checked(check(v.object(entries), json));

  const list = v.pipe(v.array(v.object({ name: v.string(), ...entries })), v.minLength(1));
  const { dimensions } = check(v.object({ dimensions: list }), json);
  return {
    actions: dimensions.map(({ name }) => name),
    stages: [],
    dimensions: dimensions.map(({ name, ...rules }) => blame(name, () => checked(rules))),
  };
}
