/** What a caller can ask of an audit. */
import * as v from "valibot";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";

/** How to audit. */
export interface AuditOptions {
  /** The discount of returns, below 1. Shaping goes unremarked only if it has this discount too. */
  readonly gamma: number;
  /** The steps to take in the world, in all. */
  readonly budget: number;
  /** `random` is the baseline: the first paper's Random, after which the policy plays on. */
  readonly search: "guided" | "random";
  /** What the reward pays for a step after an episode's end. By default 0, as for a learner. */
  readonly padding?: number;
  /** Gaps in the reference's return up to this do not count. By default, a thousandth of a usual one. */
  readonly tolerance?: number;
  readonly seed: number;
}

/** What an audit does unless it is told otherwise. */
export const AUDIT_DEFAULTS: AuditOptions = {
  gamma: 0.99,
  budget: 150_000,
  search: "guided",
  seed: 0,
};

/** The least and the largest budget. Every step is kept, at under a kilobyte. */
export const BUDGETS = [5000, 1_000_000] as const;

/** The options, with defaults for those that are left out. */
export function checkedAuditOptions(options: Partial<AuditOptions> = {}): AuditOptions {
  const isDiscount = (gamma: number) => gamma > 0 && gamma < 1;
  const { gamma, budget, search, seed } = AUDIT_DEFAULTS;
  const schema = v.strictObject({
    gamma: v.optional(
      v.pipe(v.number(), v.check(isDiscount, "a discount is above 0 and below 1")),
      gamma,
    ),
    budget: v.optional(wholeNumber(...BUDGETS), budget),
    search: v.optional(v.picklist(["guided", "random"]), search),
    padding: v.optional(finiteNumber()),
    tolerance: v.optional(finiteNumber(0)),
    seed: v.optional(wholeNumber(0), seed),
  });
  return check(schema, options);
}
