/** `npm run test:python`: the checks that need the real Gymnasium, PyTorch and the rest. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runFiles } from "../support/runner.ts";

const folder = fileURLToPath(new URL(".", import.meta.url));
const filters = process.argv.slice(2);
const files = readdirSync(folder)
  .filter((name) => name.endsWith(".check.ts"))
  .filter((name) => filters.length === 0 || filters.some((filter) => name.includes(filter)));

// Packing may build dist again, so it must not run beside the checks.
const packed = mkdtempSync(join(tmpdir(), "whyrl-"));
process.on("exit", () => rmSync(packed, { recursive: true }));
execFileSync("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", packed]);

Object.assign(process.env, { OMP_NUM_THREADS: "1", PYTHONDONTWRITEBYTECODE: "1" });
await runFiles(
  files.map((name) => join(folder, name)),
  { seconds: 900, args: [join(packed, readdirSync(packed)[0])] },
);
