/** How far each named part of a reward must move, by itself, before the intended behaviour wins. */
import type { World } from "../../lib/contracts.ts";
import { countOf } from "../../lib/numbers.ts";
import { digits } from "../../lib/words.ts";
import type { Audit } from "../audit/audit.ts";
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

/** One for each part that could mend the reward alone, the smallest change first. */
export function breakEvensOf<S, A>(
  generation: Generation<S, A>,
  { terms }: World<S, A>,
  { artifacts }: Audit<S, A>,
): BreakEven[] {
  const behaviours = withLosses(generation);
  const steps = [...artifacts.exploit, ...artifacts.intended!].flat();
  const all = generation.targets.flatMap((candidate, target): BreakEven[] => {
    const weight = "term" in candidate ? tyingWeight(behaviours, target) : undefined;
    if (!("term" in candidate) || weight === undefined) return [];
    const [{ term }, factor] = [candidate, 1 + weight];
    const paid = steps.map(({ state, action, next }) => countOf(terms!(state, action, next), term));
    const [pays, ...others] = new Set(paid.filter(Boolean));
    const name = JSON.stringify(term);
    if (pays === undefined || others.length > 0) {
      const sentence = `${name} must be multiplied by ${weight < 0 ? "less" : "more"} than ${digits(factor)}`;
      return [{ term, factor, sentence }];
    }
    const limit = factor * pays;
    const sentence = `${name} must pay ${limit < pays ? "under" : "over"} ${digits(limit)} (now ${digits(pays)})`;
    return [{ term, factor, pays, limit, sentence }];
  });
  return all.sort((a, b) => Math.abs(a.factor - 1) - Math.abs(b.factor - 1));
}
