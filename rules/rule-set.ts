/** Rules for any number of actions: yes-or-no stages, each of which narrows the choice. */
import type { Policy, World } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import { MOST_ACTIONS, within } from "../lib/limits.ts";
import { type Clause, type Formula, satisfies } from "./condition.ts";
import { type Row, valueOf } from "./table.ts";

/** An action, by its name or as a log records it. */
export type Label = number | string;

/** Chooses `positive` where its formula holds, and `negative` elsewhere. */
export interface Stage extends Formula {
  readonly positive: readonly Label[];
  readonly negative: readonly Label[];
}

/** The first stage divides `actions`, and each later one a group that an earlier one left. */
export interface RuleSet {
  readonly actions: readonly Label[];
  readonly stages: readonly Stage[];
}

/** The actions that a stage chooses among. */
export const choicesOf = ({
  positive,
  negative,
}: Pick<Stage, "positive" | "negative">): Label[] => [...positive, ...negative];

/** Whether two groups hold the same actions. */
export const sameActions = (a: readonly Label[], b: readonly Label[]): boolean =>
  a.length === b.length &&
  a.every((label) => b.includes(label)) &&
  b.every((label) => a.includes(label));

/** Where a stage leads if one of its rules fires, and where if none does. */
export const exitsOf = ({ form, positive, negative }: Stage) =>
  form === "dnf"
    ? { fired: positive, otherwise: negative }
    : { fired: negative, otherwise: positive };

/** A clause fires, and decides its formula, if all its conditions hold (DNF) or none does (CNF). */
export const fires = (form: Formula["form"], clause: Clause, row: Row): boolean =>
  clause.every(
    (condition) => satisfies(valueOf(row, condition[0]), condition) === (form === "dnf"),
  );

/** Refuses stages that do not lead to exactly one action on every path. `name` says which is which. */
export function checkStages(
  { actions, stages }: RuleSet,
  name = (i: number) => `stage ${i + 1}`,
): void {
  within(actions.length, MOST_ACTIONS, "actions");
  let open = [actions];
  stages.forEach((stage, i) => {
    const group = open.find((left) => sameActions(left, choicesOf(stage)));
    if (!group || new Set(group).size < group.length) {
      const choices = choicesOf(stage).join(", ");
      throw new InputError(
        `${name(i)}: it chooses among ${choices}, which no earlier stage leaves open`,
      );
    }
    open = [...open.filter((left) => left !== group), stage.positive, stage.negative];
  });
  const undecided = open.find(({ length }) => length !== 1);
  if (undecided)
    throw new InputError(`no stage chooses among ${undecided.join(", ") || "any actions"}`);
}

/** The action for a row, with each stage that it met and the first rule that fired there, if any. */
export function predict({ actions, stages }: RuleSet, row: Row) {
  const reasons: { stage: number; rule?: number }[] = [];
  let group = actions;
  stages.forEach((stage, i) => {
    if (!sameActions(group, choicesOf(stage))) return;
    const rule = stage.clauses.findIndex((clause) => fires(stage.form, clause, row));
    reasons.push(rule < 0 ? { stage: i } : { stage: i, rule });
    group = exitsOf(stage)[rule < 0 ? "otherwise" : "fired"];
  });
  return { action: group[0], reasons };
}

/** The rules themselves as a policy. Their labels must be names of the world's actions. */
export function rulePolicy<S>(
  rules: RuleSet,
  world: Pick<World<S>, "environment" | "features">,
): Policy<S> {
  const { actions } = world.environment;
  const stranger = rules.actions.find((label) => !actions.includes(String(label)));
  if (stranger !== undefined) throw new InputError(`the world has no action "${stranger}"`);
  return (states) =>
    states.map((state) => {
      const chosen = String(predict(rules, world.features.of(state)).action);
      return actions.map((name) => Number(name === chosen));
    });
}
