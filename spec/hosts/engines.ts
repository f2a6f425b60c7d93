/** Running a file on an engine's command line. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bundle } from "../support/bundle.ts";
import { assert } from "../support/harness.ts";
import { programPath } from "../support/programs.ts";

export const folder = mkdtempSync(join(tmpdir(), "whyrl-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** Deno and Bun keep their caches in our folder, and call no one. */
const env = {
  ...process.env,
  DENO_DIR: folder,
  DENO_NO_UPDATE_CHECK: "1",
  BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0",
  DO_NOT_TRACK: "1",
};

/** What a program prints. It must succeed. */
export function output(path, args) {
  const { status, stdout, stderr, error } = spawnSync(path, args, { env, encoding: "utf8" });
  assert.equal(status, 0, `${path}: ${error ?? stderr}`);
  return stdout;
}

/** The JSON that `source` prints in QuickJS. There, `load(path)` gives a file's bytes. */
export function inQuickJs(source, flags = []) {
  const loader = `import * as std from "std";
    function load(path) {
      const file = std.open(path, "rb");
      file.seek(0, std.SEEK_END);
      const bytes = new Uint8Array(file.tell());
      file.seek(0, std.SEEK_SET);
      file.read(bytes.buffer, 0, bytes.length);
      file.close();
      return bytes;
    }`;
  const path = join(folder, "program.mjs");
  writeFileSync(path, bundle(`${loader}\n${source}`, { external: ["std"] }));
  return JSON.parse(output(programPath("qjs", "WHYRL_QJS"), [...flags, path]));
}
