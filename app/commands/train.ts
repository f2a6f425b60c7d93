/** `whyrl train ppo|airl|preferences|rainbow`. */
import { join } from "node:path";
import { Option } from "commander";
import { RAINBOW_WITHOUT } from "../../nn/rl/presets.ts";
import type { Job } from "../threads/job.ts";
import { airl, DEMONSTRATIONS, ppo, preferences, rainbow } from "../threads/learners.ts";
import {
  type Command,
  commandWithOptions,
  type CommonOptions,
  FileOption,
  list,
  patchOption,
  presetOption,
  real,
  someOf,
  whole,
} from "./options.ts";
import {
  type CommandOutcome,
  deliver,
  folderFor,
  howToResume,
  print,
  reportFiles,
} from "../runs/output.ts";
import { runJobs } from "../threads/pool.ts";
import { beganWithoutMasks, type TrainOptions } from "../runs/training.ts";
import { chooseWorld, openWorld } from "../load/worlds.ts";
import type { Run } from "../run.ts";
import { closeFolder } from "../runs/folder.ts";
import { indented } from "../text/words.ts";

type Options = Omit<TrainOptions, "out"> & CommonOptions & { readonly seeds?: number[] };

export function addTrain(program: Command): void {
  const train = program.command("train").description("train a policy, or learn a reward");
  const seeds = (text: string) => [...new Set(list(text).map(whole(0)))];
  const algorithm = (learner: Job<TrainOptions, CommandOutcome>, description: string) =>
    commandWithOptions(train, learner.name, description)
      .addOption(presetOption())
      .option("--steps <n>", "steps of the world (default: the preset's)", whole(1))
      .option("--encoder <name>", "what the learner sees of the world")
      .fileOption("--guard <file>", "guardrails that hold all through training, and afterwards")
      .addOption(
        new Option("--seeds <list>", "a run for each, side by side")
          .argParser(seeds)
          .conflicts("seed"),
      )
      .option("--resume", "go on from the checkpoint in --out")
      .action((options: Options) => runTrain(program.run, learner, options));

  algorithm(ppo, "train a policy with PPO")
    .fileOption(
      "--reward <file>",
      "a model, info:KEY or py:MODULE:NAME to train on (default: the world's own reward, or with --patch the one that `repair` takes)",
    )
    .addOption(patchOption());
  algorithm(airl, "learn a reward and its policy from demonstrations, with AIRL")
    .fileOption("--expert <file>", "the policy that demonstrates (default: the shipped expert)")
    .option("--count <n>", "episodes that it demonstrates", whole(1, 100_000), DEMONSTRATIONS)
    .addOption(
      new FileOption("--episodes <file>", "or recorded demonstrations").conflicts([
        "expert",
        "count",
      ]),
    );
  algorithm(preferences, "learn a reward and its policy from comparisons of behaviour")
    .fileOption("--comparisons <file...>", "a person's answers, as saved from a report's pairs")
    .option(
      "--simulate <n>",
      "answers that the world's own reward gives in a person's place",
      whole(1, 20_000),
    )
    .option("--noise <x>", "the share of those answers that are wrong (default: 0)", real(0, 0.5));
  const parts = Object.keys(RAINBOW_WITHOUT);
  algorithm(
    rainbow,
    "train a Q-network with Rainbow, by default on the lava world's pixels",
  ).option("--without <parts>", `some of ${parts.join(",")}`, someOf(parts));
}

async function runTrain(
  run: Run,
  learner: Job<TrainOptions, CommandOutcome>,
  options: Options,
): Promise<void> {
  const { seeds, threads, json } = options;
  const out = folderFor(run, options, learner.name);
  if (options.resume && beganWithoutMasks(run, out, seeds)) {
    run.ignoresMasks = true;
    await openWorld(run, options.env);
  }
  const runs = seeds?.map((seed) => {
    const folder = join(out, `seed-${seed}`);
    return { ...options, seed, out: folder, within: out };
  }) ?? [{ ...options, out }];
  const module = new URL("../threads/learners.js", import.meta.url).href;
  const outcomes = await runJobs(run, [module, learner], runs, {
    label: "training",
    threads,
    whenStopped: howToResume(run, out),
  });
  if (!seeds) {
    // The job has written its files into the draft. A rerun completes no folder, and prints nothing.
    if (run.sandbox) return;
    closeFolder(run, out);
    return print({ json, out }, outcomes[0]);
  }
  const results = outcomes.map(({ result }) => result);
  const { source, ...used } = outcomes[0].trainedOn!;
  const world = chooseWorld(run, options.env, [used.reward, used.expert], source);
  const files = await reportFiles(run, { out }, { ...used, world }, async () =>
    (await import("../page/report/train.ts")).seedsReport(
      outcomes.map(({ trained }) => trained!),
      world,
    ),
  );
  const text = outcomes.flatMap(({ text }, i) => [`Seed ${seeds[i]}`, ...indented(text)]);
  deliver(run, { json, out }, { result: { runs: results }, remarks: { out }, files, text });
}
