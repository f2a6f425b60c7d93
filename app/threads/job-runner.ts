/** The lab that experiments run in: the thread pool, and a file for each job that is done. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as jobs from "../../eval/experiments/jobs.ts";
import type { JobName, Lab, OutputOf } from "../../eval/experiments/lab.ts";
import type { Work } from "../../lib/contracts.ts";
import { progressFolder } from "../runs/draft.ts";
import { type SubjectFiles, subjectOf } from "./explaining.ts";
import { backendOf } from "../commands/options.ts";
import { howToResume } from "../runs/output.ts";
import { runJobs, Threads } from "./pool.ts";
import { loadSealed, saveSealed } from "../runs/checksummed.ts";
import { type ModelFile, usePolicy } from "../load/subjects.ts";
import { worldNamed } from "../load/worlds.ts";

/** The models of an experiment. */
export interface Materials extends SubjectFiles {
  readonly agents: readonly ModelFile[];
}

interface Assignment {
  readonly materials: Materials;
  readonly job: JobName;
  readonly input: unknown;
  readonly path: string;
}

/** Does one job and stores its output at once, so that a kill loses only the jobs in hand. */
export function* carryOut({ materials, job, input, path }: Assignment): Work<void> {
  const host = { world: worldNamed(materials.world), backend: backendOf(materials) };
  let models: ReturnType<typeof subjectOf> | undefined;
  const bench: jobs.Bench = {
    ...host,
    subject: () => ({ ...host.world, ...(models ??= subjectOf(materials)) }),
    agent: (index) => usePolicy(materials.agents[index], host),
  };
  const work: Work<unknown> = { ...jobs }[job](bench, input as never);
  saveSealed(path, { output: yield* work });
}

/** A lab that keeps its jobs' outputs under `out`, and does not repeat those that it finds there. */
export function laboratory(
  out: string,
  materials: Materials,
  { threads, resume }: { threads: number; resume?: boolean },
): Lab & { readonly close: () => Promise<void> } {
  const shared = new Threads();
  return {
    close: () => shared.close(),
    async run<Name extends JobName>(stage: string, job: Name, inputs: readonly unknown[]) {
      const pathOf = (i: number) =>
        join(progressFolder(out), "jobs", `${stage.replace(/\W+/g, "-")}-${i}.safetensors`);
      const all = inputs.map((input, i) => ({ materials, job, input, path: pathOf(i) }));
      const left = all.filter(({ path }) => !(resume && existsSync(path)));
      await runJobs([import.meta.url, carryOut], left, {
        label: stage,
        threads,
        whenStopped: howToResume(out),
        shared,
      });
      return all.map(({ path }) => loadSealed(path).output as OutputOf<Name>);
    },
  };
}
