/** What whyrl and `whyrl.py serve` say to each other. docs/python.md describes it. */
import * as v from "valibot";
import { LONGEST_HORIZON } from "../../env/custom/define.ts";
import { MOST_ACTIONS } from "../../lib/limits.ts";
import { actionsOf, type StepOutcome, type Simulated } from "../../env/custom/simulator.ts";
import type { Action } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import { sizeOf } from "../../lib/tensor.ts";
import { connect } from "./bridge.ts";

/** What Python says first, once the environment has passed its trial. */
const description = v.object({
  actions: v.pipe(v.array(v.string()), v.maxLength(MOST_ACTIONS)),
  kind: v.picklist(["discrete", "box", "multi-discrete"]),
  /** A box's bounds, or the number of options in each head. */
  low: v.array(v.number()),
  high: v.array(v.number()),
  counts: v.array(wholeNumber(1, MOST_ACTIONS)),
  masked: v.boolean(),
  /** The arrays of a Dict or Tuple observation. */
  parts: v.array(v.object({ name: v.string(), shape: v.array(wholeNumber(1)) })),
  horizon: wholeNumber(1, LONGEST_HORIZON),
  shape: v.array(wholeNumber(1)),
  names: v.nullish(v.array(v.string())),
  branching: v.picklist(["copy", "replay"]),
  /** Whether a branch takes less time than a trip to Python. No result depends on it. */
  quick: v.boolean(),
  /** Whether luck plays a part after the reset. */
  lucky: v.boolean(),
  /** Whether random play met `info["is_success"]`. */
  hasSuccess: v.boolean(),
  /** The class's name, if it is one of Gymnasium's own. */
  classic: v.string(),
  /** For a Discrete observation, the features of each index. */
  states: v.nullish(v.record(v.string(), v.record(v.string(), v.union([v.number(), v.string()])))),
  map: v.nullish(v.array(v.string())),
});

const info = v.record(v.string(), v.union([v.number(), v.string(), v.null()]));
const answers = v.array(
  v.nullable(
    v.tuple([
      v.array(v.number()),
      v.number(),
      v.boolean(),
      v.boolean(),
      info,
      v.nullable(v.array(v.boolean())),
    ]),
  ),
);
const reading = v.object({ kind: v.union([v.literal("number"), v.array(v.string())]) });

/** As in serve.py: where the characters begin that stand for edits. */
const FIRST = { place: 0x10000, luck: 0x20000 };
const LUCKS = 0x110000 - FIRST.luck;

/** The seed, and each move since. */
export function pathOf(state: Simulated): Path {
  const moves: (Action | string)[] = actionsOf(state);
  for (const { step, kind, value } of [...(state.edits ?? [])].reverse())
    moves.splice(step, 0, String.fromCodePoint(FIRST[kind] + (value % LUCKS)));
  return [state.seed, ...moves];
}

/** Moves from a seed, or from path `-1 - first`, counting through the last request and then this. */
export type Path = readonly [first: number, ...moves: (Action | string)[]];

/** An environment that Python serves. */
export interface Server {
  readonly about: v.InferOutput<typeof description>;
  /** The numbers in an observation. */
  readonly size: number;
  /** What the last move of each path leads to; null if it follows an ending in the same list. */
  readonly outcomesOf: (paths: readonly Path[]) => (StepOutcome | null)[];
  /** Has every later outcome's `info` hold `info:KEY`, `py:MODULE:NAME` or `info.KEY`. Gives its kind. */
  readonly read: (name: string) => "number" | string[];
}

/** Starts Python, which lives as long as this thread. Any fault, now or later, names `source`. */
export function serve(source: string): Server {
  const ask = connect(source);
  const about = blame(source, () => check(description, ask()));
  const size = sizeOf(about.shape);
  function outcomesOf(paths: readonly Path[]) {
    const found = check(answers, ask(paths));
    if (found.length !== paths.length || !found[0])
      throw new InputError("an answer does not fit its request");
    return found.map((answer) => {
      if (!answer) return null;
      const [observation, reward, terminated, truncated, info, mask] = answer;
      if (observation.length === size)
        return { observation, reward, terminated, truncated, info, mask: mask ?? undefined };
      throw new InputError(`an observation has ${observation.length} numbers, not ${size}`);
    });
  }
  return {
    about,
    size,
    outcomesOf: (paths) => blame(source, () => outcomesOf(paths)),
    read: (name) => blame(source, () => check(reading, ask(name)).kind),
  };
}
