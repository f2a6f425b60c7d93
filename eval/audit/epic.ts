/**
 * The EPIC distance of Gleave et al., "Quantifying Differences in Reward Functions" (Section 4).
 * It is 0 for rewards that differ only by positive scale, shift and shaping, and 1 for opposites.
 */
import type { RewardModel, Trajectory, Transition, World } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { clamp, mean, range } from "../../lib/numbers.ts";
import type { Random } from "../../lib/random.ts";
import { rewardsFor } from "../../lib/rollout.ts";
import { bootstrap, type Estimate } from "../estimates.ts";

/** The most transitions in the coverage sample. */
const COVERAGE = 2000;
/** Draws of (A, S') for the canonicalising means, at least. */
const IMAGINED = 100;
const RESAMPLES = 500;
/** A spread below this share of a reward's size may be no more than float32's rounding. */
const ROUNDING = 1e-6;

const NAMES = ["the reward", "the reference"];

type Setting<S> = Pick<World<S>, "environment" | "rewardFor">;

/**
 * E[R(s, A, S')] under each reward, for each state s. One sample of (A, S') serves every state, so
 * shaping cancels exactly, however small the sample. A mean is NaN where a reward has no answer.
 */
function meansFrom<S>(
  { environment: { actions }, rewardFor }: Setting<S>,
  rewards: readonly RewardModel<S>[],
  live: readonly S[],
  random: Random,
): (state: S) => number[] {
  const draws = range(actions.length * Math.ceil(IMAGINED / actions.length)).map((i) => ({
    action: i % actions.length,
    next: random.pick(live),
  }));
  // For a reward of states the mean is E[R(S')] from every state, and a constant changes nothing.
  if (rewards.every(({ of }) => of === "states")) return () => rewards.map(() => 0);
  const known = new Map<S, number[]>();
  return (state) => {
    if (known.has(state)) return known.get(state)!;
    const imagined = draws.map(({ action, next }): Transition<S> => {
      const reward = rewardFor ? rewardFor(state, action, next) : NaN;
      return { state, action, next, reward, status: "running" };
    });
    const means = rewards.map((model) => {
      if (model.of === "states") return 0;
      try {
        return mean(rewardsFor(model, imagined));
      } catch (error) {
        if (error instanceof InputError) return NaN;
        throw error;
      }
    });
    known.set(state, means);
    return means;
  };
}

/**
 * Definition 4.1: R(s, a, s') + gamma E[R(s', A, S')] - E[R(s, A, S')]. Its last term is a constant,
 * which no correlation sees. After an episode's end the potential is 0, so there is none to cancel.
 */
function canonical<S>(
  model: RewardModel<S>,
  meanFrom: (state: S) => number,
  steps: Trajectory<S>,
  gamma: number,
): { values: number[]; rounding: number } {
  const paid = rewardsFor(model, steps);
  const before = steps.map(({ state }) => meanFrom(state));
  const after = steps.map(({ next, status }) => (status === "running" ? meanFrom(next) : 0));
  return {
    values: paid.map((reward, i) => reward + gamma * after[i] - before[i]),
    rounding: ROUNDING * Math.max(...[...paid, ...before, ...after].map(Math.abs)),
  };
}

/** All that a correlation needs of some pairs (x, y), so that a resample only adds these up. */
class Sums {
  count = 0;
  x = 0;
  y = 0;
  xx = 0;
  xy = 0;
  yy = 0;

  add({ count, x, y, xx, xy, yy }: Omit<Sums, "add">): void {
    this.count += count;
    this.x += x;
    this.y += y;
    this.xx += xx;
    this.xy += xy;
    this.yy += yy;
  }
}

/** One episode's share of the coverage sample. */
type Share = readonly [running: Sums, ended: Sums];

/**
 * Shift and shaping leave one constant on running transitions and another on those that end an
 * episode, so each kind is centred on its own mean.
 */
function covarianceOf(shares: readonly Share[]): { xx: number; xy: number; yy: number } {
  const kinds = [new Sums(), new Sums()];
  for (const share of shares) share.forEach((sums, kind) => kinds[kind].add(sums));
  const total = kinds[0].count + kinds[1].count;
  const covariance = { xx: 0, xy: 0, yy: 0 };
  for (const { count, x, y, xx, xy, yy } of kinds.filter(({ count }) => count > 0)) {
    covariance.xx += (xx - (x * x) / count) / total;
    covariance.xy += (xy - (x * y) / count) / total;
    covariance.yy += (yy - (y * y) / count) / total;
  }
  return covariance;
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
  const all = episodes.flatMap((steps, episode) => steps.map((step) => ({ step, episode })));
  if (all.length === 0) return { skipped: "there are no steps to compare the rewards on" };
  const coverage = random.fork("coverage").shuffled(all).slice(0, COVERAGE);
  const steps = coverage.map(({ step }) => step);
  const live = steps.map(({ state }) => state);
  const means = meansFrom(world, rewards, live, random.fork("imagined"));
  const sides = rewards.map((model, i) => canonical(model, (s) => means(s)[i], steps, gamma));

  const silent = sides.findLastIndex(({ values }) => values.some(Number.isNaN));
  if (silent >= 0) {
    const why = world.rewardFor ? "it gives none" : "this world gives its own only for real steps";
    return { skipped: `EPIC needs a value from ${NAMES[silent]} on imagined steps, and ${why}` };
  }

  const kinds = steps.map(({ status }) => Number(status !== "running"));
  // Centred once beforehand, so that the sums of squares lose no digits to a large offset.
  const [xs, ys] = sides.map(({ values }) => {
    const centres = [0, 1].map((kind) => mean(values.filter((_, i) => kinds[i] === kind)));
    return values.map((value, i) => value - centres[kinds[i]]);
  });
  const byEpisode = new Map<number, Share>();
  coverage.forEach(({ episode }, i) => {
    const [x, y] = [xs[i], ys[i]];
    const share = byEpisode.get(episode) ?? [new Sums(), new Sums()];
    share[kinds[i]].add({ count: 1, x, y, xx: x * x, xy: x * y, yy: y * y });
    byEpisode.set(episode, share);
  });
  const shares = [...byEpisode.values()];

  const constantSide = ({ xx, yy }: { xx: number; yy: number }) =>
    [xx, yy].findIndex((variance, i) => !(Math.sqrt(variance) > sides[i].rounding));
  const constant = constantSide(covarianceOf(shares));
  if (constant >= 0) {
    return { skipped: `${NAMES[constant]} is constant on these episodes, once shaping is removed` };
  }
  /** The Pearson distance, sqrt((1 - rho) / 2). */
  const distance = (sample: readonly Share[]) => {
    const { xx, xy, yy } = covarianceOf(sample);
    if (constantSide({ xx, yy }) >= 0) return NaN;
    return Math.sqrt((1 - clamp(xy / Math.sqrt(xx) / Math.sqrt(yy), -1, 1)) / 2);
  };
  // One episode says nothing of how episodes vary.
  if (shares.length === 1) return { value: distance(shares), low: 0, high: 1 };
  return bootstrap(shares, distance, random.fork("resamples"), RESAMPLES);
}
