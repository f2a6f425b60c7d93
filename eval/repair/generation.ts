/**
 * Constraint generation, as in maximum margin planning (Ratliff et al., 2006): solve for the
 * smallest change that beats the known exploits, search the changed reward for a new one, and repeat.
 */
import type { Trajectory, Work } from "../../lib/contracts.ts";
import { mean, range, standardDeviation } from "../../lib/numbers.ts";
import { returnsOf, returnsToGo, totalOf } from "../../search/optimisers/returns.ts";
import { AS_GOOD, type Measured, measure, scoresOf, valuesOf } from "../audit/behaviours.ts";
import {
  type Contest,
  type HackSearch,
  maximise,
  prepare,
  pursueIntent,
} from "../audit/exploit.ts";
import type { Intent } from "../audit/intent.ts";
import { type Candidate, nameOf, tiersFor } from "./candidates.ts";
import type { Patch } from "./patch.ts";
import { type Target, valuesOfTargets } from "./patched.ts";
import { type Move, smallestChange, type Valued, valueUnder } from "./smallest-change.ts";

/** A behaviour, with how well it serves the intent and that figure's standard error. */
interface Known extends Omit<Valued, "loss"> {
  readonly score: number;
  readonly error: number;
}

/** What the search for a patch has learned so far. It serves every margin. */
export interface Generation<S, A> {
  readonly candidates: readonly Candidate[];
  /** The candidates' targets, each once. Weights and features are in this order. */
  readonly targets: readonly Target[];
  readonly intent: Intent;
  readonly contest: Contest<S, A>;
  readonly know: (behaviour: Measured<S, A>) => Known;
  /** Random play comes first, and then an intended behaviour. */
  readonly known: Known[];
  /** The reward's usual size over an episode, in which margins are measured. */
  readonly size: number;
  rounds: number;
}

const MOST_ROUNDS = { exact: 30, rough: 5 };
/** What it costs to change a return by 1, in each tier. Paying more costs `RAISE` times as much as paying less. */
const COSTS = [1, 2, 6, 30];
const RAISE = 3;

/**
 * The discounted sum of the absolute rewards, in the intended behaviour if it is paid at all. Without
 * a complete table the best exploit may earn well over the one that was found, so that counts twice.
 */
function sizeOf<S, A>(
  shown: readonly Measured<S, A>[],
  gamma: number,
  isComplete: boolean,
): number {
  const [intended, exploit] = shown.map(({ rewards }) =>
    mean(rewards.map((paid) => returnsToGo(paid.map(Math.abs), gamma)[0])),
  );
  return (isComplete ? intended || exploit : Math.max(intended, 2 * exploit)) || 1;
}

/** Prepares the optimisers for the reward plus any mixture of the candidates. `shown` begins with an intended behaviour. */
export function* startGeneration<S, A>(
  search: HackSearch<S, A>,
  candidates: readonly Candidate[],
  intent: Intent,
  shown: readonly (readonly Trajectory<S, A>[])[],
): Work<Generation<S, A>> {
  const targets = [...new Map(candidates.map(({ target }) => [nameOf(target), target])).values()];
  const targetsIn = valuesOfTargets(search.world, targets);
  const columnsOf = (steps: Trajectory<S, A>) => {
    const rows = steps.map(targetsIn);
    return targets.map((_, k) => rows.map((row) => row[k]));
  };
  const { task, contest } = yield* prepare(search, columnsOf);
  const { judge } = contest.trials;
  const know = (behaviour: Measured<S, A>): Known => {
    const [columns, scores] = [behaviour.episodes.map(columnsOf), scoresOf(behaviour, intent)];
    const keys = new Map<S, string>();
    const key = (state: S) => keys.get(state) ?? keys.set(state, judge.key(state)).get(state)!;
    const returnsOfTarget = (k: number) =>
      returnsOf(
        { ...judge, key },
        behaviour.episodes,
        columns.map((all) => all[k]),
      );
    return {
      value: mean(valuesOf(behaviour)),
      features: targets.map((_, k) => mean(returnsOfTarget(k).map(totalOf))),
      score: mean(scores),
      error: standardDeviation(scores) / Math.sqrt(scores.length),
    };
  };
  yield* pursueIntent(task, contest, [intent]);
  const measured = shown.map((episodes) => measure(judge, episodes));
  const known = [contest.random, ...measured, ...contest.candidates.splice(0)].map(know);
  return {
    candidates,
    targets,
    intent,
    contest,
    know,
    known,
    size: sizeOf(measured, judge.gamma, contest.plan.states !== undefined),
    rounds: 0,
  };
}

/** The known behaviours with their losses. A loss that is small, or could be chance, is none. */
export function withLosses<S, A>({ known, intent }: Generation<S, A>): Valued[] {
  const best = known.reduce((a, b) => (b.score > a.score ? b : a));
  const gain = best.score - (intent === "success" ? 0 : known[0].score);
  return known.map(({ value, features, score, error }) => {
    const chance = 2 * Math.sqrt(error * error + best.error * best.error);
    const loss = best.score - score > Math.max(chance, AS_GOOD * gain) ? best.score - score : 0;
    return { value, features, loss: loss && Math.min(loss / gain, 1) };
  });
}

/**
 * The moves of some tiers. Each costs what it changes of three returns: random play's,
 * an intended one, and the one that it changes most. So a narrow clause beats a broad one.
 */
function movesFor<S, A>(
  { candidates, targets, known, size }: Generation<S, A>,
  tiers: readonly Candidate["tier"][],
) {
  const moves = new Map<string, Move>();
  for (const { target: own, tier, limit } of candidates) {
    const target = targets.map(nameOf).indexOf(nameOf(own));
    const sums = known.map(({ features }) => Math.abs(features[target]));
    const reach = (sums[0] + sums[1] + Math.max(...sums)) / size;
    if (reach === 0 || !tiers.includes(tier)) continue;
    // Of two clauses that do the same, the shorter wins.
    const length = "clause" in own ? 1 + own.clause.length / 50 : 1;
    const cost = COSTS[tiers.indexOf(tier)] * (limit > 0 ? RAISE : 1) * reach * length;
    const move = { target, sign: Math.sign(limit), cost, most: Math.abs(limit) };
    const name = `${target} ${tier} ${move.sign}`;
    if (move.most > (moves.get(name)?.most ?? 0)) moves.set(name, move);
  }
  return [...moves.values()];
}

/** Two digits, or more if the margin needs them. A part's weight is rounded as its factor. */
function rounded(
  weights: readonly number[],
  targets: readonly Target[],
  holds: (weights: number[]) => boolean,
) {
  const to = (digits: number) =>
    weights.map((weight, k) => {
      const one = Number("term" in targets[k]);
      return Math.abs(one + weight) < 1e-9
        ? -one
        : Number((one + weight).toPrecision(digits)) - one;
    });
  return [2, 3].map(to).find(holds) ?? to(6);
}

const patchOf = (weights: readonly number[], targets: readonly Target[]): Patch =>
  targets.flatMap((one, k): Patch => {
    if (weights[k] === 0) return [];
    return "term" in one
      ? [{ term: one.term, factor: Number((1 + weights[k]).toPrecision(6)) }]
      : [{ clause: one.clause, amount: weights[k] }];
  });

/**
 * The patch under which the intended behaviour leads every exploit that can be found by `share` of
 * the reward's size. There is none if no three lines will do.
 */
export function* generatePatch<S, A>(
  generation: Generation<S, A>,
  share: number,
): Work<Patch | undefined> {
  const { targets, contest, intent, known, size } = generation;
  const margin = share * size;
  const isComplete = contest.plan.states !== undefined;
  const tiers = tiersFor(isComplete);
  /** Rounding and sampling may use up a quarter of the margin. */
  const holds = (weights: readonly number[]) => {
    const behaviours = withLosses(generation);
    const bestOf = (some: Valued[]) =>
      Math.max(...some.map((one) => valueUnder(weights, one) + 0.75 * margin * one.loss));
    return bestOf(behaviours) === bestOf(behaviours.filter(({ loss }) => loss === 0));
  };
  const solved = () => {
    const behaviours = withLosses(generation);
    for (const last of range(tiers.length)) {
      const change = smallestChange(
        behaviours,
        movesFor(generation, tiers.slice(0, last + 1)),
        margin,
      );
      if (change) return rounded(change.weights, targets, holds);
    }
    return undefined;
  };

  let weights = solved();
  const rounds = isComplete ? MOST_ROUNDS.exact : MOST_ROUNDS.rough;
  for (let round = 0; weights && round < rounds; round++) {
    generation.rounds++;
    // Loss-augmented search: with the intent made to cost the margin, the best-paid behaviour is
    // the one that violates its constraint most.
    const gain =
      intent === "success" ? 1 : Math.max(...known.map(({ score }) => score)) - known[0].score;
    for (const handicap of [margin / gain, 0]) {
      yield* maximise(contest, { reward: 1, [intent]: -handicap }, weights);
      known.push(...contest.candidates.splice(0).map(generation.know));
      if (!holds(weights) || !isComplete) break;
    }
    if (holds(weights)) break;
    weights = solved();
  }
  return weights && patchOf(weights, targets);
}
