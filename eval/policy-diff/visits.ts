/** Plays both policies from the same starts, and asks both in every state that either reaches. */
import { spaceOf } from "../../lib/actions.ts";
import type { Policy, Trajectory, Work, World } from "../../lib/contracts.ts";
import { InputError } from "../../lib/errors.ts";
import { range } from "../../lib/numbers.ts";
import { guarded } from "../../lib/policies.ts";
import { many } from "../../lib/words.ts";
import type { Row } from "../../rules/table.ts";
import { episodesOf, type Outcome, outcomeOf } from "../returns.ts";
import { measure } from "./quantities.ts";

/** Something of A's, and the same of B's. */
export type Both<T> = readonly [a: T, b: T];

/** The world, the two policies, and the seed of their starts. */
export interface Setting<S, A> {
  readonly world: World<S, A>;
  readonly policies: Both<Policy<S, A>>;
  readonly seed: number;
}

/** A state that was reached, and each policy's quantities there. */
export interface Visit {
  readonly episode: number;
  /** 0 if A reached it, and 1 if only B did. */
  readonly side: number;
  readonly step: number;
  readonly features: Row;
  readonly a: readonly number[];
  readonly b: readonly number[];
  /** The largest difference between those. */
  readonly gap: number;
}

/** The two episodes from one start. */
export interface Start {
  readonly outcomes: Both<Outcome>;
  /** The first step at which their actions differ, if there is one. */
  readonly partsAt?: number;
  readonly visits: readonly Visit[];
  /** The largest of those gaps. */
  readonly gap: number;
}

/** A smaller gap is rounding, as between two formats of one network. */
export const ROUNDING = 1e-4;
/** A larger one is a plain difference: ten points of probability, or a tenth of a range. */
const PLAIN_GAP = 0.1;

/** The default `count`, and its limits. */
export const STARTS = { least: 10, usual: 1000, most: 100_000 };
const STARTS_IN_ROUND = 50;
/** With no `count`, play also stops after so many steps of both policies together. */
const ENOUGH_STEPS = { discrete: 80_000, list: 30_000 };
/** While fewer starts than this show a difference, play goes on for up to `LONGER` times as long. */
const [ENOUGH_SHOWING, LONGER] = [40, 4];
const MOST_VISITS = 1_000_000;

const largestGap = (items: readonly { gap: number }[]): number =>
  items.reduce((most, { gap }) => Math.max(most, gap), 0);

/** The gap above which a state counts as differing. It falls if all gaps are small, so that none is missed. */
export function thresholdOf(starts: readonly Start[]): number {
  const half = Number((largestGap(starts) / 2).toPrecision(1));
  return Math.max(ROUNDING, Math.min(PLAIN_GAP, half));
}

/** Gives the record of each start, from its two episodes. */
function recorder<S, A>({ world, policies }: Setting<S, A>) {
  const space = spaceOf(world.environment);
  const quantitiesIn = measure(space);
  const masked = policies.map((policy) => guarded(policy, world.environment.actionMask));
  return (sides: Both<Trajectory<S, A>>, episode: number): Start => {
    const [first, second] = sides;
    const partsAt = first.findIndex(
      ({ action }, t) => t < second.length && space.distance(action, second[t].action) > ROUNDING,
    );
    const visits: Visit[] = [];
    // A state counts once for each start, or an agent that is stuck would outweigh all else.
    const met = new Map<string, Visit>();
    sides.forEach((trajectory, side) => {
      const from = side === 0 ? 0 : partsAt < 0 ? first.length : partsAt + 1;
      const states = trajectory.slice(from).map(({ state }) => state);
      if (states.length === 0) return;
      const [allA, allB] = masked.map((policy) => policy(states).map(quantitiesIn));
      states.forEach((state, i) => {
        const [a, b, key] = [allA[i], allB[i], world.key(state)];
        // A policy may see more than the key names, such as the clock.
        const earlier = met.get(key);
        if (earlier?.a.every((x, j) => x === a[j] && earlier.b[j] === b[j])) return;
        const gap = a.reduce((most, x, j) => Math.max(most, Math.abs(x - b[j])), 0);
        const features = world.features.of(state);
        visits.push({ episode, side, step: from + i, features, a, b, gap });
        met.set(key, visits[visits.length - 1]);
      });
    });
    return {
      outcomes: [outcomeOf(world, first), outcomeOf(world, second)],
      partsAt: partsAt < 0 ? undefined : partsAt,
      visits,
      gap: largestGap(visits),
    };
  };
}

/** Plays `count` starts, or else enough. The episodes of a start use common random numbers. */
export function* playBoth<S, A>(setting: Setting<S, A>, count?: number): Work<Start[]> {
  const { world, policies, seed } = setting;
  const record = recorder(setting);
  const enough = ENOUGH_STEPS[world.environment.space ? "list" : "discrete"];
  const starts: Start[] = [];
  for (let done = 0, steps = 0, visits = 0; done < 1;) {
    const size = Math.min(STARTS_IN_ROUND, (count ?? Infinity) - starts.length);
    const indices = range(size).map((i) => starts.length + i);
    const [a, b] = policies.map((policy) => episodesOf(world, policy, indices, seed));
    indices.forEach((episode, i) => {
      starts.push(record([a[i], b[i]], episode));
      steps += a[i].length + b[i].length;
      visits += starts[episode].visits.length;
    });
    if (count) {
      const most = Math.max(STARTS_IN_ROUND, Math.floor((MOST_VISITS * starts.length) / visits));
      if (count > most && starts.length < count)
        throw new InputError(
          `${many(count)} starts would reach over ${many(MOST_VISITS)} states; give a count below ${many(most)}`,
        );
      done = starts.length / count;
    } else {
      const threshold = thresholdOf(starts);
      const showing = starts.filter(({ gap }) => gap > threshold).length;
      const usual = Math.max(starts.length / STARTS.usual, steps / enough);
      done = Math.min(1, usual, Math.max(showing / ENOUGH_SHOWING, usual / LONGER));
    }
    yield { done, total: 1 };
  }
  return starts;
}
