/** Pricing by beam search. It is quick, and proves nothing about the clauses that it misses. */
import { range } from "../../lib/numbers.ts";
import { noBits, type Bits } from "./bits.ts";
import type { Budget } from "./budget.ts";
import { netted, pricesWith, reducedCost, type Prices } from "./prices.ts";
import { penaltyFor, extend, without, type FitProblem, type Conjunction } from "./problem.ts";
import { thin } from "./sampling.ts";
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

class BeamSearch {
  private readonly problem: FitProblem;
  private readonly prices: Prices;
  private readonly width: number;
  private readonly maxLiterals: number;
  private readonly budget: Budget;
  private readonly found: Shortlist;
  private readonly expanded = new Set<string>();
  private readonly literals: readonly number[];
  private readonly tallies: { readonly gain: Tally; readonly loss: Tally };
  /** The rows of the clause in hand, and the gain and the loss that each literal would keep. */
  private readonly cover: Bits;
  private readonly gains: Float64Array;
  private readonly losses: Float64Array;
  /** The next level: children of least reduced cost, and those of most gain for their loss. */
  private cheapest: Child[] = [];
  private purest: Child[] = [];

  constructor(
    problem: FitProblem,
    prices: Prices,
    { width, count, maxLiterals }: Beam,
    budget: Budget,
  ) {
    const { data } = problem;
    this.problem = problem;
    this.prices = prices;
    this.width = width;
    this.maxLiterals = maxLiterals ?? problem.maxLiterals;
    this.budget = budget;
    this.found = new Shortlist(count, 0);
    this.literals = range(data.literals.length);
    this.tallies = { gain: new Tally(data, prices.gain), loss: new Tally(data, prices.loss) };
    this.cover = noBits(data.rows);
    this.gains = new Float64Array(data.literals.length);
    this.losses = new Float64Array(data.literals.length);
  }

  run(seeds: readonly Conjunction[]): readonly Priced[] {
    const { found, expanded } = this;
    for (let level: Conjunction[] = [[]]; level.length > 0;) {
      [this.cheapest, this.purest] = [[], []];
      for (const clause of level) this.expand(clause);
      level = [...this.cheapest, ...this.purest].map(({ parent, literal }) =>
        extend(parent, literal),
      );
    }
    for (const clause of seeds) this.expandAround(clause);
    // An early literal was chosen without the later ones in view, so the best are revisited.
    for (let before = 0; before < expanded.size;) {
      before = expanded.size;
      for (const { clause } of found.best().slice(0, this.width)) this.expandAround(clause);
    }
    return found.best();
  }

  private expandAround(clause: Conjunction): void {
    this.expand(clause);
    for (const literal of clause) this.expand(without(clause, literal));
  }

  /** Offers a clause and its best child to the shortlist. */
  private expand(clause: Conjunction): void {
    const { problem, prices, budget, literals, tallies, cover, gains, losses } = this;
    const key = clause.join();
    if (this.expanded.has(key) || budget.exhausted) return;
    this.expanded.add(key);
    problem.data.coverOf(clause, cover);
    budget.spend(3000 + 2 * clause.length * cover.length + 8 * literals.length);
    const gained = tallies.gain.weigh(cover, literals, gains, budget);
    const lost = tallies.loss.weigh(cover, literals, losses, budget);
    this.found.offer(clause, penaltyFor(prices, clause.length) + lost - gained);
    if (clause.length >= this.maxLiterals) return;

    let best = 0;
    for (let l = 1; l < literals.length; l++) {
      if (losses[l] - gains[l] < losses[best] - gains[best]) best = l;
    }
    const saving = lost - gained - (losses[best] - gains[best]);
    if (saving > prices.perLiteral) {
      this.found.offer(
        extend(clause, best),
        penaltyFor(prices, clause.length + 1) + losses[best] - gains[best],
      );
    }
    if (clause.length === 0) this.offerCategories();
    this.nominate(clause, lost);
  }

  /** Offers each single category as a clause, since a beam would find only a few in each round. */
  private offerCategories(): void {
    const penalty = penaltyFor(this.prices, 1);
    this.problem.data.literals.forEach(({ runs: [a, b, c, d] }, l) => {
      if (b - a + d - c === 1) this.found.offer([l], penalty + this.losses[l] - this.gains[l]);
    });
  }

  /** Offers each beam one child from each column, so that near-equal cuts do not fill it. */
  private nominate(clause: Conjunction, lost: number): void {
    const { prices, width, gains, losses } = this;
    const { literals } = this.problem.data;
    const longer = penaltyFor(prices, clause.length + 2);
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
        if (gain <= longer || Math.min(loss, lost - loss) <= prices.perLiteral) continue;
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
      admit(this.cheapest, width, clause, cheap, cheapRank);
      admit(this.purest, width, clause, pure, pureRank);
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
  const sampled = pricesWith(net, gain, loss);
  budget.spend(10 * data.rows + 50 * data.literals.length);
  return new BeamSearch(problem, sampled, beam, budget)
    .run(beam.seeds ?? [])
    .map(({ clause }) => ({ clause, reducedCost: reducedCost(data, prices, clause, budget) }))
    .filter((priced) => priced.reducedCost < 0)
    .sort((a, b) => a.reducedCost - b.reducedCost);
}
