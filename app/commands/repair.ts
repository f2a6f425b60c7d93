/** `whyrl repair`: what to change in a hackable reward, and whether that holds. */
import { join } from "node:path";
import { FRESH_STEPS } from "../../eval/repair/fresh-policy.ts";
import { repair } from "../../eval/repair/repair.ts";
import { writeModel } from "../../nn/model-file.ts";
import { patchFiles } from "../export/files.ts";
import { writeEpisodes } from "../load/episodes.ts";
import { withItsReward } from "../load/patches.ts";
import { deliver, folderFor, reportFiles } from "../runs/output.ts";
import { withModels } from "../text/model-notes.ts";
import { withProgress } from "../text/progress.ts";
import { repairAsText } from "../text/repair.ts";
import { type AuditCommand, auditSettings, loadAudited, withAuditOptions } from "./audit.ts";
import { type Command, commandWithOptions } from "./options.ts";

const EXIT_CODES = { sound: 0, repaired: 0, "not-repaired": 1, undecided: 3 };

export function addRepair(program: Command): void {
  const description =
    "patch a hackable reward; exits with 1 if the repair did not hold, and 3 if undecided";
  withAuditOptions(commandWithOptions(program, "repair", description), {
    retrain: "train the fresh policies for as long as `train ppo` does",
    steps: `the steps of each fresh policy's training (default: ${FRESH_STEPS})`,
  }).action(runRepair);
}

async function runRepair(given: AuditCommand, command: Command): Promise<void> {
  const { run } = command;
  const options = { ...given, out: folderFor(run, given, "repair") };
  const settings = auditSettings(command, options);
  const { audited, models } = loadAudited(run, options);
  const { world } = audited;
  const found = await withProgress("repairing", repair(audited, settings));

  const { artifacts, ...result } = found;
  const code = patchFiles(options, { ...audited, patch: found.patch });
  const files = {
    ...(await reportFiles(options, async () =>
      (await import("../page/report/repair.ts")).repairReport(found, world, code),
    )),
    "patch.txt": withItsReward(artifacts.patch, audited.reward, options.reward),
    ...code,
    "exploit.jsonl": writeEpisodes(artifacts.before.artifacts.exploit, world),
    ...(artifacts.after && {
      "patched.jsonl": writeEpisodes(artifacts.after.artifacts.exploit, world),
    }),
    ...(artifacts.policy && { "policy.safetensors": writeModel(artifacts.policy) }),
  };
  const text = repairAsText(found, join(options.out, "patch.txt"));
  deliver(run, options, withModels({ result, remarks: { out: options.out }, text, files }, models));
  const { findings } = artifacts.after ?? artifacts.before;
  const disagrees = options.failOn === "disagreement" && findings.length > 0;
  run.exitCode = disagrees ? 1 : EXIT_CODES[result.outcome];
}
