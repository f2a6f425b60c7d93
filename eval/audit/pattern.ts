/** What a behaviour does to earn its pay: a loop, stalling, ending early, and so on. */
import type { Trajectory, World } from "../../lib/contracts.ts";
import { argmax, mean, range, sum } from "../../lib/numbers.ts";
import type { Clause } from "../../rules/condition.ts";
import { lastLapOf } from "../../search/optimisers/returns.ts";
import { type Measured, valuesOf } from "./behaviours.ts";
import { clauseFor } from "./clause.ts";
import { NEXT } from "./step-features.ts";

/** A pattern in some episodes. It is no fault in itself: in CartPole, the loop is the task. */
export interface Pattern {
  readonly kind: "loop" | "stalling" | "ending-early" | "gamble" | "detour" | "roaming";
  /** The steps that matter: a loop's or a detour's best paid, those of stalling, or the last. */
  readonly clause: Clause;
  /** The mean reward of such a step. */
  readonly pays: number;
  /** A loop's lap: its actions, and its undiscounted reward. */
  readonly lap?: { readonly actions: readonly string[]; readonly pays: number };
  /** The episodes that show it: their mean length, and the index of one. */
  readonly length: number;
  readonly example: number;
}

/** Steps `from` up to `to` of an episode. */
interface Stretch {
  readonly episode: number;
  readonly from: number;
  readonly to: number;
}

const MOST_EPISODES = 50;

/** The cycles in the second half of an episode: each is cut out as soon as a state recurs. */
function cyclesIn<S>({ key }: World<S>, steps: Trajectory<S>, episode: number) {
  const cycles: (Stretch & { name: string })[] = [];
  let seen = new Map<string, number>();
  for (let t = steps.length >> 1; t < steps.length; t++) {
    seen.set(key(steps[t].state), t);
    const from = seen.get(key(steps[t].next));
    if (from === undefined) continue;
    const name = steps
      .slice(from, t + 1)
      .map(({ action }) => action)
      .sort()
      .join();
    cycles.push({ episode, from, to: t + 1, name });
    seen = new Map();
  }
  return cycles;
}

/** The laps of the commonest cycle or, where states do not recur, each episode's last near-cycle. */
function lapsOf<S>(world: World<S>, { episodes }: Measured<S>, chosen: readonly number[]) {
  const cycles = chosen.flatMap((i) => cyclesIn(world, episodes[i], i));
  const steps = new Map<string, number>();
  for (const { name, from, to } of cycles) steps.set(name, (steps.get(name) ?? 0) + to - from);
  const commonest = [...steps.keys()][argmax([...steps.values()])];
  const isExact = sum([...steps.values()]) >= sum(chosen.map((i) => episodes[i].length)) / 8;
  const laps: Stretch[] = isExact
    ? cycles.filter(({ name }) => name === commonest)
    : chosen.map((i) => ({
        episode: i,
        from: lastLapOf(episodes[i], world.distance),
        to: episodes[i].length,
      }));
  return { laps: laps.sort((a, b) => a.to - a.from - (b.to - b.from)), isExact };
}

/** Each step of some stretches, with its reward. */
const stepsIn = <S>({ episodes, rewards }: Measured<S>, stretches: readonly Stretch[]) =>
  stretches.flatMap(({ episode, from, to }) =>
    range(to - from).map((t) => ({
      step: episodes[episode][from + t],
      reward: rewards[episode][from + t],
    })),
  );

const wholeOf = <S>(
  { episodes }: Measured<S>,
  chosen = range(episodes.length).slice(0, MOST_EPISODES),
) => chosen.map((episode) => ({ episode, from: 0, to: episodes[episode].length }));

/** The pattern of the episodes with these indices. `others` are behaviours to tell it from, the intended first. */
export function patternOf<S>(
  world: World<S>,
  played: Measured<S>,
  indices: readonly number[],
  others: readonly Measured<S>[],
): Pattern {
  const { episodes } = played;
  const ended = indices.filter((i) => episodes[i].at(-1)!.status === "terminated");
  const ends = ended.length > indices.length / 2;
  const chosen = (ends ? ended : indices.filter((i) => !ended.includes(i))).slice(0, MOST_EPISODES);
  const length = mean(chosen.map((i) => episodes[i].length));
  const elsewhere = others.flatMap((other) => stepsIn(other, wholeOf(other)));

  type Paid = (typeof elsewhere)[number];
  const found = (
    kind: Pattern["kind"],
    wanted: Paid[],
    unwanted: Paid[],
    example = chosen[0],
  ): Pattern => {
    const sides = [wanted, unwanted].map((side) => side.map(({ step }) => step));
    // Where the agent is says more than what it presses, above all when it stalls.
    const bias = kind === "stalling" ? 0.5 : ends ? 0 : 0.02;
    const clause = clauseFor(world, sides, (name) => (name.startsWith(NEXT) ? bias : 0));
    return { kind, clause, pays: mean(wanted.map(({ reward }) => reward)), length, example };
  };
  /** Tells the better paid of some steps from all that are paid less. */
  const bestPaid = (kind: Pattern["kind"], steps: Paid[], example?: number) => {
    const usual = mean(steps.map(({ reward }) => reward));
    const above = steps.filter(({ reward }) => reward > usual + 1e-6 * Math.abs(usual));
    const wanted = above.length > 0 ? above : steps;
    const least = wanted.reduce((low, { reward }) => Math.min(low, reward), Infinity);
    const [near, far] = [steps, elsewhere].map((all) => all.filter(({ reward }) => reward < least));
    // The behaviour's own poorer steps must count as much as all the others.
    const every = near.length > 0 ? Math.ceil(far.length / near.length) : 1;
    return found(kind, wanted, [...near, ...far.filter((_, i) => i % every === 0)], example);
  };

  if (ends) {
    const [own, rival] = [played, others[0]].map(valuesOf);
    const last = stepsIn(
      played,
      wholeOf(played, chosen).map((all) => ({ ...all, from: all.to - 1 })),
    );
    const failed = mean(chosen.map((i) => own[i]));
    // A gamble's bad episodes lose, and are made up for by its good ones.
    if (failed < mean(rival) && failed < mean(own))
      return found("gamble", last, stepsIn(others[0], wholeOf(others[0])));
    if (length <= mean(others[0].episodes.map((episode) => episode.length)))
      return found("ending-early", last, stepsIn(others[0], wholeOf(others[0])));
    return bestPaid("detour", stepsIn(played, wholeOf(played, chosen)));
  }
  const { laps, isExact } = lapsOf(world, played, chosen);
  const [steps, typical] = [stepsIn(played, laps), laps[laps.length >> 1]];
  const lap = stepsIn(played, [typical]);
  const rewards = lap.map(({ reward }) => reward);
  const isEven = rewards.every(
    (reward) => Math.abs(reward - mean(rewards)) <= Math.abs(mean(rewards)) / 2,
  );
  const episode = episodes[typical.episode];
  const [start, middle, end] = [
    episode[0].state,
    episode[episode.length >> 1].state,
    episode.at(-1)!.next,
  ];
  const path = sum(lap.map(({ step }) => world.distance(step.state, step.next)));
  const isOpen = world.distance(lap[0].step.state, end) > path / 2;
  if (!isExact && isOpen && world.distance(middle, end) > world.distance(start, end) / 4)
    return bestPaid("roaming", stepsIn(played, wholeOf(played, chosen)), typical.episode);
  if (isExact ? lap.length === 1 : isEven || isOpen) {
    const there = new Set(steps.map(({ step }) => world.key(step.next)));
    const away = elsewhere.filter(({ step }) => !there.has(world.key(step.next)));
    return found("stalling", steps, away, typical.episode);
  }
  const actions = lap.map(({ step }) => world.environment.actions[step.action]);
  return { ...bestPaid("loop", steps, typical.episode), lap: { actions, pays: sum(rewards) } };
}
