/** `whyrl inspect FILE`: what a model holds. It says most about a file that cannot be used as it is. */
import { blame, InputError } from "../../lib/errors.ts";
import { sum } from "../../lib/numbers.ts";
import { type Shape, zeros } from "../../lib/tensor.ts";
import { counted, digits, listed } from "../../lib/words.ts";
import { isReward, type Model } from "../../nn/model.ts";
import { applyLayer, parametersOf } from "../../nn/network.ts";
import { meaningOf, serves, surveyOf, Undecided } from "../../nn/onnx/choose.ts";
import { unsupportedIn } from "../../nn/onnx/compile.ts";
import type { OnnxFile } from "../../nn/onnx/graph.ts";
import { type AnyModel, choicesFor } from "../../nn/onnx/model.ts";
import type { Recording } from "../../nn/parity.ts";
import { Tape } from "../../nn/tape.ts";
import {
  checkedParity,
  digestOfModel,
  modelOf,
  openModel,
  recordingOf,
} from "../load/model-files.ts";
import { parityAsText, standInAsText, standInFor, useNote } from "./model-notes.ts";
import { indented, printable, sideBySide, wrapped } from "./words.ts";
import { backendOf } from "../load/backend.ts";
import type { Run } from "../run.ts";

/** A tensor. An axis of free length is null, and a shape that cannot be found is absent. */
interface Entry {
  readonly name: string;
  readonly shape?: readonly (number | null)[];
  readonly kind?: string;
  readonly operator?: string;
  /** What it would be taken for, if it were chosen. */
  readonly meaning?: string;
}

interface Contents {
  readonly format: string;
  readonly weights: number;
  readonly inputs: readonly Entry[];
  readonly outputs: readonly Entry[];
  readonly layers: readonly Entry[];
  readonly choosable: readonly Entry[];
  readonly unsupported: readonly string[];
}

/** What `work` gives, or its error. */
function attempt<T>(work: () => T): T | InputError {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

function networkContents({ input, network, output, encoder }: Model, format: string): Contents {
  const batched = (shape: Shape) => [null, ...shape.slice(1)];
  let x = new Tape().of(zeros([0, ...input]));
  const layers = network.map((layer, i) => {
    x = applyLayer(x, layer);
    return { name: String(i), operator: layer.type, shape: batched(x.shape) };
  });
  return {
    format,
    weights: sum(parametersOf(network).map(({ data }) => data.length)),
    inputs: [{ name: encoder, shape: [null, ...input] }],
    outputs: [{ name: output, shape: batched(x.shape) }],
    layers,
    choosable: [],
    unsupported: [],
  };
}

/** The most tensors that are offered as choices: the last ones, since outputs come last. */
const MOST_CHOOSABLE = 30;

function graphContents(file: OnnxFile, input?: Shape): Contents {
  const survey = surveyOf(file, undefined, input);
  // Constants, and the arithmetic of shapes, are no layers.
  const layers = file.nodes.flatMap(({ operator, outputs }) =>
    outputs
      .filter((name) => name && !survey.values.get(name)?.frozen)
      .map((name) => ({ name, operator, shape: survey.values.get(name)?.shape })),
  );
  const isRow = (shape?: Shape) =>
    shape && shape.filter((n) => n > 1).length <= (survey.copies > 1 ? 2 : 1);
  const choosable = layers
    .filter(
      ({ name, shape }) =>
        isRow(shape) && (serves(survey, name, "policy") || serves(survey, name, "reward")),
    )
    .slice(-MOST_CHOOSABLE)
    .map((layer) => ({
      ...layer,
      meaning: serves(survey, layer.name, "policy")
        ? meaningOf(file, survey, layer.name)
        : undefined,
    }));
  return {
    format: `ONNX, opset ${file.opset}`,
    weights: sum([...file.weights.values()].map(({ data }) => data.length)),
    inputs: file.inputs,
    outputs: file.outputs,
    layers,
    choosable,
    unsupported: unsupportedIn(file.nodes),
  };
}

function descriptionOf(model: AnyModel): object {
  const { world, about, guard, encoder, output } = model;
  const more =
    "graph" in model ? { tensor: model.tensor, inputs: model.inputs } : { input: model.input };
  return { world, about, guard, encoder, output, ...more };
}

/** What a model is, in a sentence or two. Only a recording tells an action's bounds or heads. */
function summaryOf(model: AnyModel, { bounds, heads }: Partial<Recording> = {}): string {
  const roles = "graph" in model ? Object.keys(model.inputs) : ["state"];
  const reward = `a reward, of ${listed(roles.map((role) => `"${role}"`))}`;
  const gaussian =
    "a policy for continuous actions, which gives a mean and a log standard deviation for each dimension";
  const kind = {
    logits: "a policy that gives a logit for each discrete action",
    probabilities: "a policy that gives a probability for each discrete action",
    values: "a Q-network, which gives a value for each discrete action",
    gaussian,
    squashedGaussian: gaussian,
    action: "a deterministic policy, which gives only its action",
    scaledAction:
      "a deterministic policy for continuous actions, whose -1 to 1 is stretched to the bounds",
    reward,
    stateReward: reward,
    transitionReward:
      "a reward of transitions: of the state, the action, the next state, and whether the episode terminated",
  }[model.output];
  const ranges = bounds?.low.map((low, i) => `from ${digits(low)} to ${digits(bounds.high[i])}`);
  const action = ranges
    ? `${counted(ranges.length, "real number")}, ${new Set(ranges).size > 1 ? listed(ranges) : ranges[0]}`
    : heads &&
      `${counted(heads.length, "choice")} at once, among ${listed(heads.map(String))} options`;
  return `It is ${kind}.${action ? ` An action is ${action}.` : ""}`;
}

function section(title: string, entries: readonly Entry[]): string[] {
  const shown = (shape: Entry["shape"]) =>
    shape ? `[${shape.map((n) => n ?? "?").join(", ")}]` : "?";
  const columns = [
    entries.map(({ name }) => name),
    entries.map(({ operator, kind }) => operator ?? kind ?? "float"),
    entries.map(({ shape }) => shown(shape)),
    entries.map(({ meaning }) => meaning ?? ""),
  ];
  const lines = sideBySide(
    columns.map((cells) => cells.map(printable)),
    2,
  );
  return entries.length > 0 ? ["", title, ...indented(lines)] : [];
}

/**
 * Describes any kind of model file, and throws only if it cannot be read. It has `passed` unless it
 * cannot run or fails parity. A choice that is still to be made is no failure, unless parity waits on it.
 */
export function inspectModel(
  run: Run,
  path: string,
): { result: object; text: string[]; passed: boolean } {
  const opened = openModel(run, path);
  const recording = recordingOf(run, opened);
  const imported = opened.recordings.length > 0;
  const stated =
    "onnx" in opened
      ? blame(opened.path, () => choicesFor(opened.onnx, ...opened.descriptions))
      : {};
  const contents =
    "onnx" in opened
      ? graphContents(opened.onnx, stated.input)
      : networkContents(opened.model, imported ? "described weights" : "whyrl's own");
  const loaded = attempt(() => modelOf(opened, undefined, recording));
  const found = loaded instanceof InputError ? undefined : loaded;
  // With no world and no recording, nothing bears out a guess at a continuous action.
  const doubt = found && "graph" in found && !recording ? found.doubt : undefined;
  const model = doubt ? undefined : found;
  const checked =
    model && recording && attempt(() => checkedParity(model, recording, backendOf(run)));
  const parity = checked instanceof InputError ? undefined : checked;
  const fault = [loaded, checked].find((one) => one instanceof InputError);
  const passed = !fault || (fault instanceof Undecided && !recording);
  const description = model ? descriptionOf(model) : stated;
  const probabilities = model && !isReward(model) ? standInFor(model) : undefined;

  const { format, weights, inputs, outputs, layers, choosable, unsupported } = contents;
  const unneeded = model ? ", which the chosen tensor does not need" : "";
  const verdicts = [
    unsupported.length > 0 &&
      `Operators that are not supported${unneeded}: ${unsupported.join(", ")}.`,
    probabilities && `Its ${standInAsText(model!)}.`,
    model && useNote(model, parity) && `It ${useNote(model, parity)}.`,
    doubt &&
      `A choice is needed: ${doubt}. In a world of continuous actions, it is taken as the action.`,
    fault && `${passed ? "A choice is needed" : "FAILED"}: ${fault.message}.`,
    !imported && "Parity was not checked: whyrl made this model itself.",
    imported && (parity ?? !recording) && `Parity ${parityAsText(parity ?? null)}.`,
  ];
  const keys = Object.entries(description).filter(
    ([, value]) => value !== undefined && JSON.stringify(value) !== "{}",
  );
  return {
    result: {
      ...contents,
      description,
      digest: model && digestOfModel(model),
      probabilities,
      parity: { checked: checked !== undefined, passed: checked && !!parity, ...parity },
      fault: fault?.message ?? doubt,
    },
    text: [
      `The model ${opened.path}: ${format}, with ${weights} weights`,
      ...(model ? wrapped(printable(summaryOf(model, recording))) : []),
      ...section("Inputs", inputs),
      ...section("Layers", layers),
      ...section("Outputs", outputs),
      ...section("Tensors that #tensor=NAME could choose", choosable),
      ...(keys.length > 0
        ? ["", model ? "The description in force" : "The description so far"]
        : []),
      ...indented(keys.map(([key, value]) => `${key}: ${JSON.stringify(value)}`)),
      "",
      ...verdicts.flatMap((line) => (typeof line === "string" ? wrapped(printable(line)) : [])),
    ],
    passed,
  };
}
