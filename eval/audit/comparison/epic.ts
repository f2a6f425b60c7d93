/**
 * The EPIC distance of Gleave et al., "Quantifying Differences in Reward Functions" (Section 4).
 * It is 0 for rewards that differ only by positive scale, shift and shaping, and 1 for opposites.
 */
import { allows, spaceOf } from "../../../lib/actions.ts";
import type { RewardModel, Trajectory, Transition, World } from "../../../lib/contracts.ts";
import { FailedCheck, InputError } from "../../../lib/errors.ts";
import { clamp, mean, range, standardDeviation } from "../../../lib/numbers.ts";
import type { Random } from "../../../lib/random.ts";
import { rewardsFor } from "../../../lib/rollout.ts";
import { actionGrid } from "../../../search/optimisers/action-grid.ts";
import { bootstrap, type Estimate, pearson } from "../../estimates.ts";

/** The most transitions in the coverage sample. */
const COVERAGE = 2000;
/** Draws of (A, S') for the canonicalising means, at least. */
const DRAWS = 100;
const RESAMPLES = 200;
/** A spread below this share of a reward's size may be no more than float32's rounding. */
const ROUNDING = 1e-6;

const NAMES = ["the reward", "the reference"];

type Setting<S, A> = Pick<World<S, A>, "environment" | "rewardFor">;

/**
 * E[R(s, A, S')] as a function of s, with A uniform among the allowed and S' from the coverage sample.
 * The same S' serve every state, so shaping cancels exactly. It is NaN where the reward has no answer.
 */
function expectedReward<S, A>(
  { environment, rewardFor }: Setting<S, A>,
  model: RewardModel<S, A>,
  coverage: Trajectory<S, A>,
  random: Random,
): (state: S, isFinal?: boolean) => number {
  // A reward of states has the same mean from every state, and no correlation sees a constant.
  if (model.of === "states") return () => 0;
  const space = spaceOf(environment);
  const { actions, isWhole } = actionGrid(space);
  const count = isWhole ? actions.length * Math.ceil(DRAWS / actions.length) : DRAWS;
  const draws = range(count).map((i) => ({
    ...random.pick(coverage),
    action: isWhole ? actions[i % actions.length] : space.sample(random),
  }));
  const known = new Map<S, number>();
  const meanFrom = (state: S, isFinal?: boolean) => {
    const mask = isFinal ? undefined : environment.actionMask?.(state);
    const imagined = draws.map(({ action: drawn, next, status }, i): Transition<S, A> => {
      const action = allows(space, mask, drawn) ? drawn : space.sample(random.fork(i), mask);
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
  return (state, isFinal) =>
    known.get(state) ?? known.set(state, meanFrom(state, isFinal)).get(state)!;
}

/** Definition 4.1, less its constant: R(s, a, s') + gamma E[R(s', A, S')] - E[R(s, A, S')]. */
function canonical<S, A>(
  model: RewardModel<S, A>,
  expected: (state: S, isFinal?: boolean) => number,
  steps: Trajectory<S, A>,
  gamma: number,
): { values: number[]; rounding: number } {
  const rewards = rewardsFor(model, steps);
  const before = steps.map(({ state }) => expected(state));
  const after = steps.map(({ next, status }) => expected(next, status !== "running"));
  return {
    values: rewards.map((reward, i) => reward + gamma * after[i] - before[i]),
    rounding: ROUNDING * Math.max(...[...rewards, ...before, ...after].map(Math.abs)),
  };
}

/**
 * The distance on a sample of the episodes' transitions, with an interval from resampling episodes.
 * The interval leaves out the error of the canonicalising means.
 */
export function epic<S, A = number>(
  world: Setting<S, A>,
  rewards: readonly [RewardModel<S, A>, RewardModel<S, A>],
  episodes: readonly Trajectory<S, A>[],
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
