/**
 * Runs an ONNX model on a world's states. Each run takes one state, whatever batch the graph was
 * exported for, so no graph can make a row's output depend on its batch.
 */
import { spaceOf } from "../../lib/actions.ts";
import type { ActionSpace, Encoder, RewardModel, Transition } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import type { Backend } from "../../lib/kernels/backend.ts";
import { defaultBackend } from "../../lib/kernels/simd.ts";
import { sameShape, type Shape, showShape, sizeOf } from "../../lib/tensor.ts";
import { traced, whereNonFinite } from "../../lib/trace.ts";
import { counted, listed } from "../../lib/words.ts";
import { checkWorld, encoderNamed, type ModelWorld } from "../world.ts";
import { aboutReward } from "../model.ts";
import { type InputRole, isScores, quoted, ROLES } from "./choose.ts";
import { compile } from "./compile.ts";
import type { OnnxModel } from "./model.ts";
import { need } from "./limits.ts";

/** What one run of a graph is given: a state with any action mask, or a whole transition. */
export type OnnxInput<S, A = number> = Pick<Transition<S, A>, "state"> &
  Partial<Transition<S, A>> & { readonly allowed?: readonly boolean[] };

/** How states and actions become a graph's numbers. */
export type Coding<S, A> = Pick<Encoder<S>, "write"> & Pick<ActionSpace<A>, "encode">;

/** The shape that one state has in a role's input, if the graph needs that. */
export function shapeFor(
  { inputs, shapes, copies }: OnnxModel,
  role: InputRole,
): Shape | undefined {
  const shape = inputs[role] === undefined ? undefined : shapes.get(inputs[role]);
  return shape && (copies > 1 || (shape[0] === 1 && shape.length > 1) ? shape.slice(1) : shape);
}

/** A model as a function of one sample. */
export function runnerOf<S, A>(model: OnnxModel, coding: Coding<S, A>, backend = defaultBackend()) {
  const { program, values } = compile(model.graph, model.shapes, backend);
  const output = values.get(model.tensor)!;
  const width = output.data.length / model.copies;
  const feeds = ROLES.flatMap((role) => {
    const shape = shapeFor(model, role);
    return shape ? { role, size: sizeOf(shape), value: values.get(model.inputs[role]!)! } : [];
  });
  const mask = model.mask === undefined ? undefined : values.get(model.mask)!.data;
  function compute({ state, action, next, status, allowed }: OnnxInput<S, A>): void {
    mask?.forEach((_, i) => (mask[i] = Number(allowed?.[i % allowed.length] ?? true)));
    for (const { role, size, value } of feeds) {
      const { data } = value;
      data.fill(0);
      if (role === "done") data[0] = Number(status !== "running");
      else if (role !== "action") coding.write(role === "state" ? state : next!, data, 0);
      else data.set(numbersOf(action!, size));
      for (let at = size; at < data.length; at += size) data.copyWithin(at, 0, size);
    }
    program.run();
  }
  /** An action as it is if that fills its input, as indices and real numbers do; or else one-hot. */
  function numbersOf(action: A, size: number): readonly number[] {
    const given = (Array.isArray(action) ? action : [action]) as number[];
    return given.length === size ? given : coding.encode(action);
  }
  function run(sample: OnnxInput<S, A>): Float32Array {
    compute(sample);
    const row = output.data.slice(0, width);
    // A mask may give an action a score of minus infinity, so long as another is left.
    const isMasked = (x: number) => x < 0 && isScores(model.output) && row.some(Number.isFinite);
    const bad = row.find((x) => !Number.isFinite(x) && !isMasked(x));
    if (bad === undefined) return row;
    const place: string = whereNonFinite((trace) =>
      runnerOf(model, coding, traced(backend, trace)).compute(sample),
    );
    throw new InputError(`the network returned ${bad}${place}`);
  }
  return { run, compute, program, output, width, feeds };
}

/** The encoder that the model names, or else the only one that fits its input's shape or flat size. */
export function onnxEncoder<S, A>(model: OnnxModel, world: ModelWorld<S, A>): Encoder<S> {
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

/** A model as a function of a world's states and actions. */
export function runnerIn<S, A>(model: OnnxModel, world: ModelWorld<S, A>, backend?: Backend) {
  const [{ write }, { encode }] = [onnxEncoder(model, world), spaceOf(world.environment)];
  return runnerOf(model, { write, encode }, backend);
}

/** A world's actions, for a message: "cartpole has 2 actions". */
export function actionsOf<S, A>({ name, environment }: ModelWorld<S, A>): string {
  const { kind, size } = spaceOf(environment);
  if (kind === "discrete") return `${name} has ${counted(size, "action")}`;
  if (kind === "box") return `an action of ${name} is ${counted(size, "real number")}`;
  return `${name} has ${counted(environment.actions.length, "action head")}, with ${size} options in all`;
}

/** How many numbers an action is, before it is encoded. */
export const lengthOfAction = <S, A>({ environment }: ModelWorld<S, A>): number =>
  spaceOf(environment).heads?.length ?? environment.actions.length;

/** A reward of states, if the state is its only input, and otherwise of transitions. */
export function onnxReward<S, A = number>(
  model: OnnxModel,
  world: ModelWorld<S, A>,
  { backend }: { readonly backend?: Backend } = {},
): RewardModel<S, A> {
  need(model.output === "reward", "it is a policy, not a reward");
  const { run } = runnerIn(model, world, backend);
  const [action, done] = [shapeFor(model, "action"), shapeFor(model, "done") ?? []];
  need(
    !action || [lengthOfAction(world), spaceOf(world.environment).size].includes(sizeOf(action)),
    `its action has shape ${showShape(action ?? [])}, but ${actionsOf(world)}`,
  );
  need(sizeOf(done) === 1, `its "done" has shape ${showShape(done)}, not one number`);
  const about = aboutReward(model);
  return Object.keys(model.inputs).join() === "state"
    ? { about, of: "states", score: (states) => states.map((state) => run({ state })[0]) }
    : { about, of: "transitions", score: (batch) => batch.map((step) => run(step)[0]) };
}
