/** `--weights`: a list such as `diversity=0`, or the file that `experiment weights` wrote. */
import { Option } from "commander";
import { blame } from "../../lib/errors.ts";
import { CRITERIA, type Criteria } from "../../search/criteria.ts";
import { checkedWeights } from "../../search/explain.ts";
import { readJson } from "./files.ts";
import { assignments } from "../commands/options.ts";

export const weightsOption = (): Option =>
  new Option(
    "--weights <list>",
    `a .json file, or such as diversity=0; of ${CRITERIA.join(", ")}`,
  ).argParser((text, earlier: string | object | undefined) =>
    /\.json$/i.test(text) ? text : assignments(text, typeof earlier === "object" ? earlier : {}),
  );

/** All six weights, from the option's value. */
export const weightsFrom = (given: string | object | undefined): Criteria =>
  typeof given === "string"
    ? readJson(given, checkedWeights)
    : blame("--weights", () => checkedWeights(given));
