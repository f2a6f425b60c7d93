/** `whyrl rules`: a policy, or a log of one, as Boolean rules. */
import { basename, extname } from "node:path";
import { type Command, Option } from "commander";
import { evaluate } from "../../eval/returns.ts";
import { blame } from "../../lib/errors.ts";
import { assess } from "../../rules/assess.ts";
import { rulesFromJson } from "../../rules/json.ts";
import type { Fit } from "../../rules/learner/fit.ts";
import { parseRules } from "../../rules/parse.ts";
import { printRules } from "../../rules/print.ts";
import { rulePolicy, type RuleSet } from "../../rules/rule-set.ts";
import { summarise, type SummaryOptions } from "../../rules/stages.ts";
import { resolve, type Vocabulary } from "../../rules/statement.ts";
import type { Column } from "../../rules/table.ts";
import { CERTIFICATES, certificatesAsText } from "../runs/certificates.ts";
import { type LogRoles, playedDecisions, type Split } from "../decisions.ts";
import { evaluationsAsText } from "../text/evaluation.ts";
import { parseLimited, readText } from "../load/files.ts";
import { decisionsInCopy } from "../runs/log-copy.ts";
import { withModels } from "../load/model-notes.ts";
import {
  backendOf,
  commandWithOptions,
  type CommonOptions,
  list,
  real,
  refuseOptions,
  watching,
  whole,
} from "./options.ts";
import { claimFolder, deliver, type CommandOutcome, reportFiles } from "../runs/output.ts";
import {
  type RuleFindings,
  findingsAsJson,
  findingsAsText,
  noticesOn,
  rulesAsFiles,
  sizeOfRules,
  sweepAsText,
} from "../text/rules.ts";
import * as subjects from "../load/subjects.ts";
import { withProgress } from "../text/progress.ts";
import { printable } from "../text/words.ts";
import { chooseWorld } from "../load/worlds.ts";
import type { Played } from "../page/report/rules.ts";

interface Options extends CommonOptions, LogRoles, Omit<SummaryOptions, "stages"> {
  readonly policy?: string;
  readonly count: number;
  readonly stages?: readonly string[];
  readonly sweep?: boolean;
  readonly repeats?: boolean;
  readonly rules?: string;
}

const LOG_OPTIONS = [
  "target",
  "test",
  "episode",
  "features",
  "ignore",
  "keep",
  "encoding",
  "decimal",
  "text",
  "missing",
  "letterCase",
];
// prettier-ignore
const LEARNING_OPTIONS = ["lambda0", "lambda1", "complexity", "form", "thresholds", "maxRules", "maxConditions", "balanced", "stages", "budget"];
const SWEEP_LAMBDAS = [0.03, 0.01, 0.003, 0.001, 0.0003];

/** The command's options. */
export type RulesCommand = Options;

export function addRules(program: Command): void {
  const choice = (flags: string, help: string, ...values: string[]) =>
    new Option(flags, help).choices(values);
  commandWithOptions(program, "rules", "summarise a policy, or a log of one, as Boolean rules")
    .argument("[table]", "a CSV, TSV or JSON Lines log (default: play the policy)")
    .option("--policy <file>", "a model (default: the shipped lava agent)")
    .option("--count <n>", "episodes to play", whole(1, 100_000), 1500)
    .option("--repeats", "count every step, also where an episode goes round in circles")
    .option("--rules <file>", "score these rules, as text or JSON, in place of learning any")
    .optionsGroup("Learning:")
    .option("--lambda0 <x>", "the price of a rule (default: 0.001)", real(0))
    .option("--lambda1 <x>", "the price of a condition (default: 0.001)", real(0))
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
    .option("--target <column>", "the actions (default: action, actions or label)")
    .option("--test <table>", "test on this log, and fit all of the first")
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
    .action((table: string | undefined, options: Options, command: Command) => {
      if (table === undefined) refuseOptions(command, LOG_OPTIONS, "needs a table");
      else refuseOptions(command, ["env", "policy", "count", "repeats"], "cannot go with a table");
      if (options.rules !== undefined)
        refuseOptions(command, LEARNING_OPTIONS, "cannot go with --rules");
      claimFolder(options);
      return table === undefined ? fromPolicy(options) : fromLog(table, options);
    });
}

/** The policy that the options name, and its decisions in play. */
export async function playedFor(options: Options) {
  const given = subjects.loadGiven(options.policy);
  const world = chooseWorld(options.env, [given], "lava");
  const file = subjects.givenOrShipped(given, world, "policy");
  const policy = subjects.usePolicy(file, { world, backend: backendOf(options) });
  const { played, ...split } = await withProgress(
    "playing",
    playedDecisions(world, policy, options),
  );
  return { world, file, played, split };
}

async function fromPolicy(options: Options): Promise<void> {
  const { world, file, played, split } = await playedFor(options);
  const vocabulary = { actions: world.environment.actions, kinds: world.features.kinds };
  const found = await find(split, vocabulary, options, world.stages);
  const rules = await withProgress(
    "playing the rules",
    evaluate(world, rulePolicy(found.rules, world), options),
  );
  const play = { policy: played, rules };
  const outcome = await outcomeOf(options, found, { world: world.name, play }, { world, play });
  deliver(options, withModels(outcome, { policy: file }));
}

/** The names in a log, and in its test log. */
function vocabularyOf({ train, test = train }: Split): Vocabulary {
  const valuesOf = (a: Column, b: Column) => [...new Set([...a.values, ...b.values])];
  const kinds = train.features.columns.map((column, j) => [
    column.name,
    typeof column.values[0] === "string" ? valuesOf(column, test.features.columns[j]) : "number",
  ]);
  return {
    actions: valuesOf(train.actions, test.actions),
    kinds: Object.fromEntries(kinds) as Vocabulary["kinds"],
    open: true,
  };
}

async function fromLog(path: string, options: Options): Promise<void> {
  const split = decisionsInCopy(path, options);
  const { features, actions } = split.train;
  const vocabulary = vocabularyOf(split);
  const found = await find(split, vocabulary, options);
  // A notice names its log without the folders around it, which are no reader's business.
  const notices = split.notices.map((notice) => {
    const log = [path, options.test].find((one) => notice.startsWith(`${one}: `));
    return log === undefined ? notice : basename(log) + notice.slice(log.length);
  });
  const named = { ...found, split: { ...split, notices } };
  const outcome = await outcomeOf(options, named, { target: actions.name });
  const names = features.columns.map(({ name }) => name);
  deliver(options, { ...outcome, remarks: { features: names, ...outcome.remarks } });
}

/** JSON goes by way of text, so that its names are checked in the same way. */
function loadRules(path: string, vocabulary: Vocabulary): RuleSet {
  return blame(path, () => {
    const text = readText(path);
    const isJson = extname(path).toLowerCase() === ".json";
    return parseRules(isJson ? printRules(rulesFromJson(parseLimited(text))) : text, vocabulary);
  });
}

/** Learns rules, or reads them, and scores them. */
async function find(
  split: Split,
  vocabulary: Vocabulary,
  options: Options,
  usualStages?: SummaryOptions["stages"],
): Promise<RuleFindings> {
  const { lambda0, lambda1, complexity } = options;
  const { form, thresholds, maxRules, maxConditions, budget, balanced } = options;
  const actionsIn = (group: string) =>
    group.split("+").map((name) => resolve(name.trim(), vocabulary.actions, "one of the actions"));
  const stages = blame("--stages", () => options.stages?.map(actionsIn)) ?? usualStages;
  const scored = (rules: RuleSet) => ({
    rules,
    train: assess(rules, split.train),
    test: split.test && assess(rules, split.test),
  });
  const shared = { form, thresholds, maxRules, maxConditions, budget, balanced, stages };
  const learn = async (objective: SummaryOptions) => {
    const work = summarise(split.train, {
      ...objective,
      ...shared,
      trace: watching.trace,
    });
    return scored(await withProgress("learning", work));
  };
  const found =
    options.rules === undefined
      ? await learn({ lambda0, lambda1, complexity })
      : scored(loadRules(options.rules, vocabulary));
  const sweep = [];
  for (const lambda of options.sweep ? SWEEP_LAMBDAS : []) {
    const { rules, train, test } = await learn({ lambda0: lambda, lambda1: lambda });
    sweep.push({
      lambda,
      ...sizeOfRules(rules),
      trainAccuracy: train.accuracy,
      testAccuracy: test?.accuracy,
    });
  }
  return { ...found, split, sweep };
}

async function outcomeOf(
  options: Options,
  found: RuleFindings,
  more: object,
  played?: Played,
): Promise<CommandOutcome> {
  const moreText = played ? ["", ...evaluationsAsText("On the same layouts", played.play)] : [];
  const { rules, split, sweep } = found;
  const notices = [...split.notices, ...noticesOn(found)];
  const certificates = rules.stages.flatMap((stage: Partial<Fit>) => stage.certificate ?? []);
  const isCertified = options.out !== undefined && options.rules === undefined;
  return {
    result: { seed: options.seed, ...findingsAsJson(found), ...more },
    remarks: { notices },
    text: [...notices.map(printable), ...findingsAsText(found), ...moreText, ...sweepAsText(sweep)],
    files: {
      ...(await reportFiles(options, async () =>
        (await import("../page/report/rules.ts")).rulesReport(found, notices, played),
      )),
      ...rulesAsFiles(rules),
      ...(isCertified && { [CERTIFICATES]: certificatesAsText(certificates) }),
    },
  };
}
