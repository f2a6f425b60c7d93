/** The options of `whyrl rules`. */
import { Option } from "commander";
import { type Command, commandWithOptions, lazy, list, real, whole } from "./options.ts";
import { QUOTED } from "./quoted.ts";

export function addRules(program: Command): void {
  const choice = (flags: string, help: string, ...values: string[]) =>
    new Option(flags, help).choices(values);
  commandWithOptions(program, "rules", "summarise a policy, or a log of one, as Boolean rules")
    .argument("[table]", "a CSV, TSV or JSON Lines log (default: play the policy)")
    .fileOption("--policy <file>", "a model (default: the shipped lava agent)")
    .option(
      "--count <n>",
      "episodes to play (default: 1500, or fewer if they are long)",
      whole(1, QUOTED.mostSummarised),
    )
    .option("--distill", "find the smallest rules that play as well as the policy")
    .option("--repeats", "count every step, also where an episode goes round in circles")
    .fileOption("--rules <file>", "score these rules, as text or JSON, in place of learning any")
    .option(
      "--ranges <n>",
      "how many a real-valued action is cut into (default: by the data)",
      whole(2, QUOTED.mostLabels),
    )
    .optionsGroup("Learning:")
    .option(
      "--lambda0 <x>",
      "the complexity penalty for a rule (default: by cross-validation)",
      real(0),
    )
    .option("--lambda1 <x>", "and for a condition (given one, the other is 0.001)", real(0))
    .addOption(
      new Option("--complexity <n>", "or the most rules and conditions in a stage")
        .argParser(whole(0))
        .conflicts(["lambda0", "lambda1"]),
    )
    .addOption(choice("--form <form>", "(default: dnf)", "dnf", "cnf"))
    .addOption(
      choice("--thresholds <kind>", "where numbers are cut (default: labels)", "deciles", "labels"),
    )
    .option("--max-rules <n>", "in a stage", whole(1))
    .option("--max-conditions <n>", "in a rule", whole(1))
    .option("--balanced", "weigh both sides of each stage alike")
    .option(
      "--stages <list>",
      "the actions that each stage picks out, such as left+right,right",
      list,
    )
    .option("--budget <n>", "the most work for a stage", whole(1))
    .option("--sweep", "also show accuracy against size")
    .optionsGroup("Logs:")
    .option("--target <columns>", "the actions (default: action, actions, label, or action_0, ...)")
    .fileOption("--test <table>", "test on this log, and fit all of the first")
    .option("--episode <column>", "keeps episodes whole when rows are held out")
    .option("--features <columns>", "use only these", list)
    .option("--ignore <columns>", "leave these out", list)
    .addOption(
      new Option("--keep <columns>", "features, whatever they look like")
        .argParser(list)
        .conflicts("features"),
    )
    .option("--encoding <name>", "such as windows-1252 (default: utf-8)")
    .option("--text <columns>", "categories, whatever they look like", list)
    .option("--missing <words>", "further words for a missing value", list)
    .addOption(choice("--decimal <mark>", "the decimal mark, if the file leaves it open", ".", ","))
    .addOption(choice("--letter-case <way>", "spellings that differ only in case", "merge", "keep"))
    .action(lazy(async () => (await import("../commands/rules.ts")).runRules));
}
