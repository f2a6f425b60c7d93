/**
 * The states of a mutable simulator. Each is the seed and the actions so far, so that a branch can
 * replay those actions.
 */
import * as v from "valibot";
import type { Action, Step } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import { flattened, type Observation, type WorldParts } from "./define.ts";

/** A simulator's state: what it takes to replay it, and its current observation. */
export interface Simulated {
  readonly seed: number;
  /** The actions so far, a mark each. Engines share strings' prefixes, which saves memory. */
  readonly history: string;
  /** How many they are, if they are lists. An index takes one character, so it needs no count. */
  readonly steps?: number;
  readonly observation: readonly number[];
  /** The action mask, if the simulator gave one. */
  readonly mask?: readonly boolean[];
  /** Changes that were made between actions, if the simulator allows any. A replay repeats them. */
  readonly edits?: readonly Edit[];
  /** What else it said of the step that led here. */
  readonly info?: Readonly<Record<string, number | string | null>>;
}

/** A change after `step` actions: a new seed for future randomness, or a cell to put the agent on. */
export interface Edit {
  readonly step: number;
  readonly kind: "luck" | "place";
  readonly value: number;
}

const stepsOf = ({ history, steps }: Simulated): number => steps ?? history.length;

/** The same state, with an edit at its current step. */
export const edited = (state: Simulated, kind: Edit["kind"], value: number): Simulated => ({
  ...state,
  edits: [...(state.edits ?? []), { step: stepsOf(state), kind, value }],
});

/** What a simulator answers to an action. */
export interface StepOutcome {
  readonly observation: Observation;
  readonly reward: number;
  readonly terminated: boolean;
  readonly truncated?: boolean;
  readonly info?: Simulated["info"];
  readonly mask?: Simulated["mask"];
}

/** So that a history of up to ten actions reads as digits. */
const ZERO = 48;

/** An action in a history: one character for an index, and for a list four for each float64. */
export const markOf = (action: Action): string =>
  typeof action === "number"
    ? String.fromCharCode(ZERO + action)
    : String.fromCharCode(...new Uint16Array(Float64Array.from(action).buffer));

/** The actions that led to a state. */
export function actionsOf({ history, steps }: Simulated): Action[] {
  const codes = range(history.length).map((i) => history.charCodeAt(i));
  if (steps === undefined) return codes.map((code) => code - ZERO);
  const numbers = new Float64Array(new Uint16Array(codes).buffer);
  const width = numbers.length / steps;
  return range(steps).map((t) => [...numbers.subarray(t * width, (t + 1) * width)]);
}

/** The cost in steps of branching from a state: 1, or for a simulator, its whole replay. */
export function replayCostOf(state: unknown): number {
  const simulated = Object(state) as Simulated;
  return typeof simulated.history === "string" ? stepsOf(simulated) + 1 : 1;
}

/** An outcome as a step. It is truncated at the horizon, if not before. */
export function stepOf(
  state: Simulated,
  action: Action,
  { observation, reward, terminated, truncated, info, mask }: StepOutcome,
  horizon: number,
): Step<Simulated> {
  const [history, steps] = [state.history + markOf(action), stepsOf(state) + 1];
  const limit = truncated || steps >= horizon ? "truncated" : "running";
  const { seed, edits } = state;
  const next = { seed, history, observation: flattened(observation) };
  if (typeof action !== "number") Object.assign(next, { steps });
  Object.assign(next, mask && { mask }, edits && { edits }, info && { info });
  return { next, reward, status: terminated ? "terminated" : limit };
}

/** The state after a reset. */
export const startOf = (
  seed: number,
  observation: Observation,
  mask?: Simulated["mask"],
): Simulated => ({
  seed,
  history: "",
  observation: flattened(observation),
  ...(mask && { mask }),
});

/** 31 bits are a valid seed in any language. */
export const seedFrom = (random: Random): number => random.bits() >>> 1;

/** The parts of a world that follow from the first state for each seed. */
export function simulatedStarts(startAt: (seed: number) => Simulated) {
  return {
    reset: (random) => startAt(seedFrom(random)),
    observe: ({ observation }) => observation,
    readStart: (given) => startAt(check(v.object({ seed: wholeNumber(0) }), given).seed),
    writeStart: ({ seed }) => ({ seed }),
  } satisfies Partial<WorldParts<Simulated>>;
}
