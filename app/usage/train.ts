/** The options of `whyrl train`. */
import { Option } from "commander";
import {
  type Command,
  commandWithOptions,
  FileOption,
  lazy,
  list,
  patchOption,
  presetOption,
  real,
  someOf,
  whole,
} from "./options.ts";
import { QUOTED } from "./quoted.ts";

export function addTrain(program: Command): void {
  const train = program.command("train").description("train a policy, or learn a reward");
  const seeds = (text: string) => [...new Set(list(text).map(whole(0)))];
  const algorithm = (name: string, description: string) =>
    commandWithOptions(train, name, description)
      .addOption(presetOption())
      .option("--steps <n>", "steps of the world (default: the preset's)", whole(1))
      .option("--encoder <name>", "what the learner sees of the world")
      .fileOption("--guard <file>", "guardrails that hold all through training, and afterwards")
      .addOption(
        new Option("--seeds <list>", "a run for each, side by side")
          .argParser(seeds)
          .conflicts("seed"),
      )
      .option("--resume", "go on from the checkpoint in --out")
      .action(lazy(async () => (await import("../commands/train.ts")).runTrain));

  algorithm("ppo", "train a policy with PPO")
    .fileOption(
      "--reward <file>",
      "a model, info:KEY or py:MODULE:NAME to train on (default: the world's own reward, or with --patch the one that `repair` takes)",
    )
    .addOption(patchOption());
  algorithm("airl", "learn a reward and its policy from demonstrations, with AIRL")
    .fileOption("--expert <file>", "the policy that demonstrates (default: the shipped expert)")
    // The paper's expert plays as many.
    .option("--count <n>", "episodes that it demonstrates", whole(1, 100_000), 1000)
    .addOption(
      new FileOption("--episodes <file>", "or recorded demonstrations").conflicts([
        "expert",
        "count",
      ]),
    );
  algorithm("preferences", "learn a reward and its policy from comparisons of behaviour")
    .fileOption("--comparisons <file...>", "a person's answers, as saved from a report's pairs")
    .option(
      "--simulate <n>",
      "answers that the world's own reward gives in a person's place",
      whole(1, 20_000),
    )
    .option("--noise <x>", "the share of those answers that are wrong (default: 0)", real(0, 0.5));
  const parts = QUOTED.rainbowParts;
  algorithm(
    "rainbow",
    "train a Q-network with Rainbow, by default on the lava world's pixels",
  ).option("--without <parts>", `some of ${parts.join(",")}`, someOf(parts));
}
