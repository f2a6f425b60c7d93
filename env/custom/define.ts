/** Makes a whole world from the few parts that every world has. The rest have defaults. */
import * as v from "valibot";
import { spaceOf } from "../../lib/actions.ts";
import type { Encoder, Environment, Features, Status, Step, World } from "../../lib/contracts.ts";
import { blame, InputError } from "../../lib/errors.ts";
import { MODEL_LIMITS, within } from "../../lib/limits.ts";
import { range } from "../../lib/numbers.ts";
import { observationKey } from "../../lib/observe.ts";
import { Random } from "../../lib/random.ts";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";
import { sameShape, type Shape, showShape, sizeOf } from "../../lib/tensor.ts";
import { actionParts, distinctNames, type ListActions, type MaskPart } from "./action-parts.ts";
import { policyFrom, type PolicyPart, rewardFrom, type RewardPart } from "./agent-parts.ts";
import { defaultsFor, type NamedValues, sampleOf, featuresFrom } from "./defaults.ts";
import { snapshotOf } from "./plain-data.ts";

/** A number, a list of numbers, or lists of lists, such as an image. */
export type Observation = number | boolean | ArrayLike<number> | readonly Observation[];

/** What `defineWorld` takes. Any further part of a `World` replaces its default. */
export interface WorldParts<S, A = number> extends Partial<
  Omit<World<S, A>, "environment" | "features" | "reward" | "policy" | "memoKey" | "lateTest">
> {
  /** The names of discrete actions. With a box or heads, `step` gets a list of numbers. */
  readonly actions: [A] extends [number] ? readonly string[] : ListActions;
  readonly actionMask?: MaskPart<S>;
  readonly horizon: number;
  readonly reset: (random: Random) => S;
  /** It must not change `state`. By default the reward is 0, and the episode is running. */
  readonly step: (state: S, action: A) => { next: S; reward?: number; status?: Status };
  /** What models see of a state. It becomes the encoder `observation`. */
  readonly observe: (state: S) => Observation;
  /** The observation's shape, if it is given flat, and a name for each of its numbers. */
  readonly shape?: Shape;
  readonly names?: readonly string[];
  readonly features?: Features<S> | ((state: S) => NamedValues);
  readonly policy?: PolicyPart<S>;
  readonly reward?: RewardPart<S, A>;
}

/** The most steps in an episode of any world. */
export const LONGEST_HORIZON = 100_000;

const optionalFunction = v.optional(v.function());

const partsSchema = v.strictObject({
  actions: v.nonOptional(v.unknown()),
  horizon: wholeNumber(1, LONGEST_HORIZON),
  reset: v.function(),
  step: v.function(),
  observe: v.function(),
  shape: v.optional(v.array(wholeNumber(1))),
  names: v.optional(distinctNames),
  features: v.optional(
    v.union([v.function(), v.object({ kinds: v.object({}), of: v.function() })]),
  ),
  name: v.optional(v.string()),
  legend: v.optional(v.string()),
  stages: v.optional(v.array(v.array(v.string()))),
  events: v.optional(v.record(v.string(), v.function())),
  encoders: v.optional(
    v.record(v.string(), v.object({ shape: v.array(wholeNumber(1)), write: v.function() })),
  ),
  grid: v.optional(
    v.object({
      rows: wholeNumber(1),
      columns: wholeNumber(1),
      placeOf: v.function(),
      placements: v.function(),
    }),
  ),
  trainingEnvironment: v.optional(v.object({ reset: v.function(), step: v.function() })),
  ...Object.fromEntries(
    // prettier-ignore
    ["actionMask", "render", "policy", "reward", "key", "distance", "trajectoryFeatures", "rewardFor", "terms", "withLuck", "valueRange", "failure", "readStart", "writeStart", "draw", "describe"]
      .map((name) => [name, optionalFunction]),
  ),
});

const STATUSES = ["running", "terminated", "truncated"] as const;

const stepSchema = v.strictObject({
  next: v.nonOptional(v.unknown()),
  reward: v.optional(finiteNumber(), 0),
  status: v.optional(v.picklist(STATUSES), "running"),
});

/** What the schema makes of a step that fits it. Running the schema took a tenth of an audit's time. */
function fittingStep<S>(result: Partial<Step<S>> | undefined): Step<S> | undefined {
  if (typeof result !== "object" || result === null) return undefined;
  for (const key in result)
    if (key !== "next" && key !== "reward" && key !== "status") return undefined;
  const { next, reward = 0, status = "running" } = result;
  const fits = next !== undefined && Number.isFinite(reward) && STATUSES.includes(status);
  return fits ? { next, reward, status } : undefined;
}

const isList = (value: unknown): value is ArrayLike<Observation> =>
  typeof value === "object" && value !== null && "length" in value;

function isListOfNumbers(value: Observation, length: number): value is ArrayLike<number> {
  if (!isList(value) || value.length !== length) return false;
  for (let i = 0; i < length; i++) if (!Number.isFinite(value[i])) return false;
  return true;
}

/** An observation's shape, by its first entry on each axis. */
export const shapeOf = (observation: Observation): Shape =>
  isList(observation) ? [observation.length, ...shapeOf(observation[0])] : [];

/** An observation's numbers in one new list, which its maker cannot change afterwards. */
export function flattened(observation: Observation, numbers: number[] = []): number[] {
  if (isList(observation))
    for (let i = 0; i < observation.length; i++) flattened(observation[i], numbers);
  else if (typeof observation === "boolean" || Number.isFinite(observation))
    numbers.push(Number(observation));
  else
    throw new InputError(
      `an observation holds ${JSON.stringify(observation)?.replace("null", String(observation))}, which is no finite number`,
    );
  return numbers;
}

function encoderOf<S, A>({ observe, reset, shape: stated, names }: WorldParts<S, A>): Encoder<S> {
  const given = shapeOf(observe(reset(new Random(0))));
  const shape = stated ?? (given.length > 0 ? given : [1]);
  const size = sizeOf(shape);
  within(size, MODEL_LIMITS.tensor, "numbers in an observation");
  if (names && names.length !== size)
    throw new InputError(`"names" has ${names.length} names for an observation of ${size} numbers`);
  return {
    shape,
    parts: names?.map((name) => ({ name, shape: [1] })),
    write(state, out, at) {
      const observation = observe(state);
      // The usual observation needs no copy.
      const isPlain = given.length === 1 && isListOfNumbers(observation, given[0]);
      const numbers = isPlain ? observation : flattened(observation);
      if (numbers.length !== size || !(isPlain || sameShape(shapeOf(observation), given))) {
        const found = showShape(shapeOf(observation));
        throw new InputError(
          `an observation has ${numbers.length} numbers in shape ${found}, not ${showShape(shape)}`,
        );
      }
      for (let j = 0; j < size; j++) out[at + j] = numbers[j];
    },
  };
}

/** A world, from its dynamics and what models see of it. docs/worlds.md lists the defaults. */
export function defineWorld<S>(parts: WorldParts<S>): World<S>;
/** The same with a box of actions, or several heads. */
export function defineWorld<S, A = readonly number[]>(parts: WorldParts<S, A>): World<S, A>;
/** Checks the parts, and adds the defaults. */
export function defineWorld<S, A>(parts: WorldParts<S, A>): World<S, A> {
  check(partsSchema, parts);
  const {
    actions,
    actionMask,
    horizon,
    reset,
    step,
    observe,
    shape: _,
    names,
    features,
    ...rest
  } = parts;
  const environment: Environment<S, A> = {
    ...actionParts<S, A>(actions, actionMask),
    horizon,
    reset,
    step(state, action) {
      const result = step(state, action);
      const fitting = fittingStep(result);
      if (fitting) return fitting;
      const place = `for "${spaceOf(environment).show(action)}" in the state ${JSON.stringify(state)?.slice(0, 200)}`;
      return blame(`what step returns ${place}`, () => check(stepSchema, result)) as never;
    },
  };
  const encoder = encoderOf(parts);
  const sample = sampleOf(environment);
  const columns = names ?? range(sizeOf(encoder.shape)).map((i) => `obs_${i}`);
  const defaults = defaultsFor({
    environment,
    columns,
    sample,
    numbersOf: (state: S) => flattened(observe(state)),
  });
  const seen = observationKey(encoder);
  return {
    name: "custom",
    environment,
    key: actionMask
      ? (state) => `${seen(state)} ${Array.from(actionMask(state) ?? [], Number).join("")}`
      : seen,
    ...defaults,
    ...Object.fromEntries(Object.entries(rest).filter(([, part]) => part !== undefined)),
    policy: parts.policy && policyFrom(parts.policy, environment),
    reward: parts.reward && rewardFrom(parts.reward),
    // Those two see the whole state, and so may tell apart what the default key does not.
    memoKey: (parts.policy ?? parts.reward) && !parts.key ? snapshotOf : undefined,
    encoders: { observation: encoder, ...parts.encoders },
    features:
      typeof features === "function"
        ? featuresFrom(features, sample())
        : (features ?? defaults.features),
  };
}
