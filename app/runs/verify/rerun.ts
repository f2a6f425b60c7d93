/** Does a folder's work again. The manifest is untrusted, so the work runs in a sandbox. */
import { realpathSync } from "node:fs";
import { devNull } from "node:os";
import { basename, dirname } from "node:path";
import { CommanderError } from "commander";
import { blame, FailedCheck, InputError } from "../../../lib/errors.ts";
import { nameIn } from "../draft.ts";
import { shippedFolder, withFiles } from "../../load/files.ts";
import { LOCAL_OPTIONS } from "../folder.ts";
import { newProvenance, newRun, type Run } from "../../run.ts";
import { demandDigest, type Listed, type Manifest, readManifest } from "../manifest.ts";
import { version } from "../../version.ts";
import { Command } from "../../usage/options.ts";
import { checkFunctions, type NamedFunctions } from "./functions.ts";
import { failing } from "./difference.ts";
import { RERUNNABLE } from "../../usage/index.ts";

/** What the user, and never the manifest, may choose. */
export interface RerunOptions extends Pick<Run, "backend" | "trace" | "timesOut">, NamedFunctions {
  readonly env?: string;
  readonly threads?: number;
}

/** A folder whose files all match their digests. */
export interface RunFolder {
  readonly folder: string;
  readonly manifest: Manifest;
}

const checkFile = (folder: string, file: Listed, called = file.name): void =>
  failing(called, () => demandDigest(folder, file));

/** Reads a manifest, and checks each file against it. Throws `FailedCheck` at the first that differs. */
export function openFolder(folder: string): RunFolder {
  const manifest = readManifest(folder);
  for (const file of [...manifest.inputs, ...manifest.results]) checkFile(folder, file);
  for (const file of manifest.shipped) checkFile(shippedFolder(), file, `the shipped ${file.name}`);
  return { folder, manifest };
}

/** Another release has other defaults, so a rerun that differs neither confirms nor refutes its folder. */
export const otherVersion = ({ manifest: { whyrl } }: RunFolder, difference: string): string =>
  `whyrl ${whyrl} made this folder, so only that version can confirm it; with ${version}, ${difference}`;

/** A world that is not ours runs only if the user names it, and it is the one that was used. */
function checkWorld({ world, inputs }: Manifest, env: string | undefined): void {
  if (world === undefined) {
    if (env !== undefined) throw new InputError("--env: that run used none but whyrl's own worlds");
  } else if (env === undefined) {
    throw new InputError(
      `that run used ${world}, which is not whyrl's code; if you trust it, name it with --env`,
    );
  } else if (world.startsWith("gym:") || env.startsWith("gym:")) {
    if (env !== world) throw new InputError(`--env: that run used ${world}`);
  } else {
    const path = blame(env, () => withFiles(() => realpathSync(env)));
    const sha256 = inputs.find(({ name }) => name === world)?.sha256 ?? "";
    checkFile(dirname(path), { name: basename(path), sha256 }, env);
  }
}

/** The recorded command, with a sandboxed run, if it may run at all. */
export async function commandOf(
  { folder, manifest }: RunFolder,
  { env, trace, timesOut, ...named }: RerunOptions,
): Promise<Command> {
  const { command: name, options } = manifest;
  checkWorld(manifest, env);
  checkFunctions(manifest, named);
  if (name === "trace")
    throw new InputError("a trace is checked by tracing its run again; --quick checks its digests");
  const sandbox = { folder, inputs: manifest.inputs.map(({ name }) => name), world: env };
  const ignoresMasks = manifest.ignoresMasks ?? manifest.whyrl.startsWith("0.1.");
  const run = newRun({ sandbox, provenance: newProvenance(), trace, timesOut, ignoresMasks });
  const program = new Command(run).exitOverride().configureOutput({ outputError: () => {} });
  const words = name.split(" ");
  (await RERUNNABLE.get(words[0])?.())?.(program);
  const command = words.reduce<Command | undefined>(
    (parent, word) => parent?.commands.find((child) => child.name() === word) as Command,
    program,
  );
  if (!command || command.commands.length > 0)
    throw new InputError(`the manifest's command, "${name}", is none that writes a folder`);
  for (const word of options) {
    const option = command.options.find(({ long, required }) =>
      required ? word.startsWith(`${long}=`) : word === long,
    );
    if (!option || LOCAL_OPTIONS.includes(option.name()))
      throw new InputError(`a manifest of ${name} cannot have the option "${word}"`);
  }
  return command;
}

/**
 * Runs the recorded command in this process, and gives the files that it would write, by name. It
 * prints no result, reads only the folder's inputs and whyrl's own models, and writes only to memory.
 * `instead`, if given, takes the place of the command's work, with its options and its arguments.
 */
export async function rerun(
  opened: RunFolder,
  options: RerunOptions,
  instead?: (run: Run, options: never, words: string[]) => void | Promise<void>,
): Promise<Map<string, Uint8Array>> {
  const [{ manifest }, { env, backend, threads }] = [opened, options];
  const command = await commandOf(opened, options);
  const { run } = command;
  command.hook("preAction", () => {
    if (String(run.invocation!.seed) !== String(manifest.seed))
      throw new FailedCheck("the manifest's seed is not that of its options");
  });
  if (instead) command.action(() => instead(run, command.opts<never>(), command.args));
  const named = (word: string, start = "") =>
    env !== undefined && word === start + manifest.world ? start + env : word;
  const words = [
    // Nothing can be made under this name, so even a stray write would fail.
    `--out=${devNull}`,
    ...(backend ? [`--backend=${backend}`] : []),
    ...(threads ? [`--threads=${threads}`] : []),
    ...manifest.options.map((word) => named(word, "--env=")),
    "--",
    ...manifest.arguments.map((word) => named(word)),
  ];
  try {
    await command.parseAsync(words, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new InputError(`the manifest: ${error.message.replace(/^error: /, "")}`);
  }
  return new Map(
    [...run.provenance!.written].map(([path, bytes]) => [nameIn(devNull, path), bytes!]),
  );
}
