/** Progress, on stderr: a bar on a terminal, and otherwise a plain line now and then. */
import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import type { Work } from "../../lib/contracts.ts";
import { counted } from "../../lib/words.ts";

/** A display of progress. It takes the share that is done. */
export interface Meter {
  readonly update: (share: number, more?: { readonly remark: string }) => void;
  readonly stop: () => void;
}

/** In seconds. */
const LINES = {
  /** Work with `longWork` to go is announced from `earliest` on, once its pace has been `watched`. */
  earliest: 5,
  longWork: 60,
  watched: 2,
  firstGap: 30,
  longestGap: 300,
};

function timeLeft(seconds: number): string {
  if (!(seconds < Infinity)) return "";
  if (seconds < 60) return ", under a minute left";
  const [unit, name] = seconds < 7200 ? [60, "minute"] : [3600, "hour"];
  return `, about ${counted(Math.round(seconds / unit), name)} left`;
}

/** Progress for a log file. `clock` gives seconds. Quick work writes nothing. */
export function progressLines(
  label: string,
  write: (line: string) => void,
  clock: () => number,
): Meter {
  const began = clock();
  let [due, gap] = [LINES.firstGap, LINES.firstGap];
  let isAnnounced = false;
  // The pace is that of the latter half or so, since a first phase may be far quicker than the rest.
  let older = { time: 0, share: 0 };
  let newer = older;
  return {
    update(share, { remark } = { remark: "" }) {
      const time = clock() - began;
      // All up to the first progress is set-up, such as starting a simulator.
      if (newer.share === 0) older = newer = { time, share };
      else if (time >= 2 * newer.time) [older, newer] = [newer, { time, share }];
      const [spent, gained] = [time - older.time, share - older.share];
      const left = spent >= LINES.watched && gained > 0 ? ((1 - share) * spent) / gained : Infinity;
      const isLong = time >= LINES.earliest && left >= LINES.longWork && left < Infinity;
      if (share >= 1 || (time < due && (isAnnounced || !isLong))) return;
      write(`${label}: ${Math.floor(100 * share)}% done${timeLeft(left)} ${remark}`.trimEnd());
      [isAnnounced, due, gap] = [
        isAnnounced || isLong,
        time + gap,
        Math.min(2 * gap, LINES.longestGap),
      ];
    },
    stop() {},
  };
}

/** The meter that suits stderr. */
export function progressBar(label: string): Meter {
  if (!process.stderr.isTTY) return progressLines(label, console.error, () => process.uptime());
  // Only a terminal needs it, and no thread does.
  const { SingleBar } = createRequire(import.meta.url)(
    "cli-progress",
  ) as typeof import("cli-progress");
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

/** Runs work to its end under a meter. Between reports, a bar gets its turn. */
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
