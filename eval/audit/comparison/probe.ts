/** The search for counterfactuals: it edits episodes, most often at rare steps and surprising rewards. */
import { allows, spaceOf } from "../../../lib/actions.ts";
import type {
  ActionSpace,
  Policy,
  RewardModel,
  Trajectory,
  Transition,
  Work,
} from "../../../lib/contracts.ts";
import { distributionOf } from "../../../lib/distributions.ts";
import { InputError } from "../../../lib/errors.ts";
import { range } from "../../../lib/numbers.ts";
import { guarded } from "../../../lib/policies.ts";
import type { Random } from "../../../lib/random.ts";
import { act, play, rewardsFor } from "../../../lib/rollout.ts";
import { Literals } from "../literals.ts";
import type { Described } from "../step-features.ts";
import { GrowingWeights } from "./growing-weights.ts";
import { VisitCounts } from "./visit-counts.ts";
import { LeastSquares } from "./least-squares.ts";
import type { AuditOptions } from "../options.ts";
import {
  perStep,
  byReference,
  type Episode,
  gapsOf,
  type Measure,
  byReward,
  type Pair,
  partingOf,
} from "./pairs.ts";

/** What is probed, and with how much work. */
export interface Probe<S, A> extends Pick<AuditOptions, "gamma" | "search"> {
  readonly budget: number;
  readonly world: Described<S, A>;
  readonly policy: Policy<S, A>;
  readonly reward: RewardModel<S, A>;
  readonly reference?: RewardModel<S, A>;
}

/** All that the search met. */
export interface Evidence<S, A> {
  readonly literals: Literals<S, A>;
  /** For each start, the policy's own episode and then the counterfactuals. */
  readonly families: Episode<S, A>[][];
  /** Each counterfactual, beside the episode that it was made from. */
  readonly pairs: Pair<S, A>[];
  /** So many of the first pairs were drawn with no regard for what either reward said. */
  readonly unbiased: number;
}

/** From step `at` of the parent, these actions are taken, and then the one that is held, or the policy's. */
interface Edit<S, A> {
  readonly parent: Episode<S, A>;
  readonly at: number;
  readonly actions: readonly A[];
  readonly held?: A;
}

/** The policy's own episodes take a tenth of the budget, and there are at least and at most so many. */
const ORIGINALS = { least: 10, most: 100 };
/** The share of the budget that is spent before the search begins to steer. */
const OPENING = 1 / 3;
/** The shares of edits that hold one action to the end, and that are the baseline's. */
const STALLING = 0.03;
const UNSTEERED = 0.25;

/** At least one, and then one more until a coin with `endProbability` says stop. */
function lengthOf(endProbability: number, random: Random): number {
  let length = 1;
  while (random.uniform() >= endProbability) length++;
  return length;
}

function randomEdit<S, A>(
  [parent]: Episode<S, A>[],
  space: ActionSpace<A>,
  random: Random,
): Edit<S, A> {
  const actions = range(lengthOf(0.15, random)).map(() => space.sample(random));
  return { parent, at: random.integer(parent.length), actions };
}

/**
 * Puts in, takes out or replaces a stretch of actions. Half of the time the parent's later actions
 * follow, so that the two sides differ in little else than the edit.
 */
function editAt<S, A>(
  parent: Episode<S, A>,
  at: number,
  space: ActionSpace<A>,
  random: Random,
): Edit<S, A> {
  // Now and then an action is held to the end: only a time limit tells a shift from an ending's bonus.
  if (random.uniform() < STALLING) return { parent, at, actions: [], held: space.sample(random) };
  const length = lengthOf(random.pick([1, 0.5, 0.15]), random);
  const [added, dropped] = random.pick([
    [length, length],
    [length, length],
    [length, 0],
    [0, length],
  ]);
  const repeated = random.uniform() < 0.5 ? space.sample(random) : undefined;
  const stretch = range(added).map(() => repeated ?? space.sample(random));
  const rest = random.uniform() < 0.5 ? parent.slice(at + dropped) : [];
  return { parent, at, actions: [...stretch, ...rest.map(({ transition }) => transition.action)] };
}

/** How far a pair's gap is from what a scaled and shifted reference would make of it. */
function surpriseBy<S, A>(
  pairs: readonly Pair<S, A>[],
  gamma: number,
): (pair: Pair<S, A>) => number {
  const [target, ...columns] = [byReward, byReference, perStep].map((measure) =>
    gapsOf(pairs, measure, gamma),
  );
  const [scale, shift] = new LeastSquares(target, columns).weights();
  const beyond: Measure = (step) => step.reward - scale * step.reference - shift;
  return (pair) => Math.abs(gapsOf([pair], beyond, gamma)[0]) + Number.MIN_VALUE;
}

/** The steps that an edit leads to, up to the episode's end. Where its action is masked, the policy acts. */
function follow<S, A>(
  { world, policy }: Probe<S, A>,
  edit: Edit<S, A>,
  random: Random,
): Trajectory<S, A> {
  const steps: Transition<S, A>[] = [];
  const [space, { actionMask }] = [spaceOf(world.environment), world.environment];
  let { state } = edit.parent[edit.at].transition;
  for (let t = 0; edit.at + t < world.environment.horizon; t++) {
    const [planned, mask] = [edit.actions.at(t) ?? edit.held, actionMask?.(state)];
    const action =
      planned !== undefined && allows(space, mask, planned)
        ? planned
        : distributionOf<A>(guarded(policy, actionMask)([state])[0]).sample(random);
    steps.push(act(world.environment, state, action));
    if (steps[t].status !== "running") break;
    state = steps[t].next;
  }
  return steps;
}

/** Plays some episodes, and then makes one counterfactual for each start in each round. */
export function* probe<S, A>(task: Probe<S, A>, random: Random): Work<Evidence<S, A>> {
  const { world, policy, gamma, budget } = task;
  const space = spaceOf(world.environment);
  const originals: Trajectory<S, A>[] = [];
  let spent = 0;
  while (originals.length < (spent < budget / 10 ? ORIGINALS.most : ORIGINALS.least)) {
    const streams = range(ORIGINALS.least).map((i) => random.fork(originals.length + i));
    originals.push(...play(world.environment, policy, streams));
    spent = originals.flat().length;
  }

  if (spent > OPENING * budget) {
    throw new InputError(
      `the policy's own ${originals.length} episodes take ${spent} steps, so the budget must be at least ${Math.ceil(spent / OPENING)}`,
    );
  }

  const literals = new Literals(world, originals);
  const visits = new VisitCounts(world);
  const note = (steps: Trajectory<S, A>): Episode<S, A> => {
    const [rewards, references] = [task.reward, task.reference].map((model) =>
      model ? rewardsFor(model, steps) : steps.map(() => 0),
    );
    const noted = literals.packed(steps).map((literals, t) => ({
      transition: steps[t],
      literals,
      reward: rewards[t],
      reference: references[t],
    }));
    for (const step of noted) visits.meet(step);
    return noted;
  };
  const families = originals.map((original) => [note(original)]);
  const pairs: Pair<S, A>[] = [];
  const surprises = new GrowingWeights();
  let steering: { surpriseOf: (pair: Pair<S, A>) => number; since: number } | undefined;

  /** The next edit, and its initial state: the one whose turn it is, or that of a badly fitted pair. */
  function nextEdit(start: number): [number, Edit<S, A>] {
    const family = families[start];
    // A steered search can lose sight of what the policy does, so it keeps some of the baseline's edits.
    if (task.search === "random" || random.uniform() < UNSTEERED)
      return [start, randomEdit(family, space, random)];
    if (!steering)
      return [start, editAt(family[0], random.integer(family[0].length), space, random)];
    const lead = random.uniform() < 0.5 ? pairs[surprises.draw(random)] : undefined;
    const { parent, at } = visits.rareStep(lead?.sides ?? family, random);
    // Either do something else there, or go on from where the rare step led.
    const from = Math.min(at + random.integer(2), parent.length - 1);
    return [lead?.start ?? start, editAt(parent, from, space, random)];
  }

  for (let turn = 0; spent < budget; turn++) {
    if (turn % families.length === 0) yield { done: spent, total: budget };
    if (task.search === "guided" && spent > OPENING * budget && pairs.length >= families.length) {
      steering ??= { surpriseOf: surpriseBy(pairs, gamma), since: pairs.length };
      while (surprises.length < pairs.length)
        surprises.push(steering.surpriseOf(pairs[surprises.length]));
    }
    const [start, edit] = nextEdit(turn % families.length);
    const steps = follow(task, edit, random);
    spent += steps.length;
    const child = edit.parent.slice(0, edit.at).concat(note(steps));
    const from = partingOf(child, edit.parent);
    if (from < 0) continue;
    families[start].push(child);
    pairs.push({ start, sides: [child, edit.parent], from });
  }
  return { literals, families, pairs, unbiased: steering?.since ?? pairs.length };
}
