/** Progress bars, on stderr. */
import { setImmediate } from "node:timers/promises";
import { SingleBar } from "cli-progress";
import type { Work } from "../../lib/contracts.ts";

/** A bar on stderr, if that is a terminal. It takes the share that is done. */
export function progressBar(label: string): SingleBar {
  const format = `${label} [{bar}] {percentage}%, {eta_formatted} left {remark}`;
  const bar = new SingleBar({
    format,
    barsize: 24,
    clearOnComplete: true,
    linewrap: true,
    etaBuffer: 100,
  });
  bar.start(1, 0, { remark: "" });
  return bar;
}

/** Runs work to its end under a bar. Between reports, the bar gets its turn. */
export async function withProgress<Result>(label: string, work: Work<Result>): Promise<Result> {
  const bar = progressBar(label);
  try {
    for (;;) {
      const step = work.next();
      if (step.done) return step.value;
      bar.update(step.value.done / step.value.total);
      await setImmediate();
    }
  } finally {
    bar.stop();
  }
}
