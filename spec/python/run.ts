/** `npm run test:python`: the checks that need the real Gymnasium, PyTorch and the rest. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checksIn, runFiles } from "../support/runner.ts";

// Packing may build dist again, so it must not run beside the checks.
const packed = mkdtempSync(join(tmpdir(), "whyrl-"));
process.on("exit", () => rmSync(packed, { recursive: true }));
execFileSync("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", packed]);

Object.assign(process.env, { OMP_NUM_THREADS: "1", PYTHONDONTWRITEBYTECODE: "1" });
await runFiles(checksIn(new URL(".", import.meta.url), process.argv.slice(2)), {
  seconds: 900,
  args: [join(packed, readdirSync(packed)[0])],
});
