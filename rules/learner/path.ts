/**
 * A regularisation path: good rules under each of many penalties, for a fraction of one fit's work.
 * The rows are binned once, and each search starts from the rules of a neighbouring penalty.
 */
import type { Clause } from "../condition.ts";
import type { Table } from "../table.ts";
import { Budget } from "./budget.ts";
import { clauseOf, defaultBudget } from "./fit.ts";
import { Generation } from "./generation.ts";
import { improve } from "./improve.ts";
import type { FitOptions } from "./options.ts";
import { clauseSetOf, type Conjunction } from "./problem.ts";
import { type FitProblem, problemOf, roundDown } from "./problem.ts";
import { tidy } from "./tidy.ts";

/** The shares of one fit's budget that column generation may take, and each local search. */
const GENERATION = 0.06;
const LOCAL_SEARCH = 0.04;

/** A rule set on a path, with the weight of its errors. A sum counts as a condition for each term. */
export interface PathRules {
  readonly literals: readonly Conjunction[];
  readonly clauses: readonly Clause[];
  readonly conditions: number;
  readonly errors: number;
}

/** Rule sets for one table. Both penalties are `lambda`, which is never below `least`. */
export class Path {
  private readonly problem: FitProblem;
  private readonly budget: number;
  /** Every rule set so far, by its literals. */
  private readonly found = new Map<string, PathRules>();

  constructor(table: Table, labels: Uint8Array, options: FitOptions, least: number) {
    this.problem = problemOf(table, labels, { ...options, lambda0: least, lambda1: least });
    this.budget = options.budget ?? defaultBudget(this.problem);
    this.keep([]);
    this.keep([[]]);
  }

  /** Column generation, with beam pricing alone. It finds rules that help only together. */
  generate(lambda: number): void {
    const [problem, budget] = [this.under(lambda), new Budget(GENERATION * this.budget)];
    const search = new Generation(problem, budget);
    Array.from(search.explore(budget));
    this.keep(tidy(problem, search.best.clauses));
  }

  /** Local search, from the best rules so far. */
  search(lambda: number): void {
    const [problem, budget] = [this.under(lambda), new Budget(LOCAL_SEARCH * this.budget)];
    const start = clauseSetOf(problem, this.best(lambda).literals, budget);
    this.keep(tidy(problem, improve(problem, start, budget).clauses));
  }

  /** Drops what is not worth this penalty from the best rules under a lower one. Says whether the result is new. */
  prune(lambda: number, lower: number): boolean {
    const { literals } = this.best(lower);
    return this.keep(tidy(this.under(lambda), literals));
  }

  /** The rules of least objective so far. The same rules are always the same object. */
  best(lambda: number): PathRules {
    const cost = ({ errors, clauses, conditions }: PathRules) =>
      errors + lambda * this.problem.total * (clauses.length + conditions);
    return [...this.found.values()].reduce((a, b) => (cost(b) < cost(a) ? b : a));
  }

  private under(lambda: number): FitProblem {
    const price = roundDown(lambda * this.problem.total, this.problem.grain);
    return { ...this.problem, penalty: { perClause: price, perLiteral: price }, integral: false };
  }

  private keep(literals: readonly Conjunction[]): boolean {
    const key = JSON.stringify(literals);
    if (this.found.has(key)) return false;
    const errors = clauseSetOf(this.under(0), literals, new Budget(0)).cost;
    const clauses = literals.map((clause) => clauseOf(this.problem, clause));
    const conditions = this.problem.data.sizeOf(literals.flat());
    this.found.set(key, { literals, clauses, conditions, errors });
    return true;
  }
}
