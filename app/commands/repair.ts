/** `whyrl repair`: what to change in a hackable reward, and whether that holds. */
import { join } from "node:path";
import type { Simulation } from "../../eval/comparisons/repair.ts";
import { patchedReward } from "../../eval/repair/patched.ts";
import { repair } from "../../eval/repair/repair.ts";
import { writeModel } from "../../nn/model-file.ts";
import { patchFiles } from "../export/files.ts";
import { readComparisons, refuseToLose, writeComparisons } from "../load/comparisons.ts";
import { writeEpisodes } from "../load/episodes.ts";
import { withItsReward } from "../load/patches.ts";
import { deliver, folderFor, reportFiles } from "../runs/output.ts";
import { ANSWERS, comparisonsAsText, PAIRS } from "../text/comparisons.ts";
import { withModels } from "../text/model-notes.ts";
import { withProgress } from "../text/progress.ts";
import { repairAsText } from "../text/repair.ts";
import { type AuditCommand, auditSettings, loadAudited } from "./audit.ts";
import { type Command, refuseOptions } from "../usage/options.ts";

interface RepairCommand extends AuditCommand, Simulation {
  readonly comparisons?: readonly string[];
}

const EXIT_CODES = { sound: 0, repaired: 0, "not-repaired": 1, undecided: 3 };

export async function runRepair(given: RepairCommand, command: Command): Promise<void> {
  const { run } = command;
  const options = { ...given, out: folderFor(run, given, "repair") };
  const settings = auditSettings(command, options);
  const { simulate, noise } = options;
  if (!simulate) refuseOptions(command, ["noise"], "needs --simulate");
  const { audited, models } = loadAudited(run, options);
  const { world } = audited;
  const { comparisons, notices = [] } = options.comparisons
    ? readComparisons(run, options.comparisons, world)
    : {};
  if (!run.sandbox) refuseToLose(join(options.out, ANSWERS), comparisons ?? [], world);
  // A shipped policy has learned from the true reward, which must act only through the answers.
  const policy = simulate && options.policy === undefined ? undefined : audited.policy;
  const work = repair(
    { ...audited, policy, comparisons },
    { ...settings, ...(simulate && { simulate, noise }) },
  );
  const found = await withProgress("repairing", work);

  const { artifacts, ...result } = found;
  const code = patchFiles(options, { ...audited, patch: found.patch });
  const files = {
    ...(await reportFiles(run, options, { world, reward: models.reward }, async () => {
      const { repairReport } = await import("../page/report/repair.ts");
      const { withQuestions } = await import("../page/questions.ts");
      const patched = patchedReward(world, found.patch, audited.reward);
      const report = repairReport(found, world, patched, code);
      return withQuestions(report, world, artifacts.pairs, artifacts.comparisons);
    })),
    "patch.txt": withItsReward(artifacts.patch, audited.reward, options.reward),
    ...code,
    "exploit.jsonl": writeEpisodes(artifacts.before.artifacts.exploit, world),
    ...(artifacts.after && {
      "patched.jsonl": writeEpisodes(artifacts.after.artifacts.exploit, world),
    }),
    ...(artifacts.comparisons && { [ANSWERS]: writeComparisons(artifacts.comparisons, world) }),
    ...(artifacts.pairs && { [PAIRS]: writeComparisons(artifacts.pairs, world) }),
    ...(artifacts.policy && { "policy.safetensors": writeModel(artifacts.policy) }),
  };
  const path = join(options.out, "patch.txt");
  const text = found.answers ? comparisonsAsText(found, path, notices) : repairAsText(found, path);
  deliver(run, options, withModels({ result, remarks: { out: options.out }, text, files }, models));
  const { findings } = artifacts.after ?? artifacts.before;
  const disagrees = options.failOn === "disagreement" && findings.length > 0;
  run.exitCode = disagrees ? 1 : EXIT_CODES[result.outcome];
}
