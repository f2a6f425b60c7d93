/** Pricing by branch and bound: every clause is either looked at, or shown not to matter. */
import { range } from "../../lib/numbers.ts";
import { intersect, noBits, weighBoth, weighWord, type Bits } from "./bits.ts";
import type { Budget } from "./budget.ts";
import { chained } from "./literals.ts";
import { lowers, netted, reducedCost, surchargesOf, type Prices } from "./prices.ts";
import { penaltyFor, extend, type FitProblem, type Conjunction } from "./problem.ts";
import type { Shortlist } from "./shortlist.ts";
import { Tally } from "./tally.ts";

/** A clause's rows, and for each literal, the gain and the loss that remain if it is added. */
interface Level {
  readonly cover: Bits;
  readonly gains: Float64Array;
  readonly losses: Float64Array;
  /** A floor on the reduced costs of the longer clauses in the literal's branch. */
  readonly floors: Float64Array;
}

/**
 * Offers clauses to `found`, and returns a floor on the reduced costs in the branches that the budget
 * did not reach. With `byPrice`, it also prunes clauses that are dominated only at these prices.
 */
function search(
  problem: FitProblem,
  prices: Prices,
  found: Shortlist,
  budget: Budget,
  byPrice: boolean,
): number {
  const { data } = problem;
  // A literal is worth adding only if it removes more loss than this.
  const worth = (byPrice ? prices : problem.penalty).perLiteral;
  const tallies = { gain: new Tally(data, prices.gain), loss: new Tally(data, prices.loss) };
  const surcharges = surchargesOf(data, prices);
  // One for each length of clause.
  const levels: Level[] = [];
  const scratch = noBits(data.rows);
  let unexplored = Infinity;

  levelAt(0).cover.set(data.everyRow);
  budget.spend(30 * data.rows + 50 * data.literals.length);
  found.offer([], reducedCost(data, prices, [], budget));
  if (problem.maxLiterals > 0 && data.literals.length > 0) visit([], range(data.literals.length));
  return unexplored;

  /** Searches every clause that adds some of these literals to `clause`. */
  function visit(clause: Conjunction, literals: readonly number[]): void {
    const level = levelAt(clause.length);
    const { cover, gains, losses, floors } = level;
    // The least penalties with one literal more, and with two.
    const penalty = penaltyFor(prices, data.sizeOf(clause) + 1);
    const longer = penalty + prices.perLiteral;
    const rest: number[] = [];
    for (const l of usefulOf(level, literals, penalty)) {
      const cost = penalty + surcharges[l] + losses[l] - gains[l];
      if (cost < found.threshold && needsAll(clause, l)) offer(extend(clause, l), cost);
      if (longer + surcharges[l] - gains[l] < found.threshold) rest.push(l);
    }
    if (clause.length + 1 >= problem.maxLiterals || rest.length < 2) return;

    // A branch leaves out the literals of those before it, so the narrowest go first.
    const order = [...rest].sort((a, b) => Math.sign(gains[a] - gains[b] || losses[a] - losses[b]));
    budget.spend(1000 + 120 * rest.length);
    setFloors(level, order, longer);
    for (const l of order.slice(0, -1)) {
      rest.splice(rest.indexOf(l), 1);
      if (floors[l] >= found.threshold || losses[l] <= worth) continue;
      if (budget.exhausted) unexplored = Math.min(unexplored, floors[l]);
      else if (needsAll(clause, l)) {
        intersect(cover, data.bitsOf(l), levelAt(clause.length + 1).cover);
        visit([...clause, l], rest);
      }
    }
  }

  function levelAt(length: number): Level {
    const { rows, literals } = data;
    return (levels[length] ??= {
      cover: noBits(rows),
      gains: new Float64Array(literals.length),
      losses: new Float64Array(literals.length),
      floors: new Float64Array(literals.length),
    });
  }

  function offer(clause: Conjunction, reducedCost: number): void {
    found.offer(clause, reducedCost);
    budget.spend(1000);
    // A negative reduced cost will change the duals, so spend little more on this search.
    if (byPrice && lowers(problem, reducedCost)) budget.wrapUp();
  }

  /** The literals that keep enough gain, remove enough loss, and are not dominated in their chain. */
  function usefulOf(
    { cover, gains, losses }: Level,
    literals: readonly number[],
    penalty: number,
  ): number[] {
    const all = data.literals;
    tallies.gain.weigh(cover, literals, gains, budget);
    const gainful = literals.filter((l) => penalty - gains[l] < found.threshold);
    budget.spend(500 + 6 * literals.length + 20 * gainful.length);
    if (gainful.length === 0) return gainful;
    const lost = tallies.loss.weigh(cover, gainful, losses, budget);
    const useful: number[] = [];
    let last = -1;
    for (const l of gainful) {
      if (lost - losses[l] <= worth) continue;
      if (last >= 0 && chained(all[last], all[l])) {
        if (losses[l] === losses[last]) useful.pop();
        else if (gains[l] === gains[last] && byPrice) continue;
      }
      useful.push((last = l));
    }
    return useful;
  }

  /** Bounds each branch: its gain is at most its first literal's, and some loss no literal removes. */
  function setFloors(
    { cover, gains, floors }: Level,
    order: readonly number[],
    penalty: number,
  ): void {
    const { of, rows } = prices.loss;
    const core = intersect(cover, rows, scratch);
    let unavoidable = weighBoth(core, rows, of);
    for (let k = order.length - 1; k >= 0; k--) {
      if (unavoidable > 0 && !budget.exhausted) {
        const bits = data.bitsOf(order[k]);
        for (let w = 0; w < core.length; w++) {
          unavoidable -= weighWord(core[w] & ~bits[w], w, of);
          core[w] &= bits[w];
        }
        budget.spend(3 * core.length);
      } else unavoidable = 0;
      floors[order[k]] = penalty + surcharges[order[k]] + unavoidable - gains[order[k]];
    }
    budget.spend(16 * core.length);
  }

  /** Whether each literal of a clause is still worth its penalty, once `joined` is added. */
  function needsAll(clause: Conjunction, joined: number): boolean {
    const { of, rows } = prices.loss;
    const sets: Bits[] = [];
    for (const literal of clause) sets.push(data.bitsOf(literal));
    const last = data.bitsOf(joined);
    for (let j = 0; j < sets.length; j++) {
      let shed = 0;
      let w = 0;
      for (; w < rows.length && shed <= worth; w++) {
        let word = rows[w] & last[w] & ~sets[j][w];
        for (let k = 0; k < sets.length && word !== 0; k++) if (k !== j) word &= sets[k][w];
        shed += weighWord(word, w, of);
      }
      budget.spend(30 + 4 * w * sets.length);
      if (shed <= worth) return false;
    }
    return true;
  }
}

/** Fills `found` with clauses of low reduced cost, and returns a proven floor on all of them. */
export function priceExactly(
  problem: FitProblem,
  prices: Prices,
  found: Shortlist,
  budget: Budget,
): number {
  const unexplored = search(problem, netted(prices), found, budget.part(1), true);
  return Math.min(unexplored, found.best()[0]?.reducedCost ?? found.threshold);
}

/**
 * Fills `found` with all undominated clauses whose reduced cost is below its threshold. Returns a
 * proven lower bound on the reduced costs of the rest.
 */
export function listClauses(
  problem: FitProblem,
  prices: Prices,
  found: Shortlist,
  budget: Budget,
): number {
  const unexplored = search(problem, prices, found, budget, false);
  found.best();
  return Math.min(unexplored, found.threshold);
}
