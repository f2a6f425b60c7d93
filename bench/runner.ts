/**
 * Each contestant runs in a process of its own, and answers one line of JSON with another. So only
 * one computes at a time, and none disturbs another's compiler or heap.
 */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** Prepare a file's work, if one is named, then do it at least so often and so long. Or train PPO. */
export interface Request {
  readonly prepare?: string;
  readonly calls?: number;
  readonly seconds?: number;
  readonly ppo?: PpoRequest;
}

/** A world, and the settings that are not Stable-Baselines3's defaults. */
export interface PpoRequest {
  readonly world: "CartPole-v1" | "Pendulum-v1";
  readonly seed: number;
  readonly steps: number;
  readonly players: number;
  readonly stepsPerPlayer: number;
  readonly minibatchSize: number;
  readonly learningRate: number;
  readonly gamma: number;
}

/** The first calls' values and the mean CPU time of a call; or PPO's figures; or why it cannot be done. */
export interface Answer {
  readonly values: number[];
  readonly ms: number;
  readonly seconds: number;
  readonly meanReturn: number;
  readonly cannot?: string;
}

export interface Runner {
  readonly name: RunnerName;
  readonly ask: (request: Request) => Promise<Answer>;
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const node = (script: string, backend: string) => [
  process.execPath,
  ...process.execArgv,
  here(script),
  backend,
];
const TFJS = here("peers/node_modules/@tensorflow/tfjs");
export const PYTHON = here("peers/python/bin/python");

const RUNNERS = {
  whyrl: { command: node("ours.ts", "simd"), needs: process.execPath },
  "whyrl plain": { command: node("ours.ts", "plain"), needs: process.execPath },
  "TF.js wasm": { command: node("peers/tfjs.js", "wasm"), needs: TFJS },
  "TF.js plain": { command: node("peers/tfjs.js", "cpu"), needs: TFJS },
  PyTorch: { command: [PYTHON, here("peers/pytorch.py")], needs: PYTHON },
};
export type RunnerName = keyof typeof RUNNERS;

/** Starts those of the named runners that are installed, and ends them when `use` is done. */
export async function withRunners<T>(
  names: RunnerName[],
  use: (runners: Runner[]) => Promise<T>,
): Promise<T> {
  const started = names.flatMap((name) => {
    const { command, needs } = RUNNERS[name];
    if (!existsSync(needs)) {
      console.error(`${name} is absent, and is left out; \`npm run bench:setup\` installs it.`);
      return [];
    }
    const env = { ...process.env, OMP_NUM_THREADS: "1", MKL_NUM_THREADS: "1" };
    const child = spawn(command[0], command.slice(1), { stdio: ["pipe", "pipe", "inherit"], env });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    async function ask(request: Request): Promise<Answer> {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const line = await lines.next();
      if (line.done) throw new Error(`${name} has stopped`);
      return JSON.parse(line.value) as Answer;
    }
    return [{ name, ask, child }];
  });
  try {
    return await use(started);
  } finally {
    for (const { child } of started) child.kill();
  }
}
