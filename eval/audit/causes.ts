/**
 * Accounts for gaps in return by a few terms of the form "so much for each step in which these facts
 * hold". It is orthogonal least squares: each round adds the clause that lowers the error most.
 */
import { log } from "../../lib/maths.ts";
import { range } from "../../lib/numbers.ts";
import { type Fact, SILENT } from "./facts.ts";
import { dot, LeastSquares, type Vector } from "./least-squares.ts";
import { gapsOf, type Measure, type Pair } from "./pairs.ts";

/** Facts that hold together, by their numbers, and what each step of theirs is paid. */
export interface Term {
  readonly clause: readonly number[];
  readonly weight: number;
}

/** The pairs to learn from, and the facts that their steps refer to. */
export interface Sample {
  readonly pairs: readonly Pair<unknown>[];
  readonly facts: readonly Fact[];
  readonly gamma: number;
}

/** The gap in a measure, for each of a sample's pairs. */
export const gapsIn = ({ pairs, gamma }: Sample, measure: Measure): number[] =>
  gapsOf(pairs, measure, gamma);

const MOST_TERMS = 4;
const MOST_FACTS = 3;
const BEAM = 4;
/** Unless told otherwise, a term must take away this share of the error that is left. */
const LEAST_SHARE = 0.05;
/** One more fact must raise a clause's score by this factor. */
const PRICE_OF_A_FACT = 1.25;
/** An error below this share of the target's squares is float32's rounding. */
const ROUNDING = 1e-9;

/** 1 for a step in which all of a clause's facts hold, and else 0. */
export function indicatorOf(clause: readonly number[], facts: readonly Fact[]): Measure {
  const questions = clause.map((fact) => facts[fact].question);
  return (step) => {
    for (let i = 0; i < clause.length; i++) if (step.facts[questions[i]] !== clause[i]) return 0;
    return 1;
  };
}

/** For each fact, the gaps in how often it holds together with the clause. One pass finds them all. */
function extensionsOf(clause: readonly number[], { pairs, facts, gamma }: Sample): Float64Array[] {
  const holds = indicatorOf(clause, facts);
  const columns = facts.map(() => new Float64Array(pairs.length));
  const row = new Float64Array(facts.length);
  pairs.forEach(({ sides, from }, i) => {
    row.fill(0);
    sides.forEach((steps, side) => {
      for (let t = from, weight = side === 0 ? 1 : -1; t < steps.length; t++, weight *= gamma) {
        if (!holds(steps[t])) continue;
        for (const fact of steps[t].facts) if (fact !== SILENT) row[fact] += weight;
      }
    });
    for (let fact = 0; fact < row.length; fact++) if (row[fact] !== 0) columns[fact][i] = row[fact];
  });
  return columns;
}

/** The order for ties. "x is yes" may fit just as "x is no" does; the one that seldom holds at first is the news. */
function byInterest({ pairs, facts }: Sample): number[] {
  const atFirst = facts.map(() => 0);
  for (const { sides } of pairs)
    for (const fact of sides[0][0].facts) if (fact !== SILENT) atFirst[fact]++;
  return range(facts.length).sort(
    (a, b) => facts[a].question - facts[b].question || atFirst[a] - atFirst[b],
  );
}

/** The error that counts as none, the share of it that a clause must take away, and novelty's say in a tie. */
type Standards = Record<"floor" | "leastShare" | "nudge", number>;

/** The clause that helps a fit most, by a beam search, unless none helps enough. */
function bestClause(
  fit: LeastSquares,
  { floor, leastShare, nudge }: Standards,
  sample: Sample,
): number[] | undefined {
  const { facts } = sample;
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
  for (let size = 1, price = 1; size <= MOST_FACTS; size++, price *= PRICE_OF_A_FACT) {
    if (best.score >= log(error / floor) / price) break;
    const tried = beam
      .flatMap((clause) => {
        const columns = extensionsOf(clause, sample);
        return order.map((fact) => ({ clause: [...clause, fact], score: scoreOf(columns[fact]) }));
      })
      .sort((a, b) => b.score - a.score)
      .filter(({ score }, i, all) => i === 0 || score < all[i - 1].score);
    if (tried[0].score / price > best.score) best = { ...tried[0], score: tried[0].score / price };
    beam = tried.slice(0, BEAM).map(({ clause }) => clause);
  }
  return best.clause?.sort((a, b) => facts[a].question - facts[b].question);
}

/** The gaps in `target`, as weighted gaps in the `known` measures and in a few clauses. An error of rounding is 0. */
export function accountFor(
  target: Measure,
  known: readonly Measure[],
  sample: Sample,
  leastShareOf: (left: number) => number = () => LEAST_SHARE,
): { weights: number[]; terms: Term[]; error: number } {
  const gaps = gapsIn(sample, target);
  const floor = ROUNDING * dot(gaps, gaps);
  const fit = new LeastSquares(
    gaps,
    known.map((measure) => gapsIn(sample, measure)),
  );
  // To underpay one of two goods fits as well as to overpay the other. The clause that is least like
  // what is known makes the smaller fault.
  const nudge = known.length > 0 ? 1e-4 : 0;
  const clauses: number[][] = [];
  while (clauses.length < MOST_TERMS && fit.error > floor) {
    const leastShare = leastShareOf(fit.error / dot(gaps, gaps));
    const clause = bestClause(fit, { floor, leastShare, nudge }, sample);
    if (!clause) break;
    clauses.push(clause);
    fit.add(gapsIn(sample, indicatorOf(clause, sample.facts)));
  }
  const weights = fit.weights();
  return {
    error: fit.error > floor ? fit.error : 0,
    weights: weights.slice(0, known.length),
    terms: clauses.map((clause, j) => ({ clause, weight: weights[known.length + j] })),
  };
}
