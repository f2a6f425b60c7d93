/** The page's side of a worker. */
import type { Work } from "../../lib/contracts.ts";
import type { JOBS } from "./job-table.ts";
import type { Answer, Cargo, Request } from "./messages.ts";

type Jobs = typeof JOBS;

/** What a job yields. */
export type ReportOf<Name extends keyof Jobs> =
  ReturnType<Jobs[Name]> extends Work<unknown, infer Report> ? Report : never;

/** What a job returns. */
export type ResultOf<Name extends keyof Jobs> =
  ReturnType<Jobs[Name]> extends Work<infer Result> ? Result : never;

/** A job's callbacks. Once it is cancelled or replaced, none of these is called again. */
export interface Listeners<Report, Result> {
  /** A dozen times a second at most: the newest report, and all since the last call. */
  readonly progress?: (latest: Report, all: readonly Report[]) => void;
  readonly done?: (result: Result) => void;
  /** Without this, the shell shows the message above the view. */
  readonly failed?: (message: string) => void;
}

/** Runs one job at a time, off the main thread. */
export class Runner {
  readonly #worker: Worker;
  readonly #complain: (message: string) => void;
  #id = 0;
  #listeners: Listeners<unknown, unknown> = {};
  #state: "idle" | "running" | "paused" = "idle";

  /** `complain` shows a message, or with an empty one takes it away. */
  constructor({ worker, models }: Cargo, complain: (message: string) => void) {
    this.#complain = complain;
    this.#worker = new Worker(URL.createObjectURL(new Blob([worker], { type: "text/javascript" })));
    this.#worker.addEventListener("message", ({ data }: MessageEvent<Answer>) => this.#hear(data));
    this.#worker.addEventListener("error", () => complain("This browser cannot run the worker."));
    this.#send({ kind: "models", models });
  }

  /** Starts a job, in place of any that is under way. */
  start<Name extends keyof Jobs>(
    job: Name,
    input: Parameters<Jobs[Name]>[0],
    listeners: Listeners<ReportOf<Name>, ResultOf<Name>>,
  ): void {
    this.#listeners = listeners as Listeners<unknown, unknown>;
    this.#state = "running";
    this.#complain("");
    this.#send({ kind: "start", id: ++this.#id, job, input });
  }

  /** The slice of work that is under way is still reported. */
  pause(): void {
    if (this.#state !== "running") return;
    this.#state = "paused";
    this.#send({ kind: "pause" });
  }

  resume(): void {
    if (this.#state !== "paused") return;
    this.#state = "running";
    this.#send({ kind: "resume" });
  }

  cancel(): void {
    this.#id++;
    this.#state = "idle";
    this.#send({ kind: "cancel" });
  }

  #send(request: Request): void {
    this.#worker.postMessage(request, []);
  }

  #hear({ id, reports, end }: Answer): void {
    const { progress, done, failed = this.#complain } = this.#listeners;
    if (id === this.#id && reports.length > 0) progress?.(reports.at(-1), reports);
    // Checked again, since the callback may have started another job.
    if (id !== this.#id || !end) return;
    this.#state = "idle";
    if ("failure" in end) failed(end.failure);
    else done?.(end.result);
  }
}
