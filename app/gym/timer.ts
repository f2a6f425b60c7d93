/** A thread that has Python ended when an answer is late, which wakes the thread that waits for it. */
import { createServer, type Socket } from "node:net";
import { workerData } from "node:worker_threads";

/** What the two threads share. `turn` is odd while an answer is awaited, and `pid` is the keeper's. */
export interface Watch extends Record<"turn" | "pid" | "isLate" | "isListening", Int32Array> {
  readonly seconds: number;
  /** On Windows, the named pipe to serve. */
  readonly pipe?: string;
}

const { seconds, turn, pid, isLate, pipe, isListening } = workerData as Watch;
const TICK_MS = Math.min(100 * seconds, 1000);

// Ticks are counted, and no clock is read, so that time spent suspended does not count.
let [seen, waited] = [0, 0];
const ticks = setInterval(() => {
  const now = Atomics.load(turn, 0);
  [seen, waited] = [now, now === seen && now % 2 !== 0 ? waited + TICK_MS : 0];
  if (waited < 1000 * seconds) return;
  clearInterval(ticks);
  Atomics.store(isLate, 0, 1);
  process.kill(Atomics.load(pid, 0));
}, TICK_MS);

if (pipe) {
  const clients: Socket[] = [];
  createServer((writer) => {
    if (clients.push(writer.on("error", () => {})) === 2) writer.pipe(clients.splice(0)[0]);
  }).listen(pipe, () => {
    Atomics.store(isListening, 0, 1);
    Atomics.notify(isListening, 0);
  });
}
