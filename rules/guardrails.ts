/** Guardrails (second paper, Section 4): rules that forbid actions. */
import { needDiscrete } from "../lib/actions.ts";
import type { Guard, World } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import type { Clause, Formula } from "./condition.ts";
import { printActions, printClause } from "./print.ts";
import { fires } from "./rule-set.ts";
import { readStatements } from "./statement.ts";

/** What guardrails need of a world. */
export type Guarded<S, A = number> = Pick<World<S, A>, "environment" | "features">;

/** One rule. Where it fires, it forbids each action whose entry is true. */
export interface Guardrail {
  readonly text: string;
  readonly form: Formula["form"];
  readonly clause: Clause;
  readonly forbids: readonly boolean[];
}

/** Reads lines such as `if forward == lava, never forward`. `then a` forbids all but a. */
export function parseGuardrails<S, A = number>(
  text: string,
  { environment, features }: Guarded<S, A>,
): Guardrail[] {
  needDiscrete(environment, "a guardrail");
  const statements = readStatements(text, { actions: environment.actions, kinds: features.kinds });
  return statements.flatMap(({ line, form, clause, verb, actions }) => {
    if (verb === "otherwise" || verb === "always") {
      throw new InputError(`line ${line}: a guardrail says "never" or "then", not "${verb}"`);
    }
    const forbids = environment.actions.map(
      (name) => actions.includes(name) === (verb === "never"),
    );
    if (forbids.every(Boolean)) throw new InputError(`line ${line}: it forbids every action`);
    if (!clause) return [];
    const text = `${printClause(form, clause)}, ${verb} ${printActions(actions)}`;
    return [{ text, form, clause, forbids }];
  });
}

/**
 * The first guardrail that forbids each action in a state. Some action must remain, so a guardrail that
 * would forbid all that the action mask and earlier lines allow is dropped, and listed as `overruled`.
 */
export function applyGuardrails<S, A = number>(
  guardrails: readonly Guardrail[],
  { environment, features }: Guarded<S, A>,
  state: S,
) {
  const row = features.of(state);
  const overruled: Guardrail[] = [];
  let allowed = environment.actionMask?.(state) ?? environment.actions.map(() => true);
  const forbiddenBy = environment.actions.map((): Guardrail | undefined => undefined);
  for (const guardrail of guardrails) {
    if (!fires(guardrail.form, guardrail.clause, row)) continue;
    const left = allowed.map((may, action) => may && !guardrail.forbids[action]);
    if (left.includes(true)) {
      allowed.forEach((may, action) => may && !left[action] && (forbiddenBy[action] = guardrail));
      allowed = left;
    } else overruled.push(guardrail);
  }
  return { allowed, forbiddenBy, overruled };
}

/** Guardrails and the action mask, as the guard that `guarded`, `policyOf` and the learners take. */
export const guardOf =
  <S, A = number>(guardrails: readonly Guardrail[], world: Guarded<S, A>): Guard<S> =>
  (state) =>
    applyGuardrails(guardrails, world, state).allowed;
