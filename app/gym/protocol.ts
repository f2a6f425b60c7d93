/** What whyrl and `whyrl.py serve` say to each other. docs/python.md describes it. */
import * as v from "valibot";
import { LONGEST_HORIZON } from "../../env/custom/define.ts";
import { MOST_ACTIONS } from "../../lib/limits.ts";
import {
  actionsOf,
  type Edit,
  type StepOutcome,
  type Simulated,
} from "../../env/custom/simulator.ts";
import type { Action } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import { sizeOf } from "../../lib/tensor.ts";
import { connect } from "./bridge.ts";
import type { Message } from "./message.ts";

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
  /** Whether Python forks or replays depends on the machine, so no result may. */
  branching: v.picklist(["copy", "fork", "replay"]),
  renders: v.boolean(),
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

const reading = v.object({ kind: v.union([v.literal("number"), v.array(v.string())]) });

const sources = v.array(v.string());
const expressions = v.optional(
  v.object({ named: sources, actions: sources, sent: v.string(), key: v.string() }),
);

/** Python source that reads some named values, each number of an action, and a state's key; and that sends an `action`. */
export type Expressions = NonNullable<v.InferOutput<typeof expressions>>;

/** The kinds of move, as in moves.py. */
export const MOVES = { start: 0, act: 1, place: 2, luck: 3 } as const;
export type SimulatorMove = readonly [kind: number, value: Action];

/** Each move makes a state, and the two sides number these alike. Python keeps the last so many. */
const NUMBERED = 2 ** 18;

/** Python's seeds for new randomness. They stay in this range, so that stored runs verify. */
const [FIRST_LUCK, LUCKS] = [0x20000, 0xf0000];

export const moveOf = ({ kind, value }: Omit<Edit, "step">): SimulatorMove =>
  kind === "luck" ? [MOVES.luck, FIRST_LUCK + (value % LUCKS)] : [MOVES.place, value];

/** Every move that led to a state, from its seed on. */
export function movesOf(state: Simulated): SimulatorMove[] {
  const moves = actionsOf(state).map((action): SimulatorMove => [MOVES.act, action]);
  for (const edit of (state.edits ?? []).toReversed()) moves.splice(edit.step, 0, moveOf(edit));
  return [[MOVES.start, state.seed], ...moves];
}

/** An environment that Python serves. */
export interface Server {
  readonly about: v.InferOutput<typeof description>;
  /** The numbers in an observation. */
  readonly size: number;
  /** Notes a move from the state of some number, and gives the number of the state that it makes. */
  readonly note: (from: number, move: SimulatorMove, isWanted?: boolean) => number;
  /** Whether Python still knows a state by this number. */
  readonly knows: (state: number) => boolean;
  /** Sends the moves that were noted, and gives the outcomes of those that are wanted. */
  readonly outcomes: () => StepOutcome[];
  /** Has every later outcome's `info` hold `info:KEY`, `py:MODULE:NAME` or `info.KEY`. Gives its kind. */
  readonly read: (name: string) => "number" | string[];
  /** Each name is a feature, `term:KEY`, or a reward as for `read`. There are none for stacked frames. */
  readonly expressions: (names: readonly string[]) => Expressions | undefined;
}

/**
 * An outcome's row is its reward, a byte each for terminated and truncated, and from byte 16 on its
 * observation. If any outcome has an info or a mask, the JSON is a list of each.
 */
function outcomesIn({ rows, json = [] }: Message, count: number, size: number): StepOutcome[] {
  const rowBytes = 16 + 8 * size;
  if (rows.length !== count * rowBytes || !Array.isArray(json))
    throw new InputError("an answer does not fit its request");
  const [infos, masks] = json as [Simulated["info"][]?, (boolean[] | null)[]?];
  const view = new DataView(rows.buffer, rows.byteOffset, rows.length);
  const numberAt = (at: number) => {
    const number = view.getFloat64(at, true);
    if (Number.isFinite(number)) return number;
    throw new InputError("an observation or a reward is not a finite number");
  };
  const outcomes: StepOutcome[] = [];
  for (let i = 0, at = 0; i < count; i++, at += rowBytes) {
    const observation: number[] = [];
    for (let j = 0; j < size; j++) observation.push(numberAt(at + 16 + 8 * j));
    const [terminated, truncated] = [rows[at + 8] > 0, rows[at + 9] > 0];
    const [info, mask] = [infos?.[i], masks?.[i] ?? undefined];
    outcomes.push({ observation, reward: numberAt(at), terminated, truncated, info, mask });
  }
  return outcomes;
}

/** Starts Python, which lives as long as this thread. Any fault, now or later, names `source`. */
export function serve(source: string): Server {
  const ask = connect(source);
  const about = blame(source, () => check(description, ask("steps").json));
  const size = sizeOf(about.shape);
  // A move's row is a state's number, a byte each for its kind and `isWanted`, and from byte 8 on its value.
  const rowBytes = 8 + 8 * (about.kind === "discrete" ? 1 : about.actions.length);
  let [rows, used, wanted, count] = [Buffer.alloc(rowBytes), 0, 0, 0];
  return {
    about,
    size,
    note(from, [kind, value], isWanted = false) {
      if (used === rows.length) rows = Buffer.concat([rows], 2 * used);
      rows.writeUInt32LE(from % NUMBERED, used);
      rows[used + 4] = kind;
      wanted += rows[used + 5] = Number(isWanted);
      if (typeof value === "number") rows.writeDoubleLE(value, used + 8);
      else value.forEach((number, i) => rows.writeDoubleLE(number, used + 8 + 8 * i));
      used += rowBytes;
      return count++;
    },
    knows: (state) => count - state <= NUMBERED,
    outcomes() {
      if (wanted === 0) return [];
      const [request, expected] = [rows.subarray(0, used), wanted];
      used = wanted = 0;
      return blame(source, () => outcomesIn(ask(undefined, request), expected, size));
    },
    read: (name) => blame(source, () => check(reading, ask(name).json).kind),
    expressions: (names) => blame(source, () => check(expressions, ask(names).json)),
  };
}
