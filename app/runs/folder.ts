/** Completes a command's folder: its inputs' copies, its permissions and its manifest. */
import { chmodSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import { blame } from "../../lib/errors.ts";
import { commitDraft, DRAFT, nameIn } from "./draft.ts";
import { isFree, namesIn } from "./earlier-run.ts";
import { isShipped, withFiles, writeWhole } from "../load/files.ts";
import { LOCK, release } from "./lock.ts";
import { closeLedger, type Ledger, ledger, openLedger } from "./provenance.ts";
import { digestIn, MANIFEST, manifestAsText } from "./manifest.ts";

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

/** The command that runs now, such as `train ppo`. */
export function commandName(): string {
  const command = typed.command!;
  return command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
}

/** An input's permissions. A copy has our group, which gets no more than others if it is another. */
function modeOf(path: string): number {
  const { mode = 0o600, gid } = statSync(path, { throwIfNoEntry: false }) ?? {};
  return mode & (gid === process.getegid?.() ? 0o666 : 0o606 | ((mode & 0o006) << 3));
}

/** Tells git to leave the run's bytes alone. It is no result, and one that is there already stays. */
export const ATTRIBUTES = ".gitattributes";

function writeAttributes(folder: string, names: readonly string[]): void {
  if (!isFree(folder, ATTRIBUTES)) return;
  const patternOf = (name: string) => `/${name.replace(/\/.*/s, "/**")}`;
  const own = ["inputs", ...names];
  const isShared = namesIn(folder).some((name) => !LOCK.test(name) && !own.includes(name));
  const patterns = isShared ? [...new Set(names.map(patternOf))] : ["*"];
  writeWhole(join(folder, ATTRIBUTES), patterns.map((pattern) => `${pattern} -text\n`).join(""));
}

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
        name: `${place}/${nameIn(dirname(owner), path)}`,
        bytes,
        mode: modeOf(path),
      })),
    );
  return { toCopy, copies };
}

/** Adds the inputs and the manifest to the draft, and moves it into place. */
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
  const draft = join(folder, DRAFT);
  const results = [...noted.written.keys()];
  const inputs = copies();
  for (const { name, bytes, mode } of inputs) writeWhole(join(draft, name), bytes, mode);
  // Results quote their inputs, so only those who may read every input may read them.
  const mode = inputs.reduce((all, input) => all & (input.mode | 0o600), 0o666);
  for (const path of results)
    blame(path, () => withFiles(() => chmodSync(path, statSync(path).mode & mode)));
  const listed = (path: string, name = nameIn(folder, path)) => ({
    name,
    sha256: blame(name, () => digestIn(dirname(path), basename(path))),
  });
  const read = [...noted.read.values()].flatMap((files) => [...files.keys()]);
  const manifest = {
    whyrl: version,
    command: commandName(),
    arguments: words,
    options,
    seed: seeds ?? seed,
    world,
    shipped: [...noted.read.keys()].filter(isShipped).map((path) => listed(path, basename(path))),
    inputs: inputs.map(({ name }) => listed(join(draft, name))),
    results: results.map((path) => listed(path)).sort((a, b) => (a.name < b.name ? -1 : 1)),
  };
  writeWhole(join(draft, MANIFEST), manifestAsText(manifest), mode);
  blame(folder, () =>
    withFiles(() =>
      commitDraft(
        folder,
        read.map((path) => resolve(path)),
      ),
    ),
  );
  const names = [...manifest.inputs, ...manifest.results].map(({ name }) => name);
  writeAttributes(folder, [MANIFEST, ...names]);
}
