/** The Random baseline (3.2): any start, any actions, and no regard for quality. */
import * as v from "valibot";
import { check, finiteNumber } from "../lib/schema.ts";
import type { Method } from "./methods.ts";

/** A draw that does not contrast with the original is made again, up to this many times. */
const DRAWS = 100;

/** Random as a method. Its p(end) is that of Section 4.1, unless another is given. */
export function randomBaseline<A = number>(
  changes: { readonly endProbability?: number } = {},
): Method<A> {
  const schema = v.strictObject({ endProbability: v.optional(finiteNumber(0, 1), 0.15) });
  const { endProbability } = check(schema, changes);
  return (problem, random) => {
    for (let draw = 0; draw < DRAWS && problem.starts.length > 0; draw++) {
      const root = problem.original(random.pick(problem.starts), 0);
      const path = problem.playOut(root, "random", endProbability, random);
      const candidate = problem.judge(path);
      if (candidate.contrasts) return candidate;
    }
    return undefined;
  };
}
