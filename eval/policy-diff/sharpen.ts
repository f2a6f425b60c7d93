/**
 * Moves each threshold of a clause to its best place, given the other conditions. The learner cuts
 * each column with all rows in view, which blurs the edges of a small region.
 */
import { argmax } from "../../lib/numbers.ts";
import { type Clause, valueOfSubject } from "../../rules/condition.ts";
import { roundNumber } from "../../rules/learner/cuts.ts";
import { fires } from "../../rules/rule-set.ts";
import { type Row, valueOf } from "../../rules/table.ts";

/** A row, and 1 if the clause should hold there or -1 if it should not. */
export interface Example {
  readonly features: Row;
  readonly worth: number;
}

/** A rounder threshold may cost this share of the clause's worth. */
const SLACK = 0.002;

function sharpenOne(clause: Clause, index: number, examples: readonly Example[]): Clause {
  const [subject, operator] = clause[index];
  if (operator !== "<=" && operator !== ">") return clause;
  const others = clause.filter((_, i) => i !== index);
  const worthAt = new Map<number, number>();
  for (const { features, worth } of examples) {
    if (!fires("dnf", others, features)) continue;
    const value = valueOfSubject(subject, (name) => valueOf(features, name));
    if (typeof value === "number") worthAt.set(value, (worthAt.get(value) ?? 0) + worth);
  }
  // From the inside of the condition outwards: the worth of a cut after each value.
  const values = [...Float64Array.from(worthAt.keys()).sort()];
  if (operator === ">") values.reverse();
  let total = 0;
  const totals = values.map((value) => (total += worthAt.get(value)!));
  const best = argmax(totals);
  const least = (1 - SLACK) * totals[best];
  let [first, last] = [best, best];
  while (totals[first - 1] >= least) first--;
  while (totals[last + 1] >= least) last++;
  if (last >= values.length - 1) return others;
  const ends = [values[first], values[last + 1]];
  const cut = roundNumber(Math.min(...ends), Math.max(...ends));
  return clause.map((condition, i) => (i === index ? [subject, operator, cut] : condition));
}

/** The clause, with its thresholds moved one at a time. A condition that no longer helps is dropped. */
export const sharpen = (clause: Clause, examples: readonly Example[]): Clause =>
  clause.reduceRight((moved, _, index) => sharpenOne(moved, index, examples), clause);
