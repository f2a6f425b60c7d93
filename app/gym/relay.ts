/** A worker thread that talks to Python, while the thread that asked sleeps. */
import { fork } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { type MessagePort, workerData } from "node:worker_threads";

/** What the relay is started with. It adds 1 to `posted` after each message on `port`. */
export interface Line {
  readonly source: string;
  readonly port: MessagePort;
  readonly posted: Int32Array;
}

/** An answer as JSON, or why there will be no more. */
export type Relayed = string | { readonly ending: string };

/** Python starts each answer with this. Any other line is a banner of whatever started it. */
const MARK = "whyrl ";
const KEPT_CHARACTERS = 300;

const { source, port, posted } = workerData as Line;

function post(message: Relayed): void {
  port.postMessage(message);
  Atomics.add(posted, 0, 1);
  Atomics.notify(posted, 0);
}

// Detached, so that Ctrl-C reaches whyrl alone, which may want to save its work first.
const keeper = fork(new URL("keeper.js", import.meta.url), [source], {
  detached: true,
  silent: true,
  execArgv: [],
});
let [ending, printed] = ["Python ended", ""];
keeper.on("message", (message: string) => (ending = message));
keeper.on("error", ({ message }) => post({ ending: message }));
keeper.on("close", () => {
  const last = printed.trim().split("\n").at(-1);
  post({ ending: last ? `${ending}; its last words: ${last}` : ending });
});
keeper.stderr?.setEncoding("utf8").on("data", (text: string) => {
  printed = (printed + text).slice(-KEPT_CHARACTERS);
});
createInterface(keeper.stdout as Readable).on("line", (line) => {
  if (line.startsWith(MARK)) post(line.slice(MARK.length));
});
// A write fails only if Python has ended, which "close" reports.
keeper.stdin?.on("error", () => {});
port.on("message", (request: string) => keeper.stdin?.write(`${request}\n`));
