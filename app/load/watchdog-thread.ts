/** The watchdog's thread. It raises the event `hang` in the main thread, even during an endless loop. */
import { writeSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { printable } from "../text/words.ts";

const { state, seconds } = workerData as { state: Int32Array; seconds: number };
const names = [""];
parentPort!.on("message", (name: string) => names.push(name));

async function interrupt(part: string): Promise<void> {
  const message = `${part} did not return within ${seconds} s; WHYRL_TIMEOUT sets this limit`;
  const session = new (await import("node:inspector")).Session();
  session.connectToMainThread();
  const expression = `process.emit("hang", ${JSON.stringify(message)})`;
  session.post("Runtime.evaluate", { expression });
  // Nothing interrupts a blocking system call, such as a wait for another program.
  setTimeout(() => {
    writeSync(2, `whyrl: ${printable(message)}\n`);
    process.kill(process.pid, "SIGKILL");
  }, 5000);
}

// Polls are counted, not seconds, so that time spent suspended is not held against the module.
const POLLS = 10;
let [calls, stalled] = [0, 0];
const poll = () => {
  stalled = state[1] !== 0 && state[0] === calls ? stalled + 1 : 0;
  calls = state[0];
  if (stalled === POLLS) void interrupt(names[state[1]]);
};
setInterval(poll, Math.min((1000 * seconds) / POLLS, 2 ** 31 - 1));
