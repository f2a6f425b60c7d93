/** Explains a reward with counterfactual trajectories. */
import { part, type Work } from "../../lib/contracts.ts";
import { explain, type ExplainOptions, type Explanations } from "../../search/explain.ts";
import { type Method, METHODS } from "../../search/methods.ts";
import { type ExplainedReward, type ExplainPlan, type ExplainRewardOptions } from "./plan.ts";
import { EPISODES, planExplanations } from "./plan.ts";
import { resultOf, type RewardExplanation } from "./result.ts";

/** The search of a plan's episodes. */
export function searchEpisodes<S, A>(
  { subject, episodes, search }: ExplainPlan<S, A>,
  more: Pick<ExplainOptions<A>, "trace" | "firstEpisode">,
): Work<Explanations<S, A>> {
  // The plan has refused exact search unless actions are discrete.
  const method = METHODS[search.method](search.settings) as Method<A>;
  return explain(subject, episodes, { ...search, ...more, method });
}

/** What `whyrl explain` does. */
export function* explainReward<S, A = number>(
  explained: ExplainedReward<S, A>,
  options: ExplainRewardOptions<A> = {},
): Work<RewardExplanation<S, A>> {
  // For progress: calibration costs about as much as searching so many episodes.
  const { space, branchesByReplay } = explained.world.environment;
  const calibration = options.bounds ? 0 : space || branchesByReplay ? 2 : 100;
  const ratio = calibration / (explained.episodes?.length || options.count || EPISODES.usual);
  const plan = yield* part(0, 1 + 1 / ratio, planExplanations(explained, options));
  const found = yield* part(ratio, 1 + ratio, searchEpisodes(plan, { trace: options.trace }));
  return resultOf(plan, found);
}
