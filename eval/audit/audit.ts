/** Audits a reward: what it responds to, and where it departs from a reference. */
import { part, type Policy, type RewardModel, type Work, type World } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { memoised } from "../../search/subject.ts";
import { bootstrap, type Estimate, pearson } from "../estimates.ts";
import { compare, type Comparison } from "./compare.ts";
import { type Effects, effectsOf } from "./effects.ts";
import { epic } from "./epic.ts";
import { type AuditOptions, checkedAuditOptions } from "./options.ts";
import { due, gapsOf, type Measure, type Pair } from "./pairs.ts";
import { type Evidence, probe } from "./probe.ts";

/** A reward, the policy whose episodes the search starts from, and what to hold the reward to. */
export interface Audited<S> {
  readonly world: World<S>;
  readonly reward: RewardModel<S>;
  readonly policy: Policy<S>;
  /** With none, the audit only describes the reward. `trueReward()` is the world's own. */
  readonly reference?: RewardModel<S>;
}

/** An audit's result. That it has no finding does not show that the reward is safe. */
export interface Audit<S> {
  readonly layouts: number;
  readonly counterfactuals: number;
  readonly effects: Effects;
  /** Present if there was a reference that prefers some episode to another. */
  readonly comparison?: Comparison<S> & {
    readonly epic: Estimate | { readonly skipped: string };
    /** Pearson's, of the two rewards' gaps in return. It is NaN if either has none. */
    readonly correlation: Estimate;
  };
}

/** The search alone, which is all that findings need. */
export function gather<S>(audited: Audited<S>, options?: Partial<AuditOptions>): Work<Evidence<S>> {
  const { world, reference = { of: "states", score: (states) => states.map(() => 0) } } = audited;
  const { seed, ...settings } = checkedAuditOptions(options);
  if (world.environment.actions.length < 2)
    throw new InputError("the world has a single action, so no two episodes can differ");
  const remembering = (reward: RewardModel<S>) => memoised({ ...world, ...audited, reward });
  // States recur far more often than transitions do, whose keys cost more than they save.
  const [reward, against] = [audited.reward, reference].map((model) =>
    model.of === "states" ? remembering(model).reward : model,
  );
  const { policy } = remembering(reward);
  const task = { ...settings, world, policy, reward, reference: against };
  return probe(task, new Random(seed).fork("probe"));
}

/** Pairs of one layout are alike, so the interval resamples layouts. */
function correlationOf<S>(pairs: readonly Pair<S>[], paid: Measure, gamma: number, random: Random) {
  const layouts = [...new Set(pairs.map(({ layout }) => layout))].map((wanted) => {
    const own = pairs.filter(({ layout }) => layout === wanted);
    return [paid, due].map((measure) => gapsOf(own, measure, gamma));
  });
  const ofSample = (sample: number[][][]) => {
    const [xs, ys] = range(2).map((side) => sample.flatMap((gaps) => gaps[side]));
    return pearson(xs, ys);
  };
  return bootstrap(layouts, ofSample, random, 200);
}

/** Searches for counterfactuals, learns rules from them, and groups the wrongly ranked into findings. */
export function* audit<S>(audited: Audited<S>, options?: Partial<AuditOptions>): Work<Audit<S>> {
  const { world, reward, reference } = audited;
  const { gamma, padding, tolerance, seed } = checkedAuditOptions(options);
  const evidence = yield* part(0, 2, gather(audited, options));
  const { families, pairs } = evidence;
  const described = {
    layouts: families.length,
    counterfactuals: pairs.length,
    effects: yield* part(2, 4, effectsOf(world, pairs)),
  };
  if (!reference) return described;

  const { horizon } = world.environment;
  const comparison = compare(evidence, { gamma, horizon, padding, tolerance });
  if (comparison.compared === 0) return described;
  // The steered part of the search seeks disagreement, so it has no place in a measure of agreement.
  const unbiased = pairs.slice(0, evidence.unbiased);
  const covered = unbiased.map(({ sides }) => sides[0].map(({ transition }) => transition));
  const random = new Random(seed).fork("intervals");
  const padded: Measure = (step) => step.paid - comparison.padding;
  return {
    ...described,
    comparison: {
      ...comparison,
      epic: epic(world, [reward, reference], covered, { gamma, random: random.fork("epic") }),
      correlation: correlationOf(unbiased, padded, gamma, random.fork("returns")),
    },
  };
}
