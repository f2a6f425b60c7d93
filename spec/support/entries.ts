/** The package's entries that are modules: the name that a user imports, and its source file. */
import { readFileSync } from "node:fs";
import { posix } from "node:path";

export const entries = Object.entries(JSON.parse(readFileSync("package.json", "utf8")).exports)
  .filter(([key]) => !posix.extname(key))
  .map(([key, built]) => ({
    name: posix.join("whyrl", key),
    source: built.replace(/^\.\/dist\/(.*)\.js$/, "$1.ts"),
  }));
