/** Infers what a graph's inputs and outputs mean, where its description does not say. */
import { InputError } from "../../lib/errors.ts";
import { plain } from "../../lib/kernels/plain.ts";
import { type Shape, sizeOf } from "../../lib/tensor.ts";
import { listed } from "../../lib/words.ts";
import { compile, RECURRENT } from "./compile.ts";
import { type Kind, type OnnxFile, type Port, pruned, type Value } from "./graph.ts";
import { need } from "./limits.ts";

/** What an input can stand for. */
export const ROLES = ["state", "action", "nextState", "done"] as const;
export type InputRole = (typeof ROLES)[number];

/**
 * What the chosen tensor can mean. Both Gaussians are the means and then the log stds. A scaled
 * action, as in Stable-Baselines3, goes from -1 to 1 whatever its bounds.
 */
export const MEANINGS = [
  "logits",
  "values",
  "probabilities",
  "gaussian",
  "squashedGaussian",
  "action",
  "scaledAction",
  "reward",
] as const;
export type Meaning = (typeof MEANINGS)[number];

/** What a model is wanted for. */
export type Use = "policy" | "reward";

/** Whether a meaning is a Gaussian's parameters. */
export const isGaussian = (meaning?: string): boolean =>
  meaning === "gaussian" || meaning === "squashedGaussian";

/** Whether a meaning makes sense only for a box of actions. */
export const needsBox = (meaning?: string): boolean =>
  isGaussian(meaning) || meaning === "scaledAction";

/** Whether a meaning is a number for each discrete action. */
export const isScores = (meaning?: string): boolean =>
  meaning === "logits" || meaning === "values" || meaning === "probabilities";

/** The error for a valid file that is ambiguous, so that its user must choose. */
export class Undecided extends InputError {}

/** Names as a message shows them. */
export const quoted = (names: readonly string[]): string =>
  listed(names.map((name) => `"${name}"`));

/** The role that an input's name suggests. */
function roleByName(name: string): InputRole | undefined {
  if (/mask|hidden|lstm|rnn|memory|state_in/i.test(name)) return undefined;
  if (/next|prime|new|tp1/i.test(name)) return "nextState";
  // "terminated" is false at a time limit, where `done` is true, so it is left for the user to bind.
  if (/termina|trunc/i.test(name)) return undefined;
  if (/done/i.test(name)) return "done";
  if (/^a$|(^|[^a-z])act/i.test(name)) return "action";
  return /^s$|obs|state/i.test(name) ? "state" : undefined;
}

/** The inputs' shapes for one run. A free first axis is a batch of 1; `given` is one observation's. */
export function shapesOf({ inputs }: OnnxFile, given?: Shape): Map<string, Shape> {
  const shapeOf = ({ shape }: Port) => {
    const declared = shape?.map((length, axis) => (axis === 0 ? (length ?? 1) : length));
    if (declared?.every((length) => length !== null)) return declared;
    return given && (shape?.length === given.length ? given : [declared?.[0] ?? 1, ...given]);
  };
  return new Map(inputs.flatMap((port) => (shapeOf(port) ? [[port.name, shapeOf(port)!]] : [])));
}

/**
 * The file without the outputs that say nothing of a state: constants, such as Unity ML-Agents'
 * `version_number`, and inputs that are passed through, such as Godot RL Agents' `state_ins`.
 */
export function withComputedOutputs(file: OnnxFile): OnnxFile {
  const outputs = file.outputs.filter(({ name }) => {
    const { inputs, nodes } = pruned(file, name);
    return inputs.length > 0 && nodes.some(({ operator }) => operator !== "Identity");
  });
  return outputs.length > 0 ? { ...file, outputs } : file;
}

/** Whether an input is named as one for an action mask. */
export const isMask = ({ name }: Port): boolean => /^action_?masks?$/i.test(name);

/** The tensors of a whole graph, as far as they can be computed. */
export interface Survey {
  readonly values: ReadonlyMap<string, Value>;
  /** How many states a run takes: 1, unless the export fixed its batch at more. */
  readonly copies: number;
  /** A tensor's kind and how many numbers it has for a state, as computed or else as declared. */
  readonly sizeOf: (name: string) => { kind?: Kind; width: number };
}

/** Finds every tensor's shape. Nodes that fail are passed over, since they may not be needed. */
export function surveyOf(file: OnnxFile, use?: Use, given?: Shape): Survey {
  const shapes = shapesOf(file, given);
  const { values } = compile(file, shapes, plain, { skipFaults: true });
  const portOf = (name: string) =>
    values.get(name) ?? file.outputs.find((port) => port.name === name);
  const outputs = file.outputs.flatMap(({ name }) => portOf(name) ?? []);
  const inputs = [...shapes.values()];
  // A first axis that all inputs and outputs share is a batch, unless it may be one state's action scores.
  const first = inputs[0]?.[0] ?? 1;
  const shared = [...inputs, ...outputs.map(({ shape }) => shape)].every(
    (shape) => !shape || shape[0] === first,
  );
  const lone =
    use === "policy" && outputs.every(({ shape, kind }) => shape?.length === 1 && kind === "float");
  const copies = shared && !lone ? first : 1;
  return {
    values,
    copies,
    sizeOf(name) {
      const port = portOf(name);
      return { kind: port?.kind, width: sizeOf(port?.shape?.map((n) => n ?? 1) ?? [NaN]) / copies };
    },
  };
}

/** Whole numbers can only be a discrete action's index, or one for each head. */
const isIndices = (survey: Survey, name: string) => survey.sizeOf(name).kind === "integer";

/** Whether a tensor is named as an action, or as a Gaussian's mean. */
export const isNamedAction = (name: string): boolean => /(^|_)actions?$|^(mu|mean)$/i.test(name);

/** Whether a tensor has the type and the size of a policy's output, or of a reward. */
export function serves(survey: Survey, name: string, use: Use, meaning?: Meaning): boolean {
  const { kind, width } = survey.sizeOf(name);
  if (use === "reward") return width === 1 && kind === "float";
  const isAction = isIndices(survey, name) || isNamedAction(name);
  if (meaning === "action" && isAction) return true;
  return (width > 1 && kind === "float") || (isAction && !isScores(meaning));
}

/** The one output that fits best. Logits, Q-values and probabilities are preferred to a bare action. */
export function chooseTensor(file: OnnxFile, survey: Survey, use: Use, meaning?: Meaning): string {
  const all = file.outputs.map(({ name }) => name);
  // Unity ML-Agents gives an output for each part of such an action.
  need(
    !(all.includes("continuous_actions") && all.includes("discrete_actions")),
    "its action has a continuous part and a discrete one, which is not supported; train with one kind",
  );
  if (all.length === 1) return all[0];
  const isAction = (name: string) => isIndices(survey, name) || isNamedAction(name);
  const serving = all.filter((name) => serves(survey, name, use, meaning));
  // An action that is drawn at random cannot be computed, but the best action beside it can.
  const computed = serving.filter((name) => survey.values.has(name) || !isAction(name));
  const fitting = computed.length > 0 ? computed : serving;
  const meanings = fitting.map((name) =>
    use === "policy"
      ? (meaningOf(file, survey, name) ?? (isAction(name) && "action"))
      : /rew/i.test(name) && "reward",
  );
  const liked = [...(meaning ? [meaning] : []), ...MEANINGS].find((one) => meanings.includes(one));
  const best = liked ? fitting.filter((_, i) => meanings[i] === liked) : fitting;
  if (best.length === 1) return best[0];
  // An agent with one continuous action gives only single numbers: that, a value and a log-probability.
  const doubtful = best.length > 0 ? best : all.filter((name) => serves(survey, name, "reward"));
  const doubt =
    doubtful.length > 0
      ? `${quoted(doubtful)} could each serve`
      : `none of ${quoted(all)} can serve`;
  throw new Undecided(
    `of its outputs, ${doubt} as a ${use}; add #tensor=NAME, from those that \`whyrl inspect\` lists`,
  );
}

/** The last node before a tensor that does more than rename or reshape. */
export function lastStepOf(file: OnnxFile, name: string) {
  let node;
  for (const earlier of [...file.nodes].reverse()) {
    if (!earlier.outputs.includes(name)) continue;
    if (!/^(Identity|Reshape|Flatten|Squeeze|Unsqueeze)$/.test((node = earlier).operator)) break;
    name = earlier.inputs[0];
  }
  return node;
}

/** The input of the Softmax over all of a state's numbers that gives this tensor, if one does. */
export function logitsOf(file: OnnxFile, survey: Survey, name: string): string | undefined {
  const node = lastStepOf(file, name);
  if (node?.operator !== "Softmax") return undefined;
  const axis = Number(node.attributes.get("axis") ?? -1);
  const spans = survey.values.get(node.inputs[0])?.shape.at(axis) === survey.sizeOf(name).width;
  return spans ? node.inputs[0] : undefined;
}

/** What a policy's tensor means, by the nodes around it or else by its name. */
export function meaningOf(file: OnnxFile, survey: Survey, name: string): Meaning | undefined {
  if (isIndices(survey, name)) return "action";
  const last = lastStepOf(file, name)?.operator;
  if (last === "Softmax") return "probabilities";
  const feedsSoftmax = file.nodes.some(
    ({ operator, inputs }) => /Softmax$|LogSumExp$/.test(operator) && inputs[0] === name,
  );
  if (last === "LogSoftmax" || feedsSoftmax || /logit|log_?prob/i.test(name)) return "logits";
  if (/prob/i.test(name)) return "probabilities";
  return /(^|[^a-z])q([^a-z]|val|s?$)|action_?values/i.test(name) ? "values" : undefined;
}

/** What to add, if real numbers of no known meaning are not a continuous action. */
export const doubtOn = (name: string, width: number): string =>
  width === 1
    ? `"${name}" is one real number, as a reward or a continuous action is; if it is an action's index, add #output=action`
    : `add #output=logits, #output=values (Q-values), #output=probabilities or #output=action, to say what "${name}" holds`;

/** Refuses a graph whose further inputs are named like a recurrent network's memory. */
export function refuseMemory(ports: readonly Port[], bound: object = {}): void {
  const MEMORY = /^[hc]x?_?(\d|in)?$|hidden|cell|lstm|rnn|memory|state_in|recurrent/i;
  const names = ports
    .map(({ name }) => name)
    .filter((name) => MEMORY.test(name) && !Object.values(bound).includes(name));
  need(ports.length === 1 || names.length === 0, `it takes ${quoted(names)}: ${RECURRENT}`);
}

/** An input's name for each role. All that are `needed` must have one. */
export function bindInputs(
  { inputs }: OnnxFile,
  needed: readonly Port[],
  use: Use,
  given: Partial<Record<InputRole, string>>,
): Partial<Record<InputRole, string>> {
  const bound = new Map(
    ROLES.flatMap((role) => (given[role] === undefined ? [] : [[role, given[role]]])),
  );
  need(new Set(bound.values()).size === bound.size, "one input is bound to two roles");
  const free = (ports: readonly Port[]) =>
    ports.map(({ name }) => name).filter((name) => ![...bound.values()].includes(name));
  for (const role of use === "policy" ? ROLES.slice(0, 1) : ROLES) {
    const names = free(use === "policy" ? needed : inputs).filter(
      (name) => roleByName(name) === role,
    );
    if (names.length === 1 && !bound.has(role)) bound.set(role, names[0]);
  }
  // If a reward declares several inputs and uses only one, that one need not be the state.
  const lone = (use === "policy" ? needed : inputs).length === 1;
  if (lone && free(needed).length === 1 && !bound.has("state")) bound.set("state", needed[0].name);
  const left = free(needed);
  const names = quoted(needed.map(({ name }) => name));
  need(needed.length > 0, "its output depends on no input");
  if (use === "reward") {
    if (left.length > 0)
      throw new Undecided(
        `say what ${quoted(left)} must be given: add #ROLE=NAME,... with the roles ${listed(ROLES)} (which is 1 at a time limit too)`,
      );
    return Object.fromEntries(bound);
  }
  need(
    needed.length === 1 && bound.get("state") === needed[0].name,
    `a policy takes one input, the state, but this one takes ${names}; export a module that wraps it`,
  );
  return { state: needed[0].name };
}
