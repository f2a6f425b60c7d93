/** `whyrl explain`: counterfactual trajectories for a reward. */
import { type Command, Option } from "commander";
import { blame } from "../../lib/errors.ts";
import { calibrate } from "../../search/calibrate.ts";
import { checkedBounds, DEFAULT_MAX_STEPS } from "../../search/explain.ts";
import { METHODS } from "../../search/methods.ts";
import { checkedQuestion, type Question } from "../../search/question.ts";
import { playEpisodes, readEpisodes, writeEpisodes } from "../load/episodes.ts";
import { explainAll, subjectFiles, subjectOf } from "../threads/explaining.ts";
import { CALIBRATION_EPISODES, explainResult, originalsStream } from "../explanation-result.ts";
import { explanationsAsText } from "../text/explanation.ts";
import { readJson } from "../load/files.ts";
import { randomPlayNote, withModels } from "../load/model-notes.ts";
import {
  assignments,
  commandWithOptions,
  type CommonOptions,
  list,
  real,
  whole,
} from "./options.ts";
import { claimFolder, deliver, reportFiles } from "../runs/output.ts";
import { withProgress } from "../text/progress.ts";
import { weightsFrom, weightsOption } from "../load/weights.ts";

interface Options extends CommonOptions, Question<string> {
  readonly reward?: string;
  readonly policy?: string;
  readonly episodes?: string;
  readonly count: number;
  readonly method: keyof typeof METHODS;
  readonly settings?: object;
  readonly maxSteps: number;
  readonly weights?: string | object;
  readonly bounds?: string;
}

/** The command's options. */
export type ExplainCommand = Options;

export function addExplain(program: Command): void {
  const steps = (text: string) => (text === "none" ? Infinity : whole(1)(text));
  commandWithOptions(program, "explain", "explain a reward with counterfactual trajectories")
    .option("--reward <file>", "a model, or `true` for the world's own (default: the shipped one)")
    .option("--policy <file>", "the policy trained on it (default: the shipped one)")
    .addOption(new Option("--episodes <file>", "the episodes to explain").conflicts("count"))
    .option("--count <n>", "or so many new episodes of the policy", whole(1, 100_000), 3)
    .addOption(
      new Option("--method <name>", "how to search").choices(Object.keys(METHODS)).default("mcto"),
    )
    .option("--settings <list>", "the method's own, such as iterations=20", assignments)
    .option("--max-steps <n>", "the longest counterfactual, or `none`", steps, DEFAULT_MAX_STEPS)
    .addOption(weightsOption())
    .option("--bounds <file>", "the criteria's ranges (default: calibrated)")
    .optionsGroup("Questions:")
    .option("--why-not <action>", "start with this action, by name or index")
    .option("--at <step>", "start at this step, from 0", whole(0))
    .addOption(
      new Option("--only <kind>", "by the reward that is explained").choices(["better", "worse"]),
    )
    .option("--least-difference <x>", "the least gap between the mean rewards", real(0))
    .option("--forbid <actions>", "never take these, such as up,down", list)
    .action(run);
}

async function run(options: Options): Promise<void> {
  const { seed, maxSteps, method, settings } = options;
  claimFolder(options);
  blame("--settings", () => METHODS[method](settings));
  const weights = weightsFrom(options.weights);
  const givenBounds =
    options.bounds === undefined ? undefined : readJson(options.bounds, checkedBounds);

  const files = subjectFiles(options);
  const { world, subject, player, about } = subjectOf(files);
  const { whyNot, at, only, leastDifference, forbid } = options;
  const question = checkedQuestion(
    { whyNot, at, only, leastDifference, forbid },
    world.environment,
  );
  const random = originalsStream(seed);
  const play = (count: number) =>
    withProgress("playing", playEpisodes(world.environment, player, count, random));
  const played = Math.max(options.count, givenBounds ? 0 : CALIBRATION_EPISODES);
  const all =
    options.episodes === undefined ? await play(played) : readEpisodes(options.episodes, world);
  const episodes = options.episodes === undefined ? all.slice(0, options.count) : all;
  const bounds =
    givenBounds ?? (await withProgress("calibrating", calibrate(subject, all, { maxSteps, seed })));
  const search = { bounds, method, settings, maxSteps, weights, question, seed };
  const found = await explainAll(files, episodes, search, options.threads);

  const outcome = {
    result: explainResult(found, world, { of: subject.reward.of, about }, search),
    text: [
      ...explanationsAsText(found, world, about, question),
      ...randomPlayNote(files.policy, world),
    ],
    files: {
      ...(await reportFiles(options, async () =>
        (await import("../page/report/explain.ts")).explainReport(found, {
          world,
          about,
          weights,
          bounds,
        }),
      )),
      "episodes.jsonl": writeEpisodes(episodes, world),
      "bounds.json": `${JSON.stringify(bounds)}\n`,
    },
  };
  deliver(options, withModels(outcome, { reward: files.reward, policy: files.policy }, "searched"));
}
