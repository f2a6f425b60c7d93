/** Wraps an environment that changes in place as a pure one. A branch is a replay. */
import * as v from "valibot";
import type { Action } from "../../lib/contracts.ts";
import { FailedCheck, InputError } from "../../lib/errors.ts";
import { check } from "../../lib/schema.ts";
import { flattened, type Observation, shapeOf, type WorldParts } from "./define.ts";
import {
  actionsOf,
  markOf,
  type Simulated,
  simulatedStarts,
  startOf,
  stepOf,
  type StepOutcome,
} from "./simulator.ts";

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
    // Only the last answer is read, since checking one costs more than most steps do.
    let answer: ReturnType<GymStyle["step"]> | undefined;
    for (const action of actionsOf(state)) answer = environment.step(action as A);
    if (answer) seen = outcomeOf(answer).observation;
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
