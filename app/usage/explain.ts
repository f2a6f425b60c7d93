/** The options of `whyrl explain`. */
import { Option } from "commander";
import {
  assignments,
  type Command,
  commandWithOptions,
  FileOption,
  lazy,
  list,
  patchOption,
  real,
  weightsOption,
  whole,
} from "./options.ts";
import { QUOTED } from "./quoted.ts";

export function addExplain(program: Command): void {
  const steps = (text: string) => (text === "none" ? Infinity : whole(1)(text));
  commandWithOptions(program, "explain", "explain a reward with counterfactual trajectories")
    .fileOption(
      "--reward <file>",
      "a model, info:KEY, py:MODULE:NAME, or `true` for the world's own (default: the shipped one)",
    )
    .addOption(patchOption())
    .fileOption("--policy <file>", "the policy trained on it (default: the shipped one)")
    .addOption(new FileOption("--episodes <file>", "the episodes to explain").conflicts("count"))
    .option(
      "--count <n>",
      "or how many episodes to play and explain",
      whole(1, QUOTED.explained.most),
      QUOTED.explained.usual,
    )
    .addOption(
      new Option("--method <name>", "how to search").choices(QUOTED.methods).default("mcto"),
    )
    .option("--settings <list>", "the method's own, such as iterations=20", assignments)
    .option("--max-steps <n>", "the longest counterfactual, or `none`", steps, QUOTED.maxSteps)
    .addOption(weightsOption())
    .fileOption("--bounds <file>", "the criteria's ranges (default: calibrated)")
    .optionsGroup("Questions:")
    .option(
      "--why-not <action>",
      "start with this action: a name, an index, or a list such as 0.5,-1",
    )
    .option("--at <step>", "start at this step, from 0", whole(0))
    .addOption(
      new Option("--only <kind>", "by the reward that is explained").choices(["better", "worse"]),
    )
    .option("--least-difference <x>", "the least gap between the mean rewards", real(0))
    .option("--forbid <actions>", "never take these, such as up,down", list)
    .action(lazy(async () => (await import("../commands/explain.ts")).runExplain));
}
