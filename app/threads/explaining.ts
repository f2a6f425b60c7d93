/** Explaining as plain data in and out, so that any thread can do it. */
import type { Trajectory, Work } from "../../lib/contracts.ts";
import { replay } from "../../lib/rollout.ts";
import type { Criteria } from "../../search/criteria.ts";
import { History, outlineOf } from "../../search/diversity.ts";
import { explain, type ExplainOptions, type Explanations } from "../../search/explain.ts";
import { METHODS } from "../../search/methods.ts";

import { backendOf, type CommonOptions, watching } from "../commands/options.ts";
import { runJobs, spansOf } from "./pool.ts";
import * as subjects from "../load/subjects.ts";
import { chooseWorld, worldNamed } from "../load/worlds.ts";

/** A subject by its parts. Where there is no file, the world's own stands in. */
export interface SubjectFiles extends Pick<CommonOptions, "backend"> {
  readonly world: string;
  readonly policy?: subjects.ModelFile;
  readonly reward?: subjects.ModelFile;
  /** With no file: whether the true reward is wanted, even if the world's module brings another. */
  readonly trueReward: boolean;
}

/** The models that the options name, or else the shipped ones. */
export function subjectFiles(
  options: CommonOptions & { reward?: string; policy?: string },
): SubjectFiles {
  const [reward, policy] = [
    subjects.loadGivenReward(options.reward),
    subjects.loadGiven(options.policy),
  ];
  const world = chooseWorld(options.env, [reward, policy]);
  return {
    world: world.source,
    backend: options.backend,
    policy: policy ?? subjects.loadShipped(world, "policy"),
    trueReward: options.reward === "true",
    reward: options.reward === undefined ? subjects.loadShipped(world, "reward") : reward,
  };
}

/** The subject that the files make, the policy that plays its originals, and which reward it is. */
export function subjectOf(files: SubjectFiles) {
  const host = { world: worldNamed(files.world), backend: backendOf(files) };

  const player = subjects.usePolicy(files.policy, host);
  // A Q-network plays its best action. For importance and pruning, its values stand in for logits.
  const policy =
    files.policy?.model.output === "values"
      ? subjects.usePolicy(
          { ...files.policy, model: { ...files.policy.model, output: "logits" } },
          host,
        )
      : player;
  const brought = !files.reward && !files.trueReward && host.world.reward;
  const { reward, about } = brought
    ? { reward: brought, about: "the reward that the world's module exports" }
    : subjects.useReward(files.reward, host);
  return { world: host.world, subject: { ...host.world, policy, reward }, player, about };
}

/** `explain`'s options, with the method by name. */
export interface Search extends Omit<ExplainOptions, "method"> {
  readonly method: keyof typeof METHODS;
  readonly settings?: object;
  readonly weights: Criteria;
}

interface Share {
  readonly files: SubjectFiles;
  readonly search: Search;
  readonly episodes: readonly { start: unknown; actions: number[] }[];
}

/** The job of explaining some episodes. */
export function explainShare({ files, search, episodes }: Share): Work<Explanations<unknown>> {
  const { subject } = subjectOf(files);
  const trajectories = episodes.map(({ start, actions }) =>
    replay(subject.environment, start, actions),
  );
  return explain(subject, trajectories, {
    ...search,
    method: METHODS[search.method](search.settings),
    trace: watching.trace,
  });
}

/** Fewer would not repay a thread's start. */
const LEAST_EPISODES = 20;

/** Explains the episodes: on several threads if diversity has no weight, since it alone links them. */
export async function explainAll(
  files: SubjectFiles,
  all: readonly Trajectory<unknown>[],
  search: Search,
  threads: number,
): Promise<Explanations<unknown>> {
  const spans = spansOf(all.length, LEAST_EPISODES, search.weights.diversity === 0 ? threads : 1);
  const shares = spans.map(({ first, count }) => ({
    files,
    search: { ...search, firstEpisode: first },
    episodes: all.slice(first, first + count).map((episode) => ({
      start: episode[0].state,
      actions: episode.map(({ action }) => action),
    })),
  }));
  const parts = await runJobs([import.meta.url, explainShare], shares, {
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
  return { explanations, noneFound: parts.flatMap((part) => part.noneFound) };
}
