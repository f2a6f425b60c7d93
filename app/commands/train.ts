/** `whyrl train ppo|airl|preferences|rainbow`. */
import { join } from "node:path";
import type { Job } from "../threads/job.ts";
import { airl, ppo, preferences, rainbow } from "../threads/learners.ts";
import type { Command, CommonOptions } from "../usage/options.ts";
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
import { closeFolder } from "../runs/folder.ts";
import { indented } from "../text/words.ts";

type Options = Omit<TrainOptions, "out"> & CommonOptions & { readonly seeds?: number[] };

const LEARNERS: Record<string, Job<never, CommandOutcome>> = { ppo, airl, preferences, rainbow };

export async function runTrain(options: Options, command: Command): Promise<void> {
  const { run } = command;
  const learner = LEARNERS[command.name()] as Job<TrainOptions, CommandOutcome>;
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
