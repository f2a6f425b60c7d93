/** The result of explaining a reward, as plain data. */
import type { Trajectory, World } from "../../lib/contracts.ts";
import { mean } from "../../lib/numbers.ts";
import type { Explanation, Explanations } from "../../search/explain.ts";
import type { Path } from "../../search/problem.ts";
import { isAsked, type Question } from "../../search/question.ts";
import type { ExplainPlan, SearchSettings } from "./plan.ts";
import { sentenceOn } from "./sentence.ts";

/** One counterfactual beside its original, without their states. */
export type ExplanationSummary = ReturnType<typeof summaryOf>;

/** The settings that were used, and for each episode an explanation or the reason for none. */
export interface RewardExplanation<S> extends Omit<SearchSettings, "question"> {
  readonly world: string;
  readonly reward: { readonly of: string; readonly about: string };
  readonly question?: Question;
  readonly meanQuality: number;
  readonly explanations: ExplanationSummary[];
  readonly noneFound: Explanations<S>["noneFound"];
  /** What the command's JSON leaves out: the episodes, and the explanations with their states. */
  readonly artifacts: {
    readonly episodes: readonly Trajectory<S>[];
    readonly explanations: Explanation<S>[];
  };
}

function summaryOf<S>(explanation: Explanation<S>, world: World<S>) {
  const { episode, original, counterfactual, criteria, quality } = explanation;
  const { proven, provenSteps, luck } = explanation;
  const side = ({ transitions, rewards }: Path<S>) => ({
    actions: transitions.map(({ action }) => action),
    rewards,
    meanReward: mean(rewards),
  });
  return {
    episode,
    start: original.start,
    steps: original.steps,
    original: side(original),
    counterfactual: side(counterfactual),
    criteria,
    quality,
    proven,
    provenSteps,
    luck,
    sentence: sentenceOn(explanation, world),
  };
}

/** What a plan's search found. The order of the keys is part of a digest. */
export function resultOf<S>(
  { subject, episodes, search }: ExplainPlan<S>,
  { explanations, noneFound }: Explanations<S>,
): RewardExplanation<S> {
  const { method, settings, seed, maxSteps, question, weights, bounds } = search;
  return {
    world: subject.name,
    reward: { of: subject.reward.of, about: subject.reward.about ?? "the given reward" },
    method,
    settings,
    seed,
    maxSteps,
    question: isAsked(question) ? question : undefined,
    weights,
    bounds,
    meanQuality: mean(explanations.map(({ quality }) => quality)),
    explanations: explanations.map((explanation) => summaryOf(explanation, subject)),
    noneFound,
    artifacts: { episodes, explanations },
  };
}
