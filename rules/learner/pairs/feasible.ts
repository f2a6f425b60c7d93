/**
 * Makes duals feasible, by a branch and bound whose bound is a matching. A matched pair of rows
 * gains a clause nothing unless one of its literals separates them. So any longer clause has
 *
 *     reduced cost >= this clause's penalty - its unmatched gain
 *                     + the sum over the added literals of (penalty - load)
 *
 * If the first line is not negative, only literals whose load exceeds their penalty need a branch.
 */
import { range, sum } from "../../../lib/numbers.ts";
import { has, intersect, listBoth, noBits, weighBoth, type Bits } from "../bits.ts";
import type { Budget } from "../budget.ts";
import { chained } from "../literals.ts";
import type { Prices } from "../prices.ts";
import { roundDown, type FitProblem } from "../problem.ts";
import { Tally } from "../tally.ts";
import { Matching } from "./matching.ts";
import type { Neighbours } from "./neighbours.ts";

/** How many other negatives are tried for a positive whose neighbours are all gone. */
const SPARES = 32;

/** A clause: its length and penalty, its rows, and those of them that gain. */
interface Node {
  readonly length: number;
  readonly penalty: number;
  readonly cover: Bits;
  readonly positives: readonly number[];
}

/**
 * Lowers `prices.gain`, in place, until no clause has a negative reduced cost. That never undoes
 * the proof for an earlier branch. No row may both gain and lose. False if the budget runs out.
 */
export function makeFeasible(
  { data, maxLiterals, grain }: FitProblem,
  prices: Prices,
  neighbours: Neighbours,
  budget: Budget,
): boolean {
  const { gain, loss } = prices;
  const all = data.literals;
  const penalties = Float64Array.from(all, ({ size }) => size * prices.perLiteral);
  const weights = gain.of.map((mu, i) => mu + loss.of[i]);
  const tally = new Tally(data, gain);
  const matching = new Matching(neighbours, budget);
  // For each literal, the gain that it keeps, and a guess at the work of its branch.
  const gains = new Float64Array(all.length);
  const efforts = new Float64Array(all.length);

  const positives = neighbours.positives.filter((i) => gain.of[i] > 0);
  const root = { length: 0, penalty: prices.perClause, cover: data.everyRow, positives };
  return visit(root, range(all.length));

  /** Sees to a clause, and to every clause that adds some of these literals to it. */
  function visit(node: Node, literals: readonly number[]): boolean {
    if (budget.exhausted) return false;
    const gained = capGain(node);
    if (node.length >= maxLiterals || literals.length === 0) return true;
    let rest = gainfulOf(node, literals);
    if (rest.length === 0) return true;

    // A branch leaves out the literals of those before it, so the narrowest go first.
    for (const l of overloadedOf(node, rest, gained).sort((a, b) => gains[a] - gains[b])) {
      rest = rest.filter((k) => k !== l);
      const cover = intersect(node.cover, data.bitsOf(l), noBits(data.rows));
      const positives = node.positives.filter((i) => has(cover, i));
      const child = {
        length: node.length + 1,
        penalty: node.penalty + penalties[l],
        cover,
        positives,
      };
      // Of two literals of a chain, one would be idle.
      const others = rest.filter((k) => !chained(all[k], all[l]));
      budget.spend(500 + 4 * (cover.length + node.positives.length) + 16 * rest.length);
      if (!visit(child, others)) return false;
    }
    return true;
  }

  /** Scales down the duals of a clause's positives if they exceed its cost. Returns their sum. */
  function capGain({ penalty, cover, positives }: Node): number {
    const cost = penalty + weighBoth(cover, loss.rows, loss.of);
    const gained = weighBoth(cover, gain.rows, gain.of);
    budget.spend(12 * cover.length);
    if (gained <= cost) return gained;
    // The margin is far above the rounding of the products.
    const share = (0.999 * cost) / gained;
    for (const i of positives) weights[i] = gain.of[i] = roundDown(share * gain.of[i], grain);
    return sum(positives.map((i) => gain.of[i]));
  }

  /** The literals that keep more gain than the penalty, and more than a narrower one of their chain. */
  function gainfulOf({ penalty, cover }: Node, literals: readonly number[]): number[] {
    tally.weigh(cover, literals, gains, budget);
    const gainful: number[] = [];
    let last = -1;
    for (const l of literals) {
      const excess = gains[l] - (penalty + penalties[l]);
      if (excess <= 0) continue;
      if (last >= 0 && chained(all[last], all[l]) && gains[l] === gains[last]) continue;
      efforts[l] = excess * excess;
      gainful.push((last = l));
    }
    return gainful;
  }

  /** Matches all the gain but the clause's penalty, and returns the literals that this overloads. */
  function overloadedOf(node: Node, literals: readonly number[], gained: number): number[] {
    const { cover, positives } = node;
    const { left } = matching;
    matching.reset(weights, literals, penalties);
    let wanted = matching.fill(positives, cover, gained - node.penalty);
    for (const i of positives) {
      while (wanted > 0 && left[i] > 0) {
        let j = leastBlocked(i, neighbours.nearest[i], cover);
        // The gain was capped, so some negative has weight left.
        if (j < 0) j = leastBlocked(i, sparesIn(cover), cover);
        matching.release(i, j);
        wanted -= matching.match(i, j);
      }
    }
    return literals.filter((l) => !has(matching.limited, l));
  }

  /** The negative whose match with i would open the least work; -1 if none is covered and unmatched. */
  function leastBlocked(i: number, negatives: readonly number[], cover: Bits): number {
    let [best, least] = [-1, Infinity];
    for (let k = 0; k < negatives.length && least > 0; k++) {
      const j = negatives[k];
      if (!has(cover, j) || matching.left[j] === 0) continue;
      const effort = matching.weighBlockers(i, j, efforts);
      if (effort < least) [best, least] = [j, effort];
    }
    budget.spend(2 * negatives.length);
    return best;
  }

  /** The first few negatives of a cover that have weight left. */
  function sparesIn(cover: Bits): number[] {
    const count = listBoth(cover, loss.rows, data.scratch);
    const spares: number[] = [];
    for (let k = 0; k < count && spares.length < SPARES; k++) {
      if (matching.left[data.scratch[k]] > 0) spares.push(data.scratch[k]);
    }
    budget.spend(2 * (cover.length + count));
    return spares;
  }
}
