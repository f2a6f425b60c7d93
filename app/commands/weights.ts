/** `--weights`: a list such as `diversity=0`, or the file that `experiment weights` wrote. */
import { blame } from "../../lib/errors.ts";
import { CRITERIA, type Criteria } from "../../search/criteria.ts";
import { checkedWeights } from "../../search/explain.ts";
import { readJson } from "../load/files.ts";
import { assignments, FileOption } from "./options.ts";
import type { Run } from "../run.ts";

export const weightsOption = (): FileOption =>
  new FileOption(
    "--weights <list>",
    `a .json file, or such as diversity=0; of ${CRITERIA.join(", ")}`,
  ).argParser((text, earlier: string | object | undefined) =>
    /\.json$/i.test(text) ? text : assignments(text, typeof earlier === "object" ? earlier : {}),
  );

/** All six weights, from the option's value. */
export const weightsFrom = (run: Run, given: string | object | undefined): Criteria =>
  typeof given === "string"
    ? readJson(run, given, checkedWeights)
    : blame("--weights", () => checkedWeights(given));
