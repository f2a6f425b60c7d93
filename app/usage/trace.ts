/** The options of `whyrl trace`. */
import {
  type Command,
  commandWithOptions,
  functionOption,
  lazy,
  list,
  someOf,
  whole,
} from "./options.ts";

const KINDS = ["forward", "backward", "update", "nonFinite", "round", "tree", "generation"];

export function addTrace(program: Command): void {
  commandWithOptions(program, "trace", "do a folder's work again, and list each computation")
    .argument("<dir>", "a folder that --out wrote")
    .option("--kinds <list>", `only some of ${KINDS.join(",")}`, someOf(KINDS))
    .option("--operations <list>", "of tensor operations only these, such as linear,adam", list)
    .option("--limit <n>", "stop after this many events", whole(1))
    .addOption(functionOption("reward"))
    .addOption(functionOption("against"))
    .action(lazy(async () => (await import("../commands/trace.ts")).runTrace));
}
