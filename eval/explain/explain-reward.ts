/** Explains a reward with counterfactual trajectories. */
import { part, type Work } from "../../lib/contracts.ts";
import { explain, type ExplainOptions, type Explanations } from "../../search/explain.ts";
import { METHODS } from "../../search/methods.ts";
import { type ExplainedReward, type ExplainPlan, type ExplainRewardOptions } from "./plan.ts";
import { planExplanations } from "./plan.ts";
import { resultOf, type RewardExplanation } from "./result.ts";

/** The search of a plan's episodes. */
export function searchEpisodes<S>(
  { subject, episodes, search }: ExplainPlan<S>,
  more: Pick<ExplainOptions, "trace" | "firstEpisode">,
): Work<Explanations<S>> {
  const method = METHODS[search.method](search.settings);
  return explain(subject, episodes, { ...search, ...more, method });
}

/** What `whyrl explain` does. */
export function* explainReward<S>(
  explained: ExplainedReward<S>,
  options: ExplainRewardOptions = {},
): Work<RewardExplanation<S>> {
  const plan = yield* part(0, 2, planExplanations(explained, options));
  const found = yield* part(1, 2, searchEpisodes(plan, { trace: options.trace }));
  return resultOf(plan, found);
}
