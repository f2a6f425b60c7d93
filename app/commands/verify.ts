/** `whyrl verify`: holds a folder to its manifest, and does its work again. */
import { readdirSync } from "node:fs";
import type { Command } from "commander";
import { blame, FailedCheck, InputError } from "../../lib/errors.ts";
import { counted } from "../../lib/words.ts";
import { withFiles } from "../load/files.ts";
import { ATTRIBUTES, version } from "../runs/folder.ts";
import { MANIFEST } from "../runs/manifest.ts";
import { backendOption, whole } from "./options.ts";
import { deliver } from "../runs/output.ts";
import { indented, printable, wrapped } from "../text/words.ts";
import { compare, type Verdict } from "../runs/verify/compare.ts";
import { quickly } from "../runs/verify/quick.ts";
import {
  commandOf,
  leaveUndecided,
  openRun,
  rerun,
  type RerunOptions,
  type Run,
} from "../runs/verify/rerun.ts";

interface Options extends RerunOptions {
  readonly quick?: boolean;
  readonly json?: boolean;
}

export function addVerify(program: Command): void {
  program
    .command("verify")
    .description(
      "check a folder's files, and run its work again; exits with 1 on a difference, or with 3 if another version made the folder",
    )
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
  const names = [
    MANIFEST,
    ATTRIBUTES,
    ...[...manifest.inputs, ...manifest.results].map(({ name }) => name),
  ];
  const below = (start: string): string[] =>
    blame(folder, () => withFiles(() => readdirSync(`${folder}/${start}`))).flatMap((entry) => {
      const name = start + entry;
      if (names.includes(name)) return [];
      return names.some((one) => one.startsWith(`${name}/`)) ? below(`${name}/`) : [name];
    });
  return below("");
}

/** The rerun's verdict. If another release's folder comes out otherwise, the quick check's. */
async function thoroughly(run: Run, options: Options): Promise<Verdict & { difference?: string }> {
  await commandOf(run.manifest, options.env);
  try {
    return compare(run, await rerun(run, options));
  } catch (error) {
    if (run.manifest.whyrl === version || !(error instanceof InputError)) throw error;
    return { ...(await quickly(run, options)), difference: error.message };
  }
}

async function run(folder: string, options: Options): Promise<void> {
  const opened = openRun(folder);
  const { whyrl, command, inputs, shipped, results, world } = opened.manifest;
  const work: typeof thoroughly = options.quick ? quickly : thoroughly;
  const { difference, ...verdict } = await work(opened, options).catch((error: unknown) => {
    if (error instanceof FailedCheck && whyrl !== version)
      error.message += ` (the folder is from whyrl ${whyrl}, and this is ${version})`;
    throw error;
  });
  const strays = straysIn(opened);
  const files = `${counted(inputs.length + shipped.length, "input")} and ${counted(results.length, "result")}`;
  const checked = [`the manifest, ${files} meet their digests`, ...verdict.checked];
  const notChecked = [
    ...(difference
      ? [`the rerun, which needs whyrl ${whyrl}, the version that made the folder`]
      : []),
    ...verdict.notChecked,
    ...(world === undefined ? [] : [`the code that ${world} imports`]),
    ...(strays.length > 0 ? [`no part of this run: ${strays.join(", ")}`] : []),
  ];
  const section = (title: string, lines: string[]) =>
    lines.length > 0
      ? [title, ...indented(lines.flatMap((line) => wrapped(printable(line), 98)))]
      : [];
  deliver(options, {
    result: { command, whyrl, checked, notChecked },
    text: [...section("Checked", checked), ...section("Not checked", notChecked)],
  });
  if (difference) leaveUndecided(opened, difference);
}
