/** What a command adds to its outcome when the reward was patched. */
import { type Patch, printPatchLine } from "../../eval/repair/patch.ts";
import { listed } from "../../lib/words.ts";
import type { CommandOutcome } from "../runs/output.ts";
import { indented } from "./words.ts";

/** The outcome, with the patch's lines in its result and at the end of its text. */
export function withPatch(outcome: CommandOutcome, patch: Patch | undefined): CommandOutcome {
  if (!patch) return outcome;
  const lines = patch.map(printPatchLine);
  const note =
    lines.length > 0
      ? ["The reward was patched:", ...indented(lines)]
      : ["The patch is empty, so the reward is as it was."];
  return {
    ...outcome,
    result: { ...outcome.result, patchedBy: lines },
    text: [...outcome.text, "", ...note],
  };
}

/** Which reward `train ppo --patch` took. `isUsual` if it would take the same with no patch. */
export const trainedOnAsText = ({ about = "the given reward" }, isUsual: boolean): string =>
  `Trained on: ${about}.${isUsual ? "" : " That is the reward that audit and repair take; --reward true names what the steps pay."}`;

/** A reward for a report's opening, which must say if it is learned (it has a `file`) or patched. */
export function aboutTrainedOn({ about = "the given reward" }, file?: object, patch: Patch = []) {
  const lines = patch.map((line) => `\`${printPatchLine(line)}\``);
  return `${file ? `a learned reward (${about})` : about}${lines.length > 0 ? `, patched by ${listed(lines)}` : ""}`;
}
