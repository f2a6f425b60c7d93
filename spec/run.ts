/** `npm test`: runs every spec file, or those whose paths hold one of the arguments. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runFiles } from "./support/runner.ts";

const folder = fileURLToPath(new URL(".", import.meta.url));
const filters = process.argv.slice(2);
const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".spec.ts"))
  .filter((name) => filters.length === 0 || filters.some((filter) => name.includes(filter)))
  .sort();
await runFiles(
  files.map((name) => join(folder, name)),
  { seconds: 300, shared: true },
);
