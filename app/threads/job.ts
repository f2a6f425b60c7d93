/** Runs one job, in whichever thread. Progress and the wish to stop pass through shared memory. */
import { setImmediate } from "node:timers/promises";
import type { Progress, Work } from "../../lib/contracts.ts";
import { FailedCheck, InputError } from "../../lib/errors.ts";
import { closeLedger, type Confines, type Ledger, ledger, openLedger } from "../runs/provenance.ts";
import { openedWorlds, openWorld } from "../load/worlds.ts";

/** Long work on plain data, exported from a module so that another thread can find it. */
export type Job<Input, Output> = (input: Input) => Work<Output, Progress & { meanReturn?: number }>;

/** What a thread is given. */
export interface Order {
  readonly module: string;
  readonly name: string;
  readonly input: unknown;
  /** The users' worlds that the command has opened. */
  readonly worlds: readonly string[];
  /** Whether the command keeps a ledger, and with which confines. */
  readonly noting?: { readonly confines?: Confines };
  /** The share that is done, and the return so far if it is training. The job writes them. */
  readonly status: Float64Array;
  /** Set to 1 to stop every job at its next report. */
  readonly stop: Int32Array;
}

/** An error's class does not cross threads, so bad input comes back as a value. */
export type Reply =
  | { output: unknown; noted?: Ledger }
  | { refusal: string; failedCheck: boolean }
  | { stopped: true };

export default async function work({
  module,
  name,
  input,
  worlds,
  noting,
  status,
  stop,
}: Order): Promise<Reply> {
  const job = ((await import(module)) as Record<string, Job<unknown, unknown>>)[name];
  const isOwnThread = !ledger;
  try {
    for (const source of worlds) if (!openedWorlds().includes(source)) await openWorld(source);
    const noted = noting && isOwnThread ? openLedger(noting.confines) : undefined;
    const steps = job(input);
    while (Atomics.load(stop, 0) === 0) {
      const step = steps.next();
      if (step.done) return { output: step.value, noted };
      status.set([step.value.done / step.value.total, step.value.meanReturn ?? NaN]);
      await setImmediate();
    }
    // This runs the job's `finally`, where it saves what it has.
    steps.return(undefined);
    return { stopped: true };
  } catch (error) {
    Atomics.store(stop, 0, 1);
    if (error instanceof InputError)
      return { refusal: error.message, failedCheck: error instanceof FailedCheck };
    throw error;
  } finally {
    if (isOwnThread) closeLedger();
  }
}
