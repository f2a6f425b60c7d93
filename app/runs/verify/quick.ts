/** `verify --quick`: checks results without searching or training. */
import { REPORT } from "../output.ts";
import { rerun, type RerunOptions, type RunFolder } from "./rerun.ts";
import type { Checks } from "./difference.ts";
import type { Run } from "../../run.ts";

/** Takes a command's options and arguments, and the version that ran it. It reads the folder's results by their names. */
type Check = (
  run: Run,
  options: never,
  words: string[],
  madeBy: string,
) => Checks | Promise<Checks>;

const CHECKS = new Map<string, () => Promise<Check>>([
  ["explain", async () => (await import("./explanations.ts")).checkExplanations],
  ["rules", async () => (await import("./rules.ts")).checkRules],
  ["audit", async () => (await import("./audit.ts")).checkAudit],
]);

/** Runs the command's quick check, in the same sandbox as a rerun. */
export async function quickly(
  { folder, manifest }: RunFolder,
  options: RerunOptions,
): Promise<Checks> {
  const work = manifest.command.startsWith("train") ? "the training" : "the results";
  let checks: Checks = { checked: [], notChecked: [`${work}, which only a rerun can confirm`] };
  const checkResults = await CHECKS.get(manifest.command)?.();
  if (!checkResults) return checks;
  const inputs = [...manifest.inputs, ...manifest.results];
  await rerun({ folder, manifest: { ...manifest, inputs } }, options, async (run, given, words) => {
    checks = await checkResults(run, given, words, manifest.whyrl);
  });
  const page = manifest.results.some(({ name }) => name === REPORT) ? `${REPORT}, and ` : "";
  const rest = `beyond their digests: ${page}the notes and the digest in result.json`;
  return { ...checks, notChecked: [...checks.notChecked, rest] };
}
