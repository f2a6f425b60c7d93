/**
 * Accounts for gaps in return by a few terms of the form "so much for each step in which these literals
 * hold". It is orthogonal least squares: each round adds the clause that lowers the error most.
 */
import { log } from "../../../lib/maths.ts";
import { dot, range } from "../../../lib/numbers.ts";
import { type Literal, SILENT } from "../literals.ts";
import { LeastSquares, type Vector } from "./least-squares.ts";
import { gapsOf, type Measure, type Pair } from "./pairs.ts";

/** Literals that hold together, by their numbers, and what each step of theirs is paid. */
export interface WeightedClause {
  readonly clause: readonly number[];
  readonly weight: number;
}

/** The pairs to learn from, and the literals that their steps refer to. */
export interface PairSample {
  readonly pairs: readonly Pair<unknown, unknown>[];
  readonly literals: readonly Literal[];
  readonly gamma: number;
}

/** The gap in a measure, for each of a sample's pairs. */
export const gapsIn = ({ pairs, gamma }: PairSample, measure: Measure): number[] =>
  gapsOf(pairs, measure, gamma);

const MOST_TERMS = 4;
const MOST_LITERALS = 3;
const BEAM = 4;
/** Unless told otherwise, a term must take away this share of the error that is left. */
const LEAST_SHARE = 0.05;
/** One more literal must raise a clause's score by this factor. */
const LENGTH_PENALTY = 1.25;
/** An error below this share of the target's squares is float32's rounding. */
const ROUNDING = 1e-9;

/** 1 for a step in which all of a clause's literals hold, and else 0. */
export function indicatorOf(clause: readonly number[], literals: readonly Literal[]): Measure {
  const questions = clause.map((literal) => literals[literal].question);
  return (step) => {
    for (let i = 0; i < clause.length; i++) if (step.literals[questions[i]] !== clause[i]) return 0;
    return 1;
  };
}

/** For each literal, the gaps in how often it holds together with the clause. One pass finds them all. */
function extensionsOf(
  clause: readonly number[],
  { pairs, literals, gamma }: PairSample,
): Float64Array[] {
  const holds = indicatorOf(clause, literals);
  const columns = literals.map(() => new Float64Array(pairs.length));
  const row = new Float64Array(literals.length);
  pairs.forEach(({ sides, from }, i) => {
    row.fill(0);
    sides.forEach((steps, side) => {
      for (let t = from, weight = side === 0 ? 1 : -1; t < steps.length; t++, weight *= gamma) {
        if (!holds(steps[t])) continue;
        const held = steps[t].literals;
        for (let q = 0; q < held.length; q++) if (held[q] !== SILENT) row[held[q]] += weight;
      }
    });
    for (let literal = 0; literal < row.length; literal++)
      if (row[literal] !== 0) columns[literal][i] = row[literal];
  });
  return columns;
}

/** The order for ties. `x == yes` may fit as well as `x == no`; name the one that seldom holds at the start. */
function byInterest({ pairs, literals }: PairSample): number[] {
  const atFirst = literals.map(() => 0);
  for (const { sides } of pairs)
    for (const literal of sides[0][0].literals) if (literal !== SILENT) atFirst[literal]++;
  return range(literals.length).sort(
    (a, b) => literals[a].question - literals[b].question || atFirst[a] - atFirst[b],
  );
}

/** The error that counts as 0, the share of the error that a clause must remove, and the weight that breaks ties. */
type Standards = Record<"floor" | "leastShare" | "nudge", number>;

/** The clause that helps a fit most, by a beam search, unless none helps enough. */
function bestClause(
  fit: LeastSquares,
  { floor, leastShare, nudge }: Standards,
  sample: PairSample,
): number[] | undefined {
  const { literals } = sample;
  const { error } = fit;
  const order = byInterest(sample);
  const scoreOf = (column: Vector) => {
    if (dot(column, column) < ROUNDING) return 0;
    const { gain, novelty } = fit.trial(column);

    const score = log(error / Math.max(error - gain, floor)) * (1 + nudge * novelty);
    return Math.fround(score);
  };

  let best = { clause: undefined as number[] | undefined, score: -log(1 - leastShare) };
  let beam: number[][] = [[]];
  for (let size = 1, price = 1; size <= MOST_LITERALS; size++, price *= LENGTH_PENALTY) {
    if (best.score >= log(error / floor) / price) break;
    const tried = beam
      .flatMap((clause) => {
        const columns = extensionsOf(clause, sample);
        return order.map((literal) => ({
          clause: [...clause, literal],
          score: scoreOf(columns[literal]),
        }));
      })
      .sort((a, b) => b.score - a.score)
      .filter(({ score }, i, all) => i === 0 || score < all[i - 1].score);
    if (tried[0].score / price > best.score) best = { ...tried[0], score: tried[0].score / price };
    beam = tried.slice(0, BEAM).map(({ clause }) => clause);
  }
  return best.clause?.sort((a, b) => literals[a].question - literals[b].question);
}

/** The gaps in `target`, as weighted gaps in the `known` measures and in a few clauses. An error of rounding is 0. */
export function fitClauses(
  target: Measure,
  known: readonly Measure[],
  sample: PairSample,
  leastShareOf: (left: number) => number = () => LEAST_SHARE,
): { weights: number[]; terms: WeightedClause[]; error: number } {
  const gaps = gapsIn(sample, target);
  const floor = ROUNDING * dot(gaps, gaps);
  const fit = new LeastSquares(
    gaps,
    known.map((measure) => gapsIn(sample, measure)),
  );
  // Underpaying one of two things fits as well as overpaying the other. Ties go to the clause that is
  // least correlated with the known columns, which is the smaller fault.
  const nudge = known.length > 0 ? 1e-4 : 0;
  const clauses: number[][] = [];
  while (clauses.length < MOST_TERMS && fit.error > floor) {
    const leastShare = leastShareOf(fit.error / dot(gaps, gaps));
    const clause = bestClause(fit, { floor, leastShare, nudge }, sample);
    if (!clause) break;
    clauses.push(clause);
    fit.add(gapsIn(sample, indicatorOf(clause, sample.literals)));
  }
  const weights = fit.weights();
  return {
    error: fit.error > floor ? fit.error : 0,
    weights: weights.slice(0, known.length),
    terms: clauses.map((clause, j) => ({ clause, weight: weights[known.length + j] })),
  };
}
