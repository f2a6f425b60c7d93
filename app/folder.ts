/** A command's folder: claimed before the work, and closed with its inputs and its manifest. */
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { Command } from "commander";
import { blame, InputError } from "../lib/errors.ts";
import { isShipped, withFiles, writeWhole } from "./files.ts";
import { closeLedger, type Ledger, ledger, openLedger } from "./ledger.ts";
import { digestIn, MANIFEST, manifestAsText, readManifest } from "./manifest.ts";

/** This whyrl's version. */
export const { version } = createRequire(import.meta.url)("whyrl/package.json") as {
  version: string;
};

/** Options that change no result. A manifest has none of them. */
export const LOCAL_OPTIONS = ["out", "force", "resume", "json", "backend", "threads"];

/** The command that runs now, and its options as they were typed. */
let typed: { command?: Command; options: { name: string; flags: string; value?: string }[] };

/** The folder that this process holds, and the outermost one that it made on the way. */
let held: { folder: string; made?: string } | undefined;

const lockOf = (pid: number | string) => `.running-${pid}`;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/**
 * Takes a folder for this process, and gives the names in it. Each claimant leaves its mark before
 * it looks for others, so two can never both go on.
 */
export function hold(folder: string, made?: string): string[] {
  return withFiles(() => {
    held = { folder, made: mkdirSync(resolve(folder), { recursive: true }) ?? made };
    writeFileSync(join(folder, lockOf(process.pid)), "");
    const names = readdirSync(folder);
    const pids = names.flatMap((name) => /^\.running-([1-9]\d*)$/.exec(name)?.[1] ?? []);
    for (const pid of pids.filter((pid) => Number(pid) !== process.pid)) {
      if (isAlive(Number(pid)))
        throw new InputError(`process ${pid} is writing there; if not, delete ${lockOf(pid)}`);
      rmSync(join(folder, lockOf(pid)), { force: true });
    }
    return names.filter((name) => !pids.map(lockOf).includes(name));
  });
}

/** Removes a folder and those around it, up to `last`, while they are empty. */
function prune(folder: string, last: string): void {
  for (let at = resolve(folder); at.startsWith(resolve(last)); at = dirname(at)) {
    if (!existsSync(at) || readdirSync(at).length > 0) return;
    rmdirSync(at);
  }
}

/** Runs the command line with a ledger. A command that wrote nothing leaves no folder. */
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
    if (held) rmSync(join(held.folder, lockOf(process.pid)), { force: true });
    if (held?.made) prune(held.folder, held.made);
    held = undefined;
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

/** Removes the run that a folder's manifest lists. Any other file is the user's, and stays. */
export function removeEarlierRun(folder: string, spared: readonly string[] = []): void {
  if (ledger?.confines) return;
  const manifest = ifSound(() => readManifest(folder));
  if (!manifest) return;
  const stale = [...manifest.results, ...manifest.inputs].filter(
    ({ name, sha256 }) =>
      !spared.includes(name) && ifSound(() => digestIn(folder, name)) === sha256,
  );
  for (const name of [...stale.map(({ name }) => name), MANIFEST]) {
    blame(name, () => withFiles(() => rmSync(join(folder, name), { force: true })));
    if (name.includes("/")) prune(join(folder, dirname(name)), join(folder, name.split("/")[0]));
  }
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
  const { seed, seeds, force } = command.opts<{ seed: number; seeds?: number[]; force?: true }>();
  const { toCopy, copies } = copiesOf(noted);
  const words = command.args.map(toCopy);
  const options = typed.options
    .filter(({ name }) => !LOCAL_OPTIONS.includes(name))
    .map(({ name, flags, value }) => {
      if (value === undefined) return `--${name}`;
      return `--${name}=${/<file|<table|<world|--weights/.test(flags) ? toCopy(value) : value}`;
    });
  const world = noted.world && toCopy(noted.world);
  const results = [...noted.written.keys()].map((path) => portable(folder, path)).sort();
  const inputs = copies().map(({ name }) => name);
  if (force) removeEarlierRun(folder, [...results, ...inputs]);
  for (const { name, bytes } of copies()) writeWhole(join(folder, name), bytes);
  const listed = (name: string, within = folder) => ({
    name,
    sha256: blame(name, () => digestIn(within, name)),
  });
  const parent = command.parent?.parent ? `${command.parent.name()} ` : "";
  const manifest = manifestAsText({
    whyrl: version,
    command: parent + command.name(),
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
