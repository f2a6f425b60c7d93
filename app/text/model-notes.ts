/** What a command's reader should know of its models: what stood in for probabilities, and parity. */
import { isReward } from "../../nn/model.ts";
import { lastStepOf } from "../../nn/onnx/choose.ts";
import type { AnyModel } from "../../nn/onnx/model.ts";
import type { Parity } from "../../nn/parity.ts";
import { counted } from "../../lib/words.ts";
import type { ModelFile } from "../load/model-files.ts";
import type { CommandOutcome } from "../runs/output.ts";
import { printable } from "./words.ts";

/** Whether a policy only played, or also guided a search, which needs to know how sure it is. */
type Part = "played" | "searched";

/** What serves as a policy's probabilities. */
export function standInFor({ output }: AnyModel, part: Part = "played"): string {
  if (output === "logits") return "the softmax of its logits";
  if (output === "probabilities") return "its own outputs";
  if (output === "gaussian") return "those of a Gaussian, whose draws are clipped to the bounds";
  if (output === "squashedGaussian")
    return "those of a Gaussian, whose draws are squashed by tanh and stretched to the bounds";
  if (output === "action" || output === "scaledAction")
    return `1 for the one action that it gives${part === "searched" ? ", so all states are equally important" : ""}`;
  return `1 for the action of the highest Q-value${part === "searched" ? " in play, and the softmax of its Q-values in the search" : ""}`;
}

/** The same for a reader, to follow "The policy's" or "Its". */
export function standInAsText(model: AnyModel, part?: Part): string {
  const drawn = "actions are drawn at random around its output (a Gaussian), and then";
  if (model.output === "gaussian") return `${drawn} clipped to the allowed range`;
  if (model.output === "squashedGaussian")
    return `${drawn} squashed by tanh into the allowed range`;
  return `probabilities are ${standInFor(model, part)}`;
}

/** What an imported model is given, or what is made of its output, where the graph cannot show it. */
export function useNote(model: AnyModel, parity?: Parity | null): string | undefined {
  if (!("graph" in model)) return undefined;
  if (model.mask) return `is told which actions the world allows, in its input "${model.mask}"`;
  // Stable-Baselines3's own advice exports SAC's actor, and leaves the stretching to its user.
  if (model.doubt && !parity && lastStepOf(model.graph, model.tensor)?.operator === "Tanh")
    return "gives actions from -1 to 1, which are taken as they are; #output=scaledAction stretches them to the bounds";
  return isReward(model) && Object.keys(model.inputs).join() === "state"
    ? "takes only a state, so it pays for the state that a step reaches, not the one that it leaves"
    : undefined;
}

/** A parity check that passed, or the lack of one, to follow the word "parity". */
export function parityAsText(parity: Parity | null): string {
  if (!parity) return "was not checked, since no NAME.recorded.json lies beside it";
  const gap = parity.largestGap === undefined ? "" : `, within ${parity.largestGap.toPrecision(2)}`;
  return `holds: its ${parity.compared} match ${counted(parity.rows, "recorded row")}${gap}`;
}

/** A `gym:` world's arguments, in one spelling, and without those that change no step. */
const argumentsOf = (name: string) =>
  name
    .split(/,\s*(?=\w+=)/)
    .slice(1)
    .filter((pair) => !/^(branching|max_episode_steps|(action|observation)_names)=/.test(pair))
    .map((pair) => pair.replace(/=(true|false|none)$/i, (word) => word.toLowerCase()))
    .sort()
    .join();

/** Whether a model of a `gym:` world was run under other arguments than it was made for. */
const isMoved = ({ world }: AnyModel, used?: unknown) =>
  [world, used].every((name) => String(name).startsWith("gym:")) &&
  argumentsOf(world!) !== argumentsOf(String(used));

/** The outcome with notes on its models, by role. They stay outside the digest. */
export function withModels(
  outcome: CommandOutcome,
  files: Readonly<Record<string, ModelFile | undefined>>,
  part: Part = "played",
): CommandOutcome {
  const lines: string[] = [];
  const models: Record<string, object> = {};
  // Training's result has `models` too, for the digests of what it wrote.
  const { world, models: written } = outcome.result as { world?: unknown; models?: object };
  for (const [role, file] of Object.entries(files)) {
    if (!file) continue;
    const { model, digest, parity } = file;
    const probabilities = isReward(model) ? undefined : standInFor(model, part);
    const chosen = "graph" in model ? { tensor: model.tensor, inputs: model.inputs } : undefined;
    const checked = parity === undefined ? undefined : { checked: parity !== null, ...parity };
    models[role] = { digest, output: model.output, ...chosen, probabilities, parity: checked };
    const from = chosen ? ` (tensor "${chosen.tensor}")` : "";
    const subject = role.length === 1 ? role.toUpperCase() : `The ${role}`;
    // Our own policies act as anyone would expect.
    if (probabilities && (chosen ?? !["logits", "gaussian"].includes(model.output)))
      lines.push(`${subject}'s ${standInAsText(model, part)}${from}.`);
    if (useNote(model, parity)) lines.push(`${subject} ${useNote(model, parity)}.`);
    if (isMoved(model, world))
      lines.push(`${subject} was made for ${printable(model.world!)}, whose arguments differ.`);
    if (parity !== undefined) lines.push(`${subject}'s parity ${parityAsText(parity)}.`);
  }
  const text = [...outcome.text, ...(lines.length > 0 ? ["", ...lines] : [])];
  return { ...outcome, remarks: { ...outcome.remarks, models: { ...written, ...models } }, text };
}
