/** Spreads independent jobs over threads. Outputs keep their inputs' order, so no result changes. */
import type { Piscina } from "piscina";
import { FailedCheck, InputError } from "../../lib/errors.ts";
import { mean, range } from "../../lib/numbers.ts";
import { type Job, type Order, type Reply, runJob } from "./job.ts";
import { mergeProvenance, newProvenance, type Run } from "../run.ts";
import { progressBar } from "../text/progress.ts";

/** How to run some jobs. */
export interface Spread {
  readonly label: string;
  readonly threads: number;
  /** If given, Ctrl-C lets each job save first, and then prints this. */
  readonly whenStopped?: string;
  /** Threads that outlive these jobs, and that the caller closes. */
  readonly shared?: Threads;
}

/** Spans of at least `least` of the `count` items, and a few for each thread, so that all finish together. */
export function spansOf(
  count: number,
  least: number,
  threads: number,
): { first: number; count: number }[] {
  const spans = threads === 1 ? 1 : Math.max(1, Math.min(8 * threads, Math.floor(count / least)));
  const edge = (i: number) => Math.round((count * i) / spans);
  return range(spans).map((i) => ({ first: edge(i), count: edge(i + 1) - edge(i) }));
}

async function inTurn(run: Run, orders: readonly Order[]): Promise<Reply[]> {
  const replies: Reply[] = [];
  for (const order of orders) replies.push(await runJob(run, order));
  return replies;
}

/** Threads start on first need, and serve until they are closed: a start can cost a second of imports. */
export class Threads {
  private pool?: Piscina<Order, Reply>;

  async run(orders: readonly Order[], most: number): Promise<Reply[]> {
    // Loaded here, since most runs are too short to need it.
    const { Piscina } = await import("piscina");
    const filename = new URL("thread.js", import.meta.url).href;
    const minThreads = Math.min(most, orders.length);
    const pool = (this.pool ??= new Piscina({
      filename,
      minThreads,
      maxThreads: most,
      idleTimeout: Infinity,
    }));
    return Promise.all(orders.map((order) => pool.run(order)));
  }

  async close(): Promise<void> {
    await this.pool?.destroy();
  }
}

/** Runs `job`, an export of `module`, on each input. One thread, or one input, needs no pool. */
export async function runJobs<Input, Output>(
  run: Run,
  [module, job]: readonly [module: string, job: Job<Input, Output>],
  inputs: readonly Input[],
  { label, threads, whenStopped, shared }: Spread,
): Promise<Output[]> {
  const stop = new Int32Array(new SharedArrayBuffer(4));
  const { backend, sandbox, timesOut, ignoresMasks, invocation } = run;
  const provenance = run.provenance && newProvenance(run.provenance.mode);
  const worlds = [...run.worlds.keys()];
  const copy = { backend, sandbox, timesOut, ignoresMasks, invocation, provenance, worlds };
  const orders = inputs.map((input) => {
    const status = new Float64Array(new SharedArrayBuffer(16));
    status[1] = NaN;
    return { module, name: job.name, input, run: copy, status, stop };
  });
  let signal: NodeJS.Signals | undefined;
  const interrupt = (received: NodeJS.Signals) => {
    signal = received;
    Atomics.store(stop, 0, 1);
  };
  if (whenStopped) process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  const bar = progressBar(label);
  const timer = setInterval(() => {
    const returns = orders.map(({ status }) => status[1]).filter(Number.isFinite);
    const remark = returns.length > 0 ? `(return ${mean(returns).toFixed(2)})` : "";
    bar.update(mean(orders.map(({ status }) => status[0])), { remark });
  }, 100);

  const pool = shared ?? new Threads();
  const isSpread = threads > 1 && orders.length > 1;
  const replies = await (isSpread ? pool.run(orders, threads) : inTurn(run, orders)).finally(
    async () => {
      if (!shared) await pool.close();
      clearInterval(timer);
      bar.stop();
      process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    },
  );
  const refused = replies.find((reply) => "refusal" in reply);
  if (refused) throw new (refused.failedCheck ? FailedCheck : InputError)(refused.refusal);
  if (signal) {
    console.error(whenStopped);
    run.unlock?.();
    process.kill(process.pid, signal);
  }
  for (const reply of replies)
    if ("output" in reply && reply.provenance) mergeProvenance(run, reply.provenance);
  return replies.map((reply) => (reply as { output: Output }).output);
}
