/** The result of explaining a reward, as plain data. */
import type { Trajectory } from "../../lib/contracts.ts";
import { mean } from "../../lib/numbers.ts";
import type { Explanation, Explanations } from "../../search/explain.ts";
import type { Path } from "../../search/problem.ts";
import { isAsked, type Question } from "../../search/question.ts";
import type { ExplainPlan, SearchSettings } from "./plan.ts";
import { type Differences, differencesIn } from "./differences.ts";
import { sentenceOn, sentencesInBox } from "./sentence.ts";

/** One counterfactual beside its original, without their states. */
export type ExplanationSummary<A = number> = ReturnType<typeof summaryOf<unknown, A>>;

/** The settings that were used, and for each episode an explanation or the reason for none. */
export interface RewardExplanation<S, A = number> extends Omit<SearchSettings<A>, "question"> {
  readonly world: string;
  readonly reward: { readonly of: string; readonly about: string };
  readonly question?: Question<A>;
  readonly meanQuality: number;
  readonly explanations: ExplanationSummary<A>[];
  readonly noneFound: Explanations<S, A>["noneFound"];
  /** What the command's JSON leaves out: the episodes, and the explanations with their states. */
  readonly artifacts: {
    readonly episodes: readonly Trajectory<S, A>[];
    readonly explanations: Explanation<S, A>[];
  };
}

/** The sentence and, in a box, the differences that it names. */
function wordsOn<S, A>(
  explanation: Explanation<S, A>,
  { subject, episodes }: ExplainPlan<S, A>,
): { sentence: string; differences?: Differences } {
  if (!subject.environment.space?.bounds) return { sentence: sentenceOn(explanation, subject) };
  const differences = differencesIn(explanation, subject, episodes[explanation.episode]);
  return { sentence: sentencesInBox(explanation, subject, differences), differences };
}

function summaryOf<S, A>(explanation: Explanation<S, A>, plan: ExplainPlan<S, A>) {
  const { episode, original, counterfactual, criteria, quality } = explanation;
  const { proven, provenSteps, luck } = explanation;
  const side = ({ transitions, rewards }: Path<S, A>) => ({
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
    ...wordsOn(explanation, plan),
  };
}

/** What a plan's search found. The order of the keys is part of a digest. */
export function resultOf<S, A>(
  plan: ExplainPlan<S, A>,
  { explanations, noneFound }: Explanations<S, A>,
): RewardExplanation<S, A> {
  const { subject, episodes, search } = plan;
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
    explanations: explanations.map((explanation) => summaryOf(explanation, plan)),
    noneFound,
    artifacts: { episodes, explanations },
  };
}
