/** Does a folder's work again. Its manifest is a stranger's text, and is given no powers. */
import { realpathSync } from "node:fs";
import { devNull } from "node:os";
import { basename, dirname } from "node:path";
import { Command, CommanderError } from "commander";
import { blame, FailedCheck, InputError } from "../../../lib/errors.ts";
import { nameIn } from "../draft.ts";
import { shippedFolder, withFiles } from "../../load/files.ts";
import { LOCAL_OPTIONS, version } from "../folder.ts";
import { closeLedger, openLedger } from "../provenance.ts";
import { demandDigest, type Listed, type Manifest, readManifest } from "../manifest.ts";
import type { CommonOptions } from "../../commands/options.ts";
import { printable } from "../../text/words.ts";
import { failing } from "./difference.ts";

/** What the user, and never the manifest, may choose. */
export type RerunOptions = Partial<Pick<CommonOptions, "env" | "backend" | "threads">>;

/** A folder whose files all meet their digests. */
export interface Run {
  readonly folder: string;
  readonly manifest: Manifest;
}

/** The commands that a manifest may name. */
const COMMANDS = new Map<string, () => Promise<(program: Command) => void>>([
  ["explain", async () => (await import("../../commands/explain.ts")).addExplain],
  ["audit", async () => (await import("../../commands/audit.ts")).addAudit],
  ["rules", async () => (await import("../../commands/rules.ts")).addRules],
  ["evaluate", async () => (await import("../../commands/evaluate.ts")).addEvaluate],
  ["train", async () => (await import("../../commands/train.ts")).addTrain],
  ["experiment", async () => (await import("../../commands/experiment.ts")).addExperiment],
  ["playground", async () => (await import("../../commands/playground.ts")).addPlayground],
  ["inspect", async () => (await import("../../commands/inspect.ts")).addInspect],
]);

const checkFile = (folder: string, file: Listed, called = file.name): void =>
  failing(called, () => demandDigest(folder, file));

/** Reads a manifest, and holds each file to it. Throws `FailedCheck` at the first that differs. */
export function openRun(folder: string): Run {
  const manifest = readManifest(folder);
  for (const file of [...manifest.inputs, ...manifest.results]) checkFile(folder, file);
  for (const file of manifest.shipped) checkFile(shippedFolder(), file, `the shipped ${file.name}`);
  return { folder, manifest };
}

/** Another release has other defaults, so a rerun that differs neither confirms nor refutes its folder. */
export function leaveUndecided({ manifest: { whyrl } }: Run, difference: string): void {
  const advice = `whyrl ${whyrl} made this folder, so only that version can confirm it; with ${version}`;
  console.error(printable(`whyrl: ${advice}, ${difference}`));
  process.exitCode = 3;
}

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

/** The recorded command, if it may run. */
export async function commandOf(manifest: Manifest, env?: string): Promise<Command> {
  const { command: name, options } = manifest;
  checkWorld(manifest, env);
  if (name === "trace")
    throw new InputError("a trace is checked by tracing its run again; --quick checks its digests");
  const program = new Command().exitOverride().configureOutput({ outputError: () => {} });
  const words = name.split(" ");
  (await COMMANDS.get(words[0])?.())?.(program);
  const command = words.reduce<Command | undefined>(
    (parent, word) => parent?.commands.find((child) => child.name() === word),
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
  { folder, manifest }: Run,
  { env, backend, threads }: RerunOptions = {},
  instead?: (options: never, words: string[]) => void | Promise<void>,
): Promise<Map<string, Uint8Array>> {
  const command = await commandOf(manifest, env);
  command.hook("preAction", () => {
    const { seed, seeds } = command.opts<{ seed: number; seeds?: number[] }>();
    if (String(seeds ?? seed) !== String(manifest.seed))
      throw new FailedCheck("the manifest's seed is not that of its options");
  });
  if (instead) command.action(() => instead(command.opts<never>(), command.args));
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
  const inputs = manifest.inputs.map(({ name }) => name);
  const { written } = openLedger({ folder, inputs, world: env });
  // An audit's finding sets the exit code, and here that is no failure.
  const { exitCode } = process;
  try {
    await command.parseAsync(words, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new InputError(`the manifest: ${error.message.replace(/^error: /, "")}`);
  } finally {
    closeLedger();
    process.exitCode = exitCode;
  }
  return new Map([...written].map(([path, bytes]) => [nameIn(devNull, path), bytes!]));
}
