/** The build's second step, after tsc: the kernels as a file, the Python package and the core as one script each, and the playground's two. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";

const { simdBytes } = await import("./dist/lib/kernels/simd.js");
writeFileSync("dist/whyrl.wasm", simdBytes());

// Users copy whyrl.py to where they train, so the package's modules are joined, in import order.
const python = [
  "__init__",
  "common",
  "spaces",
  "frames",
  "world",
  "observations",
  "models",
  "graph",
  "export",
  "record",
  "info",
  "expressions",
  "moves",
  "snapshots",
  "forks",
  "branching",
  "render",
  "serve",
  "__main__",
]
  .map((name) => readFileSync(`app/python/whyrl/${name}.py`, "utf8"))
  .map((text, i) => (i > 0 ? text.replace("from __future__ import annotations", "") : text))
  .map((text) => text.replace(/^from \.\w+ import (\([^)]*\)|.*)/gm, ""));
mkdirSync("dist/python", { recursive: true });
writeFileSync("dist/python/whyrl.py", python.join("\n\n"));

/** The licence in a package's folder, under the package's name. */
function licenceIn(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const { name } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `${name}\n${readFileSync(join(folder, file), "utf8").replaceAll("\r", "")}`;
}

/** A script is copied about alone, so it carries the licences of what it holds. */
async function bundle(entry, outfile, options) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    minify: true,
    target: "es2022",
    metafile: true,
    write: false,
    ...options,
  });
  const folders = Object.entries(metafile.outputs[outfile].inputs)
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const licences = [".", ...new Set(folders)].map(licenceIn);
  mkdirSync(dirname(outfile), { recursive: true });
  writeFileSync(outfile, `${outputFiles[0].text}/*!\n${licences.join("\n")}*/\n`);
}

await Promise.all([
  bundle("dist/index.js", "dist/whyrl.min.js", { globalName: "whyrl" }),
  bundle("dist/app/playground/worker.js", "dist/playground/worker.js"),
  bundle("dist/app/playground/page.js", "dist/playground/page.js", {
    alias: { linkedom: "./dist/app/playground/linkedom.js" },
  }),
]);
