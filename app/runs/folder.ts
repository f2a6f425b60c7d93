/** Completes a command's folder: its inputs' copies, its permissions and its manifest. */
import { chmodSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { blame } from "../../lib/errors.ts";
import { commitDraft, DRAFT, nameIn } from "./draft.ts";
import { isFree, namesIn } from "./earlier-run.ts";
import { isShipped, modeOf, withFiles } from "../load/files.ts";
import { LOCK } from "./lock.ts";
import type { Provenance, Run } from "../run.ts";
import { digestIn, MANIFEST, manifestAsText } from "./manifest.ts";
import { version } from "../version.ts";
import { writeWhole } from "./write.ts";

/** Options that change no result. A manifest has none of them. */
export const LOCAL_OPTIONS = ["out", "force", "resume", "json", "backend", "threads"];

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

/** `toCopy` maps an input's path to its copy's, which names none of the user's folders. */
function copiesOf({ read }: Provenance) {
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
export function closeFolder(run: Run, folder: string): void {
  const [provenance, invocation] = [run.provenance!, run.invocation!];
  const { toCopy, copies } = copiesOf(provenance);
  const words = invocation.arguments.map(toCopy);
  const options = invocation.options
    .filter(({ name }) => !LOCAL_OPTIONS.includes(name))
    .map(({ name, value, isFile }) =>
      value === undefined ? `--${name}` : `--${name}=${isFile ? toCopy(value) : value}`,
    );
  const world = provenance.world && toCopy(provenance.world);
  const draft = join(folder, DRAFT);
  const results = [...provenance.written.keys()];
  const inputs = copies();
  for (const { name, bytes, mode } of inputs) writeWhole(join(draft, name), bytes, mode);
  // A trace, and a resumed run's earlier files, may have been written with other permissions.
  const { mode } = provenance;
  for (const path of results)
    blame(path, () => withFiles(() => chmodSync(path, statSync(path).mode & mode)));
  const listed = (path: string, name = nameIn(folder, path)) => ({
    name,
    sha256: blame(name, () => digestIn(dirname(path), basename(path))),
  });
  const manifest = {
    whyrl: version,
    command: invocation.command,
    arguments: words,
    options,
    seed: invocation.seed,
    world,
    ignoresMasks: run.ignoresMasks,
    shipped: [...provenance.read.keys()]
      .filter(isShipped)
      .map((path) => listed(path, basename(path))),
    inputs: inputs.map(({ name }) => listed(join(draft, name))),
    results: results.map((path) => listed(path)).sort((a, b) => (a.name < b.name ? -1 : 1)),
  };
  writeWhole(join(draft, MANIFEST), manifestAsText(manifest), mode);
  const read = [...provenance.read.values()].flatMap((files) => [...files.keys()]);
  const kept = read.map((path) => resolve(path));
  blame(folder, () => withFiles(() => commitDraft(folder, kept)));
  const names = [...manifest.inputs, ...manifest.results].map(({ name }) => name);
  writeAttributes(folder, [MANIFEST, ...names]);
}
