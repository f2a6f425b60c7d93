/** The build's second step, after tsc: the kernels as a file, and the core as one script. */
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { simdBytes } = await import("./dist/lib/kernels/simd.js");
writeFileSync("dist/whyrl.wasm", simdBytes());

// The script is copied about alone, so it carries the licences of what it holds.
const licences = [
  `whyrl\n${readFileSync("LICENSE", "utf8")}`,
  `valibot\n${readFileSync(new URL("../LICENSE.md", import.meta.resolve("valibot")), "utf8")}`,
];
await build({
  entryPoints: ["dist/index.js"],
  outfile: "dist/whyrl.min.js",
  globalName: "whyrl",
  bundle: true,
  minify: true,
  target: "es2022",
  footer: { js: `/*!\n${licences.join("\n")}*/` },
});

await build({
  entryPoints: ["dist/app/playground/page.js", "dist/app/playground/worker.js"],
  outdir: "dist/playground",
  alias: { linkedom: "./dist/app/playground/linkedom.js" },
  bundle: true,
  minify: true,
  target: "es2022",
});
