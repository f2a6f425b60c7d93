/**
 * The first paper's released reward, repaired from simulated comparisons, by the true return of PPO.
 * The rounds are those of `repair --simulate 300 --noise 0.1`, and the training that of `train ppo`.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadReward } from "../app/node.ts";
import { emergency as world, type EmergencyState } from "../env/index.ts";
import { AUDIT_DEFAULTS } from "../eval/audit/options.ts";
import { fitCorrection } from "../eval/comparisons/correction.ts";
import { pairsIn } from "../eval/comparisons/pairs.ts";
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
import type { Row } from "./section.ts";

type State = EmergencyState;
type Asker = (
  setting: Setting<State, number>,
  person: Person<State>,
  random: Random,
) => Comparison<State>[];

const [COUNT, NOISE, EPISODES, SEEDS] = [300, 0.1, 1000, [0, 1, 2]];

const ASKERS: Record<string, Asker> = {
  "chosen pairs": (setting, person, random) =>
    finish(askInRounds(setting, person, { count: COUNT, random })).answers,
  "pairs of random play"(_, person, random) {
    const { environment } = world;
    const pairs = range(COUNT).map((i) => {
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
  "random pairs of the search's episodes": (setting, person, random) =>
    finish(
      askInRounds(setting, person, { count: COUNT, random }, (_, pool, { answers, count }) =>
        random.shuffled(pairsIn(setting, pool, answers)).slice(0, count),
      ),
    ).answers,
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
      const { patch } = fitCorrection(setting, ask(setting, person, random));
      const found = trueReturnOf(patchedReward(world, patch, setting.reward), seed);
      console.error(`${name}, seed ${seed}: ${found}; ${patch.map(printPatchLine).join("; ")}`);
      return [`true return, seed ${seed}`, found];
    });
    return { [`${COUNT} simulated answers`]: name, ...Object.fromEntries(returns) };
  });
}
