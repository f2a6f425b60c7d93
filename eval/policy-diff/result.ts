/** What `comparePolicies` returns. docs/policy-diff.md describes the figures. */
import type { Trajectory } from "../../lib/contracts.ts";
import type { Clause } from "../../rules/condition.ts";
import type { Estimate } from "../estimates.ts";
import type { Evaluation } from "../returns.ts";
import type { Quantity } from "./quantities.ts";

/** One way in which B differs from A, and where. */
export interface DifferenceRule {
  /** In rule text, and in words. */
  readonly text: string;
  readonly sentence: string;
  readonly conditions: Clause;
  /** What differs: the probability of the action `name`, or that dimension's mode or spread. */
  readonly quantity: Quantity["kind"];
  readonly name: string;
  /** Its mean under each policy, where the rule is right. */
  readonly a: number;
  readonly b: number;
  /** Held-out states in which the conditions hold and A leaves room for the change. */
  readonly support: number;
  /** The share of those in which B makes it. */
  readonly agreement: number;
  /** By how many steps B acts before A does the same, if A nearly always follows. */
  readonly lead?: number;
  /** How much more A earns with B's action wherever the rule applies, on so many starts. */
  readonly effect: Estimate & { readonly starts: number };
}

/** Two episodes from one start. */
export interface EpisodePair {
  readonly episode: number;
  /** The first step at which the actions differ, from 0, and each policy's action there. */
  readonly partsAt: number;
  readonly a: { readonly action: string; readonly return: number };
  readonly b: { readonly action: string; readonly return: number };
  /** The index of the rule that it was chosen to show. */
  readonly rule?: number;
}

/** Where two policies differ, and what each earns from the same starts. */
export interface PolicyDiff<S = unknown, A = number> {
  readonly world: string;
  readonly seed: number;
  readonly verdict: "different" | "no-difference-found";
  /** The verdict and the main figures, in sentences. */
  readonly conclusion: readonly string[];
  readonly a: Evaluation;
  readonly b: Evaluation;
  /** B's less A's, paired by start. There is no success rate unless the world says what success is. */
  readonly difference: { readonly meanReturn: Estimate; readonly successRate?: Estimate };
  /** How many starts were played and held out, and from how many the two episodes part. */
  readonly starts: { readonly played: number; readonly heldOut: number; readonly parted: number };
  /** How many states were reached; and how many differ by more than `threshold`, by less, and in the mode. */
  readonly states: {
    readonly reached: number;
    readonly differing: number;
    readonly slightlyDiffering: number;
    readonly inMode: number;
  };
  readonly threshold: number;
  readonly rules: readonly DifferenceRule[];
  /** The share of the held-out differences that the rules describe. NaN if there is none. */
  readonly coverage: number;
  readonly episodes: readonly EpisodePair[];
  readonly notices: readonly string[];
  /** What the command's JSON leaves out: each policy's side of `episodes`. */
  readonly artifacts: { readonly a: Trajectory<S, A>[]; readonly b: Trajectory<S, A>[] };
}
