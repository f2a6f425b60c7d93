/** How far each named part of a reward must move, by itself, before the intended behaviour wins. */
import type { Work, World } from "../../lib/contracts.ts";
import { countOf } from "../../lib/numbers.ts";
import { digits } from "../../lib/words.ts";
import type { Audit } from "../audit/audit.ts";
import { maximise } from "../audit/contest.ts";
import { type Generation, withLosses } from "./known-behaviours.ts";
import { tyingWeight } from "./smallest-change.ts";

/** The factor on one part at which the best intended behaviour ties with the best exploit that was found. */
export interface BreakEven {
  readonly term: string;
  readonly factor: number;
  /** If the part pays one amount wherever it pays: that amount now, and at the tie. */
  readonly pays?: number;
  readonly limit?: number;
  /** Such as `"progress" must pay under 0.1 (now 1)`. */
  readonly sentence: string;
}

const MOST_SEARCHES = 6;
/** The search is made this share beyond the tie, where the known exploits no longer win. */
const BEYOND = 0.01;

/** A target's weight at the tie. With a complete table, it searches there for an exploit that gets round the change. */
function* tieFor<S, A>(generation: Generation<S, A>, target: number): Work<number | undefined> {
  const { contest, known, targets } = generation;
  let weight = tyingWeight(withLosses(generation), target);
  for (let i = 0; weight && contest.plan.states !== undefined && i < MOST_SEARCHES; i++) {
    const tried = weight;
    const beyond = tried + Math.sign(tried) * BEYOND * Math.abs(1 + tried);
    yield* maximise(
      contest,
      { reward: 1 },
      targets.map((_, k) => (k === target ? beyond : 0)),
    );
    known.push(...contest.candidates.splice(0).map(generation.know));
    weight = tyingWeight(withLosses(generation), target);
    if (weight === tried) break;
  }
  return weight;
}

/** Such as "cost over 1.41 (now 1)". A negative pay is told as a cost. */
function demandOn(pays: number, limit: number): string {
  const isCost = limit < 0 || (limit === 0 && pays < 0);
  const side = limit < pays === isCost ? "over" : "under";
  const now = pays < 0 === isCost ? "now" : `now it ${isCost ? "pays" : "costs"}`;
  return `${isCost ? "cost" : "pay"} ${side} ${digits(Math.abs(limit))} (${now} ${digits(Math.abs(pays))})`;
}

/** One for each part that could mend the reward alone, the smallest change first. */
export function* breakEvensOf<S, A>(
  generation: Generation<S, A>,
  { terms }: World<S, A>,
  { artifacts }: Audit<S, A>,
): Work<BreakEven[]> {
  const steps = [...artifacts.exploit, ...artifacts.intended!].flat();
  const all: BreakEven[] = [];
  for (const [k, target] of generation.targets.entries()) {
    if (!("term" in target)) continue;
    const weight = yield* tieFor(generation, k);
    if (weight === undefined) continue;
    const [{ term }, factor, name] = [target, 1 + weight, JSON.stringify(target.term)];
    const paid = steps.map(({ state, action, next }) => countOf(terms!(state, action, next), term));
    const [pays, ...others] = new Set(paid.filter(Boolean));
    // A rough exploit wastes effort that a better one would save, so to charge more for it mends nothing.
    const isAvoidable = weight > 0 && pays < 0 && others.length > 0;
    if (isAvoidable && generation.contest.plan.states === undefined) continue;
    if (pays === undefined || others.length > 0) {
      const sentence = `${name} must be multiplied by ${weight < 0 ? "less" : "more"} than ${digits(factor)}`;
      all.push({ term, factor, sentence });
    } else {
      const limit = factor * pays;
      const sentence = `${name} must ${demandOn(pays, limit)}`;
      all.push({ term, factor, pays, limit, sentence });
    }
  }
  return all.sort((a, b) => Math.abs(a.factor - 1) - Math.abs(b.factor - 1));
}
