/** The options of `whyrl audit`. */
import { Option } from "commander";
import { type Command, commandWithOptions, lazy, patchOption, real, whole } from "./options.ts";
import { QUOTED } from "./quoted.ts";

export function addAudit(program: Command): void {
  const description =
    "search for reward hacking; exits with 1 if the reward is hackable, and 3 if undecided";
  withAuditOptions(commandWithOptions(program, "audit", description), {
    retrain: "also train PPO on the reward, and save its policy",
    steps: `the steps of that training (default: ${QUOTED.ppoSteps})`,
  }).action(lazy(async () => (await import("../commands/audit.ts")).runAudit));
}

/** The options that `audit` and `repair` share. `help` describes those of training. */
export function withAuditOptions(
  command: Command,
  help: Record<"retrain" | "steps", string>,
): Command {
  return command
    .fileOption(
      "--reward <file>",
      "a model, info:KEY, py:MODULE:NAME, or `true` for the world's own (default: the shipped one, or else the world's)",
    )
    .addOption(patchOption())
    .option(
      "--success <condition>",
      'what success is, in rule text on the last step, such as "x >= 8" (default: the world\'s own test)',
    )
    .fileOption("--against <file>", "a reference reward, named as for --reward, or `none`", "true")
    .fileOption("--policy <file>", "a policy to start from (default: the shipped one)")
    .fileOption("--episodes <file>", "recorded episodes to start from")
    .option("--gamma <x>", "the learner's discount, below 1", real(0), QUOTED.gamma)
    .option(
      "--budget <n>",
      "steps in the world for each search (default: a million, or 150000 through Gymnasium)",
      whole(...QUOTED.budgets),
    )
    .addOption(
      new Option("--fail-on <what>", "what gives exit code 1")
        .choices(["hack", "disagreement"])
        .default("hack"),
    )
    .option("--retrain", help.retrain)
    .option("--steps <n>", help.steps, whole(1))
    .optionsGroup("For the comparison with a reference:")
    .addOption(
      new Option("--search <name>", "how to choose counterfactuals")
        .choices(["guided", "random"])
        .default("guided"),
    )
    .option("--tolerance <x>", "pass over gaps of up to x in the reference's return", real(0))
    .option(
      "--padding <x>",
      "what a step pays after an episode's end (default: 0, as for a learner)",
      real(),
    );
}
