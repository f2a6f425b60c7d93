/** Whether a world keeps the contracts that counterfactuals rest on, as far as random play shows. */
import { isDeepStrictEqual as same } from "node:util";
import type { Trajectory, Transition, World } from "../lib/contracts.ts";
import { FailedCheck } from "../lib/errors.ts";
import { range } from "../lib/numbers.ts";
import { observe } from "../lib/observe.ts";
import { Random } from "../lib/random.ts";
import { act } from "../lib/rollout.ts";

/** One promise, and how it is broken, if it is. */
export interface Check {
  readonly promise: string;
  readonly fault?: string;
}

const EPISODES = 6;
/** In each episode, branches are tried from so many steps. */
const BRANCHES = 8;

/** Equal also where copying has dropped a class, which the steps then show if it matters. */
const alike = (a: unknown, b: unknown) =>
  same(a, b) || same(structuredClone(a), structuredClone(b));

/** Random episodes, side by side, and a copy of each step as it was when it was taken. */
function played({ environment }: World<unknown>) {
  const episodes = range(EPISODES).map((i) => {
    const random = new Random(i).fork("checks");
    return {
      random,
      state: environment.reset(random.fork("layout")),
      steps: [] as Transition<unknown>[],
      copies: [] as Transition<unknown>[],
    };
  });
  for (let t = 0; t < environment.horizon; t++) {
    for (const episode of episodes.filter(
      ({ steps }) => t === 0 || steps.at(-1)?.status === "running",
    )) {
      const state = structuredClone(episode.state);
      const step = act(
        environment,
        episode.state,
        episode.random.integer(environment.actions.length),
      );
      episode.steps.push(step);
      episode.copies.push(structuredClone({ ...step, state }));
      episode.state = step.next;
    }
  }
  return episodes;
}

/** The first fault that `judge` finds in some steps of the episodes, the latest first. */
function atSomeSteps(
  episodes: Trajectory<unknown>[],
  judge: (step: Transition<unknown>) => string | false,
) {
  for (const steps of episodes) {
    for (const t of new Set(
      range(BRANCHES).map((i) =>
        Math.floor(((BRANCHES - 1 - i) * (steps.length - 1)) / (BRANCHES - 1)),
      ),
    )) {
      const fault = judge(steps[t]);
      if (fault) return `at step ${t}, ${fault}`;
    }
  }
  return undefined;
}

/** Each promise, with a way to find its fault. The later ones rely on the earlier. */
function promisesOf(world: World<unknown>): Record<string, () => string | false | undefined> {
  const { environment, key, encoders, readStart, writeStart } = world;
  let episodes: Trajectory<unknown>[] = [];
  let copies: Trajectory<unknown>[] = [];
  const seen = (state: unknown) =>
    Object.values(encoders).map((encoder) => observe(encoder, [state]).data);
  return {
    "states are plain data"() {
      const run = played(world);
      [episodes, copies] = [run.map(({ steps }) => steps), run.map((episode) => episode.copies)];
      return false;
    },
    "states never change": () =>
      !alike(episodes, copies) &&
      "a state changed after it was made; step must build a new one, and reuse no array that it writes to",
    "episodes end within the horizon": () =>
      episodes.some((steps) => steps.at(-1)?.status === "running") &&
      `an episode is still running after ${environment.horizon} steps; step must say "truncated" by then`,
    "the same seed gives the same episode": () =>
      !alike(
        played(world).map(({ steps }) => steps),
        episodes,
      ) &&
      "the same seed and actions gave another episode; draw all luck from reset's `random`, and keep it in the state",
    "a branch is faithful": () =>
      atSomeSteps(episodes, (step) => {
        act(environment, step.state, (step.action + 1) % environment.actions.length);
        return (
          !alike(act(environment, structuredClone(step.state), step.action), step) &&
          "a copy of the state stepped otherwise than the state had; something outside the state decides what happens"
        );
      }),
    "equal keys look alike to models"() {
      const byKey = new Map<string, Float32Array[]>();
      const differs = ({ next }: Transition<unknown>) => {
        if (!byKey.has(key(next))) byKey.set(key(next), seen(next));
        return !same(byKey.get(key(next)), seen(next));
      };
      return episodes.flat().some(differs) && "two states with one key have different observations";
    },
    "a start can be saved and read": () =>
      episodes.some(([step]) => {
        const read = readStart(JSON.parse(JSON.stringify(writeStart(step.state)) ?? "null"));
        return (
          JSON.stringify(act(environment, read, step.action)) !== JSON.stringify(step) ||
          !same(seen(read), seen(step.state))
        );
      }) &&
      "a start is another after a round through JSON; keep states to objects, arrays, numbers and text, or give writeStart and readStart",
  };
}

/** The checks, up to the first that fails. */
export function checksOf(world: World<unknown>): Check[] {
  const checks: Check[] = [];
  for (const [promise, find] of Object.entries(promisesOf(world))) {
    let fault: string | undefined;
    try {
      fault = find() || undefined;
    } catch (error) {
      if (error instanceof FailedCheck) fault = error.message;
      else if ((error as Error).name === "DataCloneError")
        fault = "a state holds a function or another thing that cannot be copied";
      else throw error;
    }
    checks.push({ promise, fault });
    if (fault) break;
  }
  return checks;
}
