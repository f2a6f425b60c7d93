/** `explainReward`, spread over threads. */
import { explainReward, searchEpisodes } from "../../eval/explain/explain-reward.ts";
import { type ExplainedReward, type ExplainRewardOptions } from "../../eval/explain/plan.ts";
import { planExplanations, type SearchSettings, subjectFor } from "../../eval/explain/plan.ts";
import { resultOf, type RewardExplanation } from "../../eval/explain/result.ts";
import type { Action, Work } from "../../lib/contracts.ts";
import { replay } from "../../lib/rollout.ts";
import { History, outlineOf } from "../../search/diversity.ts";
import type { Explanations } from "../../search/explain.ts";
import { runJobs, spansOf } from "./pool.ts";
import { withProgress } from "../text/progress.ts";
import { type SubjectFiles, subjectOf } from "../load/models.ts";
import type { Run } from "../run.ts";

interface Share {
  readonly files: SubjectFiles;
  readonly search: SearchSettings<Action>;
  readonly firstEpisode: number;
  readonly episodes: readonly { start: unknown; actions: Action[] }[];
}

/** A thread's job: to explain some of the episodes. */
export function explainShare(
  run: Run,
  { files, search, firstEpisode, ...share }: Share,
): Work<Explanations<unknown, Action>> {
  const subject = subjectFor(subjectOf(run, files));
  const episodes = share.episodes.map(({ start, actions }) =>
    replay(subject.environment, start, actions),
  );
  return searchEpisodes({ subject, episodes, search }, { firstEpisode });
}

/** Fewer would not repay a thread's start. */
const LEAST_EPISODES = 20;

/** `explainReward`. Only diversity links the episodes, so if it has no weight they go to several threads. */
export async function explainOnThreads(
  run: Run,
  files: SubjectFiles,
  explained: ExplainedReward<unknown, Action>,
  options: ExplainRewardOptions<Action> & { readonly count: number },
  threads: number,
): Promise<RewardExplanation<unknown, Action>> {
  const count = explained.episodes?.length ?? options.count;
  const spans = spansOf(count, LEAST_EPISODES, options.weights?.diversity === 0 ? threads : 1);
  if (spans.length === 1)
    return withProgress("explaining", explainReward(explained, { ...options, trace: run.trace }));

  const plan = await withProgress("calibrating", planExplanations(explained, options));
  const shares = spans.map(({ first, count }) => ({
    files,
    search: plan.search,
    firstEpisode: first,
    episodes: plan.episodes.slice(first, first + count).map((episode) => ({
      start: episode[0].state,
      actions: episode.map(({ action }) => action),
    })),
  }));
  const parts = await runJobs(run, [import.meta.url, explainShare], shares, {
    label: "explaining",
    threads,
  });
  // A thread knew only its own share, so diversity is measured again, against all that came before.
  const history = new History();
  const explanations = parts
    .flatMap((part) => part.explanations)
    .map((explanation) => {
      const diversity = history.diversity(outlineOf(explanation));
      history.add(outlineOf(explanation));
      return { ...explanation, criteria: { ...explanation.criteria, diversity } };
    });
  return resultOf(plan, { explanations, noneFound: parts.flatMap((part) => part.noneFound) });
}
