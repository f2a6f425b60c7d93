/** The options of `whyrl verify`. */
import { backendOption, type Command, functionOption, lazy, whole } from "./options.ts";

export function addVerify(program: Command): void {
  program
    .command("verify")
    .description(
      "check a folder's files, and run its work again; exits with 1 on a difference, or with 3 if another version or a program made the folder",
    )
    .argument("<dir>", "a folder that --out or a long run has made")
    .option("--quick", "check the results without searching or training")
    .fileOption(
      "--env <world>",
      "the run's ./FILE.mjs or gym:ID, which runs only if it is named here",
    )
    .addOption(functionOption("reward"))
    .addOption(functionOption("against"))
    .option("--json", "print one JSON document")
    .addOption(backendOption())
    .option("--threads <n>", "the most threads to use", whole(1, 256))
    .action(lazy(async () => (await import("../commands/verify.ts")).runVerify));
}
