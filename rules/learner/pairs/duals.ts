/**
 * Duals that are made to be proved, for when pricing cannot finish at the LP's. A positive keeps
 * only as much of its dual as can be matched with negatives near it.
 */
import { range, sum } from "../../../lib/numbers.ts";
import { safeDuals } from "../bound.ts";
import type { Budget } from "../budget.ts";
import { weightsOf } from "../dataset.ts";
import { netted, pricesOf, pricesWith, type Duals, type Prices } from "../prices.ts";
import { penaltyFor, roundDown, type FitProblem } from "../problem.ts";
import { makeFeasible } from "./feasible.ts";
import { Matching } from "./matching.ts";
import { neighboursOf, type Neighbours } from "./neighbours.ts";

const FIRST_LOAD = 0.5;
/** From one attempt to the next the load grows by at most this, and must grow by at least that. */
const [MOST_GROWTH, LEAST_GROWTH] = [1.3, 1.03];

/** The gain that can be matched if a literal bears `load` times the penalty of its own clause. */
function matchedGain(
  { data, grain }: FitProblem,
  prices: Prices,
  neighbours: Neighbours,
  load: number,
  budget: Budget,
): Float64Array {
  const { gain, loss } = prices;
  // Half of each negative is held back, for positives whose partners a clause leaves out.
  const weights = gain.of.map((mu, i) => mu + roundDown(loss.of[i] / 2, grain));
  const capacities = Float64Array.from(data.literals, ({ size }) =>
    roundDown(load * penaltyFor(prices, size), grain),
  );
  const matching = new Matching(neighbours, budget);
  matching.reset(weights, range(capacities.length), capacities);
  matching.fill(neighbours.positives, data.everyRow, Infinity);
  budget.spend(60 * data.rows + 50 * capacities.length);
  return gain.of.map((mu, i) => (mu > 0 ? mu - matching.left[i] : 0));
}

/** Duals under which no clause has a negative reduced cost, as high as the budget can prove. */
export function matchedDuals(problem: FitProblem, lp: Duals, budget: Budget): Duals {
  const safe = safeDuals(problem).mu;
  const mu = lp.mu.map((dual, i) => Math.max(dual, safe[i]));
  const prices = netted(pricesOf(problem, { ...lp, mu }));
  const neighbours = neighboursOf(problem.data, prices, budget);
  let best: Float64Array = new Float64Array(safe.length);

  let [load, matchedBefore] = [FIRST_LOAD, 0];
  while (neighbours) {
    const part = budget.part(1);
    const gain = matchedGain(problem, prices, neighbours, load, part);
    const matched = sum(gain);
    // Once no literal is full, a higher load changes nothing.
    if (matched === matchedBefore) break;
    matchedBefore = matched;
    if (!makeFeasible(problem, pricesWith(prices, weightsOf(gain), prices.loss), neighbours, part))
      break;
    if (sum(gain) > sum(best)) best = gain;
    // The work grows as up to the eighth power of the load, and an unfinished proof is worthless.
    const affordable = (budget.total - budget.spent) / part.spent;
    const growth = Math.min(MOST_GROWTH, Math.sqrt(Math.sqrt(Math.sqrt(affordable))));
    if (!(growth > LEAST_GROWTH)) break;
    load *= growth;
  }
  return { ...lp, mu: safe.map((dual, i) => dual + best[i]) };
}
