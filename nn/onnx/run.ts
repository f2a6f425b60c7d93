/**
 * Runs an ONNX model on a world's states. Each run takes one state, whatever batch the graph was
 * exported for, so no graph can make a row's output depend on its batch.
 */
import type { Encoder, Policy, RewardModel, Transition } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { defaultBackend } from "../../lib/kernels/simd.ts";
import { softmax } from "../../lib/maths.ts";
import { range, sum } from "../../lib/numbers.ts";
import { guarded, ranked } from "../../lib/policies.ts";
import { sameShape, type Shape, showShape, sizeOf } from "../../lib/tensor.ts";
import { traced, whereNonFinite } from "../../lib/trace.ts";
import { counted, listed } from "../../lib/words.ts";
import { checkWorld, encoderNamed, type ModelWorld } from "../world.ts";
import { aboutReward, checkGuard, type PolicyOptions } from "../model.ts";
import { CONTINUOUS, type InputRole, quoted, ROLES } from "./choose.ts";
import { compile } from "./compile.ts";
import type { OnnxModel } from "./model.ts";
import { need } from "./limits.ts";

/** What one run of a graph is given: a state, or a whole transition. */
export type OnnxInput<S> = Pick<Transition<S>, "state"> & Partial<Transition<S>>;

/** The shape that one state has in a role's input, if the graph needs that. */
export function shapeFor(
  { inputs, shapes, copies }: OnnxModel,
  role: InputRole,
): Shape | undefined {
  const shape = inputs[role] === undefined ? undefined : shapes.get(inputs[role]);
  return shape && (copies > 1 || (shape[0] === 1 && shape.length > 1) ? shape.slice(1) : shape);
}

/** A model as a function of one sample, whose states `write` encodes. */
export function runnerOf<S>(
  model: OnnxModel,
  write: Encoder<S>["write"],
  backend = defaultBackend(),
) {
  const { program, values } = compile(model.graph, model.shapes, backend);
  const output = values.get(model.tensor)!;
  const width = output.data.length / model.copies;
  const feeds = ROLES.flatMap((role) => {
    const shape = shapeFor(model, role);
    return shape ? { role, size: sizeOf(shape), value: values.get(model.inputs[role]!)! } : [];
  });
  function compute({ state, action = 0, next, status }: OnnxInput<S>): void {
    for (const { role, size, value } of feeds) {
      const { data } = value;
      data.fill(0);
      if (role === "done") data[0] = Number(status !== "running");
      else if (role !== "action") write(role === "state" ? state : next!, data, 0);
      else if (size === 1) data[0] = action;
      else data[action] = 1;
      for (let at = size; at < data.length; at += size) data.copyWithin(at, 0, size);
    }
    program.run();
  }
  function run(sample: OnnxInput<S>): Float32Array {
    compute(sample);
    const row = output.data.slice(0, width);
    // A mask may give an action a score of minus infinity, so long as another is left.
    const bad = row.find((x) => !Number.isFinite(x) && !(x < 0 && row.some(Number.isFinite)));
    if (bad === undefined) return row;
    const place: string = whereNonFinite((trace) =>
      runnerOf(model, write, traced(backend, trace)).compute(sample),
    );
    throw new InputError(`the network returned ${bad}${place}`);
  }
  return { run, compute, program, output, width, feeds };
}

/** The encoder that the model names, or else the only one that fits its input's shape or flat size. */
export function onnxEncoder<S>(model: OnnxModel, world: ModelWorld<S>): Encoder<S> {
  checkWorld(model, world);
  const names = model.encoder === undefined ? Object.keys(world.encoders) : [model.encoder];
  const gives = (name: string) => encoderNamed(world, name).shape;
  const [shape, other = shape] = [shapeFor(model, "state"), shapeFor(model, "nextState")].filter(
    (one) => !!one,
  );
  if (!shape) return encoderNamed(world, names[0]);
  need(sameShape(shape, other), "its state and its next state have different shapes");
  const squeezed = (axes: Shape) => axes.filter((length) => length !== 1);
  const exact = names.filter((name) => sameShape(squeezed(gives(name)), squeezed(shape)));
  const alike = names.filter((name) => sizeOf(gives(name)) === sizeOf(shape));
  const fitting = exact.length > 0 || squeezed(shape).length > 1 ? exact : alike;
  need(fitting.length < 2, `the encoders ${quoted(fitting)} all fit its input; add #encoder=NAME`);
  const offered = listed(names.map((name) => `${showShape(gives(name))} ("${name}")`));
  const advice =
    alike.length > 0
      ? "the order of axes belongs in the model, where `whyrl python export` puts it"
      : `name its world with --env, or put its preprocessing into the model${model.output === "reward" ? ", with separate inputs for a state and an action" : ""}`;
  need(
    fitting.length > 0,
    `it takes shape ${showShape(shape)}, but ${world.name} gives ${offered}; ${advice}`,
  );
  return encoderNamed(world, fitting[0]);
}

/** Probabilities in float32, made to add up to 1 in float64. */
function renormalised(row: Float32Array): number[] {
  const total = sum(row);
  if (Math.abs(total - 1) < 1e-2 && row.every((p) => p >= 0))
    return Array.from(row, (p) => p / total);
  throw new InputError("its outputs are no probabilities; add #output=logits or #output=values");
}

/** A model as a policy. Logits go through a softmax; Q-values and actions give a greedy policy. */
export function onnxPolicy<S>(
  model: OnnxModel,
  world: ModelWorld<S>,
  options: PolicyOptions<S> = {},
): Policy<S> {
  need(model.output !== "reward", "it is a reward, not a policy");
  checkGuard(model, options);
  const { run, width } = runnerOf(model, onnxEncoder(model, world).write, options.backend);
  const { length } = world.environment.actions;
  const actions = `${world.name} has ${counted(length, "action")}`;
  need(
    model.output === "action" || width === length,
    `it gives ${counted(width, "number")}, but ${actions}`,
  );
  function oneHot([action]: Float32Array): number[] {
    if (!Number.isInteger(action))
      throw new InputError(`it chose the action ${action}, and ${CONTINUOUS}`);
    if (action < 0 || action >= length)
      throw new InputError(`it chose the action ${action}, but ${actions}`);
    return range(length).map((other) => Number(other === action));
  }
  const toProbabilities = {
    logits: softmax,
    values: ranked,
    probabilities: renormalised,
    action: oneHot,
  }[model.output];
  const policy: Policy<S> = (states) => states.map((state) => toProbabilities(run({ state })));
  const soft: Policy<S> = (states) => states.map((state) => softmax(run({ state })));
  return guarded(Object.assign(policy, model.output === "values" && { soft }), options.guard);
}

/** A reward of states, if the state is its only input, and otherwise of transitions. */
export function onnxReward<S>(
  model: OnnxModel,
  world: ModelWorld<S>,
  { backend }: { readonly backend?: Backend } = {},
): RewardModel<S> {
  need(model.output === "reward", "it is a policy, not a reward");
  const { run } = runnerOf(model, onnxEncoder(model, world).write, backend);
  const [action, done] = [shapeFor(model, "action") ?? [], shapeFor(model, "done") ?? []];
  const { length } = world.environment.actions;
  need(
    [1, length].includes(sizeOf(action)),
    `its action has shape ${showShape(action)}, which is no index, nor one-hot over ${counted(length, "action")}; ${CONTINUOUS}`,
  );
  need(sizeOf(done) === 1, `its "done" has shape ${showShape(done)}, not one number`);
  const about = aboutReward(model);
  return Object.keys(model.inputs).join() === "state"
    ? { about, of: "states", score: (states) => states.map((state) => run({ state })[0]) }
    : { about, of: "transitions", score: (batch) => batch.map((step) => run(step)[0]) };
}
