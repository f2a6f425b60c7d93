/**
 * Lower bounds from duals (2.3). A rule set costs at least the dual objective plus its clauses'
 * reduced costs. So if no reduced cost is below z, and an optimal rule set has at most K clauses,
 * then optimum >= dual objective + K * min(0, z).
 */
import { sum } from "../../lib/numbers.ts";
import type { Budget } from "./budget.ts";
import { priceExactly } from "./exact.ts";
import { lowers, pricesOf, type Duals } from "./prices.ts";
import { penaltyFor, roundDown, type FitProblem } from "./problem.ts";
import { Shortlist, type Priced } from "./shortlist.ts";

/** Duals, with what pricing has proved about them. */
export interface DualBound {
  readonly duals: Duals;
  /** z: no clause has a lower reduced cost. */
  readonly floor: number;
  /** K: some best rule set has no more clauses. */
  readonly clauses: number;
  readonly bound: number;
}

/** The dual objective. */
const dualValue = ({ limits }: FitProblem, duals: Duals): number =>
  sum(duals.mu) - sum(limits.map(({ most }, l) => most * duals.limits[l]));

/**
 * K. In a smallest optimal rule set, each clause covers some positive that no other does, and has
 * at least one literal unless it is the only clause.
 */
function mostClauses({ data, penalty, limits, tolerance }: FitProblem, knownCost: number): number {
  const caps = limits.map((limit) => limit.most / penaltyFor(limit, 1));
  const affordable = (knownCost + tolerance) / penaltyFor(penalty, 1);
  return Math.max(1, Math.floor(Math.min(data.rows, affordable, ...caps)));
}

/** The bound of duals whose floor is proven, given the cost of any rule set. */
export function dualBoundOf(
  problem: FitProblem,
  duals: Duals,
  floor: number,
  knownCost: number,
): DualBound {
  const clauses = mostClauses(problem, knownCost);
  return { duals, floor, clauses, bound: dualValue(problem, duals) + clauses * Math.min(0, floor) };
}

/** Duals that are always feasible: a merged row with both labels costs at least the lighter one. */
export function safeDuals({ data: { positive, negative }, limits }: FitProblem): Duals {
  const mu = positive.of.map((weight, i) => Math.min(weight, negative.of[i]));
  return { mu, limits: limits.map(() => 0) };
}

/** The duals that lie a share of the way from the safe ones to these. */
function between(problem: FitProblem, duals: Duals, share: number): Duals {
  const mix = (from: number, to: number) => roundDown(from + share * (to - from), problem.grain);
  return {
    mu: safeDuals(problem).mu.map((safe, i) => mix(safe, duals.mu[i])),
    limits: duals.limits.map((price) => mix(0, price)),
  };
}

/** Fractions of the way to the LP's duals. A larger one proves a higher bound, with more work. */
const DUAL_SHARES = [0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1];

/**
 * Finds the best bound within the budget. Unfinished pricing proves almost nothing, so if it cannot
 * finish at the LP's duals, it tries smaller duals, at which more branches are pruned.
 */
export class Prover {
  /** The best so far. */
  best: DualBound;
  private readonly problem: FitProblem;
  /** The index in `DUAL_SHARES` to resume at; -1 until pricing at the LP's duals has timed out. */
  private level = -1;

  constructor(problem: FitProblem, knownCost: number) {
    this.problem = problem;
    this.best = dualBoundOf(problem, safeDuals(problem), 0, knownCost);
  }

  /** Prices exactly, updates the bound, and returns any clauses of negative reduced cost. */
  prove(duals: Duals, knownCost: number, budget: Budget): readonly Priced[] {
    if (this.level < 0) {
      const { found, finished } = this.attempt(duals, knownCost, budget.part(0.25));
      if (finished || found.length > 0) return found;
      this.level = 0;
    }
    for (; ; this.level++) {
      const [share, part] = [DUAL_SHARES[this.level], budget.part(1)];
      const smaller = share < 1 ? between(this.problem, duals, share) : duals;
      const { found, finished } = this.attempt(smaller, knownCost, part);
      // The next level takes several times the work.
      const hopeless = !finished || 4 * part.spent > budget.total - budget.spent;
      if (found.length > 0 || share === 1 || hopeless) return found;
    }
  }

  private attempt(duals: Duals, knownCost: number, budget: Budget) {
    const { problem } = this;
    const list = new Shortlist(16, 0);
    const floor = priceExactly(problem, pricesOf(problem, duals), list, budget);
    const proven = dualBoundOf(problem, duals, floor, knownCost);
    if (proven.bound > this.best.bound) this.best = proven;
    const found = list.best().filter(({ reducedCost }) => lowers(problem, reducedCost));
    return { found, finished: !lowers(problem, floor) };
  }
}
