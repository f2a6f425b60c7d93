/** Comparisons as plain data: the lines of a file of answers. docs/formats.md has the format. */
import * as v from "valibot";
import { type Choice, type Comparison, LABELS, type Pair } from "../../lib/comparisons.ts";
import type { Action, Trajectory, World } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { replay } from "../../lib/rollout.ts";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";

/** An episode, as in an episode file. A stretch is its steps `from` that one on. */
interface WrittenSide {
  readonly start: unknown;
  readonly actions: readonly Action[];
  readonly from?: number;
}

/** One line. It stands alone, so that files can be joined. A pair still to be answered has no choice. */
export interface WrittenPair {
  readonly "whyrl.version": 1;
  readonly world: string;
  readonly choice?: Choice;
  readonly simulated?: true;
  readonly first: WrittenSide;
  readonly second: WrittenSide;
}

/** A pair, with its answer if it has one, as a line's JSON. */
export function writeComparison<S, A = number>(
  world: World<S, A>,
  { first, second, leadIns, choice, simulated }: Pair<S, A> & Partial<Comparison<S, A>>,
): WrittenPair {
  const side = (steps: Trajectory<S, A>, leadIn: Trajectory<S, A> = []): WrittenSide => ({
    start: world.writeStart((leadIn.at(0) ?? steps[0]).state),
    actions: [...leadIn, ...steps].map(({ action }) => action as Action),
    ...(leadIn.length > 0 && { from: leadIn.length }),
  });
  return {
    "whyrl.version": 1,
    world: world.name,
    ...(choice && { choice }),
    ...(simulated && { simulated }),
    first: side(first, leadIns?.[0]),
    second: side(second, leadIns?.[1]),
  };
}

const CHOICES = Object.keys(LABELS) as Choice[];

/** Reads a line's JSON, and replays both sides. A pair that is not answered yet gives nothing. */
export function readComparison<S, A = number>(
  world: World<S, A>,
  json: unknown,
): Comparison<S, A> | undefined {
  const heading = v.object({
    "whyrl.version": v.optional(v.literal(1, "this whyrl reads version 1")),
    world: v.string(),
    choice: v.nullish(v.picklist(CHOICES, 'it must be "first", "second" or "cannot tell"')),
    simulated: v.optional(v.boolean()),
  });
  const { world: name, choice, simulated } = check(heading, json);
  if (name !== world.name)
    throw new InputError(`this answer is for the world "${name}", and this is "${world.name}"`);
  if (!choice) return undefined;

  const action = world.environment.space ? v.array(finiteNumber()) : wholeNumber(0);
  const side = v.object({
    start: v.unknown(),
    actions: v.array(action),
    from: v.optional(wholeNumber(0), 0),
  });
  const sides = check(v.object({ first: side, second: side }), json);
  const [[toFirst, first], [toSecond, second]] = (["first", "second"] as const).map((key) =>
    blame(`"${key}" cannot be played in this world`, () => {
      const { start, actions, from } = sides[key];
      if (from >= actions.length) throw new InputError("it has no step to compare");
      const steps = replay(world.environment, world.readStart(start), actions as A[]);
      return [steps.slice(0, from), steps.slice(from)];
    }),
  );
  return { first, second, leadIns: [toFirst, toSecond], choice, ...(simulated && { simulated }) };
}

const MIRRORED = { first: "second", second: "first", "cannot tell": "cannot tell" } as const;

/** What tells a pair from every other, whichever side comes first; and whether they were swapped. */
export function identityOf<S, A>(world: World<S, A>, pair: Pair<S, A>) {
  const { first, second } = writeComparison(world, pair);
  const [a, b] = [JSON.stringify(first), JSON.stringify(second)];
  return b < a ? { key: b + a, isSwapped: true } : { key: a + b, isSwapped: false };
}

/** Of one pair's answers, a person's go before simulated ones, and then a side before "cannot tell". */
const rankOf = <S, A>({ simulated, choice }: Comparison<S, A>) =>
  (simulated ? 0 : 2) + Number(choice !== "cannot tell");

/**
 * Pools answers, and keeps each pair's of the highest rank. One that is repeated, as each round's
 * file repeats the last, counts once. A pair that is answered both ways keeps both answers, which
 * cancel; `contradictions` has their indices.
 */
export function pooled<S, A = number>(world: World<S, A>, all: readonly Comparison<S, A>[]) {
  const pairs = new Map<string, { rank: number; indices: Partial<Record<Choice, number>> }>();
  for (const [index, comparison] of all.entries()) {
    const { key, isSwapped } = identityOf(world, comparison);
    const choice = isSwapped ? MIRRORED[comparison.choice] : comparison.choice;
    const [rank, known] = [rankOf(comparison), pairs.get(key)];
    if (!known || rank > known.rank) pairs.set(key, { rank, indices: { [choice]: index } });
    else if (rank === known.rank) known.indices[choice] ??= index;
  }
  const kept = [...pairs.values()].map(({ indices }) => Object.values(indices));
  const isKept = new Set(kept.flat());
  return {
    comparisons: all.filter((_, index) => isKept.has(index)),
    contradictions: kept.filter(({ length }) => length > 1),
  };
}
