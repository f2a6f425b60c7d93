/** Linear conditions for a stage to choose among: one regression for each pair of its actions. */
import { sum } from "../lib/numbers.ts";
import { type Sum, sumsBetween } from "./learner/sums.ts";
import type { Label } from "./rule-set.ts";
import type { Decisions, Sides } from "./stages.ts";

/** With more pairs than this, those whose rarer action weighs most are taken. */
const MOST_PAIRS = 8;

/** Weighted sums of numeric columns that tell a stage's sides apart, for the learner's option `sums`. */
export function proposeSums(
  { features, actions: { values, codes } }: Decisions,
  { positive, negative }: Sides,
  rowWeights?: ArrayLike<number>,
): Sum[] {
  const rowsOf = (action: Label) => {
    const code = (values as readonly Label[]).indexOf(action);
    const weights = new Float64Array(codes.length);
    for (let i = 0; i < codes.length; i++) if (codes[i] === code) weights[i] = rowWeights?.[i] ?? 1;
    return { weights, total: sum(weights) };
  };
  const others = negative.map(rowsOf);
  return positive
    .map(rowsOf)
    .flatMap((yes) => others.map((no) => ({ yes, no, least: Math.min(yes.total, no.total) })))
    .sort((a, b) => b.least - a.least || b.no.total - a.no.total)
    .slice(0, MOST_PAIRS)
    .flatMap(({ yes, no }) => sumsBetween(features, yes.weights, no.weights));
}
