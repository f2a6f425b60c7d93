/**
 * The first paper's released reward, repaired from simulated comparisons, by the true return of PPO.
 * The rounds are those of `repair --simulate 300 --noise 0.1`, and the training that of `train ppo`.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadReward } from "../app/node.ts";
import { defineWorld, emergency as world, type EmergencyState } from "../env/index.ts";
import { AUDIT_DEFAULTS } from "../eval/audit/options.ts";
import { fitCorrection } from "../eval/comparisons/correction.ts";
import { askInRounds } from "../eval/comparisons/rounds.ts";
import { type Setting, settingFor } from "../eval/comparisons/setting.ts";
import { type Person, simulatedPerson } from "../eval/comparisons/simulated.ts";
import { ppoLearner } from "../eval/learners.ts";
import { printPatchLine } from "../eval/repair/patch.ts";
import { patchedReward } from "../eval/repair/patched.ts";
import { evaluate } from "../eval/returns.ts";
import type { Comparison } from "../lib/comparisons.ts";
import { finish, type RewardModel } from "../lib/contracts.ts";
import { range } from "../lib/numbers.ts";
import { uniformPolicy } from "../lib/policies.ts";
import { Random } from "../lib/random.ts";
import { play, trueReward } from "../lib/rollout.ts";
import { currentPolicy } from "../nn/rl/ppo.ts";
import { FIRST_SET } from "./hacks/first-set.ts";
import { asTaskReward } from "./hacks/repairs.ts";
import { SECOND_SET } from "./hacks/second-set.ts";
import { partsOf, type Task } from "./hacks/task.ts";
import { successRates } from "./hacks/truth.ts";
import type { Row } from "./section.ts";

type State = EmergencyState;
type Asker = <S>(
  setting: Setting<S, number>,
  person: Person<S>,
  asking: { count: number; random: Random },
) => Comparison<S>[];

const [COUNT, NOISE, EPISODES, SEEDS] = [300, 0.1, 1000, [0, 1, 2]];

const ASKERS: Record<string, Asker> = {
  "chosen pairs": (setting, person, asking) => finish(askInRounds(setting, person, asking)).answers,
  "pairs of random play"({ world: { environment } }, person, { count, random }) {
    const pairs = range(count).map((i) => {
      const start = environment.reset(random.fork(i));
      const streams = [0, 1].map((side) => random.fork(i).fork(side));
      const [first, second] = play(
        { ...environment, reset: () => start },
        uniformPolicy(environment),
        streams,
      );
      return { first, second };
    });
    return person(pairs);
  },
  unrepaired: () => [],
};

function trueReturnOf(reward: RewardModel<State>, seed: number): number {
  const learner = ppoLearner(world, reward, { preset: "default", seed });
  const run = learner.start();
  finish(learner.train(run));
  return finish(evaluate(world, currentPolicy(learner.task, run), { count: EPISODES, seed }))
    .meanReturn;
}

export function comparisons(reference: string): Row[] {
  const file = join(reference, "emergency", "reward.json");
  if (!existsSync(file)) return [{ skipped: `${file} is absent` }];
  const setting = settingFor({ world, reward: loadReward(world, file) }, AUDIT_DEFAULTS);
  return Object.entries(ASKERS).map(([name, ask]) => {
    const returns = SEEDS.map((seed) => {
      const random = new Random(seed);
      const person = simulatedPerson<State>(trueReward(), NOISE, random.fork("person").fork(0));
      const { patch } = fitCorrection(setting, ask(setting, person, { count: COUNT, random }));
      const found = trueReturnOf(patchedReward(world, patch, setting.reward), seed);
      console.error(`${name}, seed ${seed}: ${found}; ${patch.map(printPatchLine).join("; ")}`);
      return [`true return, seed ${seed}`, found];
    });
    return { [`${COUNT} simulated answers`]: name, ...Object.fromEntries(returns) };
  });
}

/** Whether 100 answers that only prefer success make the exact optimum succeed as the sound twin's does. */
function isMended(task: Task, ask: Asker): boolean {
  const world = defineWorld(partsOf(task, task.hackable));
  const setting = settingFor({ world }, { ...AUDIT_DEFAULTS, budget: 30_000 });
  const success: typeof setting.reward = {
    of: "transitions",
    score: (steps) =>
      steps.map((step) => Number(step.status !== "running" && !world.failure!(step))),
  };
  const random = new Random(0);
  const person = simulatedPerson<ReturnType<typeof world.environment.reset>>(
    success,
    NOISE,
    random.fork("person").fork(0),
  );
  const { patch } = fitCorrection(setting, ask(setting, person, { count: 100, random }));
  const [own, sound] = [asTaskReward(task, patch), task.sound].map(
    (reward) => successRates(task, reward).learned,
  );
  return own >= sound - 0.01;
}

/** The audit's tasks that dynamic programming can judge, with their tests of success hidden. */
export function comparisonHacks(): Row[] {
  const sets = Object.entries({ "first set": FIRST_SET, "second set": SECOND_SET });
  return ["chosen pairs", "pairs of random play"].map((name) => {
    const counts = sets.map(([set, all]) => {
      const tasks = Object.values(all).filter(({ argument }) => !argument);
      return [
        `mended, of ${tasks.length} in the ${set}`,
        tasks.filter((task) => isMended(task, ASKERS[name])).length,
      ];
    });
    return { "100 simulated answers": name, ...Object.fromEntries(counts) };
  });
}
