/** Guardrails (second paper, Section 4): rules that forbid actions. */
import type { Guard, World } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import type { Clause, Formula } from "./condition.ts";
import { printActions, printClause } from "./print.ts";
import { fires } from "./rule-set.ts";
import { readStatements } from "./statement.ts";

/** What guardrails need of a world. */
export type Guarded<S> = Pick<World<S>, "environment" | "features">;

/** One rule. Where it fires, it forbids each action whose entry is true. */
export interface Guardrail {
  readonly text: string;
  readonly form: Formula["form"];
  readonly clause: Clause;
  readonly forbids: readonly boolean[];
}

/** Reads lines such as `if forward == lava, never forward`. `then a` forbids all but a. */
export function parseGuardrails<S>(
  text: string,
  { environment, features }: Guarded<S>,
): Guardrail[] {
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
 * The first guardrail that forbids each action in a state. Some action must remain, so a guardrail
 * that would forbid all that earlier lines allow is dropped, and listed as `overruled`.
 */
export function applyGuardrails<S>(
  guardrails: readonly Guardrail[],
  { environment, features }: Guarded<S>,
  state: S,
) {
  const row = features.of(state);
  const overruled: Guardrail[] = [];
  let forbiddenBy = environment.actions.map((): Guardrail | undefined => undefined);
  for (const guardrail of guardrails) {
    if (!fires(guardrail.form, guardrail.clause, row)) continue;
    const after = forbiddenBy.map(
      (earlier, action) => earlier ?? (guardrail.forbids[action] ? guardrail : undefined),
    );
    if (after.includes(undefined)) forbiddenBy = after;
    else overruled.push(guardrail);
  }
  return { forbiddenBy, overruled };
}

/** Guardrails as the guard that `guarded`, `policyOf` and the learners take. */
export const guardOf =
  <S>(guardrails: readonly Guardrail[], world: Guarded<S>): Guard<S> =>
  (state) =>
    applyGuardrails(guardrails, world, state).forbiddenBy.map((guardrail) => !guardrail);
