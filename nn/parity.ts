/** Checks an imported model against the original agent's recorded outputs, to catch a faulty export. */
import * as v from "valibot";
import { FailedCheck, InputError } from "../lib/errors.ts";
import type { Backend } from "../lib/kernels/backend.ts";
import { softmax } from "../lib/maths.ts";
import { argmax } from "../lib/numbers.ts";
import { check, finiteNumber, wholeNumber } from "../lib/schema.ts";
import { sizeOf } from "../lib/tensor.ts";
import { counted } from "../lib/words.ts";
import { predictor } from "./model.ts";
import { type Meaning, MEANINGS, ROLES } from "./onnx/choose.ts";
import type { AnyModel } from "./onnx/model.ts";
import { runnerOf, shapeFor } from "./onnx/run.ts";

const rows = v.array(v.array(finiteNumber()));
const recordingSchema = v.strictObject({
  version: v.literal(1),
  output: v.picklist(MEANINGS),
  inputs: v.strictObject({
    state: v.optional(rows),
    action: v.optional(v.array(wholeNumber(0))),
    nextState: v.optional(rows),
    done: v.optional(v.array(v.boolean())),
  }),
  outputs: v.pipe(rows, v.minLength(1)),
});

/** Raw observations, with the original agent's output for each. */
export type Recording = v.InferOutput<typeof recordingSchema>;

/** A recording from its parsed JSON. */
export function readRecording(json: unknown): Recording {
  const recording = check(recordingSchema, json);
  const { length } = recording.outputs;
  const odd = ROLES.find((role) => (recording.inputs[role]?.length ?? length) !== length);
  if (odd) throw new InputError(`"inputs.${odd}" is not as long as "outputs"`);
  return recording;
}

/** Both the absolute and the relative tolerance, as `atol` and `rtol` in NumPy's `allclose`. */
export const PARITY_TOLERANCE = 1e-4;

/** How a model compares with a recording. */
export interface Parity {
  readonly rows: number;
  /** What could be compared: only the best actions, unless both outputs are of the same kind. */
  readonly compared: "rewards" | "values" | "probabilities" | "actions";
  /** The rows that disagree, and the largest gap between two numbers. */
  readonly failures: number;
  readonly largestGap?: number;
}

function outputsOn(
  model: AnyModel,
  { inputs, outputs }: Recording,
  backend?: Backend,
): Float32Array[] {
  for (const role of ROLES) {
    const shape = "graph" in model ? shapeFor(model, role) : role === "state" && model.input;
    if (!shape) continue;
    const size = sizeOf(shape);
    const fits = (entry: number[] | number | boolean) =>
      Array.isArray(entry)
        ? entry.length === size
        : size === 1 || (role === "action" && Number(entry) < size);
    if (!inputs[role]?.every(fits))
      throw new FailedCheck(
        `the model's "${role}" is ${counted(size, "number")}, and the recorded one is missing or does not fit`,
      );
  }
  const write = (numbers: number[], out: Float32Array, at: number) => out.set(numbers, at);
  if (!("graph" in model))
    return predictor(model.network, { shape: model.input, write }, backend)(inputs.state!);
  const { run } = runnerOf(model, write, backend);
  return outputs.map((_, i) =>
    run({
      state: inputs.state?.[i] ?? [],
      action: inputs.action?.[i],
      next: inputs.nextState?.[i],
      status: inputs.done?.[i] ? "terminated" : "running",
    }),
  );
}

function comparable(ours: Meaning, theirs: Meaning): Parity["compared"] {
  const both = [ours, theirs];
  if (ours === theirs && ours === "reward") return "rewards";
  if (both.includes("reward"))
    throw new FailedCheck(`the model's output is "${ours}", but the recorded one is "${theirs}"`);
  if (ours === theirs && ours === "values") return "values";
  const unlike = both.includes("values") && both.includes("probabilities");
  return both.includes("action") || unlike ? "actions" : "probabilities";
}

const close = (found: number, wanted: number) =>
  Math.abs(found - wanted) <= PARITY_TOLERANCE * (1 + Math.abs(wanted));

/** A row's action or, from scores, every action within the tolerance of the best. */
const bestIn = (row: readonly number[], meaning: Meaning) =>
  meaning === "action"
    ? row
    : row.flatMap((score, action) => (close(score, row[argmax(row)]) ? action : []));

/** Runs a model on a recording's inputs. Logits count only as the probabilities that they give. */
export function parityOf(model: AnyModel, recording: Recording, backend?: Backend): Parity {
  if (model.output === "gaussian") throw new InputError("a Gaussian policy has no recording");
  const [ours, theirs] = [
    model.output === "stateReward" ? "reward" : model.output,
    recording.output,
  ] as const;
  const compared = comparable(ours, theirs);
  const numbersOf = (row: number[], meaning: Meaning) =>
    compared === "probabilities" && meaning !== "probabilities" ? softmax(row) : row;
  let [failures, largestGap] = [0, 0];
  outputsOn(model, recording, backend).forEach((output, i) => {
    const [found, wanted] = [numbersOf([...output], ours), numbersOf(recording.outputs[i], theirs)];
    if (found.length !== wanted.length && ours !== "action" && theirs !== "action")
      throw new FailedCheck(
        `the model gives ${counted(found.length, "number")}, but ${wanted.length} were recorded`,
      );
    if (compared === "actions") {
      const allowed = bestIn(wanted, theirs);
      failures += Number(!bestIn(found, ours).some((action) => allowed.includes(action)));
      return;
    }
    failures += Number(!found.every((x, j) => close(x, wanted[j])));
    largestGap = found.reduce((most, x, j) => Math.max(most, Math.abs(x - wanted[j])), largestGap);
  });
  return {
    rows: recording.outputs.length,
    compared,
    failures,
    ...(compared !== "actions" && { largestGap }),
  };
}
