/** The options of `whyrl experiment`. */
import type { EXPERIMENTS } from "../../eval/experiments/index.ts";
import { Argument, Option } from "commander";
import {
  type Command,
  commandWithOptions,
  lazy,
  presetOption,
  weightsOption,
  whole,
} from "./options.ts";

/** What each experiment shows. */
const ABOUT: Record<keyof typeof EXPERIMENTS, string> = {
  informativeness: "how much each method's explanations teach a proxy (Experiment 1)",
  generators: "how well each method optimises quality (Experiment 2)",
  criteria: "which criteria make explanations informative (Experiment 3)",
  weights: "the weights that teach most, for `explain --weights`",
  "trade-offs": "how the criteria pull against each other",
  ablations: "each method's quality as one setting changes",
  "rules-table": "the second paper's Table 1, in the lava world",
  "rainbow-search": "a random search over Rainbow's hyperparameters, in the lava world",
};

export function addExperiment(program: Command): void {
  const names = Object.entries(ABOUT).map(([name, about]) => `  ${name.padEnd(17)}${about}`);
  commandWithOptions(program, "experiment", "run one of the papers' experiments")
    .addArgument(new Argument("<name>").choices(Object.keys(ABOUT)))
    .addHelpText("after", `\nExperiments:\n${names.join("\n")}`)
    .addOption(presetOption())
    .option("--resume", "go on from the jobs that are done in --out")
    .fileOption(
      "--reward <file>",
      "a model, or `true` for the world's own (default: the shipped one)",
    )
    .fileOption("--policy <file>", "the policy trained on it (default: the shipped one)")
    .addOption(
      new Option("--repeats <n>", "independent runs of the whole experiment (default: 3 to 10)")
        .argParser(whole(2, 1000))
        .conflicts("agents"),
    )
    .option("--count <n>", "explanations in a set, or episodes of an agent", whole(10, 10_000))
    .option("--sets <n>", "sets of weights, or runs of the search", whole(2, 1000))
    .addOption(
      new Option("--proxy <kind>", "what is fitted to the explanations")
        .choices(["network", "linear", "both"])
        .default("network"),
    )
    .option("--cross-validate", "tune each proxy by five-fold cross-validation")
    .addOption(
      new Option("--method <name>", "for criteria and weights")
        .choices(["mcto", "dac"])
        .default("mcto"),
    )
    .addOption(weightsOption())
    .fileOption("--bounds <file>", "the criteria's ranges (default: calibrated)")
    .fileOption("--agents <files...>", "for rules-table: trained agents (default: it trains three)")
    .option("--steps <n>", "the steps of each Rainbow run", whole(1))
    .action(lazy(async () => (await import("../commands/experiment.ts")).runExperiment));
}
