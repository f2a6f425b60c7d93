/** The options of `whyrl evaluate`. */
import { type Command, commandWithOptions, lazy, whole } from "./options.ts";

export function addEvaluate(program: Command): void {
  commandWithOptions(
    program,
    "evaluate",
    "measure a policy's true return from fresh initial states",
  )
    .fileOption("--policy <file>", "a model (default: the shipped policy)")
    .option("--count <n>", "episodes to play", whole(1, 1_000_000), 1000)
    .option("--greedy", "take the likeliest action (the mode), instead of drawing one")
    .fileOption("--guard <file>", "guardrails: plays the same episodes without them and with them")
    .action(lazy(async () => (await import("../commands/evaluate.ts")).runEvaluate));
}
