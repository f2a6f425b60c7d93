/** Compares a rerun's files with a folder's, apart from the times in them. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { FailedCheck } from "../../../lib/errors.ts";
import { check, parseJson } from "../../../lib/schema.ts";
import { readCheckpoint } from "../../../nn/checkpoint.ts";
import { readUnrecorded } from "../../load/files.ts";
import { digestOf } from "../digest.ts";
import { CHECKPOINT } from "../checksummed.ts";
import { type Checks, demandSame, failing } from "./difference.ts";
import type { RunFolder } from "./rerun.ts";
import { version } from "../../version.ts";

const textOf = (bytes: Uint8Array) => Buffer.from(bytes).toString();
const objectOf = (value: unknown) => check(v.looseObject({}), value);

/** Sets times to 0. It adds no key, so that a forged key still counts as a difference. */
const untimed = (json: Record<string, unknown>) => ({
  ...json,
  ...(typeof json.seconds === "number" && { seconds: 0 }),
  ...("unrepeatable" in json && { unrepeatable: 0 }),
});

/** A file's content without its times, for the files whose first difference can be named. */
function contentOf(name: string, bytes: Uint8Array): unknown {
  if (name.endsWith("result.json")) return untimed(objectOf(parseJson(textOf(bytes))));
  if (name.endsWith("curve.jsonl")) {
    const lines = textOf(bytes).split("\n").filter(Boolean);
    return { rounds: lines.map((line) => parseJson(line)) };
  }
  if (!name.startsWith("jobs/")) return undefined;
  const { output, recipe } = objectOf(readCheckpoint(bytes));
  const isTimed = v.is(v.object({ seconds: v.number() }), output);
  return { recipe, output: isTimed ? untimed(output) : output };
}

/** Whether two pages differ only in a simulator's frames, which depend on a machine's graphics. */
function differInFrames(...pages: [Uint8Array, Uint8Array]): boolean {
  const [a, b] = pages.map((page) => textOf(page).replace(/<img\sclass="moment"[^<>]*>/g, ""));
  return a === b;
}

/** The order in which the work makes its results, so that a cause is named before its effects. */
const ORDER = [
  /^jobs\//,
  /curve\.jsonl$/,
  /^episodes\.jsonl$/,
  /^bounds/,
  /\/result\.json$/,
  /^result\.json$/,
  /./,
];
const rankOf = (name: string) => ORDER.findIndex((kind) => kind.test(name));

/** Throws `FailedCheck` at the first step that differs. */
export function compare({ folder, manifest }: RunFolder, made: Map<string, Uint8Array>): Checks {
  const { unrepeatable = {} } = objectOf(parseJson(textOf(made.get("result.json")!)));
  const tables = Object.keys(objectOf(unrepeatable));
  const isLong = /^(train|experiment)/.test(manifest.command);
  // Another release may draw the same results otherwise.
  const isRedrawn = (name: string) => manifest.whyrl !== version && /\.(html|svg)$/.test(name);
  const isRepeatable = (name: string) =>
    !name.endsWith(CHECKPOINT) && !isRedrawn(name) && !tables.includes(name.replace(/\.\w+$/, ""));
  const digests = new Map(manifest.results.map(({ name, sha256 }) => [name, sha256]));
  if (!digests.has("result.json")) throw new FailedCheck("result.json: the manifest omits it");

  const reframed: string[] = [];
  for (const [name, bytes] of [...made].sort(([a], [b]) => rankOf(a) - rankOf(b))) {
    failing(name, () => {
      // A later whyrl may write a file that this folder never had.
      if (!digests.has(name)) {
        if (existsSync(join(folder, name))) throw new FailedCheck("the manifest omits it");
      } else if (isRepeatable(name) && digests.get(name) !== digestOf(bytes)) {
        if (name.endsWith(".html") && differInFrames(readUnrecorded(join(folder, name)), bytes))
          return void reframed.push(name);
        const fresh = contentOf(name, bytes);
        if (fresh !== undefined)
          demandSame(contentOf(name, readUnrecorded(join(folder, name))), fresh);
        // Only times may differ. Otherwise a duplicate key could show a reader what the parser drops.
        if (fresh === undefined || !isLong) throw new FailedCheck("it comes out with other bytes");
      }
    });
  }
  const names = [...digests.keys()];
  const extra = names.find((name) => !made.has(name));
  if (extra !== undefined) throw new FailedCheck(`${extra}: the work makes no such file`);
  const [same, others] = [names.filter(isRepeatable), names.filter((name) => !isRepeatable(name))];
  const absent = [...made.keys()].filter((name) => !digests.has(name));
  return {
    checked: [
      `${manifest.command}, run again, gives the same results (${same.length} of ${names.length} files)`,
    ],
    notChecked: [
      ...(isLong ? ["how long the work took"] : []),
      ...(others.length > 0 ? [`beyond their digests: ${others.join(", ")}`] : []),
      ...reframed.map(
        (name) => `the simulator's frames in ${name}, which are drawn otherwise here`,
      ),
      ...(absent.length > 0 ? [`made again, but not in the folder: ${absent.join(", ")}`] : []),
    ],
  };
}
