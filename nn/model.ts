/** A model is a network with a description of its input and output: a policy or a reward. */
import { maskedScores, needDiscrete, spaceOf } from "../lib/actions.ts";
import type { Encoder, Environment, Guard, Policy, RewardModel } from "../lib/contracts.ts";
import { blame, InputError } from "../lib/errors.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import { MODEL_LIMITS, within } from "../lib/limits.ts";
import { observe, transitionEncoder } from "../lib/observe.ts";
import { guarded, ranked } from "../lib/policies.ts";
import { rowsOf, sameShape, type Shape, showShape, sizeOf, zeros } from "../lib/tensor.ts";
import { traced, whereNonFinite } from "../lib/trace.ts";
import { counted } from "../lib/words.ts";
import { checkWorld, encoderNamed, type ModelWorld } from "./world.ts";
import { applyLayer, forward, freeze, type Layer, type Network } from "./network.ts";
import { type Scratch, Tape, type Variable } from "./tape.ts";

/**
 * What a network's output can mean: a logit for each action, a value for each, the reward of a
 * state or of a transition, or a Gaussian's means and then its log standard deviations.
 */
export const OUTPUTS = ["logits", "values", "stateReward", "transitionReward", "gaussian"] as const;

/** A network and its description. */
export interface Model {
  /** The world that it was trained in, if known. */
  readonly world?: string;
  /** A phrase on what it is, such as which of AIRL's rewards. */
  readonly about?: string;
  /** The guardrails that it was trained under, as text. It is not safe to run without them. */
  readonly guard?: string;
  /** The name of the world's encoder that makes its input. */
  readonly encoder: string;
  /** The shape of one observation or, for a reward of transitions, of `transitionEncoder`'s row. */
  readonly input: Shape;
  readonly output: (typeof OUTPUTS)[number];
  readonly network: Network;
}

/** Whether a model, ours or imported, is a reward, and so no policy. */
export const isReward = (model: { readonly output: string }): boolean =>
  /reward/i.test(model.output);

/** For one state: the shape of a network's output, and the size of its largest tensor. */
function measure(input: Shape, network: Network): { shape: Shape; largest: number } {
  let [largest, work] = [1, 0];
  const note = (size: number) =>
    within((largest = Math.max(largest, size)), MODEL_LIMITS.tensor, "numbers in a tensor");
  const apply = (x: Variable, layer: Layer) => {
    const border = layer.type === "conv2d" ? 2 * (layer.padding ?? 0) : 0;
    note(sizeOf(x.shape.slice(1).map((length, axis) => (axis > 0 ? length + border : length))));
    const y = applyLayer(x, layer);
    const size = sizeOf(y.shape.slice(1));
    note(size);
    work += size * ("weight" in layer ? sizeOf(layer.weight.shape.slice(1)) : 1);
    within(work, MODEL_LIMITS.work, "operations for one state");
    return y;
  };
  note(sizeOf(input));
  // An empty batch has all the shapes and none of the cost.
  const empty = new Tape().of(zeros([0, ...input]));
  const { shape } = network.reduce(
    (x, layer, i) => blame(`layer ${i}`, () => apply(x, layer)),
    empty,
  );
  return { shape: shape.slice(1), largest };
}

/** How many numbers a model gives for one state. Throws if its layers do not fit together. */
export function outputSize({ input, network }: Model): number {
  const { shape } = measure(input, network);
  if (shape.length !== 1)
    throw new InputError(`the output has shape ${showShape(shape)}; flatten it`);
  return shape[0];
}

/** The most states in one forward pass, which bounds memory. Large states get fewer. */
const ROWS_AT_ONCE = 512;
/** A pass keeps its arrays for the next one, unless one has more numbers than this. */
const SCRATCH_LIMIT = 1 << 19;

/** A network as a function of states, with one row of outputs for each. It takes no gradient. */
export function predictor<S>(network: Network, encoder: Encoder<S>, backend?: Backend) {
  const { largest } = measure(encoder.shape, network);
  const atOnce = Math.min(ROWS_AT_ONCE, Math.floor(MODEL_LIMITS.tensor / largest));
  const scratch: Scratch = [];
  const pass = (states: readonly S[], on?: Backend) => {
    const tape = new Tape(on, [], states.length * largest > SCRATCH_LIMIT ? undefined : scratch);
    return forward(network, tape.of(observe(encoder, states)));
  };
  return (states: readonly S[]): Float32Array[] => {
    const rows: Float32Array[] = [];
    for (let i = 0; i < states.length; i += atOnce) {
      const batch = states.slice(i, i + atOnce);
      const output = pass(batch, backend);
      for (const value of output.data) {
        if (Number.isFinite(value)) continue;
        const place = whereNonFinite((trace) => pass(batch, traced(output.tape.backend, trace)));
        throw new InputError(`the network returned ${value}${place}`);
      }
      rows.push(...rowsOf(output));
    }
    return rows;
  };
}

/** The encoder of a model's states or transitions, once the model is known to fit the world. */
function encoderFor<S, A>(
  model: Model,
  world: ModelWorld<S, A>,
  outputs: number,
): Encoder<unknown> {
  checkWorld(model, world);
  let encoder = encoderNamed(world, model.encoder) as Encoder<unknown>;
  if (model.output === "transitionReward")
    encoder = transitionEncoder(encoder, spaceOf(world.environment)) as Encoder<unknown>;
  if (!sameShape(encoder.shape, model.input)) {
    const [takes, gets] = [showShape(model.input), showShape(encoder.shape)];
    throw new InputError(`it takes shape ${takes}, but encoder "${model.encoder}" gives ${gets}`);
  }
  const size = outputSize(model);
  if (size !== outputs) throw new InputError(`it gives ${counted(size, "number")}, not ${outputs}`);
  return encoder;
}

/** How a model is run. */
export interface PolicyOptions<S> {
  readonly backend?: Backend;
  /** Needed for a model that was trained under a guard: see `guardOf` in `rules`. */
  readonly guard?: Guard<S>;
}

/** Refuses to run a model without the guard that it was trained under. */
export function checkGuard<S>(model: Pick<Model, "guard">, options: PolicyOptions<S>): void {
  if (model.guard !== undefined && !options.guard) {
    throw new InputError("it was trained under guardrails, and needs a guard");
  }
}

/**
 * A model as a policy: stochastic by the softmax of its logits, or greedy on its Q-values. The
 * weights are copied, so further training does not change it.
 */
export function policyOf<S, A = number>(
  model: Model,
  world: ModelWorld<S, A>,
  options: PolicyOptions<S> = {},
): Policy<S, A> {
  if (isReward(model)) throw new InputError("it is a reward, not a policy");
  checkGuard(model, options);
  checkWorld(model, world);
  const { kind, size } = spaceOf(world.environment);
  if ((model.output === "gaussian") !== (kind === "box")) {
    const [its, worlds] = kind === "box" ? ["discrete", "continuous"] : ["continuous", "discrete"];
    throw new InputError(`its actions are ${its}, and those of ${world.name} are ${worlds}`);
  }
  const encoder = encoderFor(model, world, kind === "box" ? 2 * size : size);
  const outputs = predictor(freeze(model.network), encoder, options.backend);
  return guarded(
    policyFromOutputs(outputs, world.environment, model.output === "values"),
    options.guard,
  );
}

/**
 * A network's outputs as a policy, under the environment's action mask. On Q-values it is greedy,
 * and keeps their softmax as its `soft` form.
 */
export function policyFromOutputs<S, A = number>(
  outputs: (states: readonly S[]) => ArrayLike<number>[],
  environment: Environment<S, A>,
  areValues = false,
): Policy<S, A> {
  const { distribution } = spaceOf(environment);
  const by = (read: typeof distribution) => (states: readonly S[]) =>
    outputs(states).map((row, i) => read(row, environment.actionMask?.(states[i])));
  if (!areValues) return by(distribution);
  needDiscrete(environment, "a Q-network");
  const best = by((values, allowed) => ranked(maskedScores(values, allowed)) as never);
  return Object.assign(guarded<S, A>(best, environment.actionMask), { soft: by(distribution) });
}

/** What a report calls a model's reward. */
export const aboutReward = ({ about }: Pick<Model, "about">): string =>
  about ?? "the model's output as it is, with no shaping added";

/** A model as a reward. The weights are copied, so further training does not change it. */
export function rewardOf<S, A = number>(
  model: Model,
  world: ModelWorld<S, A>,
  { backend }: { readonly backend?: Backend } = {},
): RewardModel<S, A> {
  if (!isReward(model)) throw new InputError("it is a policy, not a reward");
  const rewards = predictor(freeze(model.network), encoderFor(model, world, 1), backend);
  return {
    about: aboutReward(model),
    of: model.output === "stateReward" ? "states" : "transitions",
    score: (batch: readonly unknown[]) => rewards(batch).map((row) => row[0]),
  };
}
