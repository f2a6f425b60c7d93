/** An ONNX file with every choice made: which tensor is its output, and what each input is given. */
import * as v from "valibot";
import { blame } from "../../lib/errors.ts";
import { plain } from "../../lib/kernels/plain.ts";
import { check, parseJson, wholeNumber } from "../../lib/schema.ts";
import { type Shape, showShape } from "../../lib/tensor.ts";
import type { Model } from "../model.ts";
import * as choose from "./choose.ts";
import type { InputRole, Meaning, Use } from "./choose.ts";
import { checkSupported, compile } from "./compile.ts";
import { type OnnxFile, producerOf, pruned } from "./graph.ts";
import { need } from "./limits.ts";

const name = v.optional(v.string());
const choicesSchema = v.strictObject({
  version: v.optional(v.literal(1)),
  world: name,
  about: name,
  guard: name,
  encoder: name,
  input: v.optional(v.array(wholeNumber(1, 1 << 24))),
  output: v.optional(v.picklist([...choose.MEANINGS, "stateReward"])),
  tensor: name,
  inputs: v.optional(v.strictObject({ state: name, action: name, nextState: name, done: name })),
});

/** The keys that can follow a file's name. */
export const CHOICE_KEYS = [...Object.keys(choicesSchema.entries), ...choose.ROLES];

/** What a description may say of an ONNX file. docs/models.md has each key's meaning. */
export type OnnxChoices = v.InferOutput<typeof choicesSchema>;

/** A model that runs an ONNX graph. It is plain data. */
export interface OnnxModel extends Pick<OnnxChoices, "world" | "about" | "guard" | "encoder"> {
  readonly output: Meaning;
  readonly tensor: string;
  /** Each role's input. The graph may have no use for some. */
  readonly inputs: Readonly<Partial<Record<InputRole, string>>>;
  /** What to say in a world of discrete actions, if `output` is only a guess at a continuous one. */
  readonly doubt?: string;
  /** The input for an action mask, if it has one. It is given 1 for each allowed action. */
  readonly mask?: string;
  /** The shape of each input that is needed, for one run, which takes `copies` of one state. */
  readonly shapes: ReadonlyMap<string, Shape>;
  readonly copies: number;
  /** Only what `tensor` needs. */
  readonly graph: OnnxFile;
}

/** One of our networks, or an imported graph. */
export type AnyModel = Model | OnnxModel;

/** The description in the file's metadata, overridden by each further description in turn. */
export function choicesFor(file: OnnxFile, ...descriptions: readonly unknown[]): OnnxChoices {
  const own = blame("its metadata", () =>
    check(choicesSchema, parseJson(file.metadata.get("whyrl") ?? "{}")),
  );
  const known = file.inputs.map((port) => port.name);
  return descriptions.reduce<OnnxChoices>((earlier, description) => {
    const later = check(choicesSchema, description);
    // An exporter drops the inputs that a network ignores, so only the metadata may name others.
    for (const input of Object.values(later.inputs ?? {}))
      need(
        input === undefined || known.includes(input),
        `it has no input "${input}", only ${choose.quoted(known)}`,
      );
    const moved =
      later.tensor !== undefined && later.tensor !== (earlier.tensor ?? file.outputs[0]?.name);
    const taken = Object.values(later.inputs ?? {});
    const kept = Object.entries(earlier.inputs ?? {}).filter(([, input]) => !taken.includes(input));
    const inputs = { ...Object.fromEntries(kept), ...later.inputs };
    return { ...earlier, ...(moved && { output: undefined }), ...later, inputs };
  }, own);
}

/** What is known of a model apart from its description. */
export interface OnnxHints {
  /** By default a model is a reward if all its outputs are single real numbers, and nothing says action. */
  readonly use?: Use;
  /** What the agent's recorded outputs are, which settles whether scores are logits or values. */
  readonly recorded?: Meaning;
}

/** A policy's meaning, from what its graph suggests and what was recorded. */
function settled(guessed: Meaning | undefined, width: number, recorded?: Meaning) {
  const fits = width > 1 && (choose.isScores(recorded) || choose.isGaussian(recorded));
  // Parity cannot tell Q-values from logits, and the recording knows better than a name does.
  const bothScores = [guessed, recorded].every((one) => one === "logits" || one === "values");
  return fits && (bothScores || !guessed) ? recorded : guessed;
}

/** A file as a model. If it is ambiguous, the error says what to add to its description. */
export function onnxModel(
  given: OnnxFile,
  descriptions: readonly unknown[] = [],
  hints: OnnxHints = {},
): OnnxModel {
  const { world, about, guard, encoder, input, ...choices } = choicesFor(given, ...descriptions);
  const file = choose.withComputedOutputs(given);
  const stated = choices.output === "stateReward" ? "reward" : choices.output;
  const statedUse = stated && (stated === "reward" ? "reward" : "policy");
  need(
    !statedUse || statedUse === (hints.use ?? statedUse),
    `it is a ${statedUse}, not a ${hints.use}`,
  );
  const survey = choose.surveyOf(file, statedUse ?? hints.use, input);
  const candidates =
    choices.tensor === undefined ? file.outputs.map((port) => port.name) : [choices.tensor];
  const isReward =
    (hints.recorded ?? "reward") === "reward" &&
    candidates.every((one) => choose.serves(survey, one, "reward") && !choose.isNamedAction(one));
  const use = statedUse ?? hints.use ?? (isReward ? "reward" : "policy");

  // An unsupported operator or a memory matters more than a doubt about which output is meant.
  const whole = pruned(file, ...candidates);
  if (!candidates.some((one) => survey.values.has(one))) checkSupported(whole);
  choose.refuseMemory(whole.inputs, choices.inputs);
  const chosen = choices.tensor ?? choose.chooseTensor(file, survey, use, stated);
  need(
    producerOf(file, chosen),
    `no node computes a tensor "${chosen}"; \`whyrl inspect\` lists them`,
  );
  const mayBeSoftmax = use === "policy" && [undefined, "logits", "probabilities"].includes(stated);
  const logits = mayBeSoftmax ? choose.logitsOf(file, survey, chosen) : undefined;
  const tensor = logits ?? chosen;
  const graph = pruned(file, tensor);
  const mask = use === "policy" ? graph.inputs.find(choose.isMask)?.name : undefined;
  checkSupported(graph);
  const unmasked = graph.inputs.filter((port) => port.name !== mask);
  const inputs = choose.bindInputs(file, unmasked, use, choices.inputs ?? {});
  const shapes = choose.shapesOf(graph, input);
  for (const port of graph.inputs)
    if (!shapes.has(port.name))
      throw new choose.Undecided(
        `the shape of "${port.name}" is left open; add one observation's, such as #input=3x84x84`,
      );
  const result = compile(graph, shapes, plain).values.get(tensor);
  need(result, `the output "${tensor}" of its node is not supported`);

  const { width } = survey.sizeOf(tensor);
  const guessed = choose.meaningOf(file, survey, tensor);
  const meaning = use === "reward" ? "reward" : (stated ?? settled(guessed, width, hints.recorded));
  // Real numbers of no known meaning are an action, if their world turns out to have a box.
  const output = logits === undefined ? (meaning ?? "action") : "logits";
  const doubt = (logits ?? meaning) ? undefined : choose.doubtOn(tensor, width);
  const shown = `"${tensor}" has shape ${showShape(result.shape)}`;
  need(use === "policy" || width === 1, `${shown}, but a reward is one number`);
  need(
    !choose.isScores(output) || width !== 1,
    `${shown}, so it holds no ${output}; add #tensor=NAME, from those that \`whyrl inspect\` lists`,
  );
  need(
    !choose.isGaussian(output) || width % 2 === 0,
    `${shown}, but a Gaussian has a mean and a log standard deviation for each dimension`,
  );
  need(
    Number.isInteger(width) && width > 0,
    `${shown}, which does not fit a batch of ${survey.copies}`,
  );
  need(
    choices.output !== "stateReward" || Object.keys(inputs).join() === "state",
    "a stateReward takes only the state",
  );
  return {
    world,
    about,
    guard,
    encoder,
    output,
    tensor,
    inputs,
    doubt,
    mask,
    shapes,
    copies: survey.copies,
    graph,
  };
}
