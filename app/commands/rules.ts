/** `whyrl rules`: a policy, or a log of one, as Boolean rules. */
import { distillPolicy, NOT_DISTILLING, playerOf } from "../../eval/distill/distill-policy.ts";
import { episodeOf } from "../../eval/returns.ts";
import { summariseLog } from "../../eval/summary/log.ts";
import { summarisePolicy } from "../../eval/summary/policy.ts";
import type { RuleOptions, RuleSummary } from "../../eval/summary/rules.ts";
import { dimensionsOf } from "../../rules/rule-set.ts";
import { CERTIFICATES, certificatesAsText } from "../../eval/summary/certificates.ts";
import { loadRules } from "../load/rules.ts";
import { logsInCopy } from "../runs/log-copy.ts";
import type { LogFileOptions } from "../../eval/logs/parse/read.ts";
import { withModels } from "../text/model-notes.ts";
import { type Command, type CommonOptions, refuseOptions } from "../usage/options.ts";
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

export function runRules(
  table: string | undefined,
  options: RulesCommand,
  command: Command,
): Promise<void> {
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
