/** `whyrl explain` at ten times the horizon, in a world where no state repeats. */
import type { Row } from "./section.ts";
import { file, timeCommand } from "./whole-command.ts";

const HORIZONS = [500, 5000];

/** A mass on a spring, which is pushed by one of three forces or by any from -1 to 1. */
const spring = (horizon: number, isBox: boolean) =>
  file("spring.mjs", [
    "export default {",
    `  actions: ${isBox ? "{ low: [-1], high: [1] }" : '["left", "stay", "right"]'},`,
    `  horizon: ${horizon},`,
    "  reset: (random) => ({ x: random.uniform(), speed: 0, time: 0 }),",
    "  observe: ({ x, speed }) => [x, speed],",
    "  step({ x, speed, time }, action) {",
    `    speed = 0.9 * speed - 0.01 * x + 0.1 * ${isBox ? "action[0]" : "(action - 1)"};`,
    `    const status = time + 1 < ${horizon} ? "running" : "truncated";`,
    "    return { next: { x: x + speed, speed, time: time + 1 }, reward: -Math.abs(x), status };",
    "  },",
    "};",
  ]);

/** Each run plays, calibrates, explains three episodes and writes its report. */
export async function horizon(): Promise<Row[]> {
  const jobs = [
    ["MCTO", "mcto", false],
    ["DaC", "dac", false],
    ["Random", "random", false],
    ["Exact", "exact", false],
    ["MCTO in a box", "mcto", true],
  ] as const;
  const rows: Row[] = [];
  for (const [name, method, isBox] of jobs) {
    const runs = [];
    for (const steps of HORIZONS)
      runs.push(await timeCommand(`explain --env ./${spring(steps, isBox)} --method ${method}`));
    const [short, long] = runs;
    rows.push({
      method: name,
      [`${HORIZONS[0]} steps, s`]: short.seconds,
      [`${HORIZONS[1]} steps, s`]: long.seconds,
      "times the time": long.seconds / short.seconds,
      "times the CPU time": long.cpuSeconds / short.cpuSeconds,
      [`${HORIZONS[0]} steps, MB`]: short.memory,
      [`${HORIZONS[1]} steps, MB`]: long.memory,
    });
  }
  return rows;
}
