/** `whyrl verify`: checks a folder against its manifest, and does its work again. */
import { deliver, leaveUndecided } from "../runs/output.ts";
import { functionOption } from "../runs/verify/functions.ts";
import { verify } from "../runs/verify/verify.ts";
import { indented, printable, wrapped } from "../text/words.ts";
import { backendOption, type Command, whole } from "./options.ts";

export function addVerify(program: Command): void {
  program
    .command("verify")
    .description(
      "check a folder's files, and run its work again; exits with 1 on a difference, or with 3 if another version or a program made the folder",
    )
    .argument("<dir>", "a folder that --out or a long run has made")
    .option("--quick", "check the results without searching or training")
    .fileOption(
      "--env <world>",
      "the run's ./FILE.mjs or gym:ID, which runs only if it is named here",
    )
    .addOption(functionOption("reward"))
    .addOption(functionOption("against"))
    .option("--json", "print one JSON document")
    .addOption(backendOption())
    .option("--threads <n>", "the most threads to use", whole(1, 256))
    .action(verifyFolder);
}

async function verifyFolder(folder: string, options: object, { run }: Command): Promise<void> {
  const { undecided, ...result } = await verify(folder, { ...options, timesOut: run.timesOut });
  const section = (title: string, lines: readonly string[]) =>
    lines.length > 0
      ? [title, ...indented(lines.flatMap((line) => wrapped(printable(line), 98)))]
      : [];
  const text = [
    ...section("Checked", result.checked),
    ...section("Not checked", result.notChecked),
  ];
  deliver(run, options, { result, text });
  if (undecided) leaveUndecided(run, undecided);
}
