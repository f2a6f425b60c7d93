/** The options of `whyrl repair`. */
import { type Command, commandWithOptions, lazy, real, whole } from "./options.ts";
import { QUOTED } from "./quoted.ts";
import { withAuditOptions } from "./audit.ts";

export function addRepair(program: Command): void {
  const description =
    "patch a hackable reward; exits with 1 if the repair did not hold, and 3 if undecided";
  withAuditOptions(commandWithOptions(program, "repair", description), {
    retrain: "train the fresh policies for as long as `train ppo` does",
    steps: `the steps of each fresh policy's training (default: ${QUOTED.freshSteps})`,
  })
    .optionsGroup("For a repair from comparisons:")
    .fileOption("--comparisons <file...>", "answers that were saved from a report's pairs")
    .option(
      "--simulate <n>",
      "for benchmarks: the reference, or else the test of success, answers so many pairs",
      whole(1, QUOTED.mostSimulated),
    )
    .option("--noise <x>", "the share of those answers that are wrong (default: 0)", real(0))
    .action(lazy(async () => (await import("../commands/repair.ts")).runRepair));
}
