/** `whyrl verify`: holds a folder to its manifest, and does its work again. */
import { readdirSync } from "node:fs";
import type { Command } from "commander";
import { blame, FailedCheck } from "../../lib/errors.ts";
import { counted } from "../../lib/words.ts";
import { withFiles } from "../files.ts";
import { version } from "../folder.ts";
import { MANIFEST } from "../manifest.ts";
import { backendOption, whole } from "../options.ts";
import { deliver } from "../output.ts";
import { indented, printable, wrapped } from "../words.ts";
import { compare } from "../verify/compare.ts";
import { quickly } from "../verify/quick.ts";
import { openRun, rerun, type RerunOptions, type Run } from "../verify/rerun.ts";

interface Options extends RerunOptions {
  readonly quick?: boolean;
  readonly json?: boolean;
}

export function addVerify(program: Command): void {
  program
    .command("verify")
    .description("check a folder's files, and run its work again; exits with 1 on a difference")
    .argument("<dir>", "a folder that --out or a long run has made")
    .option("--quick", "check the results without searching or training")
    .option("--env <world>", "the run's ./FILE.mjs or gym:ID, which runs only if it is named here")
    .option("--json", "print one JSON document")
    .addOption(backendOption())
    .option("--threads <n>", "the most threads to use", whole(1, 256))
    .action(run);
}

/** What lies in the folder, or beside its results, and is in no list. */
function straysIn({ folder, manifest }: Run): string[] {
  const names = [MANIFEST, ...[...manifest.inputs, ...manifest.results].map(({ name }) => name)];
  const below = (start: string): string[] =>
    blame(folder, () => withFiles(() => readdirSync(`${folder}/${start}`))).flatMap((entry) => {
      const name = start + entry;
      if (names.includes(name)) return [];
      return names.some((one) => one.startsWith(`${name}/`)) ? below(`${name}/`) : [name];
    });
  return below("");
}

async function run(folder: string, options: Options): Promise<void> {
  const opened = openRun(folder);
  const { whyrl, command, inputs, shipped, results, world } = opened.manifest;
  const work = async () =>
    options.quick ? quickly(opened, options) : compare(opened, await rerun(opened, options));
  const verdict = await work().catch((error: unknown) => {
    if (error instanceof FailedCheck && whyrl !== version)
      error.message += ` (the folder is from whyrl ${whyrl}, and this is ${version})`;
    throw error;
  });
  const strays = straysIn(opened);
  const files = `${counted(inputs.length + shipped.length, "input")} and ${counted(results.length, "result")}`;
  const checked = [`the manifest, ${files} meet their digests`, ...verdict.checked];
  const notChecked = [
    ...verdict.notChecked,
    ...(world === undefined ? [] : [`the code that ${world} imports`]),
    ...(strays.length > 0 ? [`no part of this run: ${strays.join(", ")}`] : []),
  ];
  const section = (title: string, lines: string[]) =>
    lines.length > 0
      ? [title, ...indented(lines.flatMap((line) => wrapped(printable(line), 98)))]
      : [];
  deliver(options, {
    result: { command, checked, notChecked },
    text: [...section("Checked", checked), ...section("Not checked", notChecked)],
  });
}
