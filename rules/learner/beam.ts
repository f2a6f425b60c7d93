/** Pricing by beam search. It is quick, and proves nothing about the clauses that it misses. */
import { range } from "../../lib/numbers.ts";
import { noBits } from "./bits.ts";
import type { Budget } from "./budget.ts";
import type { Dataset } from "./dataset.ts";
import { netted, pricesWith, reducedCost, surchargesOf, type Prices } from "./prices.ts";
import { penaltyFor, extend, without, type FitProblem, type Conjunction } from "./problem.ts";
import { gathered, thin } from "./sampling.ts";
import { Shortlist, type Priced } from "./shortlist.ts";
import { Tally } from "./tally.ts";

/** A beam search's settings. */
export interface Beam {
  /** How many clauses of each length are extended, in each of two rankings. */
  readonly width: number;
  /** The search samples about this many positive rows, and as many negative ones. */
  readonly sample: number;
  /** The most clauses to return. */
  readonly count: number;
  /** Clauses whose neighbours are searched too: one literal more, fewer or different. */
  readonly seeds?: readonly Conjunction[];
  /** A limit on length that is tighter than the problem's. */
  readonly maxLiterals?: number;
}

/** The clause of a parent and one more literal. */
interface Child {
  readonly parent: Conjunction;
  readonly literal: number;
  readonly rank: number;
}

/** Inserts a child in a sorted beam. One of equal rank is dropped, as it likely has the same rows. */
function admit(
  beam: Child[],
  width: number,
  parent: Conjunction,
  literal: number,
  rank: number,
): void {
  let at = beam.length;
  while (at > 0 && beam[at - 1].rank > rank) at--;
  if (at === width || (at > 0 && beam[at - 1].rank === rank)) return;
  beam.splice(at, 0, { parent, literal, rank });
  if (beam.length > width) beam.pop();
}

/** The search itself, on rows and prices that may be those of a sample. */
function search(
  problem: FitProblem,
  data: Dataset,
  prices: Prices,
  beam: Beam,
  budget: Budget,
): readonly Priced[] {
  const { literals, everyRow } = problem.data;
  const { width, count, seeds = [], maxLiterals = problem.maxLiterals } = beam;
  const found = new Shortlist(count, 0);
  const expanded = new Set<string>();
  const indices = range(literals.length);
  const tallyOf = (side: "gain" | "loss") => new Tally(data, prices[side], problem.data);
  const tallies = { gain: tallyOf("gain"), loss: tallyOf("loss") };
  const surcharges = surchargesOf(data, prices);
  // The rows of the clause in hand, and the gain and the loss that each literal would keep.
  const cover = noBits(data.rows);
  const gains = new Float64Array(literals.length);
  const losses = new Float64Array(literals.length);
  // The next level: children of least reduced cost, and those of most gain for their loss.
  let cheapest: Child[] = [];
  let purest: Child[] = [];

  for (let level: Conjunction[] = [[]]; level.length > 0;) {
    [cheapest, purest] = [[], []];
    for (const clause of level) expand(clause);
    level = [...cheapest, ...purest].map(({ parent, literal }) => extend(parent, literal));
  }
  for (const clause of seeds) expandAround(clause);
  // An early literal was chosen without the later ones in view, so the best are revisited.
  for (let before = 0; before < expanded.size;) {
    before = expanded.size;
    for (const { clause } of found.best().slice(0, width)) expandAround(clause);
  }
  return found.best();

  function expandAround(clause: Conjunction): void {
    expand(clause);
    for (const literal of clause) expand(without(clause, literal));
  }

  /** Offers a clause and its best child to the shortlist. */
  function expand(clause: Conjunction): void {
    const key = clause.join();
    if (expanded.has(key) || budget.exhausted) return;
    expanded.add(key);
    data.coverOf(clause, cover);
    budget.spend(3000 + 2 * clause.length * everyRow.length + 8 * literals.length);
    const gained = tallies.gain.weigh(cover, indices, gains, budget);
    const lost = tallies.loss.weigh(cover, indices, losses, budget);
    const size = data.sizeOf(clause);
    found.offer(clause, penaltyFor(prices, size) + lost - gained);
    if (clause.length >= maxLiterals) return;

    // From here on, the further terms of a sum count as a loss.
    for (let l = 0; l < literals.length; l++) losses[l] += surcharges[l];
    let best = 0;
    for (let l = 1; l < literals.length; l++) {
      if (losses[l] - gains[l] < losses[best] - gains[best]) best = l;
    }
    const saving = lost - gained - (losses[best] - gains[best]);
    if (saving > prices.perLiteral) {
      found.offer(extend(clause, best), penaltyFor(prices, size + 1) + losses[best] - gains[best]);
    }
    if (clause.length === 0) offerCategories();
    nominate(clause, lost);
  }

  /** Offers each single category as a clause, since a beam would find only a few in each round. */
  function offerCategories(): void {
    const penalty = penaltyFor(prices, 1);
    literals.forEach(({ runs: [a, b, c, d] }, l) => {
      if (b - a + d - c === 1) found.offer([l], penalty + losses[l] - gains[l]);
    });
  }

  /** Offers each beam one child from each column, so that near-equal cuts do not fill it. */
  function nominate(clause: Conjunction, lost: number): void {
    const longer = penaltyFor(prices, data.sizeOf(clause) + 2);
    for (let l = 0; l < literals.length;) {
      const { column } = literals[l];
      let cheap = -1;
      let cheapRank = Infinity;
      let pure = -1;
      let pureRank = Infinity;
      for (; l < literals.length && literals[l].column === column; l++) {
        const gain = gains[l];
        const loss = losses[l];
        // Skip a child whose literal, or any further one, could not be worth its penalty.
        if (gain <= longer || Math.min(loss - surcharges[l], lost - loss) <= prices.perLiteral)
          continue;
        if (loss - gain < cheapRank) {
          cheap = l;
          cheapRank = loss - gain;
        }
        const purity = ((longer - gain) * gain) / (gain + loss);
        if (purity < pureRank) {
          pure = l;
          pureRank = purity;
        }
      }
      if (cheap < 0) continue;
      admit(cheapest, width, clause, cheap, cheapRank);
      admit(purest, width, clause, pure, pureRank);
    }
  }
}

/** Some clauses of negative reduced cost, from the least up. */
export function beamSearch(
  problem: FitProblem,
  prices: Prices,
  beam: Beam,
  budget: Budget,
): Priced[] {
  const { data } = problem;
  if (data.literals.length === 0 || budget.exhausted) return [];
  const net = netted(prices);
  const [gain, loss] = [net.gain, net.loss].map((all) => thin(all, beam.sample, problem.grain));
  // A sample that is scattered thinly is searched faster once its rows lie together.
  const own = data.rows > 8 * beam.sample ? gathered(data, gain.of, loss.of) : undefined;
  const sampled = pricesWith(net, own?.positive ?? gain, own?.negative ?? loss);
  budget.spend(10 * data.rows + 50 * data.literals.length);
  return search(problem, own ?? data, sampled, beam, budget)
    .map(({ clause }) => ({ clause, reducedCost: reducedCost(data, prices, clause, budget) }))
    .filter((priced) => priced.reducedCost < 0)
    .sort((a, b) => a.reducedCost - b.reducedCost);
}
