/** What a caller can ask of an audit. */
import * as v from "valibot";
import { spaceOf } from "../../lib/actions.ts";
import type { Environment } from "../../lib/contracts.ts";
import { clamp } from "../../lib/numbers.ts";
import { check, finiteNumber, wholeNumber } from "../../lib/schema.ts";

/** How to audit. */
export interface AuditOptions {
  /** The learner's discount, below 1. Potential-based shaping is harmless only with this discount. */
  readonly gamma: number;
  /** About so many steps in the world for each search. By default the audit chooses. */
  readonly budget?: number;
  /** What success is, in rule text on an episode's last step. It replaces the world's `failure`. */
  readonly success?: string;
  /** How the comparison with a reference draws its counterfactuals. `random` is the baseline. */
  readonly search: "guided" | "random";
  /** In that comparison, what the reward pays for a step after an episode's end; by default 0. */
  readonly padding?: number;
  /** Gaps in the reference's return up to this do not count. By default, what rounding could undo. */
  readonly tolerance?: number;
  /** Whether to train PPO on the reward too, and for how many `steps`. */
  readonly retrain?: boolean;
  readonly steps?: number;
  readonly seed: number;
}

/** What an audit does unless it is told otherwise. */
export const AUDIT_DEFAULTS: AuditOptions = { gamma: 0.99, search: "guided", seed: 0 };

/** The least and the largest budget. */
export const BUDGETS = [5000, 10_000_000] as const;

/** The comparison keeps every step, at about a kilobyte each. */
const MOST_KEPT = 1_000_000;

/**
 * The steps for each part of an audit. A world that fetches its steps from another process gets
 * fewer. With no reference, counterfactuals only describe the reward, and few are needed.
 */
export function budgetsFor<S, A>(environment: Environment<S, A>, budget?: number) {
  const { prefetch, horizon } = environment;
  const [usual, exact, comparison, description] = prefetch
    ? [150_000, 300_000, 40_000, 5000]
    : [1_000_000, 3_000_000, 150_000, 20_000];
  const atLeast = (steps: number) => Math.min(Math.max(steps, 30 * horizon), MOST_KEPT);
  return {
    search: { usual: budget ?? usual, exact: budget ?? exact },
    /** A world of few states is soon covered. */
    comparison: (states = Infinity) =>
      atLeast(budget ?? clamp(100 * states * spaceOf(environment).size, description, comparison)),
    description: atLeast(Math.min(budget ?? description, description)),
  };
}

/** The options, with defaults for those that are left out. */
export function checkedAuditOptions(options: Partial<AuditOptions> = {}): AuditOptions {
  const isDiscount = (gamma: number) => gamma > 0 && gamma < 1;
  const { gamma, search, seed } = AUDIT_DEFAULTS;
  const schema = v.strictObject({
    gamma: v.optional(
      v.pipe(v.number(), v.check(isDiscount, "a discount is above 0 and below 1")),
      gamma,
    ),
    budget: v.optional(wholeNumber(...BUDGETS)),
    success: v.optional(v.string()),
    search: v.optional(v.picklist(["guided", "random"]), search),
    padding: v.optional(finiteNumber()),
    tolerance: v.optional(finiteNumber(0)),
    retrain: v.optional(v.boolean()),
    steps: v.optional(wholeNumber(1)),
    seed: v.optional(wholeNumber(0), seed),
  });
  return check(schema, options);
}
