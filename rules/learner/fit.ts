/** Boolean decision rules by column generation (Dash et al., 2018). Read textbook.ts first. */
import type { Progress, Work } from "../../lib/contracts.ts";
import type { Trace } from "../../lib/trace.ts";
import type { Clause, Condition, Formula } from "../condition.ts";
import type { Table } from "../table.ts";
import { dualBoundOf, type DualBound } from "./bound.ts";
import { Budget } from "./budget.ts";
import { Generation, type SearchStep } from "./generation.ts";
import { usedColumns } from "./master.ts";
import { checkInput, type FitOptions } from "./options.ts";
import { matchedDuals } from "./pairs/duals.ts";
import type { Duals } from "./prices.ts";
import { clauseSetOf, type Conjunction, cutoff, type FitProblem, problemOf } from "./problem.ts";
import { seedsIn } from "./seeds.ts";
import { tidy } from "./tidy.ts";

export type { FitOptions };

/** Multipliers of the master LP, in units of row weight. */
export interface RuleDuals {
  /** mu: the worth of covering each merged row. A certificate's `mergedRow` says which is which. */
  readonly mu: Float64Array;
  /** The prices of a unit of complexity and of a clause; 0 where there is no such limit. */
  readonly complexity: number;
  readonly maxRules: number;
}

/** The data needed to recheck a dual bound: see docs/manual/column-generation.md. */
export interface RuleCertificate {
  /** The candidates. Bounds and `optimal` speak of the formulas that these can make. */
  readonly conditions: readonly Condition[];
  /** For each row of the table, its index in `duals.mu`; -1 if it has no weight. */
  readonly mergedRow: Int32Array;
  readonly duals: RuleDuals;
  /** z: no clause has a lower reduced cost, in units of row weight. */
  readonly floor: number;
  /** K: some best formula has no more clauses. */
  readonly maxClauses: number;
  /** Units of row weight in one of the objective. */
  readonly scale: number;
  /** (the duals' value + K * min(0, z)) / scale. Branching may raise `lowerBound` above it. */
  readonly bound: number;
}

/** A formula that predicts the label 1, with its objective and a lower bound on the optimum. */
export interface Fit extends Formula {
  readonly objective: number;
  /** Proven: no formula of the candidate conditions has a lower objective. */
  readonly lowerBound: number;
  /** Whether the bound meets the objective, to a billionth of the rows' weight. */
  readonly optimal: boolean;
  /** Why there are no clauses, if there are none. */
  readonly whyEmpty?: string;
  /** The last master LP's value. It bounds nothing unless pricing has converged. */
  readonly lpValue: number;
  readonly certificate: RuleCertificate;
}

/** The state after a round, in the objective's units. Progress is in steps of the budget. */
export interface FitRound extends Progress {
  readonly phase: SearchStep["phase"];
  /** The master LP that was priced: its value, the clauses that it uses, and its duals. */
  readonly lpValue: number;
  readonly lpClauses: readonly { readonly clause: Clause; readonly weight: number }[];
  readonly duals: RuleDuals;
  /** The clauses that this round found. */
  readonly added: readonly { readonly clause: Clause; readonly reducedCost: number }[];
  /** The best formula so far, before tidying, and its objective. */
  readonly best: readonly Clause[];
  readonly objective: number;
  readonly lowerBound: number;
}

/** The default budget: a base, and so much for each merged row and each of its cells, up to a cap. */
export const defaultBudget = ({ data }: FitProblem): number =>
  Math.min(8e7 + data.rows * (1.4e5 + 2e3 * data.sizes.length), 3e9);

/** A clause of literals, as its conditions. */
export const clauseOf = ({ data }: FitProblem, clause: Conjunction): Clause =>
  clause.map((literal) => data.literals[literal].condition);

function namedDuals({ limits }: FitProblem, duals: Duals): RuleDuals {
  const named = { mu: duals.mu, complexity: 0, maxRules: 0 };
  limits.forEach(({ name }, l) => (named[name] = duals.limits[l]));
  return named;
}

/** The bound in the objective's units, raised to a whole number if every cost is one. */
function lowerBoundOf(problem: FitProblem, bound: number, cost: number): number {
  if (bound >= cutoff(problem, cost)) return cost / problem.scale;
  const whole = problem.integral ? Math.ceil(bound - problem.tolerance) : 0;
  return Math.max(bound, whole, 0) / problem.scale;
}

function roundOf(
  problem: FitProblem,
  search: Generation,
  step: SearchStep,
  budget: Budget,
): FitRound {
  const { master, solution, duals } = search.relaxation;
  return {
    done: Math.min(budget.spent, budget.total),
    total: budget.total,
    phase: step.phase,
    lpValue: solution.value / problem.scale,
    lpClauses: usedColumns(solution).map((j) => ({
      clause: clauseOf(problem, master.columns[j].clause),
      weight: solution.weights[j],
    })),
    duals: namedDuals(problem, duals),
    added: step.added.map(({ clause, reducedCost }) => ({
      clause: clauseOf(problem, clause),
      reducedCost: reducedCost / problem.scale,
    })),
    best: search.best.clauses.map((clause) => clauseOf(problem, clause)),
    objective: search.best.cost / problem.scale,
    lowerBound: lowerBoundOf(problem, search.bound, search.best.cost),
  };
}

function whyEmpty(
  { data, limits, maxLiterals }: FitProblem,
  form: string,
  optimal: boolean,
): string {
  if (data.positive.rows.every((word) => word === 0)) {
    return `no row with any weight is labelled ${form === "dnf" ? 1 : 0}`;
  }
  if (data.literals.length === 0) return "no condition tells enough of the rows apart";
  if (!optimal) return "no rule that helps was found within the budget of work";
  if (
    maxLiterals === 0 ||
    limits.some((limit) => limit.most < limit.perClause + limit.perLiteral)
  ) {
    return "the limits on size leave no room for a rule";
  }
  return limits.some(({ name }) => name === "complexity")
    ? "no rule within the limits on size puts more rows right than wrong"
    : "no rule puts enough rows right to pay for its errors and its size; lower lambdas or class weights may help";
}

/** A fit's place in a larger job. */
interface FitContext {
  readonly trace?: Trace;
  readonly stage?: number;
  /** Clauses to start from, such as those that were learned from a part of the rows. */
  readonly seeds?: readonly Clause[];
}

/** The search, and its best formula. */
function* searchFor(
  table: Table,
  labels: Uint8Array,
  { trace, stage = 0, seeds = [], ...options }: FitOptions & FitContext,
) {
  checkInput(table, labels, options);
  const problem = problemOf(table, labels, options);
  const budget = new Budget(options.budget ?? defaultBudget(problem));
  const search = new Generation(problem, budget, seedsIn(problem, seeds));
  for (const step of search.run(budget)) {
    const round = roundOf(problem, search, step, budget);
    trace?.generation?.({ kind: "generation", stage, ...round });
    yield round;
  }
  const { clauses, cost } = clauseSetOf(problem, tidy(problem, search.best.clauses), budget);
  const formula = {
    form: options.form ?? "dnf",
    clauses: clauses.map((clause) => clauseOf(problem, clause)),
    objective: cost / problem.scale,
  };
  return { problem, search, budget, cost, formula };
}

/** The formula of `fitRules`, for a caller that needs no bound. */
export function* fitFormula(
  table: Table,
  labels: Uint8Array,
  options: FitOptions,
): Work<Formula & Pick<Fit, "objective">, FitRound> {
  return (yield* searchFor(table, labels, options)).formula;
}

/** The best duals. If the search could not prove the LP's, others get an eighth as much work again. */
function certify(problem: FitProblem, search: Generation, cost: number, budget: Budget): DualBound {
  const { best } = search.prover;
  if (search.converged || search.bound >= cutoff(problem, cost)) return best;
  const duals = matchedDuals(problem, search.relaxation.duals, new Budget(budget.spent / 8));
  const matched = dualBoundOf(problem, duals, 0, cost);
  return matched.bound > best.bound ? matched : best;
}

/** Learns a formula that holds on the rows labelled 1. It yields each round, and tells a trace of it. */
export function* fitRules(
  table: Table,
  labels: Uint8Array,
  options: FitOptions & FitContext = {},
): Work<Fit, FitRound> {
  const { problem, search, budget, cost, formula } = yield* searchFor(table, labels, options);
  const { data, scale } = problem;
  const certificate = certify(problem, search, cost, budget);
  const bound = Math.max(search.bound, certificate.bound);
  const optimal = bound >= cutoff(problem, cost);
  return {
    ...formula,
    lowerBound: lowerBoundOf(problem, bound, cost),
    optimal,
    ...(formula.clauses.length === 0 && { whyEmpty: whyEmpty(problem, formula.form, optimal) }),
    lpValue: search.relaxation.solution.value / scale,
    certificate: {
      conditions: data.literals.map(({ condition }) => condition),
      mergedRow: problem.mergedRow,
      duals: namedDuals(problem, certificate.duals),
      floor: certificate.floor,
      maxClauses: certificate.clauses,
      scale,
      bound: certificate.bound / scale,
    },
  };
}
