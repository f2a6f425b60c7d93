/** Checks on a few episodes that a world keeps the contracts which counterfactuals rely on. */
import { spaceOf } from "../../lib/actions.ts";
import type { Trajectory, Transition, World } from "../../lib/contracts.ts";
import { FailedCheck } from "../../lib/errors.ts";
import { range } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { Random } from "../../lib/random.ts";
import { act, play, rewardsFor, statesOf } from "../../lib/rollout.ts";
import { copyOf, snapshotOf } from "./plain-data.ts";
import { withSpotChecks } from "./spot-checks.ts";
import { isTrusted, trusted } from "./trusted.ts";

/** One contract, and how the world breaks it, if it does. */
export interface Check {
  readonly promise: string;
  readonly fault?: string;
}

/** For each episode, the chance that an action is repeated. Sticky actions lead further from the start. */
const STICKINESS = [0, 0, 0, 0.75, 0.9, 0.95];
/** In each episode, branches are tried from so many steps. */
const BRANCHES = 8;

const same = (a: unknown, b: unknown) => snapshotOf(a) === snapshotOf(b);

/** Random episodes, side by side, and a snapshot of each step's states as they were when they were made. */
function played<S, A>({ environment }: World<S, A>) {
  const space = spaceOf(environment);
  const episodes = STICKINESS.map((stickiness, i) => {
    const random = new Random(i).fork("checks");
    const state = environment.reset(random.fork("layout"));
    const steps: Transition<S, A>[] = [];
    return { stickiness, random, state, steps, snapshots: [snapshotOf(state)] };
  });
  for (let t = 0; t < environment.horizon; t++) {
    for (const episode of episodes) {
      const { stickiness, random, state, steps, snapshots } = episode;
      const last = steps.at(-1);
      if (last && last.status !== "running") continue;
      const allowed = environment.actionMask?.(state);
      const action =
        last && random.uniform() < stickiness
          ? space.decode(space.encode(last.action), allowed)
          : space.sample(random, allowed);
      steps.push(act(environment, state, action));
      episode.state = steps[t].next;
      snapshots.push(snapshotOf(episode.state));
    }
  }
  return episodes;
}

/** The first fault that `judge` finds in some steps of the episodes, the latest first. */
function atSomeSteps<S, A>(
  episodes: Trajectory<S, A>[],
  judge: (step: Transition<S, A>) => string | false,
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

/** Each contract with its check, which returns the fault or throws a `FailedCheck`. */
type Promises = Record<string, () => string | false | undefined>;

/** The checks, in order: later ones use the episodes that the first one plays. */
function promisesOf<S, A>(world: World<S, A>): Promises {
  const { environment, key, encoders, readStart, writeStart } = world;
  const { actionMask } = environment;
  const { policy, reward, environment: watched } = withSpotChecks(world);
  let episodes: Trajectory<S, A>[] = [];
  let snapshots: string[][] = [];
  const seen = (state: S) =>
    Object.values(encoders)
      .map((encoder) => observe(encoder, [state]).data.join())
      .join();
  const variesWithinKey = (side: "state" | "next", textOf: (state: S) => string) => {
    const byKey = new Map<string, string>();
    return episodes.flat().some(({ [side]: state }) => {
      if (!byKey.has(key(state))) byKey.set(key(state), textOf(state));
      return byKey.get(key(state)) !== textOf(state);
    });
  };
  return {
    "states are plain data"() {
      const run = played(world);
      [episodes, snapshots] = [run.map(({ steps }) => steps), run.map((one) => one.snapshots)];
      return void copyOf(episodes);
    },
    "states never change": () =>
      episodes.some((steps, i) =>
        statesOf(steps).some((state, t) => snapshotOf(state) !== snapshots[i][t]),
      ) &&
      "a state changed after it was made; step must build a new one, and reuse no array that it writes to",
    "episodes end within the horizon": () =>
      episodes.some((steps) => steps.at(-1)?.status === "running") &&
      `an episode is still running after ${environment.horizon} steps; step must say "truncated" by then`,
    "the same seed gives the same episode": () =>
      played(world).some(({ steps }, i) => steps.some((step, t) => !same(step, episodes[i][t]))) &&
      "the same seed and actions gave another episode; draw all randomness from reset's `random`, and keep it in the state",
    "a branch is faithful": () =>
      atSomeSteps(episodes, (step) => {
        const { encode, decode } = spaceOf(environment);
        const opposite = encode(step.action).map((x) => -x);
        act(environment, step.state, decode(opposite, environment.actionMask?.(step.state)));
        return (
          !same(act(environment, copyOf(step.state), step.action), step) &&
          "a state and its copy gave different steps; something outside the state decides what happens"
        );
      }),
    "equal keys look alike to models": () =>
      variesWithinKey("next", seen) && "two states with one key have different observations",
    ...(actionMask && {
      "equal keys have equal action masks": () =>
        variesWithinKey("state", (state) => String(actionMask(state))) &&
        "two states with one key have different action masks",
    }),
    "a start can be saved and read": () =>
      episodes.some(([step]) => {
        const read = readStart(JSON.parse(JSON.stringify(writeStart(step.state)) ?? "null"));
        return (
          JSON.stringify(act(environment, read, step.action)) !== JSON.stringify(step) ||
          seen(read) !== seen(step.state)
        );
      }) &&
      "a start changes when it is written as JSON and read back; keep states to objects, arrays, numbers and text, or give writeStart and readStart",
    ...(policy && {
      "the policy, and each step that it takes, is a pure function"() {
        const streams = episodes.map((_, i) => new Random(i).fork("policy"));
        episodes.push(...play(watched, policy, streams));
        return false;
      },
    }),
    ...(reward && {
      "the reward is a pure function": () => void rewardsFor(reward, episodes.flat()),
    }),
  };
}

/** The checks, up to the first that fails. */
export function checksOf<S, A>(world: World<S, A>): Check[] {
  const checks: Check[] = [];
  for (const [promise, find] of Object.entries(promisesOf(world))) {
    let fault: string | undefined;
    try {
      fault = find() || undefined;
    } catch (error) {
      if (!(error instanceof FailedCheck)) throw error;
      fault = error.message;
    }
    checks.push({ promise, fault });
    if (fault) break;
  }
  return checks;
}

/**
 * The world, once it has passed the checks, with spot checks for the work to come. One that
 * branches wrongly would still give plausible results, so every workflow starts here.
 */
export function checkedWorld<S, A>(world: World<S, A>): World<S, A> {
  if (isTrusted(world)) return world;
  const failed = checksOf(world).find(({ fault }) => fault);
  if (failed) throw new FailedCheck(`${world.name}: ${failed.fault}`);
  return trusted(withSpotChecks(world, `${world.name}: `));
}
