/** `npm run test:system` and `test:hosts`: the checks of one folder, or those whose names hold an argument. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runFiles } from "./support/runner.ts";

const [suite, ...filters] = process.argv.slice(2);
const folder = fileURLToPath(new URL(suite, import.meta.url));
const files = readdirSync(folder)
  .filter((name) => name.endsWith(".check.ts"))
  .filter((name) => filters.length === 0 || filters.some((filter) => name.includes(filter)));
await runFiles(
  files.map((name) => join(folder, name)),
  { seconds: 600 },
);
