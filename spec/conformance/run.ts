/** `npm run conformance -- DIR`: checks whyrl against the reference values in DIR. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { checksIn, runFiles } from "../support/runner.ts";

const [reference] = process.argv.slice(2);
if (!reference || !existsSync(reference)) {
  console.error("usage: npm run conformance -- DIR, the folder of reference values");
  process.exit(2);
}
await runFiles(checksIn(new URL(".", import.meta.url)), {
  seconds: 900,
  args: [resolve(reference)],
});
