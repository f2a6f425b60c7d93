/** Forging a run folder, so that only a check of its content can tell. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../app/runs/digest.ts";
import { manifestAsText, readManifest } from "../../app/runs/manifest.ts";
import { file, folder } from "./cli.ts";

export const resultIn = (out) => JSON.parse(readFileSync(join(folder, out, "result.json"), "utf8"));

/** Changes a folder's result and manifest, and works out the digests anew. */
export function forge(out, change, more = {}) {
  const [result, manifest] = [resultIn(out), readManifest(join(folder, out))];
  change(result);
  const text = `${JSON.stringify(result)}\n`;
  file(`${out}/result.json`, text);
  manifest.results.find(({ name }) => name === "result.json").sha256 = digestOf(text);
  file(`${out}/manifest.json`, manifestAsText({ ...manifest, ...more }));
  return out;
}
