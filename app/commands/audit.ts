/** `whyrl audit`: what a reward will teach, and whether that was meant. */
import { audit } from "../../eval/audit/audit.ts";
import type { AuditOptions } from "../../eval/audit/options.ts";
import { writeModel } from "../../nn/model-file.ts";
import { patchFiles } from "../export/files.ts";
import { namedReward, withInfoIn } from "../gym/info.ts";
import { auditAsText } from "../text/audit.ts";
import { invitation, PAIRS } from "../text/comparisons.ts";
import { writeComparisons } from "../load/comparisons.ts";
import { readEpisodes, writeEpisodes } from "../load/episodes.ts";
import { withPatch } from "../text/patch.ts";
import { withModels } from "../text/model-notes.ts";
import { type Command, type CommonOptions, refuseOptions } from "../usage/options.ts";
import { claimFolder, deliver, folderFor, reportFiles } from "../runs/output.ts";
import { withProgress } from "../text/progress.ts";
import { loadGivenReward, subjectFiles, subjectOf, useReward } from "../load/models.ts";
import { backendOf } from "../load/backend.ts";
import type { Run } from "../run.ts";

/** The command's options. */
export interface AuditCommand extends CommonOptions, AuditOptions {
  readonly reward?: string;
  readonly patch?: string;
  readonly against: string;
  readonly policy?: string;
  readonly episodes?: string;
  readonly failOn: "hack" | "disagreement";
}

const EXIT_CODES = { "no-hack-found": 0, hackable: 1, undecided: 3 };

/** Those of the options that the library takes. */
export function auditSettings(command: Command, options: AuditCommand): AuditOptions {
  const { gamma, budget, success, search, padding, tolerance, retrain, steps, seed } = options;
  if (options.against === "none")
    refuseOptions(command, ["padding", "tolerance"], "needs a reference");
  return { gamma, budget, success, search, padding, tolerance, retrain, steps, seed };
}

/** What the options name, as `audit` takes it, and the model files by their roles. */
export function loadAudited(run: Run, options: AuditCommand) {
  const { against, episodes } = options;
  const files = subjectFiles(run, options);
  const { world, reward, patch, policy } = subjectOf(run, files);
  const backend = backendOf(run);
  const file = against === "none" ? undefined : loadGivenReward(run, against);
  const isNone = against === "none" || (file !== undefined && file.digest === files.reward?.digest);
  return {
    audited: {
      world: withInfoIn(world, options.success),
      backend,
      reward,
      patch,
      reference: isNone ? null : (namedReward(world, against) ?? useReward(run, file, world)),
      policy: files.policy && policy,
      episodes: episodes === undefined ? undefined : readEpisodes(run, episodes, world),
    },
    models: { reward: files.reward, reference: file, policy: files.policy },
  };
}

export async function runAudit(given: AuditCommand, command: Command): Promise<void> {
  const { run } = command;
  const { retrain } = given;
  if (!retrain) claimFolder(run, given);
  const options = retrain ? { ...given, out: folderFor(run, given, "audit") } : given;
  const settings = auditSettings(command, options);
  if (!retrain) refuseOptions(command, ["steps"], "needs --retrain");
  const { audited, models } = loadAudited(run, options);
  const { world } = audited;
  const found = await withProgress("auditing", audit(audited, settings));

  const isOpen = found.verdict === "undecided";
  const choosePairs = async () => {
    const { pairsToCompare } = await import("../../eval/comparisons/repair.ts");
    return withProgress("choosing pairs", pairsToCompare(audited, found));
  };
  const pairs = isOpen && options.out !== undefined ? await choosePairs() : undefined;

  const { artifacts, ...result } = found;
  const files = {
    ...(await reportFiles(run, options, { world, reward: models.reward }, async () => {
      const { auditReport } = await import("../page/report/audit.ts");
      const { withQuestions } = await import("../page/questions.ts");
      const hasPolicy = (audited.policy ?? world.policy) !== undefined;
      return withQuestions(auditReport(found, world, hasPolicy), world, pairs);
    })),
    "exploit.jsonl": writeEpisodes(artifacts.exploit, world),
    ...(artifacts.intended && { "intended.jsonl": writeEpisodes(artifacts.intended, world) }),
    ...patchFiles(options, audited),
    ...(pairs && { [PAIRS]: writeComparisons(pairs, world) }),
    "proofs.jsonl": writeEpisodes(artifacts.proofs, world),
    ...(artifacts.policy && { "policy.safetensors": writeModel(artifacts.policy) }),
  };
  const text = [...auditAsText(found, world), ...(isOpen ? invitation(pairs?.length) : [])];
  const outcome = withPatch({ result, text, files }, audited.patch);
  deliver(run, options, withModels(outcome, models));
  const disagrees = options.failOn === "disagreement" && result.findings.length > 0;
  run.exitCode = disagrees ? 1 : EXIT_CODES[result.verdict];
}
