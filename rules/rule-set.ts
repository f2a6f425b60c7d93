/** Rules for any number of actions: yes-or-no stages, each of which narrows the choice. */
import type { Policy, PolicyOutput, World } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import { MOST_ACTIONS, within } from "../lib/limits.ts";
import { offsetsOf } from "../lib/numbers.ts";
import { guarded } from "../lib/policies.ts";
import { type Clause, type Condition, type Formula, holds } from "./condition.ts";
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
  /** If an action is a list: each dimension's rules. Then `actions` names these, and there is no stage. */
  readonly dimensions?: readonly RuleSet[];
}

/** The rules of each dimension, where a discrete action counts as one. */
export const dimensionsOf = <R extends { readonly dimensions?: readonly R[] }>(
  rules: R,
): readonly R[] => rules.dimensions ?? [rules];

/** The conditions of every rule. */
export const conditionsOf = (rules: RuleSet): Condition[] =>
  dimensionsOf(rules).flatMap(({ stages }) => stages.flatMap(({ clauses }) => clauses.flat()));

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
  clause.every((condition) => holds(condition, (name) => valueOf(row, name)) === (form === "dnf"));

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

/**
 * The action for a row, with each stage that it met and the first rule that fired there, if any. A
 * stage that leads to no allowed action is passed on its other side.
 */
export function predict(
  { actions, stages, dimensions }: RuleSet,
  row: Row,
  isAllowed: (action: Label) => boolean = () => true,
) {
  if (dimensions) throw new InputError("predict takes one of these rules' `dimensions` at a time");
  const reasons: { stage: number; rule?: number }[] = [];
  let group = actions;
  stages.forEach((stage, i) => {
    if (!sameActions(group, choicesOf(stage))) return;
    const rule = stage.clauses.findIndex((clause) => fires(stage.form, clause, row));
    reasons.push(rule < 0 ? { stage: i } : { stage: i, rule });
    const { fired, otherwise } = exitsOf(stage);
    const [chosen, other] = rule < 0 ? [otherwise, fired] : [fired, otherwise];
    group = chosen.some(isAllowed) ? chosen : other;
  });
  return { action: group[0], reasons };
}

/** The rules themselves as a policy. Their labels must name the world's actions, or in a box be numbers. */
export function rulePolicy<S, A = number>(
  rules: RuleSet,
  { environment, features }: Pick<World<S, A>, "environment" | "features">,
): Policy<S, A> {
  const { actions, space, actionMask } = environment;
  const [sets, heads] = [dimensionsOf(rules), space ? space.heads : [actions]];
  if (space ? !rules.dimensions || rules.actions.join() !== actions.join() : rules.dimensions)
    throw new InputError("the rules and the world's actions have different dimensions");
  sets.forEach((set, i) => {
    const stranger = set.actions.find((label) =>
      heads ? !heads[i].includes(String(label)) : typeof label !== "number",
    );
    if (stranger !== undefined) throw new InputError(`the world has no action "${stranger}"`);
  });

  const offsets = offsetsOf(heads ?? []);
  const outputFor = (state: S) => {
    const [row, allowed] = [features.of(state), actionMask?.(state)];
    const action = sets.map((set, i) => {
      if (!heads) return predict(set, row).action;
      const indexOf = (label: Label) => heads[i].indexOf(String(label));
      const isAllowed = (label: Label) => !allowed || allowed[offsets[i] + indexOf(label)];
      return indexOf(predict(set, row, isAllowed).action);
    });
    return space
      ? space.certainly(space.clip(action as A))
      : (actions.map((_, i) => Number(i === action[0])) as readonly number[] as PolicyOutput<A>);
  };
  // The mask may allow only actions that the rules never give.
  return guarded<S, A>((states) => states.map(outputFor), actionMask);
}
