/** Distils a policy into rules that can play, and then scores them on new episodes. */
import { spaceOf } from "../../lib/actions.ts";
import { part, type Policy, type Work } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { greedy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { checkedStages } from "../summary/dimensions.ts";
import { checkedSubject, summarisePolicy, vocabularyOf } from "../summary/policy.ts";
import type { PolicySummary, PolicySummaryOptions, SummarisedPolicy } from "../summary/policy.ts";
import { dagger, type Distillation } from "./dagger.ts";
import type { Learning } from "./refit.ts";
import { noticesOf } from "./sentences.ts";

/** How to distil. `count` and `repeats` concern only the episodes on which the rules are scored. */
export interface DistillOptions
  extends Learning, Pick<PolicySummaryOptions, "seed" | "ranges" | "count" | "repeats"> {}

/** A summary of distilled rules, and how they were chosen. */
export interface DistilledPolicy extends PolicySummary {
  readonly distillation: Distillation;
}

/** A summary's options that have no place in distilling, where play chooses the rules' size and weights. */
export const NOT_DISTILLING = ["rules", "lambda0", "lambda1", "complexity", "balanced", "sweep"];

/** The policy as it played beside its distilled rules. */
export const playerOf = <S, A>(
  policy: Policy<S, A>,
  { policyPlays }: Pick<Distillation, "policyPlays">,
): Policy<S, A> => (policyPlays === "greedy" ? greedy(policy) : policy);

/** What `whyrl rules --distill` does. */
export function* distillPolicy<S, A = number>(
  subject: SummarisedPolicy<S, A>,
  options: DistillOptions = {},
): Work<DistilledPolicy> {
  const stray = Object.entries(options).find(
    ([name, value]) => NOT_DISTILLING.includes(name) && value !== undefined,
  );
  if (stray)
    throw new InputError(
      `"${stray[0]}" has no place in distilling, which chooses rules by their play`,
    );
  const { count, repeats, ranges, form, thresholds, maxRules, maxConditions, budget } = options;
  const { world, policy, seed } = checkedSubject(subject, options);
  const isReal = spaceOf(world.environment).kind === "box";
  const stages = checkedStages(vocabularyOf(world), isReal, {
    ranges,
    stages: options.stages ?? world.stages,
  });

  const random = new Random(seed).fork("distill");
  const search = { random, stages, ranges, form, thresholds, maxRules, maxConditions, budget };
  const { rules, distillation } = yield* part(0, 2, dagger(world, policy, search));
  const played = { world, policy: playerOf(policy, distillation) };
  const scoring = summarisePolicy(played, { seed, count, repeats, rules: () => rules });
  const summary = yield* part(1, 2, scoring);
  return { ...summary, distillation, notices: [...noticesOf(distillation), ...summary.notices] };
}
