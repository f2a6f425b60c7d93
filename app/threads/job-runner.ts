/** Runs an experiment's jobs in the thread pool, and keeps a file for each job that is done. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as jobs from "../../eval/experiments/jobs.ts";
import type { JobName, JobRunner, OutputOf } from "../../eval/experiments/plan.ts";
import type { Work } from "../../lib/contracts.ts";
import { progressFolder } from "../runs/draft.ts";
import { howToResume } from "../runs/output.ts";
import { runJobs, Threads } from "./pool.ts";
import { loadChecksummed, saveChecksummed } from "../runs/checksummed.ts";
import { type ModelFile, type SubjectFiles, subjectOf, usePolicy } from "../load/models.ts";
import { worldNamed } from "../load/worlds.ts";
import { backendOf } from "../load/backend.ts";
import type { Run } from "../run.ts";

/** The models of an experiment. */
export interface ExperimentModels extends SubjectFiles {
  readonly agents: readonly ModelFile[];
}

interface Assignment {
  readonly files: ExperimentModels;
  readonly job: JobName;
  readonly input: unknown;
  readonly path: string;
}

/** Does one job and stores its output at once, so that a kill loses only the jobs in hand. */
export function* runAndStore(run: Run, { files, job, input, path }: Assignment): Work<void> {
  const world = worldNamed(run, files.world);
  let models: ReturnType<typeof subjectOf> | undefined;
  // `experiment` has refused any world whose actions are not discrete.
  const context = {
    world,
    backend: backendOf(run),
    subject: () => ({ ...world, ...(models ??= subjectOf(run, files)) }),
    agent: (index: number) => usePolicy(run, files.agents[index], world),
  } as jobs.JobContext;
  const work: Work<unknown> = { ...jobs }[job](context, input as never);
  saveChecksummed(run, path, { output: yield* work });
}

/** A job runner that keeps its jobs' outputs under `out`, and does not repeat those that it finds there. */
export function jobRunner(
  run: Run,
  out: string,
  files: ExperimentModels,
  { threads, resume }: { threads: number; resume?: boolean },
): JobRunner & { readonly close: () => Promise<void> } {
  const shared = new Threads();
  return {
    close: () => shared.close(),
    async run<Name extends JobName>(stage: string, job: Name, inputs: readonly unknown[]) {
      const pathOf = (i: number) =>
        join(progressFolder(out), "jobs", `${stage.replace(/\W+/g, "-")}-${i}.safetensors`);
      const all = inputs.map((input, i) => ({ files, job, input, path: pathOf(i) }));
      const left = all.filter(({ path }) => !(resume && existsSync(path)));
      await runJobs(run, [import.meta.url, runAndStore], left, {
        label: stage,
        threads,
        whenStopped: howToResume(run, out),
        shared,
      });
      return all.map(({ path }) => loadChecksummed(run, path).output as OutputOf<Name>);
    },
  };
}
