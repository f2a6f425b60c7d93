/** What `whyrl explain` digests. The playground builds it too, so nothing here needs Node. */
import type { World } from "../lib/contracts.ts";
import { mean } from "../lib/numbers.ts";
import { Random } from "../lib/random.ts";
import type { Explanation, Explanations } from "../search/explain.ts";
import type { Path } from "../search/problem.ts";
import { isAsked, type Question } from "../search/question.ts";
import type { Search } from "./threads/explaining.ts";
import { sentenceOn } from "./text/explanation.ts";

/** A few new episodes would be a narrow base for the bounds, so calibration plays this many. */
export const CALIBRATION_EPISODES = 20;

/** The stream from which new episodes are played. */
export const originalsStream = (seed: number): Random => new Random(seed).fork("originals");

/** An explanation as `result.json` has it. */
export function explanationAsJson<S>(explanation: Explanation<S>, world: World<S>): object {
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

/** The result of explaining. The order of its keys is part of its digest. */
export function explainResult<S>(
  { explanations, noneFound }: Explanations<S>,
  world: World<S>,
  reward: { readonly of: string; readonly about: string },
  {
    method,
    settings = {},
    seed,
    maxSteps,
    question = {},
    weights,
    bounds,
  }: Omit<Search, "question"> & { readonly question?: Question },
): object {
  return {
    world: world.name,
    reward,
    method,
    settings,
    seed,
    maxSteps,
    question: isAsked(question) ? question : undefined,
    weights,
    bounds,
    meanQuality: mean(explanations.map(({ quality }) => quality)),
    explanations: explanations.map((explanation) => explanationAsJson(explanation, world)),
    noneFound,
  };
}
