/** The runner's side of the protocol in runner.ts, for those that are written in JavaScript. */
import { createInterface } from "node:readline";
import type { Answer, PpoRequest, Request } from "./runner.ts";

interface Abilities {
  /** Sets up the work in a file. A call does it once, and gives a number that shows the result. */
  readonly prepare: (path: string) => () => number;
  readonly ppo?: (request: PpoRequest) => Partial<Answer>;
}

/** Unlike the clock's time, this leaves out what other programs take. */
export function cpuMilliseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The mean, not the median: collecting garbage is part of the work, though few calls meet it. */
function repeat(work: () => number, { calls = 1, seconds = 0 }: Request): Partial<Answer> {
  const values: number[] = [];
  const [began, cpuBefore] = [performance.now(), cpuMilliseconds()];
  while (values.length < calls || performance.now() - began < 1000 * seconds) values.push(work());
  return { values: values.slice(0, calls), ms: (cpuMilliseconds() - cpuBefore) / values.length };
}

export async function serve({ prepare, ppo }: Abilities): Promise<void> {
  let work = () => NaN;
  for await (const line of createInterface(process.stdin)) {
    const request = JSON.parse(line) as Request;
    try {
      if (request.prepare) work = prepare(request.prepare);
      console.log(JSON.stringify(request.ppo ? ppo?.(request.ppo) : repeat(work, request)));
    } catch (error) {
      console.log(JSON.stringify({ cannot: (error as Error).message }));
    }
  }
}
