/** `verify --quick`: checks results without searching or training. */
import { REPORT } from "../output.ts";
import type { Verdict } from "./compare.ts";
import { rerun, type RerunOptions, type Run } from "./rerun.ts";

/** Takes a command's options and arguments, and the version that ran it. It reads the folder's results by their names. */
type Check = (options: never, words: string[], madeBy: string) => Verdict | Promise<Verdict>;

const CHECKS = new Map<string, () => Promise<Check>>([
  ["explain", async () => (await import("./explanations.ts")).checkExplanations],
  ["rules", async () => (await import("./rules.ts")).checkRules],
  ["audit", async () => (await import("./audit.ts")).checkAudit],
]);

/** Runs the command's quick check, under the same confines as a rerun. */
export async function quickly({ folder, manifest }: Run, options: RerunOptions): Promise<Verdict> {
  const work = manifest.command.startsWith("train") ? "the training" : "the results";
  let verdict: Verdict = { checked: [], notChecked: [`${work}, which only a rerun can confirm`] };
  const checkResults = await CHECKS.get(manifest.command)?.();
  if (!checkResults) return verdict;
  const inputs = [...manifest.inputs, ...manifest.results];
  await rerun({ folder, manifest: { ...manifest, inputs } }, options, async (given, words) => {
    verdict = await checkResults(given, words, manifest.whyrl);
  });
  const page = manifest.results.some(({ name }) => name === REPORT) ? `${REPORT}, and ` : "";
  const rest = `beyond their digests: ${page}the notes and the digest in result.json`;
  return { ...verdict, notChecked: [...verdict.notChecked, rest] };
}
