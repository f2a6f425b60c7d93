/** The worker's script. It runs a job in slices of time, and reads the page's messages between them. */
import type { Work } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { JOBS } from "./job-table.ts";
import type { Answer, Request } from "./messages.ts";
import { receive } from "./models.ts";

const SLICE_MS = 80;

let running: { id: number; work: Work<unknown> } | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;

/** Starts a job lazily, so that `slice` also catches an error that it throws before its first step. */
function* started(job: string, input: unknown): Work<unknown> {
  return yield* (JOBS as Record<string, (input: never) => Work<unknown>>)[job](input as never);
}

function slice(): void {
  if (!running) return;
  const { id, work } = running;
  const reports: unknown[] = [];
  let end: Answer["end"];
  try {
    const until = performance.now() + SLICE_MS;
    while (!end && performance.now() < until) {
      const step = work.next();
      if (step.done) end = { result: step.value };
      else reports.push(step.value);
    }
    postMessage({ id, reports, end } satisfies Answer);
  } catch (error) {
    const isRefusal = error instanceof InputError;
    if (!isRefusal) console.error(error);
    end = { failure: isRefusal ? error.message : String(error) };
    // After any other error, a report may be what could not be sent.
    postMessage({ id, reports: isRefusal ? reports : [], end } satisfies Answer);
  }
  if (end) running = undefined;
  else timer = setTimeout(slice);
}

addEventListener("message", ({ data: request }: MessageEvent<Request>) => {
  if (request.kind === "models") return receive(request.models);
  clearTimeout(timer);
  if (request.kind === "start" || request.kind === "cancel") {
    running?.work.return(undefined);
    running = undefined;
  }
  if (request.kind === "start")
    running = { id: request.id, work: started(request.job, request.input) };
  // Not at once: of many requests that are waiting, only the last is worth starting.
  if (request.kind !== "pause") timer = setTimeout(slice);
});
