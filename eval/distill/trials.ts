/** Whether a player does as well as a policy, by a sequential test on episodes of its own. */
import type { Environment, Policy, Trajectory } from "../../lib/contracts.ts";
import { mean, range, standardDeviation } from "../../lib/numbers.ts";
import { greedy, uniformPolicy } from "../../lib/policies.ts";
import type { Random } from "../../lib/random.ts";
import { play, returnOf } from "../../lib/rollout.ts";
import { ENOUGH_SHARE } from "../summary/play.ts";

/** A mean return, and what it rests on. */
export interface Returns {
  readonly mean: number;
  readonly standardError: number;
  readonly episodes: number;
  readonly steps: number;
}

/** The ends of the scale on which rules are judged. */
export interface Scale {
  readonly random: Returns;
  readonly policy: Returns;
  /** Whether the policy takes its likeliest actions, or does clearly better by drawing them. */
  readonly policyPlays: "greedy" | "sampled";
}

/** A shorter trial could miss a rare failure that costs more than the margin. */
const LEAST = { episodes: 100, steps: 10_000 };
const MOST = { episodes: 4000, steps: 60_000 };
/** How many states of a trial are kept: of the policy's, and of any other. */
const SAMPLE = { policy: 2000, other: 400 };
/** Many rule sets are tested, so a test must be hard to pass by luck. */
const STANDARD_ERRORS = 2;
/** The share that rules must reach in their trial, so that other episodes seldom put them below `ENOUGH_SHARE`. */
const AIM = 0.98;

const isLong = ({ episodes, steps }: Returns, times = 1) =>
  episodes >= MOST.episodes || (episodes >= LEAST.episodes && steps >= times * MOST.steps);

/** Whether a trial is long enough to be believed. */
export const isLongEnough = (returns: Returns) =>
  isLong(returns) || (returns.episodes >= LEAST.episodes && returns.steps >= LEAST.steps);

/** Plays batches of episodes until `isEnough` gives true or a verdict. Also gives a uniform sample of their states. */
export function playUntil<S, A>(
  environment: Environment<S, A>,
  player: Policy<S, A>,
  random: Random,
  isEnough: (returns: Returns) => boolean | string | undefined,
  sample = SAMPLE.other,
): { returns: Returns; states: S[] } {
  const [earned, states]: [number[], S[]] = [[], []];
  const draws = random.fork("sample");
  let steps = 0;
  // Reservoir sampling, so that no episode is kept.
  const note = (episode: Trajectory<S, A>) => {
    for (const { state } of episode) {
      const slot = steps < sample ? steps : draws.integer(steps + 1);
      if (slot < sample) states[slot] = state;
      steps++;
    }
    earned.push(returnOf(episode));
  };
  for (;;) {
    const streams = range(earned.length < 32 ? 16 : 34).map((i) => random.fork(earned.length + i));
    play(environment, player, streams).forEach(note);
    const standardError = standardDeviation(earned) / Math.sqrt(earned.length - 1);
    const returns = { mean: mean(earned), standardError, episodes: earned.length, steps };
    if (isEnough(returns)) return { returns, states };
  }
}

/** The standard error of the difference between two independent means. */
const errorBetween = (a: Returns, b: Returns) =>
  Math.sqrt(a.standardError * a.standardError + b.standardError * b.standardError);

/** Measures random play and the policy, and gives a sample of the policy's states. */
export function scaleOf<S, A>(
  environment: Environment<S, A>,
  policy: Policy<S, A>,
  random: Random,
): { scale: Scale; states: S[] } {
  const trial = (player: Policy<S, A>, label: string, isEnough: (returns: Returns) => boolean) =>
    playUntil(environment, player, random.fork(label), isEnough, SAMPLE.policy);
  const chance = trial(
    uniformPolicy(environment),
    "random",
    ({ episodes }) => episodes >= 32,
  ).returns;
  // The policy's error is part of every test, so its trial may be twice as long.
  const isPrecise = (returns: Returns) =>
    isLong(returns, 2) ||
    (isLongEnough(returns) &&
      returns.standardError <= 0.005 * Math.abs(returns.mean - chance.mean));
  const likeliest = trial(greedy(policy), "greedy", isPrecise);
  const leadOf = (returns: Returns) =>
    (returns.mean - likeliest.returns.mean) / errorBetween(returns, likeliest.returns);
  const drawn = trial(policy, "sampled", (returns) => !(leadOf(returns) > 1) || isPrecise(returns));
  const isBetter = leadOf(drawn.returns) > STANDARD_ERRORS;
  const { returns, states } = isBetter ? drawn : likeliest;
  const policyPlays = isBetter ? "sampled" : "greedy";
  return { scale: { random: chance, policy: returns, policyPlays }, states };
}

/** The return that lies a share of the way from random play's to the policy's. */
const returnAt = ({ random, policy }: Scale, share: number) =>
  policy.mean - (1 - share) * Math.abs(policy.mean - random.mean);

/** What a trial shows. It is "unsure" where the mean is high enough, and the noise too great to trust it. */
export type Verdict = "as well" | "worse" | "unsure";

/** The verdict on a trial, or nothing if that needs more episodes. */
export function verdictOn(returns: Returns, scale: Scale): Verdict | undefined {
  const shortfall = returnAt(scale, AIM) - returns.mean;
  if (shortfall > (isLong(returns) ? 0 : returns.standardError)) return "worse";
  const lowerBound = returns.mean - STANDARD_ERRORS * errorBetween(returns, scale.policy);
  const isProven = shortfall <= 0 && lowerBound >= returnAt(scale, ENOUGH_SHARE);
  if (isProven && isLongEnough(returns)) return "as well";
  return isLong(returns) ? "unsure" : undefined;
}
