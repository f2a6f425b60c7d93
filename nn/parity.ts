/** Checks an imported model against the original agent's recorded outputs, to catch a faulty export. */
import * as v from "valibot";
import { box, discrete, multiDiscrete } from "../lib/actions.ts";
import type { Action, ActionSpace } from "../lib/contracts.ts";
import { FailedCheck, InputError } from "../lib/errors.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import { MOST_ACTIONS } from "../lib/limits.ts";
import { softmax } from "../lib/maths.ts";
import { argmax, range, sum } from "../lib/numbers.ts";
import { check, finiteNumber, wholeNumber } from "../lib/schema.ts";
import { sizeOf } from "../lib/tensor.ts";
import { counted } from "../lib/words.ts";
import { isReward, type Model, predictor } from "./model.ts";
import {
  type InputRole,
  isGaussian,
  isScores,
  type Meaning,
  MEANINGS,
  needsBox,
  ROLES,
  Undecided,
} from "./onnx/choose.ts";
import type { AnyModel } from "./onnx/model.ts";
import { byHead, continuousReader } from "./onnx/policy.ts";
import { runnerOf, shapeFor } from "./onnx/run.ts";

const numbers = v.array(finiteNumber());
const rows = v.array(numbers);
const recordingSchema = v.strictObject({
  version: v.literal(1),
  output: v.picklist(MEANINGS),
  inputs: v.strictObject({
    state: v.optional(rows),
    action: v.optional(v.array(v.union([wholeNumber(0), numbers]))),
    nextState: v.optional(rows),
    done: v.optional(v.array(v.boolean())),
  }),
  outputs: v.pipe(rows, v.minLength(1)),
  actions: v.optional(rows),
  bounds: v.optional(v.strictObject({ low: numbers, high: numbers })),
  heads: v.optional(v.pipe(v.array(wholeNumber(1, MOST_ACTIONS)), v.maxLength(MOST_ACTIONS))),
});

/** Raw observations, with the original agent's output for each, and any action that it then took. */
export type Recording = v.InferOutput<typeof recordingSchema>;

/** A recording from its parsed JSON. */
export function readRecording(json: unknown): Recording {
  const recording = check(recordingSchema, json);
  const { length } = recording.outputs;
  const odd = ROLES.find((role) => (recording.inputs[role]?.length ?? length) !== length);
  if (odd) throw new InputError(`"inputs.${odd}" is not as long as "outputs"`);
  if ((recording.actions?.length ?? length) !== length)
    throw new InputError('"actions" is not as long as "outputs"');
  return recording;
}

/** Both the absolute and the relative tolerance, as `atol` and `rtol` in NumPy's `allclose`. */
export const PARITY_TOLERANCE = 1e-4;

/** How a model compares with a recording. */
export interface Parity {
  readonly rows: number;
  /** What could be compared: only the best actions, unless both outputs are of the same kind. */
  readonly compared: "rewards" | "values" | "probabilities" | "distributions" | "actions";
  /** The rows that disagree, and the largest gap between two numbers. */
  readonly failures: number;
  readonly largestGap?: number;
}

/** The action space that a recording states. Otherwise it is one discrete choice, of `size` options. */
function spaceIn({ bounds, heads }: Recording, size: number): ActionSpace<Action> {
  const names = (count: number) => range(count).map((i) => `action_${i}`);
  if (bounds) return box(names(bounds.low.length), bounds.low, bounds.high) as never;
  if (heads) return multiDiscrete(names(heads.length), heads.map(names)) as never;
  return discrete(names(size)) as never;
}

const write = (numbers: number[], out: Float32Array, at: number) => out.set(numbers, at);

/** The recorded transitions as rows, in the order of `transitionEncoder`. */
function transitionRows({ input }: Model, recording: Recording): number[][] {
  const { state, action, nextState, done } = recording.inputs;
  return recording.outputs.map((_, i) => {
    const [now, next] = [state?.[i] ?? [], nextState?.[i] ?? []];
    const taken = action?.[i] ?? [];
    const size = sizeOf(input) - now.length - next.length - 1;
    const isEncoded = Array.isArray(taken) && !recording.heads;
    const encoded = isEncoded ? taken : spaceIn(recording, size).encode(taken);
    if (now.length === 0 || now.length !== next.length || encoded.length !== size)
      throw new FailedCheck(
        "the recorded state, action and nextState do not fit the model's input",
      );
    return [...now, ...encoded, ...next.map((x, j) => x - now[j]), Number(done?.[i] ?? false)];
  });
}

function outputsOn(model: AnyModel, recording: Recording, backend?: Backend): Float32Array[] {
  const { inputs, outputs, heads } = recording;
  const predict = ({ network, input }: Model) =>
    predictor(network, { shape: input, write }, backend);
  if (model.output === "transitionReward") return predict(model)(transitionRows(model, recording));
  const sizeFor = (role: InputRole) => {
    const shape = "graph" in model ? shapeFor(model, role) : role === "state" && model.input;
    return shape ? sizeOf(shape) : undefined;
  };
  for (const role of ROLES) {
    const size = sizeFor(role);
    if (size === undefined) continue;
    const fits = (entry: number[] | number | boolean) =>
      Array.isArray(entry)
        ? entry.length === size || (role === "action" && !!heads && sum(heads) === size)
        : size === 1 || (role === "action" && !heads && !recording.bounds && Number(entry) < size);
    if (!inputs[role]?.every(fits))
      throw new FailedCheck(
        `the model's "${role}" is ${counted(size, "number")}, and the recorded one is missing or does not fit`,
      );
  }
  if (!("graph" in model)) return predict(model)(inputs.state!);
  const { encode } = spaceIn(recording, sizeFor("action") ?? 1);
  const { run } = runnerOf(model, { write, encode }, backend);
  return outputs.map((_, i) =>
    run({
      state: inputs.state?.[i] ?? [],
      action: inputs.action?.[i],
      next: inputs.nextState?.[i],
      status: inputs.done?.[i] ? "terminated" : "running",
    }),
  );
}

function comparable(ours: Meaning, theirs: Meaning, isBox: boolean): Parity["compared"] {
  const both = [ours, theirs];
  if (ours === theirs && ours === "reward") return "rewards";
  if (both.includes("reward") || (isBox && both.some(isScores)))
    throw new FailedCheck(`the model's output is "${ours}", but the recorded one is "${theirs}"`);
  if (isBox) return ours === theirs && isGaussian(ours) ? "distributions" : "actions";
  if (ours === theirs && ours === "values") return "values";
  const unlike = both.includes("values") && both.includes("probabilities");
  return both.includes("action") || unlike ? "actions" : "probabilities";
}

const close = (found: number, wanted: number) =>
  Math.abs(found - wanted) <= PARITY_TOLERANCE * (1 + Math.abs(wanted));

/** One side's output for one input. */
type Output = readonly [row: readonly number[], meaning: Meaning];

/** For each head: its action or, from scores, every action within the tolerance of the best. */
const bestIn = ([row, meaning]: Output, heads?: readonly number[]) =>
  meaning === "action"
    ? row.map((action) => [action])
    : byHead(row, heads).map((scores) =>
        scores.flatMap((score, action) => (close(score, scores[argmax(scores)]) ? action : [])),
      );

/** The continuous action that `predict(deterministic=True)` would give. */
function modeOf([row, meaning]: Output, recording: Recording): readonly number[] {
  const means = isGaussian(meaning) ? row.slice(0, row.length / 2) : row;
  if (means.length === recording.bounds?.low.length)
    return continuousReader(meaning, spaceIn(recording, 0) as never)(row).mode;
  if (recording.bounds || meaning === "gaussian" || meaning === "action") return means;
  throw new FailedCheck(`the action of a "${meaning}" needs the recording's "bounds"`);
}

/** Runs a model on a recording's inputs. Logits count only as the probabilities that they give. */
export function parityOf(model: AnyModel, recording: Recording, backend?: Backend): Parity {
  const { outputs, actions, heads, bounds } = recording;
  const ours = isReward(model) ? "reward" : (model.output as Meaning);
  const isReal = recording.output === "action" && !outputs.flat().every(Number.isInteger);
  const isBox = !!bounds || isReal || [ours, recording.output].some(needsBox);
  const compared = comparable(ours, recording.output, isBox);
  let [failures, largestGap] = [0, 0];

  function needAsMany(found: readonly unknown[], wanted: readonly unknown[]): void {
    if (found.length === wanted.length) return;
    if ("doubt" in model && model.doubt && !isBox) throw new Undecided(model.doubt);
    throw new FailedCheck(
      `the model gives ${counted(found.length, "number")}, but ${wanted.length} were recorded`,
    );
  }
  function sameNumbers(found: readonly number[], wanted: readonly number[]): boolean {
    needAsMany(found, wanted);
    largestGap = found.reduce((most, x, j) => Math.max(most, Math.abs(x - wanted[j])), largestGap);
    return found.every((x, j) => close(x, wanted[j]));
  }
  function sameAction(found: Output, wanted: Output): boolean {
    if (isBox) return sameNumbers(modeOf(found, recording), modeOf(wanted, recording));
    if (found[1] !== "action" && wanted[1] !== "action") needAsMany(found[0], wanted[0]);
    const [best, allowed] = [bestIn(found, heads), bestIn(wanted, heads)];
    needAsMany(best, allowed);
    return best.every((head, i) => head.some((action) => allowed[i].includes(action)));
  }
  const numbersOf = ([row, meaning]: Output) =>
    compared === "probabilities" && meaning !== "probabilities"
      ? byHead(row, heads).flatMap(softmax)
      : row;

  outputsOn(model, recording, backend).forEach((row, i) => {
    const [found, wanted]: Output[] = [
      [[...row], ours],
      [outputs[i], recording.output],
    ];
    const agrees =
      compared === "actions"
        ? sameAction(found, wanted)
        : sameNumbers(numbersOf(found), numbersOf(wanted));
    failures += Number(!agrees || (!!actions && !sameAction(found, [actions[i], "action"])));
  });
  return {
    rows: outputs.length,
    compared,
    failures,
    ...((isBox || compared !== "actions") && { largestGap }),
  };
}
