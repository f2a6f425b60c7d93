/** What a search method is, and the four that there are. */
import type { Random } from "../lib/random.ts";
import { randomBaseline } from "./baseline.ts";
import { dac } from "./dac.ts";
import { exact } from "./exact.ts";
import { mcto } from "./mcto.ts";
import type { Candidate, Problem } from "./problem.ts";

/** What an exact search has proven. */
export interface Optimality {
  /** Whether its result is optimal or, if it found none, that none exists. */
  readonly proven: boolean;
  /** If the budget ran out: that is proven only for counterfactuals of at most this many steps. */
  readonly provenSteps?: number;
}

/** A search method. It returns the best candidate that it met whose rewards contrast, if any. */
export interface Method<A = number> {
  <S>(problem: Problem<S, A>, random: Random): Candidate<S, A> | undefined;
  /** If the search is exhaustive: the same, with what it has proven. */
  readonly prove?: <S>(problem: Problem<S, A>) => Proof<S, A>;
}

/** What an exhaustive search has found. */
export interface Proof<S, A = number> extends Optimality {
  readonly best?: Candidate<S, A>;
  /** The reason to give if there is none, from what an answer would do. */
  readonly whyNone?: (demand: string) => string;
}

/** The methods, by the names that commands and experiments know them by. */
export const METHODS = { mcto, dac, random: randomBaseline, exact };

/** The paper's three, in its order. */
export const METHOD_NAMES = ["mcto", "dac", "random"] as const;
