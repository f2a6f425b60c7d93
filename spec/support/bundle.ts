/** Bundles, made from the built package as a user's would be. */
import { buildSync } from "esbuild";

/** One minified file of `source` and all that it imports. Paths start at the repository's root. */
export const bundle = (source, options = {}) =>
  buildSync({
    stdin: { contents: source, resolveDir: process.cwd() },
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    ...options,
  }).outputFiles[0].text;
