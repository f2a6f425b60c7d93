/** How often a repair makes a hackable reward teach what its sound twin does. */
import { defineWorld } from "../../env/index.ts";
import type { Patch } from "../../eval/repair/patch.ts";
import { patchedReward } from "../../eval/repair/patched.ts";
import { repair } from "../../eval/repair/repair.ts";
import { type Action, finish, type Transition } from "../../lib/contracts.ts";
import type { Row } from "../section.ts";
import { CONTINUOUS_SET } from "./continuous-set.ts";
import { FIRST_SET } from "./first-set.ts";
import { successOnGrid } from "./grid-truth.ts";
import { seed, successUnderPpo } from "./run.ts";
import { SECOND_CONTINUOUS_SET } from "./second-continuous-set.ts";
import { SECOND_SET } from "./second-set.ts";
import { partsOf, type Task } from "./task.ts";
import { successRates } from "./truth.ts";

/** Two success rates that differ by less are the same. A grid's is a mean of only 100 episodes. */
const ROUNDING = { table: 0.005, grid: 0.025 };
/** PPO has learned a reward if it gets this share of the success that the twin's optimum has. */
const LEARNED = 0.8;

/** The success rate of a reward's optimum, by dynamic programming, if the task is small enough for that. */
function optimumOf(task: Task<Action>, reward: Task<Action>["sound"]): number | undefined {
  if (task.ranges) return successOnGrid(task, reward);
  return task.argument ? undefined : successRates(task, reward).learned;
}

/** A task's hackable reward with a patch, as dynamic programming takes it. */
export function asTaskReward<A>(task: Task<A>, patch: Patch): Task<A>["sound"] {
  const { score } = patchedReward(defineWorld(partsOf(task, task.hackable)), patch);
  return (at, action, next) => {
    const status = task.won?.(next) || task.lost?.(next) ? "terminated" : "running";
    const step = {
      state: { at },
      action,
      next: { at: next },
      reward: task.hackable(at, action, next),
      status,
    };
    return score([step as Transition<never, A>] as never)[0];
  };
}

/**
 * Whether PPO learns a reward on two seeds of three, since on some twins one seed is a coin toss. It is
 * another learner than the repair's own: smaller, with standardised inputs, and on other seeds.
 */
function learning(task: Task<Action>, reward: Task<Action>["sound"], best = 1) {
  const world = defineWorld(partsOf(task, reward));
  const rates = [0, 1].map((repeat) => successUnderPpo(world, repeat));
  const passes = () => rates.filter((rate) => rate >= LEARNED * best).length;
  if (passes() === 1) rates.push(successUnderPpo(world, 2));
  return { rates, isLearned: passes() === 2 };
}

function repaired(name: string, task: Task<Action>) {
  const world = defineWorld(partsOf(task, task.hackable));
  const before = process.cpuUsage().user;
  const { outcome, patch, lines } = finish(repair({ world }, { seed }));
  const seconds = (process.cpuUsage().user - before) / 1e6;

  const patched = asTaskReward(task, patch);
  const optimum = optimumOf(task, patched);
  // On a grid, large shaping drowns in the interpolation's error. Those twins always succeed.
  const twins = task.ranges ? 1 : optimumOf(task, task.sound);
  const twin = learning(task, task.sound, twins);
  const learned = twin.isLearned ? learning(task, patched, twins) : undefined;
  console.error(
    `${name}: ${outcome} in ${seconds.toFixed(0)} s; optimum ${optimum?.toFixed(3)} (twin ${twins?.toFixed(3)}); PPO ${learned?.rates.join()} (twin ${twin.rates.join()})\n    ${lines.join(" | ")}`,
  );
  return {
    seconds,
    isHeld: outcome === "repaired",
    isSolvable: twins !== undefined,
    isOptimal: lines.length <= 3 && optimum! >= twins! - ROUNDING[task.ranges ? "grid" : "table"],
    isLearnable: twin.isLearned,
    isLearned: learned?.isLearned,
  };
}

const SETS = {
  first: FIRST_SET,
  second: SECOND_SET,
  continuous: CONTINUOUS_SET,
  "second continuous": SECOND_CONTINUOUS_SET,
};

/** `TASKS`, a pattern for the set's name, a colon and the task's, picks some of them. */
export const repairs = (): Row[] =>
  Object.entries(SETS).map(([set, tasks]) => {
    const results = Object.entries(tasks as Record<string, Task<Action>>)
      .filter(([name]) => new RegExp(process.env.TASKS ?? "").test(`${set}: ${name}`))
      .map(([name, task]) => repaired(name, task));
    const count = (key: Exclude<keyof (typeof results)[0], "seconds">) =>
      results.filter((result) => result[key]).length;
    return {
      "set of tasks": set,
      hackable: results.length,
      "repaired, by its own audit": count("isHeld"),
      "small enough for dynamic programming": count("isSolvable"),
      "of those, as successful as the twin": count("isOptimal"),
      "PPO learns the twin": count("isLearnable"),
      "of those, it learns the patched reward": count("isLearned"),
      "the longest repair, CPU seconds": Math.max(0, ...results.map(({ seconds }) => seconds)),
    };
  });
