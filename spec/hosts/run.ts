/** `npm run test:hosts`: the checks that need other engines, a browser or gzip. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runFiles } from "../support/runner.ts";

const folder = fileURLToPath(new URL(".", import.meta.url));
const filters = process.argv.slice(2);
const files = readdirSync(folder)
  .filter((name) => name.endsWith(".check.ts"))
  .filter((name) => filters.length === 0 || filters.some((filter) => name.includes(filter)));
await runFiles(
  files.map((name) => join(folder, name)),
  { seconds: 600 },
);
