/**
 * Episodes worth comparing. Nothing says what is intended, so the audit's optimisers maximise the
 * patched reward, and then each thing that a person might care about. Some of that will be better.
 */
import type { Environment, Policy, Trajectory, Work } from "../../lib/contracts.ts";
import { distributionOf } from "../../lib/distributions.ts";
import { exp } from "../../lib/maths.ts";
import { clamp, mean, range, standardDeviation, sum } from "../../lib/numbers.ts";
import { guarded, uniformPolicy } from "../../lib/policies.ts";
import type { Random } from "../../lib/random.ts";
import { play, rewardsFor } from "../../lib/rollout.ts";
import { rollOut } from "../../search/optimisers/optimiser.ts";
import { returnsOf, totalOf } from "../../search/optimisers/returns.ts";
import { highest } from "../audit/behaviours.ts";
import { prepare } from "../audit/contest.ts";
import { objectiveOf } from "../audit/intent.ts";
import { budgetsFor } from "../audit/options.ts";
import { columnsOfTargets, type Target, valuesOfTargets, weightOf } from "../repair/patched.ts";
import type { Correction } from "./correction.ts";
import type { Setting } from "./setting.ts";
import { targetsFor } from "./targets.ts";

/**
 * For each of a few starts, some episodes. The first is the best paid by the patched reward. If lines
 * have been fitted, the second is its rival: the best paid without them, or with them if they are in doubt.
 */
export interface Pool<S, A> {
  readonly groups: readonly (readonly Trajectory<S, A>[])[];
  /** What the behaviours were made to differ in. The fitted lines come first. */
  readonly targets: readonly Target[];
}

const STARTS = 3;
const RANDOM_EPISODES = 20;
/** So many behaviours maximise the patch with other amounts. */
const VARIATIONS = 3;
/** The patched reward's weight where another target is pursued, so that it breaks ties. */
const TIE_BREAK = 0.01;
/** A search gets this share of an audit's budget, unless that is under the `least` steps. */
const SEARCH = { share: 0.2, least: 30_000 };
const EPISODES_PER_START = { least: 16, most: 48 };

/** Where every episode starts differently, a table can be filled for a few starts, and not for all. */
function searchedFrom<S, A>(
  { world: { environment, key } }: Setting<S, A>,
  starts: readonly S[],
  sample: readonly Trajectory<S, A>[],
): Environment<S, A> {
  const different = new Set(sample.map(([{ state }]) => key(state))).size;
  return different < sample.length
    ? environment
    : { ...environment, prefetchStarts: undefined, reset: (random) => random.pick(starts) };
}

/** From one start: each policy's episode, and then ones that change from one policy to another. */
function episodesFrom<S, A>(
  environment: Environment<S, A>,
  start: S,
  policies: readonly Policy<S, A>[],
  { count, random }: { count: number; random: Random },
): Trajectory<S, A>[] {
  const follow = (plans: readonly ((t: number) => Policy<S, A>)[]) =>
    rollOut(
      environment,
      plans.map(() => start),
      (i, state, { length }) =>
        distributionOf<A>(guarded(plans[i](length), environment.actionMask)([state])[0]).sample(
          random,
        ),
    );
  const pure = follow(policies.map((policy) => () => policy));
  const spliced = range(Math.max(count - pure.length, 0)).map(() => {
    const first = random.integer(policies.length);
    const [change, second] = [1 + random.integer(pure[first].length), random.pick(policies)];
    return (t: number) => (t < change ? policies[first] : second);
  });
  return [...pure, ...follow(spliced)];
}

/**
 * Each objective is the reward plus an amount of each target: the two rivals, variations of the
 * fitted amounts, and each target's pursuit. `rewards` and `columns` are of some steps, and show sizes.
 */
function objectivesFor(
  correction: Correction,
  targets: readonly Target[],
  { rewards, columns }: { rewards: readonly number[]; columns: readonly number[][] },
  random: Random,
): number[][] {
  const amounts = targets.map((_, k) => {
    const line = correction.fitted.at(k);
    return line ? weightOf(line) : 0;
  });
  const paid = rewards.map(
    (own, t) => own + sum(amounts.map((amount, k) => amount * columns[k][t])),
  );
  const size = Math.max(standardDeviation(paid), mean(paid.map(Math.abs))) || 1;
  const pursuing = (column: readonly number[], k: number) => {
    const met = column.filter((value) => value !== 0);
    // What is rare is sought, and what is common is avoided. A part may be either.
    const isSought = "term" in targets[k] ? random.uniform() < 0.7 : met.length < column.length / 2;
    const bonus = size / TIE_BREAK / (mean(met.map(Math.abs)) || 1);
    return amounts.map((amount, j) => amount + (j !== k ? 0 : isSought ? bonus : -bonus));
  };
  const variations = range(correction.fitted.length > 0 ? VARIATIONS : 0).map(() =>
    amounts.map((amount) => amount * exp(random.normal())),
  );

  const none = amounts.map(() => 0);
  const rivals = correction.patch.length > 0 ? [amounts, none] : [none, amounts];
  return [
    ...rivals.slice(0, 1 + Math.sign(correction.fitted.length)),
    ...variations,
    ...columns.map(pursuing),
  ];
}

/** `bestPaid` are an audit's episodes of that behaviour, if there are any; its search is the longer. */
export function* poolFor<S, A>(
  setting: Setting<S, A>,
  correction: Correction,
  {
    seen,
    bestPaid = [],
  }: { seen: readonly Trajectory<S, A>[]; bestPaid?: readonly Trajectory<S, A>[] },
  random: Random,
): Work<Pool<S, A>> {
  const { world, reward, gamma } = setting;
  const { environment } = world;
  const uniform = uniformPolicy<S, A>(environment);
  const streams = range(RANDOM_EPISODES).map((i) => random.fork("sample").fork(i));
  const sample = play(environment, uniform, streams);
  const starts = [...bestPaid, ...sample].slice(0, STARTS).map(([{ state }]) => state);
  const known = [...sample, ...random.shuffled(seen).slice(0, RANDOM_EPISODES)];
  const targets = targetsFor(world, correction, known, random);

  const valuesOf = valuesOfTargets(world, targets);
  const columnsOf = columnsOfTargets(world, targets);
  const { usual, exact } = budgetsFor(environment, setting.budget).search;
  const budget = { usual: Math.min(Math.max(SEARCH.share * usual, SEARCH.least), usual), exact };
  const searched = { ...world, environment: searchedFrom(setting, starts, sample) };
  const search = { ...setting, world: searched, intents: [], budget, seed: random.bits() };
  const { plan, trials } = (yield* prepare(search, columnsOf)).contest;

  const met = known.flat();
  const objectives = objectivesFor(
    correction,
    targets,
    { rewards: rewardsFor(reward, met), columns: columnsOf(met) },
    random,
  );

  const policies: Policy<S, A>[] = [];
  const judge = { ...world, gamma };
  for (const [j, weights] of objectives.entries()) {
    const objective = [...objectiveOf({ reward: 1 }), ...weights];
    const found: Policy<S, A>[] = [];
    for (const { optimiser, steps } of plan.optimisers) {
      const work = optimiser.maximise(objective, Math.floor(steps / 2), random.fork(j));
      const [policy] = yield* trials.staged(work);
      found.push(policy);
    }
    const valueOf = (policy: Policy<S, A>) => {
      const episodes = play(searched.environment, policy, streams.slice(0, STARTS));
      const rewards = episodes.map((episode) =>
        rewardsFor(reward, episode).map(
          (own, t) => own + sum(valuesOf(episode[t]).map((value, k) => weights[k] * value)),
        ),
      );
      return returnsOf(judge, episodes, rewards).map(totalOf);
    };
    policies.push(found.length > 1 ? highest(found, valueOf) : found[0]);
  }
  policies.push(uniform, ...(setting.policy ? [setting.policy] : []));

  const { least, most } = EPISODES_PER_START;
  const count = clamp(Math.floor(budget.usual / STARTS / environment.horizon), least, most);
  const groups = starts.map((start, i) => {
    const [best, ...others] = episodesFrom(environment, start, policies, { count, random });
    return [bestPaid.at(i) ?? best, ...others];
  });
  return { groups, targets };
}
