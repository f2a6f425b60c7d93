/** Runs the modules that stdin lists, all in this one process, and answers with what each printed or threw. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { format } from "node:util";

// Only a file inside the checkout can import "whyrl" by that name.
mkdirSync("runs", { recursive: true });
const folder = mkdtempSync(join("runs", "examples-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

const results = [];
for (const [i, source] of (await json(process.stdin)).entries()) {
  const [path, result] = [join(folder, `${i}.js`), { printed: "" }];
  console.log = (...values) => (result.printed += `${format(...values)}\n`);
  writeFileSync(path, source);
  await import(pathToFileURL(path).href).catch((error) => (result.error = String(error)));
  results.push(result);
}
process.stdout.write(JSON.stringify(results));
