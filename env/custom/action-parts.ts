/** A world's `actions` and `actionMask`, as its author writes them, made parts of an environment. */
import * as v from "valibot";
import { box, multiDiscrete, spaceOf } from "../../lib/actions.ts";
import type { ActionSpace, Environment, Guard } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { MOST_ACTIONS } from "../../lib/limits.ts";
import { check } from "../../lib/schema.ts";

type Names = readonly string[];

/** A box of real numbers, or several discrete choices at once. `names` are the dimensions'. */
export type ListActions = { readonly names?: Names } & (
  | { readonly low: readonly number[]; readonly high: readonly number[] }
  | { readonly heads: readonly Names[] }
);

/** For each discrete action, or each option of each head in turn: whether it can be taken. */
export type MaskPart<S> = (state: S) => ArrayLike<boolean | number>;

/** A list of names, none of them twice. */
export const distinctNames = v.pipe(
  v.array(v.string()),
  v.check((names) => new Set(names).size === names.length, "a name is there twice"),
);

const listOf = <T>(list: v.GenericSchema<T[]>) =>
  v.pipe(list, v.minLength(1), v.maxLength(MOST_ACTIONS));

function spaceFrom(actions: Names | ListActions) {
  if (typeof actions !== "object" || actions === null || "length" in actions)
    return check(v.object({ actions: listOf(distinctNames) }), { actions });
  const [names, numbers] = [v.optional(distinctNames), listOf(v.array(v.number()))];
  const namesFor = ({ length }: readonly unknown[]) =>
    actions.names ?? Array.from({ length }, (_, i) => (length > 1 ? `action_${i}` : "action"));
  return blame('"actions"', () => {
    if ("heads" in actions) {
      check(v.strictObject({ heads: listOf(v.array(listOf(distinctNames))), names }), actions);
      const named = namesFor(actions.heads);
      if (named.length !== actions.heads.length) throw new InputError("each head needs one name");
      return { actions: named, space: multiDiscrete(named, actions.heads) };
    }
    check(v.strictObject({ low: numbers, high: numbers, names }), actions);
    const named = namesFor(actions.low);
    return { actions: named, space: box(named, actions.low, actions.high) };
  });
}

/** The mask as booleans, checked to leave each head some option. */
function maskFrom<S, A>(mask: MaskPart<S>, { heads, size }: ActionSpace<A>): Guard<S> {
  if (!heads) throw new InputError("an action mask needs discrete actions, and these are a box");
  return (state) => {
    const allowed = Array.from(mask(state) ?? [], Boolean);
    if (allowed.length !== size)
      throw new InputError(`an action mask has ${allowed.length} entries, not ${size}`);
    let first = 0;
    if (heads.every(({ length }) => allowed.slice(first, (first += length)).includes(true)))
      return allowed;
    throw new InputError("an action mask allows no action, in a state where the episode goes on");
  };
}

/** An environment's `actions`, `space` and `actionMask`. */
export function actionParts<S, A>(actions: Names | ListActions, mask?: MaskPart<S>) {
  const parts = spaceFrom(actions) as Pick<Environment<S, A>, "actions" | "space">;
  return { ...parts, ...(mask && { actionMask: maskFrom(mask, spaceOf(parts)) }) };
}
