/** Asks Python and waits for its answer, so that a world's `step` stays a plain function. */
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import * as v from "valibot";
import { FailedCheck, InputError } from "../../lib/errors.ts";
import { parseJson } from "../../lib/schema.ts";
import type { Line, Relayed } from "./relay.ts";

const DEFAULT_SECONDS = 60;

/** The seconds that a user's world may take to start or to answer. */
export function timeLimit(): number {
  const seconds = Number(process.env.WHYRL_TIMEOUT || DEFAULT_SECONDS);
  if (seconds > 0) return seconds;
  throw new InputError("WHYRL_TIMEOUT must be a number of seconds above 0");
}

const complaint = v.object({ error: v.string(), failedCheck: v.optional(v.boolean()) });

/** Starts `whyrl.py serve`. With no request, `ask` gives what Python says first. */
export function connect(source: string): (request?: unknown) => unknown {
  const seconds = timeLimit();
  const { port1: port, port2 } = new MessageChannel();
  const posted = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL("relay.js", import.meta.url), {
    workerData: { source, port: port2, posted } satisfies Line,
    transferList: [port2],
    execArgv: [],
  });
  worker.unref();
  let read = 0;

  function answer(): unknown {
    const deadline = performance.now() + 1000 * seconds;
    // The notice of an answer that was read without waiting may come late, and wake the next wait.
    while (Atomics.load(posted, 0) === read) {
      if (Atomics.wait(posted, 0, read, deadline - performance.now()) === "timed-out")
        throw new InputError(`no answer within ${seconds} s; WHYRL_TIMEOUT sets this limit`);
    }
    read = (read + 1) | 0;
    const message = receiveMessageOnPort(port)?.message as Relayed;
    if (typeof message !== "string") throw new InputError(message.ending);
    const json = parseJson(message);
    if (Array.isArray(json) || !v.is(complaint, json)) return json;
    throw new (json.failedCheck ? FailedCheck : InputError)(json.error);
  }

  let fault: Error | undefined;
  return (request) => {
    // After a fault, a late answer could be taken for that of the next request.
    if (fault) throw fault;
    if (request !== undefined) port.postMessage(JSON.stringify(request));
    try {
      return answer();
    } catch (error) {
      fault = error as Error;
      void worker.terminate();
      throw fault;
    }
  };
}
