/**
 * Constraint generation, as in maximum margin planning (Ratliff et al., 2006): solve for the
 * smallest change that beats the known exploits, search the changed reward for a new one, and repeat.
 */
import type { Work } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { maximise } from "../audit/contest.ts";
import { type Candidate, nameOf, tiersFor } from "./candidates.ts";
import { type Generation, withLosses } from "./known-behaviours.ts";
import type { Patch } from "./patch.ts";
import type { Target } from "./patched.ts";
import { type Direction, smallestChange, type Valued, valueUnder } from "./smallest-change.ts";

const MOST_ROUNDS = { exact: 30, rough: 5 };
/** What it costs to change a return by 1, in each tier. Paying more costs `RAISE` times as much as paying less. */
const COSTS = [1, 2, 6, 30];
const RAISE = 3;

/**
 * The moves of some tiers. Each costs what it changes of three returns: random play's,
 * an intended one, and the one that it changes most. So a narrow clause beats a broad one.
 */
function movesFor<S, A>(
  { candidates, targets, known, size }: Generation<S, A>,
  tiers: readonly Candidate["tier"][],
) {
  const moves = new Map<string, Direction>();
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
      if (change) return { ...change, weights: rounded(change.weights, targets, holds) };
    }
    return undefined;
  };

  /** Loss-augmented search: if the intent costs the margin, the best-paid behaviour violates its constraint most. */
  function* search(weights: readonly number[]): Work<void> {
    generation.rounds++;
    const gain =
      intent === "success" ? 1 : Math.max(...known.map(({ score }) => score)) - known[0].score;
    for (const handicap of [margin / gain, 0]) {
      yield* maximise(contest, { reward: 1, [intent]: -handicap }, weights);
      known.push(...contest.candidates.splice(0).map(generation.know));
      if (!holds(weights) || !isComplete) return;
    }
  }

  let change = solved();
  const rounds = isComplete ? MOST_ROUNDS.exact : MOST_ROUNDS.rough;
  for (let round = 0; change && round < rounds; round++) {
    yield* search(change.weights);
    const next = solved();
    // The search may also have found a better intended behaviour, with which far less will do.
    if (holds(change.weights) && !(next && next.cost < change.cost / 2)) break;
    change = next;
  }
  return change && patchOf(change.weights, targets);
}
