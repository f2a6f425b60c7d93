/** `whyrl explain`: counterfactual trajectories for a reward. */
import type { ExplainRewardOptions } from "../../eval/explain/plan.ts";
import { blame } from "../../lib/errors.ts";
import { checkedBounds } from "../../search/explain.ts";
import { METHODS } from "../../search/methods.ts";
import type { Question } from "../../search/question.ts";
import { patchFiles } from "../export/files.ts";
import { readEpisodes, writeEpisodes } from "../load/episodes.ts";
import { explainOnThreads } from "../threads/explaining.ts";
import { explanationsAsText } from "../text/explanation.ts";
import { readJson } from "../load/files.ts";
import { withPatch } from "../text/patch.ts";
import { withModels } from "../text/model-notes.ts";
import type { Command, CommonOptions } from "../usage/options.ts";
import { claimFolder, deliver, reportFiles } from "../runs/output.ts";
import { weightsFrom } from "./weights.ts";
import { subjectFiles, subjectOf } from "../load/models.ts";
import type { Run } from "../run.ts";

/** The command's options. */
export interface ExplainCommand extends CommonOptions, Question<string> {
  readonly reward?: string;
  readonly patch?: string;
  readonly policy?: string;
  readonly episodes?: string;
  readonly count: number;
  readonly method: keyof typeof METHODS;
  readonly settings?: object;
  readonly maxSteps: number;
  readonly weights?: string | object;
  readonly bounds?: string;
}

/** The command's options, as `explainReward` takes them. */
export function explainOptions(run: Run, options: ExplainCommand) {
  const { count, method, settings, maxSteps, seed } = options;
  const { whyNot, at, only, leastDifference, forbid } = options;
  blame("--settings", () => METHODS[method](settings));
  const question = { whyNot, at, only, leastDifference, forbid };
  const weights = weightsFrom(run, options.weights);
  const bounds =
    options.bounds === undefined ? undefined : readJson(run, options.bounds, checkedBounds);
  return {
    count,
    method,
    settings,
    maxSteps,
    seed,
    question,
    weights,
    bounds,
  } satisfies ExplainRewardOptions;
}

export async function runExplain(options: ExplainCommand, { run }: Command): Promise<void> {
  claimFolder(run, options);
  const settings = explainOptions(run, options);
  const models = subjectFiles(run, options);
  const subject = subjectOf(run, models);
  const { world } = subject;
  const episodes =
    options.episodes === undefined ? undefined : readEpisodes(run, options.episodes, world);
  const found = await explainOnThreads(
    run,
    models,
    { ...subject, episodes },
    settings,
    options.threads,
  );

  const { artifacts, ...result } = found;
  const { reward, policy } = models;
  const player = episodes ? "recorded" : (policy ?? world.policy) ? "policy" : "random";
  const text = explanationsAsText(found, world, player);
  const files = {
    ...(await reportFiles(run, options, { world, reward, policy }, async () =>
      (await import("../page/report/explain.ts")).explainReport(found, world, player),
    )),
    ...patchFiles(options, subject),
    "episodes.jsonl": writeEpisodes(artifacts.episodes, world),
    "bounds.json": `${JSON.stringify(result.bounds)}\n`,
  };
  const outcome = withPatch({ result, text, files }, subject.patch);
  deliver(run, options, withModels(outcome, { reward, policy }, "searched"));
}
