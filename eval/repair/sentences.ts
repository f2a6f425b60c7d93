/** A repair's conclusion in words. */
import { counted } from "../../lib/words.ts";
import type { Patch } from "./patch.ts";

/** How a repair ended. */
export type RepairOutcome = "sound" | "repaired" | "not-repaired" | "undecided";

interface Concluded {
  readonly outcome: RepairOutcome;
  readonly patch: Patch;
  readonly before: { readonly summary: string };
  readonly after?: object;
  readonly learned?: boolean;
}

const NOT_LEARNED =
  " But a short run of PPO on the patched reward did not learn the task. Train for longer, or add potential-based shaping that leads to the goal.";

/** The outcome, and what it rests on. */
export function repairSentence({ outcome, patch, before, after, learned }: Concluded): string {
  const lines = `a patch of ${counted(patch.length, "line")}`;
  if (outcome === "sound")
    return `Nothing to repair: the audit found no hack, so the patch is ${patch.length > 0 ? "as it was" : "empty"}.`;
  if (outcome === "repaired")
    return `Repaired: with ${lines}, a new audit finds no hack.${learned ? "" : NOT_LEARNED}`;
  if (!after) {
    return outcome === "undecided"
      ? `Nothing could be repaired. ${before.summary}`
      : "Not repaired: no patch of up to three lines makes the intended behaviour the best paid.";
  }
  return outcome === "undecided"
    ? `The repair may not hold: with ${lines}, a new audit is undecided.`
    : `The repair did not hold: with ${lines}, the reward is still hackable.`;
}
