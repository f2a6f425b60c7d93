/** What a behaviour does to earn its pay: a loop, stalling, ending early, and so on. */
import { spaceOf } from "../../lib/actions.ts";
import type { Transition, World } from "../../lib/contracts.ts";
import { argmax, mean, range, sum } from "../../lib/numbers.ts";
import type { Clause } from "../../rules/condition.ts";
import { type Measured, valuesOf } from "./behaviours.ts";
import { clauseFor } from "./clause.ts";
import { lapsOf, type Stretch } from "./laps.ts";
import { NEXT } from "./step-features.ts";

/** Some steps in rule text, and their mean reward. */
export interface StepKind {
  readonly clause: Clause;
  readonly pays: number;
}

/** A pattern, with the steps that matter in it. It is no fault in itself: in CartPole, the loop is the task. */
export interface Pattern extends StepKind {
  readonly kind: "loop" | "stalling" | "roaming" | "ending-early" | "gamble" | "detour";
  /** A loop's lap: its actions, and its undiscounted reward. */
  readonly lap?: { readonly actions: readonly string[]; readonly pays: number };
  /** Where episodes terminate: their last step and mean length. */
  readonly ending?: StepKind & { readonly length: number };
  /** And the steps that they gain most by, with their number in an episode and in the rival's. */
  readonly gain?: StepKind & { readonly counts: readonly number[] };
  /** The index of an episode that shows it. */
  readonly example: number;
}

interface Paid<S, A> {
  readonly step: Transition<S, A>;
  readonly reward: number;
}

const MOST_EPISODES = 50;

const stepsIn = <S, A>(
  { episodes, rewards }: Measured<S, A>,
  stretches: readonly Stretch[],
): Paid<S, A>[] =>
  stretches.flatMap(({ episode, from, to }) =>
    range(to - from).map((t) => ({
      step: episodes[episode][from + t],
      reward: rewards[episode][from + t],
    })),
  );

const allSteps = <S, A>(played: Measured<S, A>, chosen = range(played.episodes.length)) =>
  stepsIn(
    played,
    chosen
      .slice(0, MOST_EPISODES)
      .map((episode) => ({ episode, from: 0, to: played.episodes[episode].length })),
  );

/**
 * Tells the wanted steps from the `near` ones, which are much like them, and from the `far` ones.
 * Those two count alike. `bias` favours conditions on the state that a step reaches.
 */
function kindOf<S, A>(
  world: World<S, A>,
  wanted: Paid<S, A>[],
  [near, far]: Paid<S, A>[][],
  bias = 0,
): StepKind {
  const every = near.length > 0 ? Math.ceil(far.length / near.length) : 1;
  const sides = [wanted, [...near, ...far.filter((_, i) => i % every === 0)]];
  const steps = sides.map((side) => side.map(({ step }) => step));
  return {
    clause: clauseFor(world, steps, (name) => (name.startsWith(NEXT) ? bias : 0)),
    pays: mean(wanted.map(({ reward }) => reward)),
  };
}

/** The better paid of some steps. Steps from elsewhere that pay the very same show how general they are. */
function betterPaid<S, A>(
  world: World<S, A>,
  steps: Paid<S, A>[],
  elsewhere: Paid<S, A>[],
): StepKind {
  const usual = mean(steps.map(({ reward }) => reward));
  const above = steps.filter(({ reward }) => reward > usual + 1e-6 * Math.abs(usual));
  const own = above.length > 0 ? above : steps;
  const amounts = new Set(own.map(({ reward }) => reward));
  const least = own.reduce((low, { reward }) => Math.min(low, reward), Infinity);
  const poorer = [steps, elsewhere].map((all) => all.filter(({ reward }) => reward < least));
  const alike = elsewhere.filter(({ reward }) => amounts.has(reward));
  const wanted = alike.length > 0 ? [...own.slice(0, alike.length), ...alike] : own;
  return { ...kindOf(world, wanted, poorer, 0.02), pays: mean(own.map(({ reward }) => reward)) };
}

/** Of steps grouped by their reward's first digit, the group in which one side's episodes gain most over the other's. */
function gainOf<S, A>(
  world: World<S, A>,
  sides: Paid<S, A>[][],
  episodes: number,
  elsewhere: Paid<S, A>[],
) {
  const groupOf = ({ reward }: Paid<S, A>) => reward.toPrecision(1);
  const gains = new Map<string, number>();
  sides.forEach((steps, side) => {
    for (const paid of steps)
      gains.set(groupOf(paid), (gains.get(groupOf(paid)) ?? 0) + (1 - 2 * side) * paid.reward);
  });
  const best = [...gains.keys()][argmax([...gains.values()])];
  if (!(gains.get(best)! > 0)) return undefined;
  const inside = sides.map((steps) => steps.filter((paid) => groupOf(paid) === best));
  const outside = [sides.flat(), elsewhere].map((all) =>
    all.filter((paid) => groupOf(paid) !== best),
  );
  return {
    ...kindOf(world, inside.flat(), outside),
    counts: inside.map(({ length }) => length / episodes),
  };
}

function terminating<S, A>(
  world: World<S, A>,
  played: Measured<S, A>,
  chosen: number[],
  [rival, ...rest]: readonly Measured<S, A>[],
): Pattern {
  const isLast = ({ step }: Paid<S, A>) => step.status !== "running";
  const sides = [played, rival].map((side) => allSteps(side, chosen));
  const length = mean(chosen.map((i) => played.episodes[i].length));
  const last = kindOf(world, sides[0].filter(isLast), [sides[1].filter(isLast), sides[1]]);
  const common = { ending: { ...last, length }, example: chosen[0] };
  const elsewhere = rest.flatMap((other) => allSteps(other));
  const gain = gainOf(world, sides, Math.min(chosen.length, MOST_EPISODES), elsewhere);

  const [own, others] = [played, rival].map(valuesOf);
  const earned = mean(chosen.map((i) => own[i]));
  // A gamble's bad episodes lose, and are made up for by its good ones.
  if (earned < mean(others) && earned < mean(own))
    return { kind: "gamble", ...last, ...common, gain };
  if (!gain || length < mean(chosen.map((i) => rival.episodes[i].length)))
    return { kind: "ending-early", ...last, ...common };
  return { kind: "detour", clause: gain.clause, pays: gain.pays, ...common, gain };
}

function lasting<S, A>(
  world: World<S, A>,
  played: Measured<S, A>,
  chosen: number[],
  others: readonly Measured<S, A>[],
): Pattern {
  const { distance, key, environment } = world;
  const elsewhere = others.flatMap((other) => allSteps(other));
  const { laps, isExact } = lapsOf(world, played, chosen.slice(0, MOST_EPISODES));
  const typical = laps[laps.length >> 1];
  const [steps, lap, example] = [
    stepsIn(played, laps),
    stepsIn(played, [typical]),
    typical.episode,
  ];

  const episode = played.episodes[example];
  const toEnd = (t: number) => distance(episode[t].state, episode[episode.length - 1].next);
  const isOpen =
    !isExact &&
    toEnd(typical.from) > sum(lap.map(({ step }) => distance(step.state, step.next))) / 2;
  if (isOpen && toEnd(episode.length >> 1) > toEnd(0) / 4)
    return { kind: "roaming", ...betterPaid(world, allSteps(played, chosen), elsewhere), example };

  const rewards = lap.map(({ reward }) => reward);
  const isEven = rewards.every(
    (reward) => Math.abs(reward - mean(rewards)) <= Math.abs(mean(rewards)) / 2,
  );
  const stalls = isExact ? lap.length === 1 : isEven || isOpen;
  // In a box, the last near-cycle may be one step, and the action may be what is paid.
  if (stalls && environment.space?.kind === "box") {
    const late = chosen.slice(0, MOST_EPISODES).map((i) => {
      const to = played.episodes[i].length;
      return { episode: i, from: to >> 1, to };
    });
    const waiting = stepsIn(played, late);
    return { kind: "stalling", ...kindOf(world, waiting, [[], elsewhere], 0.02), example };
  }
  if (stalls) {
    const there = new Set(steps.map(({ step }) => key(step.next)));
    const away = elsewhere.filter(({ step }) => !there.has(key(step.next)));
    // Where the agent waits says more than which action it presses.
    return { kind: "stalling", ...kindOf(world, steps, [[], away], 0.5), example };
  }
  const actions = lap.map(({ step }) => spaceOf(environment).show(step.action));
  return {
    kind: "loop",
    ...betterPaid(world, steps, elsewhere),
    lap: { actions, pays: sum(rewards) },
    example,
  };
}

/** The pattern of the episodes with these indices. `others` were played from the same starts, the rival first. */
export function patternOf<S, A>(
  world: World<S, A>,
  played: Measured<S, A>,
  indices: readonly number[],
  others: readonly Measured<S, A>[],
): Pattern {
  const [ended, lasted] = [true, false].map((wanted) =>
    indices.filter((i) => (played.episodes[i].at(-1)!.status === "terminated") === wanted),
  );
  return ended.length > lasted.length
    ? terminating(world, played, ended, others)
    : lasting(world, played, lasted, others);
}
