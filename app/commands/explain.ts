/** `whyrl explain`: counterfactual trajectories for a reward. */
import { Option } from "commander";
import { EPISODES, type ExplainRewardOptions } from "../../eval/explain/plan.ts";
import { blame } from "../../lib/errors.ts";
import { checkedBounds, DEFAULT_MAX_STEPS } from "../../search/explain.ts";
import { METHODS } from "../../search/methods.ts";
import type { Question } from "../../search/question.ts";
import { patchFiles } from "../export/files.ts";
import { readEpisodes, writeEpisodes } from "../load/episodes.ts";
import { explainOnThreads } from "../threads/explaining.ts";
import { explanationsAsText } from "../text/explanation.ts";
import { readJson } from "../load/files.ts";
import { withPatch } from "../text/patch.ts";
import { withModels } from "../text/model-notes.ts";
import {
  assignments,
  type Command,
  commandWithOptions,
  type CommonOptions,
  FileOption,
  list,
  patchOption,
  real,
  whole,
} from "./options.ts";
import { claimFolder, deliver, reportFiles } from "../runs/output.ts";
import { weightsFrom, weightsOption } from "./weights.ts";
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

export function addExplain(program: Command): void {
  const steps = (text: string) => (text === "none" ? Infinity : whole(1)(text));
  commandWithOptions(program, "explain", "explain a reward with counterfactual trajectories")
    .fileOption(
      "--reward <file>",
      "a model, info:KEY, py:MODULE:NAME, or `true` for the world's own (default: the shipped one)",
    )
    .addOption(patchOption())
    .fileOption("--policy <file>", "the policy trained on it (default: the shipped one)")
    .addOption(new FileOption("--episodes <file>", "the episodes to explain").conflicts("count"))
    .option(
      "--count <n>",
      "or how many episodes to play and explain",
      whole(1, EPISODES.most),
      EPISODES.usual,
    )
    .addOption(
      new Option("--method <name>", "how to search").choices(Object.keys(METHODS)).default("mcto"),
    )
    .option("--settings <list>", "the method's own, such as iterations=20", assignments)
    .option("--max-steps <n>", "the longest counterfactual, or `none`", steps, DEFAULT_MAX_STEPS)
    .addOption(weightsOption())
    .fileOption("--bounds <file>", "the criteria's ranges (default: calibrated)")
    .optionsGroup("Questions:")
    .option(
      "--why-not <action>",
      "start with this action: a name, an index, or a list such as 0.5,-1",
    )
    .option("--at <step>", "start at this step, from 0", whole(0))
    .addOption(
      new Option("--only <kind>", "by the reward that is explained").choices(["better", "worse"]),
    )
    .option("--least-difference <x>", "the least gap between the mean rewards", real(0))
    .option("--forbid <actions>", "never take these, such as up,down", list)
    .action(runExplain);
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

async function runExplain(options: ExplainCommand, { run }: Command): Promise<void> {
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
