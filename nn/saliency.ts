/** Which inputs a network's output is most sensitive to. */
import { needDiscrete, spaceOf } from "../lib/actions.ts";
import type { Encoder, Environment, Trajectory, Transition } from "../lib/contracts.ts";
import { InputError } from "../lib/errors.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import { argmax, mean, range } from "../lib/numbers.ts";
import { observe, transitionEncoder } from "../lib/observe.ts";
import { Random } from "../lib/random.ts";
import { rewardsFor } from "../lib/rollout.ts";
import { sizeOf, type Tensor, tensor } from "../lib/tensor.ts";
import { whereNonFinite } from "../lib/trace.ts";
import { encoderNamed, type ModelWorld } from "./world.ts";
import { type Model, type PolicyOptions, policyOf, rewardOf } from "./model.ts";
import { forward, type Network } from "./network.ts";
import { pick, sum } from "./operations.ts";
import { Tape } from "./tape.ts";

/** How far each entry of an observation moves an output, and the other inputs if there are any. */
export interface Saliency extends Tensor {
  /** The output's mean absolute change when another action is taken. */
  readonly action?: number;
  /** The output's mean absolute change when `done` is flipped. */
  readonly done?: number;
}

/** A tape keeps every layer's output, so it is given few states at a time. */
const ROWS_AT_ONCE = 64;

const onlyOutput = (batch: readonly unknown[]) => batch.map(() => 0);

/** Picks the output to differentiate in each state. It refuses a model that does not fit the world. */
function outputChooser<S, A>(model: Model, world: ModelWorld<S, A>, options: PolicyOptions<S>) {
  if (model.output === "stateReward") {
    rewardOf(model, world, options);
    return onlyOutput;
  }
  if (model.output === "transitionReward")
    throw new InputError("it is a reward of transitions; use transitionSaliency");
  needDiscrete(world.environment, "a policy's saliency");
  const policy = policyOf(model, world, options);
  return (states: readonly S[]) => policy(states).map((row) => argmax(row as readonly number[]));
}

/** For each input, the mean over samples of |d output / d input|. */
function meanSlopes<Sample>(
  network: Network,
  encoder: Encoder<Sample>,
  samples: readonly Sample[],
  chosenIn: (batch: readonly Sample[]) => number[],
  backend?: Backend,
): Float64Array {
  const totals = new Float64Array(sizeOf(encoder.shape));
  for (let first = 0; first < samples.length; first += ROWS_AT_ONCE) {
    const batch = samples.slice(first, first + ROWS_AT_ONCE);
    const input = observe(encoder, batch);
    const tape = new Tape(backend, [input]);
    const outputs = pick(forward(network, tape.of(input)), chosenIn(batch));
    // No row's output depends on another row, so the sum's gradient holds each row's own.
    const total = sum(outputs);
    const [gradient] = tape.gradients(total);
    if (!gradient.every(Number.isFinite)) {
      const place = whereNonFinite((trace) => tape.retrace(total, trace));
      throw new InputError(`the network's gradient is not finite${place}`);
    }
    for (let i = 0; i < gradient.length; i++) totals[i % totals.length] += Math.abs(gradient[i]);
  }
  return totals.map((total) => total / samples.length);
}

/**
 * For each input, in the encoder's shape, the mean over states of |d output / d input|. A policy's
 * output is that of its best action, among those that its guard allows.
 */
export function saliency<S, A = number>(
  model: Model,
  world: ModelWorld<S, A>,
  states: readonly S[],
  options: PolicyOptions<S> = {},
): Tensor {
  const chosenIn = outputChooser(model, world, options);
  if (states.length === 0) throw new InputError("saliency needs at least one state");
  const encoder = encoderNamed(world, model.encoder);
  return tensor(
    meanSlopes(model.network, encoder, states, chosenIn, options.backend),
    encoder.shape,
  );
}

/** How many random actions stand for all others, where they cannot be listed. */
const ACTIONS_DRAWN = 8;

/** A step with each other action in place of its own. */
export function withOtherActions<S, A, Step extends { state: S; action?: A }>(
  environment: Environment<S, A>,
  step: Step,
  random: Random,
): Step[] {
  const [space, allowed] = [spaceOf(environment), environment.actionMask?.(step.state)];
  const actions =
    space.kind === "discrete"
      ? (range(space.size).filter((action) => allowed?.[action] ?? true) as A[])
      : range(ACTIONS_DRAWN).map(() => space.sample(random, allowed));
  return actions
    .filter((action) => !space.equal(action, step.action!))
    .map((action) => ({ ...step, action }));
}

/** The saliency of a reward of transitions. An input's slopes in the observation and in its change add up. */
export function transitionSaliency<S, A = number>(
  model: Model,
  world: ModelWorld<S, A>,
  steps: Trajectory<S, A>,
  options: { readonly backend?: Backend } = {},
): Saliency {
  const reward = rewardOf(model, world, options);
  if (reward.of !== "transitions" || steps.length === 0)
    throw new InputError("saliency needs a reward of transitions, and at least one transition");
  const [encoder, space] = [encoderNamed(world, model.encoder), spaceOf(world.environment)];
  const rows = transitionEncoder(encoder, space);
  const slopes = meanSlopes(model.network, rows, steps, onlyOutput, options.backend);
  const size = sizeOf(encoder.shape);
  const ofStates = range(size).map((i) => slopes[i] + slopes[size + space.size + i]);

  const meanChange = (variantsOf: (step: Transition<S, A>) => Transition<S, A>[]) => {
    const changes = steps.flatMap((step) => {
      const [own, ...others] = rewardsFor(reward, [step, ...variantsOf(step)]);
      return others.map((other) => Math.abs(other - own));
    });
    return mean(changes) || 0;
  };
  const random = new Random(0);
  return {
    ...tensor(ofStates, encoder.shape),
    action: meanChange((step) => withOtherActions(world.environment, step, random)),
    done: meanChange((step) => [
      { ...step, status: step.status === "terminated" ? "running" : "terminated" },
    ]),
  };
}
