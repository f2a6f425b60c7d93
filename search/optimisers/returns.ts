/**
 * Returns as a learner counts them. A time limit is no ending: the learner bootstraps from the last
 * state (Pardo et al., "Time Limits in Reinforcement Learning", 2018, Section 3). The simulator
 * stops there, so that state's value is estimated from the second halves of the same episodes.
 */
import type { Trajectory } from "../../lib/contracts.ts";
import { pow } from "../../lib/maths.ts";
import { argmax, range } from "../../lib/numbers.ts";
import type { ControlTask } from "./optimiser.ts";

type Setting<S, A> = Pick<ControlTask<S, A>, "key" | "distance" | "gamma">;

/** What an episode earns, discounted to its first step. */
export interface Return {
  /** The sum over its own steps. */
  readonly within: number;
  /** The value of going on past the time limit; 0 if it terminated. */
  readonly beyond: number;
  /** Whether `beyond` is a guess, since no episode had been in the last state before. */
  readonly isExtrapolated: boolean;
}

/** For each step, the discounted sum from there on; and then `last`, which follows them all. */
export function returnsToGo(rewards: readonly number[], gamma: number, last = 0): number[] {
  const sums = [...rewards, last];
  for (let t = rewards.length - 1; t >= 0; t--) sums[t] += gamma * sums[t + 1];
  return sums;
}

const lateSteps = ({ length }: { length: number }) => range(length).slice(length >> 1);

/** Where the late stretch begins that comes closest to being a closed loop, for its length. */
export function lastLapOf<S, A>(
  episode: Trajectory<S, A>,
  distance: Setting<S, A>["distance"],
): number {
  const [late, end] = [lateSteps(episode), episode[episode.length - 1].next];
  return late[argmax(late.map((t) => -distance(episode[t].state, end) / (episode.length - t)))];
}

/** A reward that pays the step at the time limit like no other step treats that limit as an ending. */
function limitTest(rewards: readonly (readonly number[])[]): (reward: number) => boolean {
  let [low, high] = [Infinity, -Infinity];
  for (const paid of rewards)
    for (const reward of paid.slice(0, -1))
      [low, high] = [Math.min(low, reward), Math.max(high, reward)];
  const margin = (high - low) / 2 + 1e-6 * Math.abs(high);
  return (reward) => !(reward >= low - margin && reward <= high + margin);
}

/** A last state's value is the mean, over its visits, of the return to go: n-step TD, in a batch. */
interface Visited {
  visits: number;
  earned: number;
  /** The sum of the discounts at which those visits' episodes reach each last state. */
  readonly reached: Map<Visited, number>;
  isExtrapolated: boolean;
  value: number;
}

function solve(states: readonly Visited[]): void {
  for (let changed = true, sweep = 0; changed && sweep < 5000; sweep++) {
    changed = false;
    for (const state of states) {
      let earned = state.earned;
      for (const [last, discount] of state.reached)
        if (last !== state) earned += discount * last.value;
      const value = earned / (state.visits - (state.reached.get(state) ?? 0));
      changed ||= Math.abs(value - state.value) > 1e-13 * Math.abs(value);
      state.value = value;
    }
  }
}

/** The returns of one policy's episodes, given what each of their steps is paid. */
export function returnsOf<S, A>(
  { key, distance, gamma }: Setting<S, A>,
  episodes: readonly Trajectory<S, A>[],
  rewards: readonly (readonly number[])[],
): Return[] {
  const isEnding = limitTest(rewards);
  const byKey = new Map<string, Visited>();
  const lasts = episodes.map((episode, i) => {
    const { next, status } = episode[episode.length - 1];
    if (status === "terminated" || isEnding(rewards[i][episode.length - 1])) return undefined;
    const fresh = { visits: 0, earned: 0, reached: new Map(), isExtrapolated: false, value: 0 };
    return byKey.get(key(next)) ?? byKey.set(key(next), fresh).get(key(next));
  });
  const toGo = rewards.map((paid) => returnsToGo(paid, gamma));
  const visit = (state: Visited | undefined, i: number, t: number) => {
    if (!state) return;
    state.visits++;
    state.earned += toGo[i][t];
    const last = lasts[i];
    const discount = pow(gamma, episodes[i].length - t);
    if (last) state.reached.set(last, (state.reached.get(last) ?? 0) + discount);
  };
  // Early visits are left out: they may be followed by a bonus that is paid only once.
  const half = Math.min(...episodes.map(({ length }, i) => (lasts[i] ? length >> 1 : Infinity)));
  episodes.forEach((episode, i) => {
    for (let t = half; t < episode.length; t++) visit(byKey.get(key(episode[t].state)), i, t);
  });
  lasts.forEach((last, i) => {
    if (!last || last.visits > 0) return;
    last.isExtrapolated = true;
    visit(last, i, lastLapOf(episodes[i], distance));
  });
  solve([...byKey.values()]);
  return episodes.map(({ length }, i) => ({
    within: toGo[i][0],
    beyond: pow(gamma, length) * (lasts[i]?.value ?? 0),
    isExtrapolated: lasts[i]?.isExtrapolated ?? false,
  }));
}

/** A return with what lies beyond the time limit. */
export const totalOf = ({ within, beyond }: Return): number => within + beyond;
