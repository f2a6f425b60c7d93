/** Simplifies a rule set without raising its cost. It ignores the budget, so it does no search. */
import { isSubset, weighBoth, weighWord, type Bits } from "./bits.ts";
import { penaltyFor, without, type FitProblem, type Conjunction } from "./problem.ts";

/** A clause, with its rows and its own cost. */
interface Rule {
  readonly clause: Conjunction;
  readonly cover: Bits;
  readonly cost: number;
}

function ruleOf({ data, penalty }: FitProblem, clause: Conjunction): Rule {
  const cover = data.coverOf(clause);
  const lost = weighBoth(cover, data.negative.rows, data.negative.of);
  return { clause, cover, cost: penaltyFor(penalty, data.sizeOf(clause)) + lost };
}

/** The weight of the positives that a rule covers, and none of the others do. */
function soleGain({ data: { positive } }: FitProblem, rule: Rule, others: readonly Rule[]): number {
  let gain = 0;
  for (let w = 0; w < rule.cover.length; w++) {
    let word = rule.cover[w] & positive.rows[w];
    for (let k = 0; k < others.length && word !== 0; k++) word &= ~others[k].cover[w];
    gain += weighWord(word, w, positive.of);
  }
  return gain;
}

/** Drops each literal that is not worth its penalty, such as the looser of two bounds. */
function trim(problem: FitProblem, rule: Rule): Rule {
  for (const literal of rule.clause) {
    const shorter = ruleOf(problem, without(rule.clause, literal));
    if (shorter.cost <= rule.cost) rule = shorter;
  }
  return rule;
}

/** Merges two clauses into the literals that hold on both, if that costs no more. */
function merge(problem: FitProblem, a: Rule, b: Rule): Rule | undefined {
  const holdOn = (clause: Conjunction, { cover }: Rule) =>
    clause.filter((literal) => isSubset(cover, problem.data.bitsOf(literal)));
  const shared = [...new Set([...holdOn(a.clause, b), ...holdOn(b.clause, a)])].sort(
    (x, y) => x - y,
  );
  if (shared.length + 1 < Math.min(a.clause.length, b.clause.length)) return undefined;
  const merged = ruleOf(problem, shared);
  if (merged.cost > a.cost + b.cost) return undefined;
  const trimmed = trim(problem, merged);
  return trimmed.clause.length <= problem.maxLiterals ? trimmed : undefined;
}

/** The clauses without redundant ones or literals, those that cover the most positives first. */
export function tidy(problem: FitProblem, clauses: readonly Conjunction[]): Conjunction[] {
  const waiting = clauses.map((clause) => trim(problem, ruleOf(problem, clause)));
  let rules: Rule[] = [];
  // A merged clause joins the queue, since it may merge again.
  for (const rule of waiting) {
    const count = waiting.length;
    for (const other of rules) {
      const merged = merge(problem, other, rule);
      if (!merged) continue;
      rules = without(rules, other);
      waiting.push(merged);
      break;
    }
    if (waiting.length === count) rules.push(rule);
  }
  for (const rule of rules) {
    const others = without(rules, rule);
    if (soleGain(problem, rule, others) <= rule.cost) rules = others;
  }
  return rules
    .map((rule) => ({ clause: rule.clause, gain: soleGain(problem, rule, []) }))
    .sort((a, b) => b.gain - a.gain)
    .map(({ clause }) => clause);
}
