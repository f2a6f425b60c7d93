import { randomBaseline } from "./baseline.ts";
import { dac } from "./dac.ts";
import { exact } from "./exact.ts";
import { mcto } from "./mcto.ts";

/** The methods, by the names that commands and experiments know them by. */
export const METHODS = { mcto, dac, random: randomBaseline, exact };

/** The paper's three, in its order. */
export const METHOD_NAMES = ["mcto", "dac", "random"] as const;
