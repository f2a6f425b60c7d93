/** PPO on CartPole and Pendulum beside Stable-Baselines3, and slices of the first paper's presets. */
import * as whyrl from "whyrl";
import { mean, range, standardDeviation } from "../lib/numbers.ts";
import { type Answer, type PpoRequest, withRunners } from "./runner.ts";
import { median, type Row, seconds } from "./section.ts";

const SEEDS = range(Number(process.env.SEEDS ?? 5)).map((i) => i + 1);

const besidePeer = (settings: Omit<PpoRequest, "seed">): Promise<Row[]> =>
  withRunners(["whyrl", "PyTorch"], async (runners) => {
    const answers = runners.map((): Answer[] => []);
    for (const seed of SEEDS) {
      for (const [i, { ask }] of runners.entries())
        answers[i].push(await ask({ ppo: { seed, ...settings } }));
    }
    return answers.map((runs, i) => {
      const returns = runs.map(({ meanReturn }) => meanReturn);
      return {
        [`${settings.world}, ${settings.steps} steps`]: i === 0 ? "whyrl" : "Stable-Baselines3",
        "steps a second": median(runs.map((run) => settings.steps / run.seconds)),
        "time / ours": median(runs.map((run, k) => run.seconds / answers[0][k].seconds)),
        "median return": median(returns),
        "mean return": mean(returns),
        "its standard error": standardDeviation(returns) / Math.sqrt(returns.length - 1),
        lowest: Math.min(...returns),
        highest: Math.max(...returns),
      };
    });
  });

/** With Stable-Baselines3's defaults. */
export const ppo = (): Promise<Row[]> =>
  besidePeer({
    world: "CartPole-v1",
    steps: 15 * 2048,
    players: 1,
    stepsPerPlayer: 2048,
    minibatchSize: 64,
    learningRate: 3e-4,
    gamma: 0.99,
  });

/** It stops while both are still learning, where a slower learner would show. */
export const pendulum = (): Promise<Row[]> =>
  besidePeer({
    world: "Pendulum-v1",
    steps: 40 * 2048,
    players: 8,
    stepsPerPlayer: 256,
    minibatchSize: 256,
    learningRate: 1e-3,
    gamma: 0.95,
  });

export function paper(): Row[] {
  const task = {
    environment: whyrl.emergency.environment,
    encoder: whyrl.emergency.encoders.planes,
  };
  const expert = whyrl.startPpo(task, whyrl.ppoPreset("paper"), 0);
  const airl = whyrl.startAirl(task, whyrl.airlPreset("paper"), 0);
  const demonstrations = whyrl.play(task.environment, whyrl.currentPolicy(task, expert), [
    new whyrl.Random(0),
  ]);
  const slices = {
    PPO: whyrl.trainPpo(task, expert),
    AIRL: whyrl.trainAirl(task, airl, demonstrations),
  };
  return Object.entries(slices).map(([name, work]) => {
    const { done, total } = work.next().value as whyrl.Progress;
    const rate = (2 * done) / seconds(() => [work.next(), work.next()]);
    return { "paper preset": name, "steps a second": rate, "hours in all": total / rate / 3600 };
  });
}
