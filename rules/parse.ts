/** Rule text as a rule set: each stage is a run of rules with one outcome, then `otherwise`. */
import { InputError } from "../lib/errors.ts";
import {
  checkStages,
  choicesOf,
  type Label,
  type RuleSet,
  sameActions,
  type Stage,
} from "./rule-set.ts";
import { readStatements, type Statement, type Vocabulary } from "./statement.ts";

const faultAt = ({ line }: Statement, message: string) =>
  new InputError(`line ${line}: ${message}`);

function stageOf(rules: readonly Statement[], otherwise: Statement): Stage {
  if (rules.length === 0) throw faultAt(otherwise, '"otherwise" needs a rule above it');
  const [{ form, actions }] = rules;
  const odd = rules.find((rule) => rule.form !== form || !sameActions(rule.actions, actions));
  if (odd)
    throw faultAt(odd, 'a rule of another form or outcome needs an "otherwise" line before it');
  const clauses = rules.flatMap(({ clause }) => (clause ? [clause] : []));
  const [positive, negative] =
    form === "dnf" ? [actions, otherwise.actions] : [otherwise.actions, actions];
  return { form, clauses, positive, negative };
}

function ruleSetOf(statements: readonly Statement[]): RuleSet {
  const stages: Stage[] = [];
  const firstLines: number[] = [];
  let rules: Statement[] = [];
  for (const statement of statements) {
    if (statement.verb === "never")
      throw faultAt(statement, '"never" is for guardrails; a summary says "then"');
    if (statement.verb === "always" && statements.length > 1)
      throw faultAt(statement, '"always" must be the only line');
    if (statement.verb === "then") rules.push(statement);
    if (statement.verb !== "otherwise") continue;
    stages.push(stageOf(rules, statement));
    firstLines.push(rules[0].line);
    rules = [];
  }
  if (rules.length > 0) throw faultAt(rules[rules.length - 1], 'an "otherwise" line must follow');
  const ruleSet = {
    actions: stages.length > 0 ? choicesOf(stages[0]) : statements[0].actions,
    stages,
  };
  checkStages(ruleSet, (i) => `line ${firstLines[i]}`);
  return ruleSet;
}

/** The rule set that a text describes. With a vocabulary, every name in it is checked. */
export function parseRules(text: string, vocabulary?: Vocabulary): RuleSet {
  const statements = readStatements(text, vocabulary);
  const starts = statements.flatMap(({ verb }, i) => (verb === "for" ? [i] : []));
  if (starts.length === 0) return ruleSetOf(statements);
  if (starts[0] > 0) throw faultAt(statements[0], 'it needs a "for" line above it');

  const byName = new Map<Label, RuleSet>();
  starts.forEach((start, i) => {
    const [heading, ...rest] = statements.slice(start, starts[i + 1]);
    if (byName.has(heading.actions[0])) throw faultAt(heading, "this dimension has rules already");
    if (rest.length === 0) throw faultAt(heading, "rules must follow");
    byName.set(heading.actions[0], ruleSetOf(rest));
  });
  const actions = vocabulary?.actions ?? [...byName.keys()];
  const lacking = actions.find((name) => !byName.has(name));
  if (lacking !== undefined) throw new InputError(`it has no rules for the dimension "${lacking}"`);
  return { actions, stages: [], dimensions: actions.map((name) => byName.get(name)!) };
}
