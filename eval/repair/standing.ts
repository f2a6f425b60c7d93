/** What a reward teaches, before a patch or after it. */
import type { Audit } from "../audit/audit.ts";
import type { Fresh } from "./fresh-policy.ts";

/** An audit's conclusion, and a fresh policy's figures. */
export interface Standing<S, A> extends Pick<
  Audit<S, A>,
  "verdict" | "harm" | "summary" | "exploit"
> {
  /** What the exploit does, if the reward is hackable. */
  readonly cause?: string;
  readonly fresh?: Fresh;
  /** With comparisons: what the best-paid behaviour and the fresh policy do, in one episode each. */
  readonly examples?: { readonly bestPaid: string; readonly fresh?: string };
}

/** A repair's outcome, by the verdict on the patched reward. */
export const OUTCOMES = {
  "no-hack-found": "repaired",
  hackable: "not-repaired",
  undecided: "undecided",
} as const;

export function standingOf<S, A>(found: Audit<S, A>, fresh?: Fresh): Standing<S, A> {
  const { verdict, harm, summary, exploit, findings } = found;
  const cause = findings.find(({ description }) => description)?.description;
  return { verdict, harm, summary, cause, exploit, fresh };
}
