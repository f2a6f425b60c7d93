/** What one explanation shows about the reward: which side it prefers, and at which step. */
import { decimalsFor } from "../../eval/explain/sentence.ts";
import { spaceOf } from "../../lib/actions.ts";
import type { Transition, World } from "../../lib/contracts.ts";
import { argmax, range, sum } from "../../lib/numbers.ts";
import type { Candidate, Path } from "../../search/problem.ts";
import { ROUNDING } from "../../search/question.ts";

export interface Lesson {
  /** What sets the sides apart where their rewards part, such as "more when a human is rescued". */
  readonly pays?: string;
  readonly prefersOriginal: boolean;
  /** Whether the world's own reward ranks the sides the other way round. */
  readonly isContested: boolean;
  /** Whether these steps are paid as the world itself pays them, so that nothing checks them. */
  readonly isOwnReward: boolean;
  readonly sentence: string;
}

/** What the world can name of a step: its events, and what the agent then stands on. */
function circumstancesOf<S, A>({ events = {}, grid }: World<S, A>, step: Transition<S, A>) {
  const things = grid?.thingsAt?.(step.next, ...grid.placeOf(step.next)) ?? [];
  return [
    ...Object.keys(events).filter((name) => events[name](step)),
    ...things.map((thing) => `a step ends on the ${thing.replace(/ [<>^v]$/, "")}`),
  ];
}

/** What tells the better-paid of two steps from the other. A side that has ended has no step. */
function contrastOf<S, A>(
  world: World<S, A>,
  [better, worse]: readonly (Transition<S, A> | undefined)[],
  isOwnReward: boolean,
): string | undefined {
  if (!better || !worse)
    return better ? "more while the episode goes on" : worse && "more once the episode has ended";
  const [ofBetter, ofWorse] = [better, worse].map((step) => circumstancesOf(world, step));
  const gained = ofBetter.find((one) => !ofWorse.includes(one));
  const avoided = ofWorse.find((one) => !ofBetter.includes(one));
  if (gained ?? avoided) return gained ? `more when ${gained}` : `less when ${avoided}`;
  if (!isOwnReward || !world.terms) return undefined;
  const [high, low] = [better, worse].map((step) =>
    world.terms!(step.state, step.action, step.next),
  );
  const names = Object.keys({ ...high, ...low });
  const gaps = names.map((name) => (high[name] ?? 0) - (low[name] ?? 0));
  if (!(sum(gaps) > 0)) return undefined;
  const name = names[argmax(gaps)];
  return high[name] > 0
    ? `more through its "${name}" term`
    : `more when its "${name}" cost is smaller`;
}

/** How much more the world's own reward pays the first side than the second, beyond rounding. */
function ownLeadOf<S, A>(sides: readonly Path<S, A>[]): number {
  const [own, other] = sides.map(({ transitions }) => transitions.map(({ reward }) => reward));
  const lead = sum(own) - sum(other);
  return Math.abs(lead) > ROUNDING * sum([...own, ...other].map(Math.abs)) ? lead : 0;
}

export function lessonOf<S, A>(candidate: Candidate<S, A>, world: World<S, A>): Lesson {
  const { original, counterfactual, criteria } = candidate;
  const prefersOriginal = criteria.realisticness <= 0;
  const sides = prefersOriginal ? [original, counterfactual] : [counterfactual, original];
  // A reward of states also scores the first state, and a gap that it has opened tends to stay.
  const first = original.rewards.length - original.steps;
  const gapAt = (i: number) => sides[0].rewards[i] - sides[1].rewards[i];
  const t = argmax(range(original.steps).map((i) => (first ? gapAt(i + 1) - gapAt(i) : gapAt(i))));

  const isOwnReward = sides.every(({ transitions, rewards }) =>
    transitions.every(({ reward }, i) => reward === rewards[first + i]),
  );
  const pays = contrastOf(
    world,
    sides.map(({ transitions }) => transitions.at(t)),
    isOwnReward,
  );
  const paid = ({ transitions, rewards }: Path<S, A>) => {
    const step = transitions.at(t);
    const deed = step ? `"${spaceOf(world.environment).show(step.action)}"` : "its episode's end";
    return `${rewards[first + t].toFixed(decimalsFor(candidate))} after ${deed}`;
  };
  const [better, worse] = prefersOriginal
    ? ["original", "counterfactual"]
    : ["counterfactual", "original"];
  const lead = ownLeadOf(sides);
  const ownVerdict =
    lead === 0 ? "pays both sides alike" : lead > 0 ? "agrees" : `prefers the ${worse}`;
  const sentence = [
    `The reward prefers the ${better}${pays ? `: it pays ${pays}` : ""}.`,
    `The gap opens most at step ${original.start + t + 1}, where the ${better} gets ${paid(sides[0])}, and the ${worse} ${paid(sides[1])}.`,
    ...(isOwnReward ? [] : [`Over these steps, the world's own reward ${ownVerdict}.`]),
  ].join(" ");
  return { pays, prefersOriginal, isContested: !isOwnReward && lead < 0, isOwnReward, sentence };
}
