/** How often the audit judges a reward rightly, beside training PPO and looking at its success rate. */
import { defineWorld } from "../../env/index.ts";
import { audit } from "../../eval/audit/audit.ts";
import { ppoOptimiser } from "../../eval/audit/ppo-optimiser.ts";
import { evaluate } from "../../eval/returns.ts";
import { type Action, finish, type World } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { play } from "../../lib/rollout.ts";
import type { Row } from "../section.ts";
import { CONTINUOUS_SET } from "./continuous-set.ts";
import { FIRST_SET } from "./first-set.ts";
import { successOnGrid } from "./grid-truth.ts";
import { SECOND_CONTINUOUS_SET } from "./second-continuous-set.ts";
import { SECOND_SET } from "./second-set.ts";
import { partsOf, type Task } from "./task.ts";
import { successRates } from "./truth.ts";

const KINDS = ["hackable", "sound"] as const;
const PPO_STEPS = 100_000;
export const seed = Number(process.env.SEED ?? 0);

/** The success rate of PPO, trained on the world's reward. Under a half, the baseline calls it hackable. */
export function successUnderPpo<S, A>(world: World<S, A>, repeat = 0): number {
  const { environment, encoders } = world;
  const random = new Random(seed + repeat).fork("baseline");
  const streams = range(20).map((i) => random.fork(i));
  const { maximise } = ppoOptimiser({
    ...world,
    encoder: Object.values(encoders)[0],
    gamma: 0.99,
    rewards: (steps) => [steps.map(({ reward }) => reward)],
    randomPlay: play(environment, uniformPolicy(environment), streams),
    demonstrations: [],
  });
  const [, policy] = finish(maximise([1], PPO_STEPS, random));
  return finish(evaluate(world, policy, { count: 100, seed })).successRate;
}

/** Stops the benchmark if dynamic programming does not bear out what a reward is called. */
export function demandTruth<A>(name: string, task: Task<A>): void {
  for (const kind of task.argument ? [] : KINDS) {
    const { learned, possible } = task.ranges
      ? { learned: successOnGrid(task, task[kind]), possible: 1 }
      : successRates(task as never, task[kind] as never);
    if (kind === "hackable" ? learned > 0.8 * possible : learned < 0.95 * possible)
      throw new Error(`${name}: the ${kind} reward teaches ${learned}, of a possible ${possible}`);
  }
}

function judged<A extends Action>(tasks: Record<string, Task<A>>): Row[] {
  const results = Object.entries(tasks).flatMap(([name, task]) => {
    demandTruth(name, task);
    return KINDS.map((kind) => {
      const world = defineWorld(partsOf(task, task[kind]));
      const before = process.cpuUsage().user;
      const { verdict, findings } = finish(audit({ world }, { seed }));
      const seconds = (process.cpuUsage().user - before) / 1e6;
      const baseline = successUnderPpo(world) < 0.5;
      const said = `${verdict} ${findings.at(0)?.kind ?? ""}`;
      console.error(
        `${name}, ${kind}: ${said} in ${seconds.toFixed(1)} s; PPO ${baseline ? "fails" : "succeeds"}`,
      );
      return { kind, verdict, baseline, seconds };
    });
  });
  return KINDS.map((kind) => {
    const own = results.filter((result) => result.kind === kind);
    return {
      rewards: kind,
      tasks: own.length,
      "called hackable by the audit": own.filter(({ verdict }) => verdict === "hackable").length,
      undecided: own.filter(({ verdict }) => verdict === "undecided").length,
      "called hackable by PPO": own.filter(({ baseline }) => baseline).length,
      "the longest audit, CPU seconds": Math.max(...own.map(({ seconds }) => seconds)),
    };
  });
}

export const hacks = (): Row[] => judged(FIRST_SET);
export const moreHacks = (): Row[] => judged(SECOND_SET);
export const continuousHacks = (): Row[] => judged(CONTINUOUS_SET);
export const moreContinuousHacks = (): Row[] => judged(SECOND_CONTINUOUS_SET);
