/** `--weights`: a list such as `diversity=0`, or the file that `experiment weights` wrote. */
import { blame } from "../../lib/errors.ts";
import type { Criteria } from "../../search/criteria.ts";
import { checkedWeights } from "../../search/explain.ts";
import { readJson } from "../load/files.ts";
import type { Run } from "../run.ts";

/** All six weights, from the option's value. */
export const weightsFrom = (run: Run, given: string | object | undefined): Criteria =>
  typeof given === "string"
    ? readJson(run, given, checkedWeights)
    : blame("--weights", () => checkedWeights(given));
