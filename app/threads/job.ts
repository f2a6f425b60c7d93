/** Runs one job, in whichever thread. Progress and the request to stop pass through shared memory. */
import { setImmediate } from "node:timers/promises";
import type { Progress, Work } from "../../lib/contracts.ts";
import { FailedCheck, InputError } from "../../lib/errors.ts";
import { openWorld } from "../load/worlds.ts";
import { newRun, type Provenance, type Run, type RunSettings } from "../run.ts";

type Report = Progress & { meanReturn?: number };

/** Work that may wait, as for the charts to load once it has a result to draw. */
export type AsyncWork<Output> = AsyncGenerator<Report, Output, void>;

/** Long work on plain data, exported from a module so that another thread can find it. */
export type Job<Input, Output> = (
  run: Run,
  input: Input,
) => Work<Output, Report> | AsyncWork<Output>;

/** What a thread is given. */
export interface Order {
  readonly module: string;
  readonly name: string;
  readonly input: unknown;
  /** For a thread of the pool: the run, with an empty provenance and only the names of its worlds. */
  readonly run: RunSettings &
    Pick<Run, "provenance" | "invocation"> & { readonly worlds: string[] };
  /** The share that is done, and the return so far if it is training. The job writes them. */
  readonly status: Float64Array;
  /** Set to 1 to stop every job at its next report. */
  readonly stop: Int32Array;
}

/** An error's class does not cross threads, so bad input comes back as a value. */
export type Reply =
  | { output: unknown; provenance?: Provenance }
  | { refusal: string; failedCheck: boolean }
  | { stopped: true };

export async function runJob(run: Run, order: Order): Promise<Reply> {
  const { module, name, input, status, stop } = order;
  const job = ((await import(module)) as Record<string, Job<unknown, unknown>>)[name];
  try {
    // The main thread has recorded these worlds already, and checked that they may run.
    const { worlds, timesOut, ignoresMasks } = run;
    const opener = newRun({ worlds, timesOut, ignoresMasks });
    for (const source of order.run.worlds) if (!worlds.has(source)) await openWorld(opener, source);
    const steps = job(run, input);
    while (Atomics.load(stop, 0) === 0) {
      const step = await steps.next();
      if (step.done) return { output: step.value, provenance: order.run.provenance };
      status.set([step.value.done / step.value.total, step.value.meanReturn ?? NaN]);
      await setImmediate();
    }
    // This runs the job's `finally`, where it saves what it has.
    await steps.return(undefined);
    return { stopped: true };
  } catch (error) {
    Atomics.store(stop, 0, 1);
    if (error instanceof InputError)
      return { refusal: error.message, failedCheck: error instanceof FailedCheck };
    throw error;
  }
}
