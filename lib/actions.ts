/** The three kinds of action space, as in Gymnasium: discrete, box and multi-discrete. */
import type { ActionSpace, Environment } from "./contracts.ts";
import { clippedGaussian, deterministic, multiCategorical } from "./distributions.ts";
import { InputError } from "./errors.ts";
import { exp, log, softmax } from "./maths.ts";
import { argmax, clamp, mean, offsetsOf, range, sum } from "./numbers.ts";
import { counted, listed } from "./words.ts";

type List = readonly number[];

/** An action's index, from its name or its index. A name that reads as an index is a name. */
export function indexOf(action: unknown, names: readonly string[]): number {
  const named = names.findIndex((name) => name === action);
  const index = named >= 0 ? named : names.findIndex((_, i) => String(i) === String(action));
  if (index >= 0) return index;
  const known = names.map((name, i) => `${JSON.stringify(name)} (${i})`);
  throw new InputError(`there is no action ${JSON.stringify(action)}, only ${listed(known)}`);
}

/** One of some named actions, by its index. */
export function discrete(names: readonly string[]): ActionSpace<number> {
  const indices = range(names.length);
  const oneHot = (action: number) => indices.map((i) => Number(i === action));
  return {
    kind: "discrete",
    size: names.length,
    labels: names,
    heads: [names],
    sample: (random, allowed) => random.pick(allowed ? indices.filter((i) => allowed[i]) : indices),
    equal: (a, b) => a === b,
    distance: (a, b) => Number(a !== b),
    encode: oneHot,
    decode: (scores, allowed) => argmax(maskedScores(scores, allowed)),
    clip: (action) => action,
    check(action, allowed) {
      if (!(Number.isInteger(action) && names[action] !== undefined))
        throw new InputError(`there is no action ${String(action)}, only 0 to ${names.length - 1}`);
      if (allowed && !allowed[action])
        throw new InputError(`the action mask forbids "${names[action]}" in this state`);
    },
    show: (action) => names[action],
    read: (given) => indexOf(given, names),
    uniform: indices.map(() => 1 / names.length),
    certainly: oneHot,
    distribution: (logits, allowed) => softmax(maskedScores(logits, allowed)),
  };
}

/** The scores, with minus infinity for each action that a mask forbids. */
export const maskedScores = (scores: ArrayLike<number>, allowed?: readonly boolean[]) =>
  allowed ? allowed.map((may, i) => (may ? scores[i] : -Infinity)) : scores;

/** Whether a state's mask, if it has one, allows an action. */
export const allows = <A>(space: ActionSpace<A>, mask: readonly boolean[] | undefined, action: A) =>
  !mask || space.encode(action).every((bit, i) => !bit || mask[i]);

/** Refuses what is not a list of so many finite numbers. */
function checkList(action: unknown, length: number): void {
  if (Array.isArray(action) && action.length === length && action.every(Number.isFinite)) return;
  const given = Array.isArray(action) ? `[${action.join(", ")}]` : String(action);
  throw new InputError(
    `an action must be a list of ${counted(length, "finite number")}, not ${given}`,
  );
}

/** The items of a list, or of text with commas: one for each of the names. */
function itemsOf(given: unknown, names: readonly string[]): unknown[] {
  const items = Array.isArray(given) ? given : String(given).split(/\s*,\s*/);
  if (items.length === names.length) return items;
  throw new InputError(
    `an action needs one value for each of ${listed(names)}, with commas between`,
  );
}

/** Whether two actions of one space are the same, for a caller that does not know the space. */
export const sameAction = <A>(a: A, b: A): boolean =>
  a === b || (Array.isArray(a) && a.every((x, i) => x === (b as List)[i]));

/** Three digits of a number, and one more for each power of ten by which it exceeds its range's width. */
function shown(x: number, width: number): number {
  const more = Math.floor(log(Math.abs(x) / width) / Math.LN10);
  return +x.toPrecision(3 + clamp(more, 0, 14));
}

/** A real number for each named dimension, from `low` to `high`. */
export function box(names: readonly string[], low: List, high: List): ActionSpace<List> {
  if (low.length !== names.length || high.length !== names.length) {
    throw new InputError(
      `a box of actions needs as many of each, but has ${low.length} lows, ${high.length} highs and ${names.length} names`,
    );
  }
  const widths = names.map((name, i) => {
    if (high[i] - low[i] > 0 && high[i] - low[i] < Infinity) return high[i] - low[i];
    throw new InputError(
      `"${name}" goes from ${low[i]} to ${high[i]}; a box of actions needs finite bounds, with low under high`,
    );
  });
  const clip = (action: ArrayLike<number>) => low.map((_, i) => clamp(action[i], low[i], high[i]));
  const sample: ActionSpace<List>["sample"] = (random) =>
    low.map((_, i) => random.uniform(low[i], high[i]));
  const logVolume = sum(widths.map(log));
  return {
    kind: "box",
    size: names.length,
    labels: names,
    bounds: { low, high },
    sample,
    near(action, random) {
      // From 2% of the range to all of it, so that a search both refines and reaches the bounds.
      const scale = exp(-4 * random.uniform());
      return clip(action.map((x, i) => x + scale * widths[i] * random.normal()));
    },
    equal: sameAction,
    distance: (a, b) => Math.max(...widths.map((width, i) => Math.abs(a[i] - b[i]) / width)),
    encode: (action) => action,
    decode: clip,
    clip,
    check(action) {
      checkList(action, names.length);
      const i = action.findIndex((x, j) => x < low[j] || x > high[j]);
      if (i >= 0)
        throw new InputError(`"${names[i]}" is ${action[i]}, outside ${low[i]} to ${high[i]}`);
    },
    show: (action) => names.map((name, i) => `${name} ${shown(action[i], widths[i])}`).join(", "),
    read: (given) =>
      itemsOf(given, names).map((item, i) => {
        const x = item === "" ? NaN : Number(item);
        if (x >= low[i] && x <= high[i]) return x;
        throw new InputError(
          `"${names[i]}" takes a number from ${low[i]} to ${high[i]}, not ${JSON.stringify(item)}`,
        );
      }),
    uniform: {
      mode: low.map((_, i) => low[i] + widths[i] / 2),
      sample,
      logProbability: () => -logVolume,
      entropy: () => logVolume,
    },
    certainly: deterministic,
    distribution(parameters) {
      const means = names.map((_, i) => parameters[i]);
      const stds = names.map((_, i) => exp(parameters[names.length + i]));
      return clippedGaussian(means, stds, low, high);
    },
  };
}

/** One discrete choice for each named head. Masks and logits list every head's options in turn. */
export function multiDiscrete(
  names: readonly string[],
  heads: readonly (readonly string[])[],
): ActionSpace<List> {
  const parts = heads.map(discrete);
  const offsets = offsetsOf(heads);
  /** The part of a list of all options that belongs to head `i`. */
  const own = <T>(all: ArrayLike<T>, i: number) => heads[i].map((_, j) => all[offsets[i] + j]);
  const ownMask = (allowed: readonly boolean[] | undefined, i: number) =>
    allowed && own(allowed, i);
  return {
    kind: "multi-discrete",
    size: heads.flat().length,
    labels: heads.flatMap((head, i) => head.map((option) => `${names[i]}=${option}`)),
    heads,
    sample: (random, allowed) => parts.map((part, i) => part.sample(random, ownMask(allowed, i))),
    near(action, random, allowed) {
      const head = random.integer(parts.length);
      return action.map((x, i) => (i === head ? parts[i].sample(random, ownMask(allowed, i)) : x));
    },
    equal: sameAction,
    distance: (a, b) => mean(parts.map((part, i) => part.distance(a[i], b[i]))),
    encode: (action) => parts.flatMap((part, i) => part.encode(action[i])),
    decode: (scores, allowed) =>
      parts.map((part, i) => part.decode(own(scores, i), ownMask(allowed, i))),
    clip: (action) => action,
    check(action, allowed) {
      checkList(action, heads.length);
      parts.forEach((part, i) => part.check(action[i], ownMask(allowed, i)));
    },
    show: (action) => names.map((name, i) => `${name} ${heads[i][action[i]]}`).join(", "),
    read: (given) => itemsOf(given, names).map((item, i) => parts[i].read(item)),
    uniform: multiCategorical(parts.map(({ uniform }) => uniform)),
    certainly: (action) => multiCategorical(parts.map((part, i) => part.certainly(action[i]))),
    distribution: (logits, allowed) =>
      multiCategorical(
        parts.map((part, i) => part.distribution(own(logits, i), ownMask(allowed, i))),
      ),
  };
}

type Spaced<S, A> = Pick<Environment<S, A>, "actions" | "space">;

/** An environment's action space. It is discrete unless the environment names another. */
export const spaceOf = <S, A>({ actions, space }: Spaced<S, A>): ActionSpace<A> =>
  space ?? (discrete(actions) as unknown as ActionSpace<A>);

/** Refuses any space but a discrete one, for a method that must list the actions. */
export function needDiscrete<S, A>({ space }: Spaced<S, A>, method: string, instead = ""): void {
  if (!space || space.kind === "discrete") return;
  const kind = space.kind === "box" ? "continuous" : space.kind;
  throw new InputError(
    `${method} needs discrete actions, and this world's are ${kind}${instead && `; ${instead}`}`,
  );
}
