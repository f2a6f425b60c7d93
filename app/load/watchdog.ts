/** Notices a call into a user's module that never returns. A call costs three writes to memory. */
import { Worker } from "node:worker_threads";
import { timeLimit } from "../gym/bridge.ts";

export class Watchdog {
  /** The number of calls so far, and the part that is running, or 0. The thread polls both. */
  private readonly state = new Int32Array(new SharedArrayBuffer(8));
  private readonly thread?: Worker;
  private parts = 0;

  constructor(isOn?: boolean) {
    if (!isOn) return;
    const workerData = { state: this.state, seconds: timeLimit() };
    const script = new URL("watchdog-thread.js", import.meta.url);
    this.thread = new Worker(script, { workerData, execArgv: [] });
  }

  /** Gives a part the number that `enter` takes. */
  register(name: string): number {
    this.thread?.postMessage(name);
    return ++this.parts;
  }

  enter(part: number): void {
    this.state[0]++;
    this.state[1] = part;
  }

  leave(): void {
    this.state[1] = 0;
  }

  /** Watches a promise. Until it settles, the thread keeps the process from ending in silence. */
  wait<T>(name: string, promise: Promise<T>): Promise<T> {
    this.enter(this.register(name));
    return promise.finally(() => (this.leave(), this.thread?.unref()));
  }
}
