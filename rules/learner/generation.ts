/** The loop of textbook.ts, tuned: a warm start, beam pricing before exact pricing, and a budget. */
import { clamp } from "../../lib/numbers.ts";
import { beamSearch, type Beam } from "./beam.ts";
import { Prover } from "./bound.ts";
import type { Budget } from "./budget.ts";
import { listClauses } from "./exact.ts";
import { improve, roundOff } from "./improve.ts";
import { relax, usedClauses, type Relaxation } from "./master.ts";
import { lowers, pricesOf, reducedCost, type Duals } from "./prices.ts";
import { penaltyFor, cheaper, cutoff, distinct, clauseSetOf } from "./problem.ts";
import type { FitProblem, ClauseSet, Conjunction } from "./problem.ts";
import { sampleOf } from "./sampling.ts";
import { select } from "./select.ts";
import { Shortlist, type Priced } from "./shortlist.ts";

/** Each round tries these in turn, until one finds a clause. `used` are those that the LP uses. */
const beams = (used: readonly Conjunction[]): Beam[] => [
  { width: 4, sample: 4000, count: 16, seeds: used.slice(0, 6) },
  { width: 12, sample: 32_000, count: 16, seeds: used },
];
/** How many unused clauses stay in the master LP: those of least reduced cost. */
const IDLE = 64;

/** A table with over twice this many merged rows is warm-started from a sample of this many. */
const WARM_START_ROWS = 32_000;

const clausesOf = (items: readonly { clause: Conjunction }[]) => items.map(({ clause }) => clause);

/** What a step of the search did. */
export interface SearchStep {
  readonly phase: "beam" | "exact" | "selection" | "listing";
  readonly added: readonly Priced[];
}

/** A search for the best rules. Between any two steps, its rules are valid and its bound holds. */
export class Generation {
  best: ClauseSet;
  /** No rule set costs less. */
  bound: number;
  readonly prover: Prover;
  relaxation: Relaxation;
  private readonly problem: FitProblem;
  /** Every clause that has been in the master LP. */
  private readonly pool: Conjunction[] = [];
  private beamsFailedOn?: Duals;

  /** `seeds` are further clauses for the first master LP. */
  constructor(problem: FitProblem, budget: Budget, seeds: readonly Conjunction[] = []) {
    this.problem = problem;
    const trivial = cheaper(clauseSetOf(problem, [], budget), clauseSetOf(problem, [[]], budget));
    this.prover = new Prover(problem, trivial.cost);
    // Any other rule set has the penalty of at least one clause and one literal.
    this.bound = Math.min(trivial.cost, this.prover.best.bound + penaltyFor(problem.penalty, 1));
    const { best, clauses } = firstRules(problem, budget);
    this.best = cheaper(trivial, best);
    const columns = distinct([...clauses, ...seeds]);
    this.relaxation = relax(problem, columns, undefined, budget);
    this.pool.push(...columns);
  }

  get optimal(): boolean {
    return this.bound >= cutoff(this.problem, this.best.cost);
  }

  /** Whether it is proved that no clause would lower the master LP. */
  get converged(): boolean {
    return this.prover.best.bound >= this.relaxation.solution.value - 100 * this.problem.tolerance;
  }

  /** Beam pricing comes first, so that there are good rules even if exact pricing never finishes. */
  *run(budget: Budget): Generator<SearchStep> {
    yield* this.explore(budget.part(0.7));
    const known = this.pool.length;
    yield* this.generate(true, budget.part(0.8));
    if (this.pool.length > known) yield* this.choose(budget.part(this.converged ? 0.3 : 1));
    if (this.converged) yield* this.closeGap(budget);
  }

  /** The part of the search that needs only beams. */
  *explore(budget: Budget): Generator<SearchStep> {
    yield* this.generate(false, budget.part(0.7));
    yield* this.choose(budget);
  }

  /** Rounds of pricing and solving, until no clause is found that would lower the LP. */
  private *generate(exact: boolean, budget: Budget): Generator<SearchStep> {
    if (!this.relaxation.solution.optimal && !budget.exhausted) this.addColumns([], budget);
    while (!budget.exhausted) {
      const step = this.price(exact, budget);
      yield step;
      if (step.added.length === 0) return;
      this.addColumns(clausesOf(step.added), budget);
    }
  }

  private price(exact: boolean, budget: Budget): SearchStep {
    const { problem } = this;
    const { duals, master } = this.relaxation;
    const prices = pricesOf(problem, duals);
    const known = new Set(master.columns.map(({ clause }) => clause.join()));
    const helps = (found: Priced) =>
      lowers(problem, found.reducedCost) && !known.has(found.clause.join());
    for (const beam of this.beamsFailedOn === duals ? [] : beams(usedClauses(this.relaxation))) {
      const added = beamSearch(problem, prices, beam, budget).filter(helps);
      if (added.length > 0) return { phase: "beam", added };
    }
    if (!budget.exhausted) this.beamsFailedOn = duals;
    if (!exact) return { phase: "beam", added: [] };

    const found = this.prover.prove(duals, this.best.cost, budget);
    this.bound = Math.max(this.bound, this.prover.best.bound);
    const added = found.map(({ clause }) => ({
      clause,
      reducedCost: reducedCost(problem.data, prices, clause, budget),
    }));
    return { phase: "exact", added: added.filter(helps) };
  }

  /** Adds these columns, drops the unused ones of highest reduced cost, and solves the LP again. */
  private addColumns(clauses: readonly Conjunction[], budget: Budget): void {
    const { master, solution } = this.relaxation;
    const { reducedCosts, vertex } = solution;
    const worst = reducedCosts.slice().sort()[2 * vertex.columns.length + IDLE] ?? Infinity;
    const limit = Math.max(worst, this.problem.tolerance);
    const kept = clausesOf(master.columns.filter((_, j) => reducedCosts[j] <= limit));
    const columns = distinct([...this.best.clauses, ...kept, ...clauses]);
    this.relaxation = relax(this.problem, columns, this.relaxation, budget);
    this.pool.push(...clauses);
    this.best = cheaper(this.best, roundOff(this.problem, this.relaxation, budget));
  }

  /** How many clauses selection can take in: its LP may have a row for every positive. */
  private get capacity(): number {
    return Math.floor(clamp(2e7 / this.problem.data.rows, 100, 20_000));
  }

  /** Solves the integer program over the clauses so far, then improves on it by local search. */
  private *choose(budget: Budget): Generator<SearchStep> {
    const { problem } = this;
    if (this.optimal || budget.exhausted) return;
    const { duals, solution } = this.relaxation;
    const prices = pricesOf(problem, duals);
    const found = new Shortlist(this.capacity, this.best.cost - solution.value);
    for (const clause of this.pool)
      found.offer(clause, reducedCost(problem.data, prices, clause, budget));
    const clauses = distinct([...this.best.clauses, ...clausesOf(found.best())]);
    const { best } = select(problem, clauses, this.best, budget.part(0.7));
    this.best = improve(problem, best, budget);
    yield { phase: "selection", added: [] };
  }

  /** A better rule set can use only clauses of reduced cost below the optimality gap: try them all. */
  private *closeGap(budget: Budget): Generator<SearchStep> {
    const { problem } = this;
    const certificate = this.prover.best;
    const prices = pricesOf(problem, certificate.duals);
    for (let size = 500; !this.optimal && !budget.exhausted; size *= 8) {
      const gap = cutoff(problem, this.best.cost) - certificate.bound;
      const found = new Shortlist(Math.min(size, this.capacity), gap + problem.tolerance / 2);
      const unlisted = listClauses(problem, prices, found, budget.part(0.6));
      const added = found.best();
      const { best, floor } = select(problem, clausesOf(added), this.best, budget);
      this.best = best;
      this.bound = Math.max(this.bound, Math.min(best.cost, floor, certificate.bound + unlisted));
      yield { phase: "listing", added };
      if (size >= this.capacity) return;
    }
  }
}

/** The warm start: greedy rules or, on a large table, those that are learned from a sample. */
function firstRules(
  problem: FitProblem,
  budget: Budget,
): { best: ClauseSet; clauses: readonly Conjunction[] } {
  if (problem.data.rows <= 2 * WARM_START_ROWS) {
    const best = improve(problem, clauseSetOf(problem, [], budget), budget.part(0.2));
    return { best, clauses: best.clauses };
  }
  const part = budget.part(0.5);
  const sample = { ...problem, data: sampleOf(problem, WARM_START_ROWS / 2), integral: false };
  const warmStart = new Generation(sample, part);
  Array.from(warmStart.explore(part));
  const used = usedClauses(warmStart.relaxation);
  const { clauses } = warmStart.best;
  return { best: clauseSetOf(problem, clauses, budget), clauses: distinct([...clauses, ...used]) };
}
