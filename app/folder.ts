/** A command's folder: its inputs' copies, its manifest, and the end of any earlier run in it. */
import { existsSync, readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { Command } from "commander";
import { blame, InputError } from "../lib/errors.ts";
import { isShipped, withFiles, writeWhole } from "./files.ts";
import { prune, release } from "./hold.ts";
import { closeLedger, type Ledger, ledger, openLedger } from "./ledger.ts";
import { digestIn, MANIFEST, manifestAsText, readManifest } from "./manifest.ts";

/** This whyrl's version, and what it says of itself. */
export const { version, description } = createRequire(import.meta.url)("whyrl/package.json") as {
  version: string;
  description: string;
};

/** Options that change no result. A manifest has none of them. */
export const LOCAL_OPTIONS = ["out", "force", "resume", "json", "backend", "threads"];

/** The command that runs now, and its options as they were typed. */
let typed: { command?: Command; options: { name: string; flags: string; value?: string }[] };

/** Runs the command line with a ledger, and notes its words. */
export async function runRecorded(program: Command): Promise<void> {
  typed = { options: [] };
  const listen = (command: Command) => {
    for (const option of command.options) {
      const [name, { flags }] = [option.name(), option];
      command.on(`option:${name}`, (value?: string) => typed.options.push({ name, flags, value }));
    }
    command.commands.forEach(listen);
  };
  listen(program.hook("preAction", (_, command) => void (typed.command = command)));
  openLedger();
  try {
    await program.parseAsync();
  } finally {
    closeLedger();
    release();
  }
}

/** What `read` gives, unless it meets bad input. */
function ifSound<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/**
 * Removes those files of a folder's manifest that are `isStale`. What this run has read or written
 * stays, and so does a file that the user has added or changed.
 */
export function removeEarlierRun(folder: string, isStale = (_name: string) => true): void {
  if (!ledger || ledger.confines) return;
  const manifest = ifSound(() => readManifest(folder));
  if (!manifest) return;
  const read = [...ledger.read.values()].flatMap((files) => [...files.keys()]);
  const used = new Set([...read, ...ledger.written.keys()].map((path) => resolve(path)));
  const stale = [...manifest.results, ...manifest.inputs].filter(
    ({ name, sha256 }) =>
      isStale(name) &&
      !used.has(resolve(folder, name)) &&
      ifSound(() => digestIn(folder, name)) === sha256,
  );
  for (const { name } of stale) {
    blame(name, () => withFiles(() => rmSync(join(folder, name), { force: true })));
    if (name.includes("/")) prune(join(folder, dirname(name)), join(folder, name.split("/")[0]));
  }
}

const nameOf = (command: Command): string =>
  command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();

/** Refuses to resume where that would replace the results of another command, or of other seeds. */
export function refuseOtherRun(folder: string): void {
  const manifest = ifSound(() => readManifest(folder));
  const { seeds = [] } = typed.command!.opts<{ seeds?: number[] }>();
  // Each seed looks for a checkpoint only in its own folder, but their summary is written beside them.
  if (seeds.length > 0) {
    const names = readdirSync(folder).filter((name) => !name.startsWith(".running-"));
    const hasBegun = names.some((name) => /^seed-\d+$/.test(name));
    if (!manifest && (hasBegun ? names.includes(MANIFEST) : names.length > 0))
      throw new InputError(
        `${folder}: it holds files that these seeds did not write; choose another, or add --force`,
      );
  }
  if (!manifest || !existsSync(join(folder, "result.json"))) return;
  const isSeeds = Array.isArray(manifest.seed);
  const keepsAll = isSeeds
    ? [manifest.seed].flat().every((seed) => seeds.includes(seed))
    : seeds.length === 0;
  if (manifest.command !== nameOf(typed.command!) || !keepsAll)
    throw new InputError(
      `${folder}: it holds another run's results; choose another, or add --force`,
    );
}

const portable = (folder: string, path: string) => relative(folder, path).replaceAll(sep, "/");

/** Where each input's copy goes, and a way to point a path at its copy. No folder's name is kept. */
function copiesOf({ read }: Ledger) {
  const places = new Map<string, string>();
  const toCopy = (value: string) => {
    const path = read.has(value) ? value : value.replace(/#[^#]*$/, "");
    if (!read.has(path)) return value;
    places.set(path, places.get(path) ?? `inputs/${places.size + 1}`);
    return `${places.get(path)}/${basename(path)}${value.slice(path.length)}`;
  };
  const copies = () =>
    [...places].flatMap(([owner, place]) =>
      [...read.get(owner)!].map(([path, bytes]) => ({
        name: `${place}/${portable(dirname(owner), path)}`,
        bytes,
      })),
    );
  return { toCopy, copies };
}

/** Copies the inputs into the folder, and writes its manifest last. */
export function closeFolder(folder: string): void {
  const [noted, command] = [ledger!, typed.command!];
  const { seed, seeds } = command.opts<{ seed: number; seeds?: number[] }>();
  const { toCopy, copies } = copiesOf(noted);
  const words = command.args.map(toCopy);
  const options = typed.options
    .filter(({ name }) => !LOCAL_OPTIONS.includes(name))
    .map(({ name, flags, value }, i, all) => {
      if (value === undefined) return `--${name}`;
      if (!/<file|<table|<world|--weights/.test(flags)) return `--${name}=${value}`;
      // A file that a later option overrides was never read, and so has no copy to point to.
      const isOverridden =
        toCopy(value) === value && all.findLastIndex((one) => one.name === name) > i;
      return `--${name}=${isOverridden ? basename(value) : toCopy(value)}`;
    });
  const world = noted.world && toCopy(noted.world);
  const results = [...noted.written.keys()].map((path) => portable(folder, path)).sort();
  const inputs = copies().map(({ name }) => name);
  for (const { name, bytes } of copies()) writeWhole(join(folder, name), bytes);
  removeEarlierRun(folder);
  const listed = (name: string, within = folder) => ({
    name,
    sha256: blame(name, () => digestIn(within, name)),
  });
  const manifest = manifestAsText({
    whyrl: version,
    command: nameOf(command),
    arguments: words,
    options,
    seed: seeds ?? seed,
    world,
    shipped: [...noted.read.keys()]
      .filter(isShipped)
      .map((path) => listed(basename(path), dirname(path))),
    inputs: inputs.map((name) => listed(name)),
    results: results.map((name) => listed(name)),
  });
  writeWhole(join(folder, MANIFEST), manifest);
}
