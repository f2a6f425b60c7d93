/**
 * Wraps a mutable simulator as a pure environment. Its state is the seed and the actions so far,
 * and branching replays those actions.
 */
import * as v from "valibot";
import type { Action, Step } from "../../lib/contracts.ts";
import { FailedCheck, InputError } from "../../lib/errors.ts";
import { range } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import { flattened, type Observation, shapeOf, type WorldParts } from "./define.ts";

/** A simulator's state: what it takes to replay it, and its current observation. */
export interface Simulated {
  readonly seed: number;
  /** The actions so far, a mark each. Engines share strings' prefixes, which saves memory. */
  readonly history: string;
  /** How many they are. */
  readonly steps: number;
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

/** The same state, with an edit at its current step. */
export const edited = (state: Simulated, kind: Edit["kind"], value: number): Simulated => ({
  ...state,
  edits: [...(state.edits ?? []), { step: state.steps, kind, value }],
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
  const codes = Uint16Array.from(range(history.length), (i) => history.charCodeAt(i));
  if (history.length === steps) return Array.from(codes, (code) => code - ZERO);
  const numbers = new Float64Array(codes.buffer);
  const width = numbers.length / steps;
  return range(steps).map((t) => [...numbers.subarray(t * width, (t + 1) * width)]);
}

/** The cost in steps of branching from a state: 1, or for a simulator, its whole replay. */
export function replayCostOf(state: unknown): number {
  const { history, steps = 0 } = Object(state) as Partial<Simulated>;
  return typeof history === "string" ? steps + 1 : 1;
}

/** An outcome as a step. It is truncated at the horizon, if not before. */
export function stepOf(
  state: Simulated,
  action: Action,
  { observation, reward, terminated, truncated, info, mask }: StepOutcome,
  horizon: number,
): Step<Simulated> {
  const [history, steps] = [state.history + markOf(action), state.steps + 1];
  const limit = truncated || steps >= horizon ? "truncated" : "running";
  const { seed, edits } = state;
  const next = { seed, history, steps, observation: flattened(observation) };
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
  steps: 0,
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

/** A mutable environment in the manner of Gym. All of its randomness must come from the seed. */
export interface GymStyle<A = number> {
  /** Gives the observation: alone, before an `info` object as in Gymnasium, or under its name. */
  readonly reset: (
    seed: number,
  ) => Observation | readonly [Observation, object] | { observation: Observation };
  /** Gives a list as Gymnasium or Gym does, or an object. `done` stands for `terminated`. */
  readonly step: (
    action: A,
  ) => readonly unknown[] | StepOutcome | (Omit<StepOutcome, "terminated"> & { done: boolean });
}

const isInfo = (value: unknown) =>
  typeof value === "object" && value !== null && !("length" in value);

function firstObservation(answer: ReturnType<GymStyle["reset"]>): Observation {
  if (isInfo(answer))
    return check(v.object({ observation: v.any() }), answer).observation as Observation;
  return (Array.isArray(answer) && isInfo(answer[1]) ? answer[0] : answer) as Observation;
}

function outcomeOf(answer: ReturnType<GymStyle["step"]>): StepOutcome {
  const [observation, reward, terminated, fourth] = Array.isArray(answer)
    ? (answer as unknown[])
    : [];
  const named = Array.isArray(answer)
    ? { observation, reward, terminated, truncated: fourth === true }
    : answer;
  const flag = v.optional(v.boolean());
  const { done, ...outcome } = check(
    v.object({
      observation: v.any(),
      reward: v.number(),
      terminated: flag,
      truncated: flag,
      done: flag,
    }),
    named,
  );
  if ((outcome.terminated ?? done) === undefined)
    throw new InputError('step must say "terminated" or "done"');
  return { ...outcome, terminated: outcome.terminated ?? (done === true && !outcome.truncated) };
}

/** Episodes that are played side by side each keep an environment, so that none is replayed. */
const LIVE = 128;

type Needed<A> = Pick<WorldParts<Simulated, A>, "actions" | "horizon">;

/** The parts of a world from a Gym-style environment. `make` gives a new one each time. */
export function fromGym<Rest extends Needed<A>, A extends Action = number>(
  make: () => GymStyle<A>,
  rest: Rest & Partial<WorldParts<Simulated, A>>,
): WorldParts<Simulated, A> & Rest {
  const live = new Map<string, GymStyle<A>>();
  const keep = (seed: number, history: string, environment: GymStyle<A>) => {
    if (live.size >= LIVE) live.delete(live.keys().next().value as string);
    live.set(`${seed} ${history}`, environment);
  };
  const start = (seed: number) => {
    const environment = make();
    keep(seed, "", environment);
    return startOf(seed, firstObservation(environment.reset(seed)));
  };
  const replayed = (state: Simulated) => {
    const environment = make();
    let seen = firstObservation(environment.reset(state.seed));
    for (const action of actionsOf(state))
      seen = outcomeOf(environment.step(action as A)).observation;
    if (String(flattened(seen)) === String(state.observation)) return environment;
    throw new FailedCheck(
      "the same seed and actions led to another observation; all randomness must come from the seed",
    );
  };
  const advance = (state: Simulated, action: A) => {
    const name = `${state.seed} ${state.history}`;
    const environment = live.get(name) ?? replayed(state);
    live.delete(name);
    keep(state.seed, state.history + markOf(action), environment);
    return outcomeOf(environment.step(action));
  };
  const [one, another] = [make(), make()];
  if (one === another)
    throw new InputError("fromGym needs a function that makes a new environment each time");
  const shape = shapeOf(firstObservation(one.reset(0)));
  return {
    ...(shape.length > 0 && { shape }),
    ...simulatedStarts(start),
    step: (state, action) => stepOf(state, action, advance(state, action), rest.horizon),
    ...rest,
  };
}
