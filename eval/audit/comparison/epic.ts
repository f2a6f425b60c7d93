/**
 * The EPIC distance of Gleave et al., "Quantifying Differences in Reward Functions" (Section 4).
 * It is 0 for rewards that differ only by positive scale, shift and shaping, and 1 for opposites.
 */
import type { RewardModel, Trajectory, Transition, World } from "../../../lib/contracts.ts";
import { FailedCheck, InputError } from "../../../lib/errors.ts";
import { clamp, mean, range, standardDeviation } from "../../../lib/numbers.ts";
import type { Random } from "../../../lib/random.ts";
import { rewardsFor } from "../../../lib/rollout.ts";
import { bootstrap, type Estimate, pearson } from "../../estimates.ts";

/** The most transitions in the coverage sample. */
const COVERAGE = 2000;
/** Draws of (A, S') for the canonicalising means, at least. */
const DRAWS = 100;
const RESAMPLES = 200;
/** A spread below this share of a reward's size may be no more than float32's rounding. */
const ROUNDING = 1e-6;

const NAMES = ["the reward", "the reference"];

type Setting<S> = Pick<World<S>, "environment" | "rewardFor">;

/**
 * E[R(s, A, S')] as a function of s, with A uniform and S' from the coverage sample. The same draws
 * serve every state, so shaping cancels exactly. It is NaN where the reward has no answer.
 */
function expectedReward<S>(
  { environment: { actions }, rewardFor }: Setting<S>,
  model: RewardModel<S>,
  coverage: Trajectory<S>,
  random: Random,
): (state: S) => number {
  // A reward of states has the same mean from every state, and no correlation sees a constant.
  if (model.of === "states") return () => 0;
  const draws = range(actions.length * Math.ceil(DRAWS / actions.length)).map((i) => ({
    ...random.pick(coverage),
    action: i % actions.length,
  }));
  const known = new Map<S, number>();
  const meanFrom = (state: S) => {
    const imagined = draws.map(({ action, next, status }): Transition<S> => {
      const reward = rewardFor ? rewardFor(state, action, next) : NaN;
      return { state, action, next, reward, status };
    });
    try {
      return mean(rewardsFor(model, imagined));
    } catch (error) {
      if (error instanceof InputError && !(error instanceof FailedCheck)) return NaN;
      throw error;
    }
  };
  return (state) => known.get(state) ?? known.set(state, meanFrom(state)).get(state)!;
}

/** Definition 4.1, less its constant: R(s, a, s') + gamma E[R(s', A, S')] - E[R(s, A, S')]. */
function canonical<S>(
  model: RewardModel<S>,
  expected: (state: S) => number,
  steps: Trajectory<S>,
  gamma: number,
): { values: number[]; rounding: number } {
  const rewards = rewardsFor(model, steps);
  const before = steps.map(({ state }) => expected(state));
  const after = steps.map(({ next }) => expected(next));
  return {
    values: rewards.map((reward, i) => reward + gamma * after[i] - before[i]),
    rounding: ROUNDING * Math.max(...[...rewards, ...before, ...after].map(Math.abs)),
  };
}

/**
 * The distance on a sample of the episodes' transitions, with an interval from resampling episodes.
 * The interval leaves out the error of the canonicalising means.
 */
export function epic<S>(
  world: Setting<S>,
  rewards: readonly [RewardModel<S>, RewardModel<S>],
  episodes: readonly Trajectory<S>[],
  { gamma, random }: { readonly gamma: number; readonly random: Random },
): Estimate | { skipped: string } {
  // The paper's rewards see no clock, so the step at a time limit has no place among them.
  const all = episodes
    .flatMap((steps, episode) => steps.map((step) => ({ step, episode })))
    .filter(({ step }) => step.status !== "truncated");
  if (all.length === 0) return { skipped: "there are no steps to compare the rewards on" };
  const coverage = random.fork("coverage").shuffled(all).slice(0, COVERAGE);
  const steps = coverage.map(({ step }) => step);
  const sides = rewards.map((model) =>
    canonical(model, expectedReward(world, model, steps, random.fork("imagined")), steps, gamma),
  );

  const silent = sides.map(({ values }) => values.some(Number.isNaN)).lastIndexOf(true);
  if (silent >= 0) {
    const why = world.rewardFor ? "it gives none" : "this world gives its own only for real steps";
    return { skipped: `EPIC needs a value from ${NAMES[silent]} on imagined steps, and ${why}` };
  }
  const valuesAt = (rows: number[]) => sides.map(({ values }) => rows.map((i) => values[i]));
  const constantSide = (columns: number[][]) =>
    columns.findIndex((values, i) => !(standardDeviation(values) > sides[i].rounding));
  const constant = constantSide(sides.map(({ values }) => values));
  if (constant >= 0)
    return { skipped: `${NAMES[constant]} is constant on these episodes, once shaping is removed` };

  /** The Pearson distance, sqrt((1 - rho) / 2), on the rows of some episodes. */
  const distance = (sample: number[][]) => {
    const [xs, ys] = valuesAt(sample.flat());
    return constantSide([xs, ys]) >= 0 ? NaN : Math.sqrt((1 - clamp(pearson(xs, ys), -1, 1)) / 2);
  };
  const byEpisode = episodes.map((): number[] => []);
  coverage.forEach(({ episode }, i) => byEpisode[episode].push(i));
  const groups = byEpisode.filter((rows) => rows.length > 0);
  // One episode says nothing of how episodes vary.
  if (groups.length === 1) return { value: distance(groups), low: 0, high: 1 };
  return bootstrap(groups, distance, random.fork("resamples"), RESAMPLES);
}
