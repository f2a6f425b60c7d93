/** Distilled rules beside decision trees, on each agent that train_agents.py made. docs/distilling.md has the method. */
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { distillPolicy, finish, Random, type World } from "whyrl";
import { loadPolicy, loadWorld } from "whyrl/node";
import { scaleOf } from "../../eval/distill/trials.ts";
import { evaluate } from "../../eval/returns.ts";
import { sum } from "../../lib/numbers.ts";
import type { Row } from "../section.ts";
import { startTrees, viper } from "./trees.ts";

const AGENTS = "bench/distill/agents";
/** An agent's file is named ALGORITHM-TASK.onnx. */
const TASKS = ["CartPole-v1", "Acrobot-v1", "MountainCar-v0", "LunarLander-v3", "Taxi-v3"];
const SEEDS = [1, 2, 3];
/** A tree is scored on the first of the rules' new episodes. */
const TREE_EPISODES = 100;

/** The seconds so far on the clock, and in this process and its Pythons. */
function clocks(): number[] {
  const lines = execFileSync("ps", ["-A", "-o", "ppid=,time="], { encoding: "utf8" }).split("\n");
  const children = lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([parent]) => Number(parent) === process.pid)
    .map(([, time]) => time.split(":").reduce((total, part) => 60 * total + Number(part), 0));
  const { user, system } = process.cpuUsage();
  return [performance.now() / 1000, (user + system) / 1e6 + sum(children)];
}

const since = (began: readonly number[]) => clocks().map((now, i) => now - began[i]);

/** One agent's figures, each with a value for every seed. */
async function figuresOf(task: string, file: string, fit: ReturnType<typeof startTrees>["fit"]) {
  const opening = clocks();
  const world = (await loadWorld(`gym:${task}`)) as unknown as World<unknown>;
  const policy = loadPolicy(world, join(AGENTS, file));
  const start = since(opening);
  const runs: Record<string, string>[] = [];
  for (const seed of SEEDS) {
    const began = clocks();
    const { play, distillation } = finish(distillPolicy({ world, policy }, { seed }));
    const [seconds, cpu] = since(began).map((time, i) => time + start[i]);
    const { rules, conditions, terms } = distillation.rounds[distillation.chosen];
    const [low, high] = [play.random.meanReturn, play.policy.meanReturn];
    const shareOf = (earned: number) => ((100 * (earned - low)) / (high - low)).toFixed(1);
    const whole = {
      "random return": low,
      "agent's return": high,
      rules,
      conditions,
      terms,
      seconds,
      "CPU seconds": cpu,
    };
    const run: Record<string, string> = {
      ...Object.fromEntries(Object.entries(whole).map(([name, value]) => [name, value.toFixed(0)])),
      "rules, %": shareOf(play.rules.meanReturn),
    };

    const random = new Random(seed).fork("distill");
    const setting = {
      ...scaleOf(world.environment, policy, random),
      fit,
      random,
      rounds: distillation.rounds.length,
    };
    // The last `otherwise` is a leaf too.
    for (const [size, leaves] of [
      ["same size", rules + 1],
      ["32 leaves", 32],
    ] as const) {
      for (const pairwise of [false, true]) {
        const tree = await viper(world, policy, {
          ...setting,
          leaves: Math.max(leaves, 2),
          pairwise,
        });
        const { meanReturn } = finish(evaluate(world, tree, { count: TREE_EPISODES, seed }));
        run[`${pairwise ? "pairwise " : ""}tree, ${size}, %`] = shareOf(meanReturn);
      }
    }
    console.error(`${file}, seed ${seed}: ${JSON.stringify(run)}`);
    runs.push(run);
  }
  return Object.fromEntries(
    Object.keys(runs[0]).map((name) => [name, runs.map((run) => run[name]).join(", ")]),
  );
}

export async function distill(): Promise<Row[]> {
  if (!existsSync(AGENTS))
    return [{ skipped: `${AGENTS} is absent: see bench/distill/train_agents.py` }];
  const { fit, close } = startTrees();
  const rows: Row[] = [];
  try {
    for (const task of TASKS) {
      const ending = `-${task.split("-")[0].toLowerCase()}.onnx`;
      for (const file of readdirSync(AGENTS).filter((name) => name.endsWith(ending)))
        rows.push({ agent: file.replace(".onnx", ""), ...(await figuresOf(task, file, fit)) });
    }
  } finally {
    close();
  }
  return rows;
}
