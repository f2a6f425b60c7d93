/** The options of `whyrl compare`. */
import { type Command, commandWithOptions, lazy, whole } from "./options.ts";
import { QUOTED } from "./quoted.ts";

export function addCompare(program: Command): void {
  commandWithOptions(program, "compare", "say where two policies differ, and what each earns")
    .argument("<a>", "a model, or a file of rules")
    .argument("[b]", "another (default: the shipped policy, or the world's own)")
    .option(
      "--count <n>",
      "starts to play (default: 1000; fewer if episodes are long, more if differences are rare)",
      whole(QUOTED.starts.least, QUOTED.starts.most),
    )
    .option("--greedy", "take the likeliest action (the mode), instead of drawing one")
    .action(lazy(async () => (await import("../commands/compare.ts")).runCompare));
}
