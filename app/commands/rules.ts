/** `whyrl rules`: a policy, or a log of one, as Boolean rules. */
import { Option } from "commander";
import { distillPolicy, NOT_DISTILLING, playerOf } from "../../eval/distill/distill-policy.ts";
import { episodeOf } from "../../eval/returns.ts";
import { summariseLog } from "../../eval/summary/log.ts";
import { EPISODES, summarisePolicy } from "../../eval/summary/policy.ts";
import type { RuleOptions, RuleSummary } from "../../eval/summary/rules.ts";
import { dimensionsOf } from "../../rules/rule-set.ts";
import { MOST_LABELS } from "../../rules/stages.ts";
import { CERTIFICATES, certificatesAsText } from "../../eval/summary/certificates.ts";
import { loadRules } from "../load/rules.ts";
import { logsInCopy } from "../runs/log-copy.ts";
import type { LogFileOptions } from "../../eval/logs/parse/read.ts";
import { withModels } from "../text/model-notes.ts";
import {
  type Command,
  commandWithOptions,
  type CommonOptions,
  list,
  real,
  refuseOptions,
  whole,
} from "./options.ts";
import { claimFolder, deliver, type CommandOutcome, reportFiles } from "../runs/output.ts";
import { withProgress } from "../text/progress.ts";
import type { Played } from "../page/report/rules.ts";
import { rulesAsFiles } from "../export/files.ts";
import { summaryAsText } from "../text/rules.ts";
import * as models from "../load/models.ts";
import { chooseWorld } from "../load/worlds.ts";
import type { Run } from "../run.ts";

/** The command's options. */
export interface RulesCommand
  extends CommonOptions, LogFileOptions, Omit<RuleOptions, "stages" | "rules" | "seed"> {
  readonly policy?: string;
  readonly count?: number;
  readonly stages?: readonly string[];
  readonly distill?: boolean;
  readonly repeats?: boolean;
  readonly rules?: string;
}

// prettier-ignore
const LOG_OPTIONS = ["target", "test", "episode", "features", "ignore", "keep", "encoding", "decimal", "text", "missing", "letterCase"];
// prettier-ignore
const LEARNING_OPTIONS = ["lambda0", "lambda1", "complexity", "form", "thresholds", "maxRules", "maxConditions", "balanced", "stages", "budget"];

export function addRules(program: Command): void {
  const choice = (flags: string, help: string, ...values: string[]) =>
    new Option(flags, help).choices(values);
  commandWithOptions(program, "rules", "summarise a policy, or a log of one, as Boolean rules")
    .argument("[table]", "a CSV, TSV or JSON Lines log (default: play the policy)")
    .fileOption("--policy <file>", "a model (default: the shipped lava agent)")
    .option(
      "--count <n>",
      "episodes to play (default: 1500, or fewer if they are long)",
      whole(1, EPISODES.most),
    )
    .option("--distill", "find the smallest rules that play as well as the policy")
    .option("--repeats", "count every step, also where an episode goes round in circles")
    .fileOption("--rules <file>", "score these rules, as text or JSON, in place of learning any")
    .option(
      "--ranges <n>",
      "how many a real-valued action is cut into (default: by the data)",
      whole(2, MOST_LABELS),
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
    .action((table: string | undefined, options: RulesCommand, command: Command) => {
      if (table === undefined) refuseOptions(command, LOG_OPTIONS, "needs a table");
      else refuseOptions(command, ["env", "policy", "count", "repeats"], "cannot go with a table");
      if (table !== undefined)
        refuseOptions(
          command,
          ["distill"],
          "needs a policy and its world, since a log cannot be played",
        );
      if (options.distill)
        refuseOptions(
          command,
          NOT_DISTILLING,
          "cannot go with --distill, which chooses rules by their play",
        );
      if (options.rules !== undefined)
        refuseOptions(command, LEARNING_OPTIONS, "cannot go with --rules");
      const { run } = command;
      claimFolder(run, options);
      return table === undefined ? fromPolicy(run, options) : fromLog(run, table, options);
    });
}

/** The world and the policy that the options name. */
export function loadSummarised(run: Run, options: RulesCommand) {
  const given = models.loadGiven(run, options.policy);
  const world = chooseWorld(run, options.env, [given], "lava");
  const file = models.givenOrShipped(run, given, world, "policy");
  return { world, file, policy: models.usePolicy(run, file, world) };
}

async function fromPolicy(run: Run, options: RulesCommand): Promise<void> {
  const { count, repeats, seed } = options;
  const { world, policy, file } = loadSummarised(run, options);
  const settings = { ...ruleOptions(run, options), count, repeats };
  const distilled = options.distill
    ? await withProgress("distilling", distillPolicy({ world, policy }, settings))
    : undefined;
  const summary =
    distilled ?? (await withProgress("summarising", summarisePolicy({ world, policy }, settings)));
  const player = distilled ? playerOf(policy, distilled.distillation) : policy;
  const outcome = await outcomeOf(run, options, summary, {
    file,
    world,
    stateAt: ({ episode, step }) => episodeOf(world, player, episode, seed)[step].state,
  });
  deliver(run, options, withModels(outcome, { policy: file }));
}

async function fromLog(run: Run, path: string, options: RulesCommand): Promise<void> {
  const { logs, roles } = logsInCopy(run, path, options);
  const work = summariseLog(logs, { ...ruleOptions(run, options), ...roles });
  const { features, ...summary } = await withProgress("summarising", work);
  const outcome = await outcomeOf(run, options, summary);
  deliver(run, options, { ...outcome, remarks: { features, ...outcome.remarks } });
}

function ruleOptions(run: Run, options: RulesCommand): RuleOptions {
  const { seed, sweep, ranges, stages, rules } = options;
  return {
    ...Object.fromEntries(
      Object.entries(options).filter(([name]) => LEARNING_OPTIONS.includes(name)),
    ),
    seed,
    sweep,
    ranges,
    stages: stages?.map((group) => group.split("+").map((name) => name.trim())),
    rules: rules === undefined ? undefined : (vocabulary) => loadRules(run, rules, vocabulary),
    trace: run.trace,
  };
}

async function outcomeOf(
  run: Run,
  options: RulesCommand,
  summary: RuleSummary,
  played?: Played & { readonly file?: models.ModelFile },
): Promise<CommandOutcome> {
  const { notices, artifacts, ...result } = summary;
  const certificates = dimensionsOf(artifacts.rules).flatMap(({ stages }) =>
    stages.flatMap((stage) => stage.certificate ?? []),
  );
  const isCertified = options.out !== undefined && options.rules === undefined && !options.distill;
  return {
    result,
    remarks: { notices },
    text: summaryAsText(summary),
    files: {
      ...(await reportFiles(
        run,
        options,
        played ? { world: played.world, policy: played.file } : {},
        async () => (await import("../page/report/rules.ts")).rulesReport(summary, played),
      )),
      ...(options.out !== undefined && rulesAsFiles(artifacts.rules, played?.world)),
      ...(isCertified && { [CERTIFICATES]: certificatesAsText(certificates) }),
    },
  };
}
