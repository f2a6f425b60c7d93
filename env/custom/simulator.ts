/**
 * Wraps a mutable simulator as a pure environment. Its state is the seed and the actions so far,
 * and branching replays those actions.
 */
import * as v from "valibot";
import type { Step } from "../../lib/contracts.ts";
import { FailedCheck, InputError } from "../../lib/errors.ts";
import { check, wholeNumber } from "../../lib/schema.ts";
import { flattened, type Observation, shapeOf, type WorldParts } from "./define.ts";

/** A simulator's state: what it takes to replay it, and its current observation. */
export interface Simulated {
  readonly seed: number;
  /** The actions so far, a character each. Engines share strings' prefixes, which saves memory. */
  readonly history: string;
  readonly observation: readonly number[];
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
  edits: [...(state.edits ?? []), { step: state.history.length, kind, value }],
});

/** What a simulator answers to an action. */
export interface StepOutcome {
  readonly observation: Observation;
  readonly reward: number;
  readonly terminated: boolean;
  readonly truncated?: boolean;
  readonly info?: Simulated["info"];
}

/** So that a history of up to ten actions reads as digits. */
const ZERO = 48;

/** An action, as a character of a history. */
export const markOf = (action: number): string => String.fromCharCode(ZERO + action);

/** The actions that led to a state. */
export const actionsOf = ({ history }: Simulated): number[] =>
  Array.from(history, (mark) => mark.charCodeAt(0) - ZERO);

/** The cost in steps of branching from a state: 1, or for a simulator, its whole replay. */
export function replayCostOf(state: unknown): number {
  const { history } = Object(state) as Partial<Simulated>;
  return typeof history === "string" ? history.length + 1 : 1;
}

/** An outcome as a step. It is truncated at the horizon, if not before. */
export function stepOf(
  state: Simulated,
  action: number,
  outcome: StepOutcome,
  horizon: number,
): Step<Simulated> {
  const { observation, reward, terminated, truncated, info } = outcome;
  const history = state.history + markOf(action);
  const limit = truncated || history.length >= horizon ? "truncated" : "running";
  const next = { ...state, history, observation: flattened(observation), ...(info && { info }) };
  return { next, reward, status: terminated ? "terminated" : limit };
}

/** The state after a reset. */
export const startOf = (seed: number, observation: Observation): Simulated => ({
  seed,
  history: "",
  observation: flattened(observation),
});

/** The parts of a world that follow from the first state for each seed. */
export function simulatedStarts(startAt: (seed: number) => Simulated) {
  return {
    // 31 bits are a valid seed in any language.
    reset: (random) => startAt(random.bits() >>> 1),
    observe: ({ observation }) => observation,
    readStart: (given) => startAt(check(v.object({ seed: wholeNumber(0) }), given).seed),
    writeStart: ({ seed }) => ({ seed }),
  } satisfies Partial<WorldParts<Simulated>>;
}

/** A mutable environment in the manner of Gym. All of its randomness must come from the seed. */
export interface GymStyle {
  /** Gives the observation: alone, before an `info` object as in Gymnasium, or under its name. */
  readonly reset: (
    seed: number,
  ) => Observation | readonly [Observation, object] | { observation: Observation };
  /** Gives a list as Gymnasium or Gym does, or an object. `done` stands for `terminated`. */
  readonly step: (
    action: number,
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

/** The parts of a world from a Gym-style environment. `make` gives a new one each time. */
export function fromGym<Rest extends Pick<WorldParts<Simulated>, "actions" | "horizon">>(
  make: () => GymStyle,
  rest: Rest & Partial<WorldParts<Simulated>>,
): WorldParts<Simulated> & Rest {
  const live = new Map<string, GymStyle>();
  const keep = (seed: number, history: string, environment: GymStyle) => {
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
    for (const action of actionsOf(state)) seen = outcomeOf(environment.step(action)).observation;
    if (String(flattened(seen)) === String(state.observation)) return environment;
    throw new FailedCheck(
      "the same seed and actions led to another observation; all randomness must come from the seed",
    );
  };
  const advance = (state: Simulated, action: number) => {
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
