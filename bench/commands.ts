/** Whole commands: what two threads gain, and what ten times the size costs. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as whyrl from "whyrl";
import { median, type Row, scratch } from "./section.ts";
import { file, timeCommand } from "./whole-command.ts";

const bounds = () =>
  file("bounds.json", [
    JSON.stringify(Object.fromEntries(whyrl.CRITERIA.map((name) => [name, [-10, 10]]))),
  ]);

export async function threads(): Promise<Row[]> {
  const jobs: Record<string, (halves: number) => string> = {
    "20,000 episodes": (halves) => `evaluate --count ${10_000 * halves}`,
    "1,000 explanations": (halves) =>
      `explain --count ${500 * halves} --weights diversity=0 --bounds ${bounds()}`,
    "2 seeds of PPO": (halves) =>
      `train ppo --steps 200000 --seeds ${[1, 2].slice(0, halves).join()}`,
  };
  const rows: Row[] = [];
  for (const [name, job] of Object.entries(jobs)) {
    const rounds = [];
    for (let round = 0; round < 3; round++) {
      const [one, two] = [
        await timeCommand(`${job(2)} --threads 1`),
        await timeCommand(`${job(2)} --threads 2`),
      ];
      if (one.digest !== two.digest) throw new Error(`${name}: the digest depends on the threads`);
      const apart = await Promise.all([0, 1].map(() => timeCommand(`${job(1)} --threads 1`)));
      rounds.push({
        one: one.seconds,
        two: two.seconds,
        apart: Math.max(...apart.map(({ seconds }) => seconds)),
      });
    }
    rows.push({
      job: name,
      "one thread s": median(rounds.map(({ one }) => one)),
      "gain of two threads": median(rounds.map(({ one, two }) => one / two)),
      "gain of two processes": median(rounds.map(({ one, apart }) => one / apart)),
    });
  }
  return rows;
}

/** Twenty columns of five categories, and labels from three rules with one in twenty flipped. */
function noisyLog(rows: number): string {
  const random = new whyrl.Random(0);
  const lines = Array.from({ length: rows }, () => {
    const cells = Array.from({ length: 20 }, () => random.pick(["a", "b", "c", "d", "e"]));
    const planted = /^a[^b]|^..cd|^....aaa/.test(cells.join(""));
    return `${cells.join()},${Number(planted !== random.uniform() < 0.05)}`;
  });
  return file("log.csv", [
    [...Array.from({ length: 20 }, (_, c) => `c${c}`), "action"].join(),
    ...lines,
  ]);
}

/** Fifty episodes of a steady hand on CartPole, cut to a length, and a model to explain them with. */
function cartPoleEpisodes(length: number): string {
  const { environment, writeStart } = whyrl.cartPole;
  const steady: whyrl.Policy<whyrl.CartPoleState> = (states) =>
    states.map((s) =>
      s.position / 30 + s.velocity / 10 + s.angle + s.spin / 2 > 0 ? [0, 1] : [1, 0],
    );
  const episodes = whyrl.play(
    environment,
    steady,
    Array.from({ length: 50 }, (_, i) => new whyrl.Random(i)),
  );
  const lines = episodes.map((steps) =>
    JSON.stringify({
      start: writeStart(steps[0].state),
      actions: steps.slice(0, length).map(({ action }) => action),
    }),
  );
  for (const [output, outputs] of [
    ["logits", 2],
    ["stateReward", 1],
  ] as const) {
    const { network } = whyrl.createNetwork(
      [4],
      [{ type: "linear", outputs }],
      new whyrl.Random(0),
    );
    writeFileSync(
      join(scratch, output),
      whyrl.writeModel({ world: "cartpole", encoder: "vector", input: [4], output, network }),
    );
  }
  return `--policy logits --reward stateReward --episodes ${file("episodes.jsonl", lines)}`;
}

/** A module of bench/worlds, as `--env` takes it. With a `call`, the world is what that gives. */
function world(name: string, call = "default"): string {
  const url = new URL(`worlds/${name}`, import.meta.url).href;
  return `./${file(name, [`import * as own from "${url}";`, `export default own.${call};`])}`;
}

/** `TASKS`, a pattern for a row's name, picks some of the rows. */
export async function scale(): Promise<Row[]> {
  const jobs: [name: string, usual: number, line: (size: number) => string][] = [
    ["explanations in a set", 200, (size) => `explain --count ${size} --bounds ${bounds()}`],
    ["episode length", 50, (size) => `explain ${cartPoleEpisodes(size)} --bounds ${bounds()}`],
    ["log rows", 100_000, (size) => `rules ${noisyLog(size)}`],
    ["training steps", 200_000, (size) => `train ppo --env cartpole --steps ${size}`],
    ["audit's search", 1e6, (size) => `audit --env ${world("arm.mjs")} --budget ${size}`],
    // A comparison keeps at most a million steps.
    ["audit's comparison", 1e5, (size) => `audit --env ${world("ice.mjs")} --budget ${size}`],
    [
      "repair's budget and training",
      1e6,
      (size) =>
        `repair --env ${world("ice.mjs")} --against none --budget ${size} --steps ${(15 * size) / 100}`,
    ],
    // Distilling seldom uses up its budget, so it is given more to fit, and then more to score.
    [
      "distilling's features",
      4,
      (size) => `rules --distill --env ${world("signals.mjs", `withSignals(${size})`)}`,
    ],
    ["distilling's episodes", 150, (size) => `rules --distill --env pendulum --count ${size}`],
  ];
  const rows: Row[] = [];
  for (const [name, usual, line] of jobs) {
    if (!new RegExp(process.env.TASKS ?? "").test(name)) continue;
    const [small, large] = [
      await timeCommand(`${line(usual)} --threads 1`),
      await timeCommand(`${line(10 * usual)} --threads 1`),
    ];
    const figures = {
      "usual s": small.seconds,
      "tenfold s": large.seconds,
      "usual CPU s": small.cpuSeconds,
      "tenfold CPU s": large.cpuSeconds,
      "usual MB": small.memory,
      "tenfold MB": large.memory,
    };
    rows.push({ size: name, usual, ...figures });
  }
  return rows;
}
