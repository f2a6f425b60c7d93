/** The playground as one file: the build's two bundles and the models, under a policy that lets nothing load. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { SLIDER_SCRIPT } from "../page/frames.ts";
import { Html, html } from "../page/html.ts";
import { STYLE } from "../page/style.ts";
import { type Cargo, MODEL_NAMES } from "./messages.ts";
import { PLAYGROUND_STYLE } from "./style.ts";

const read = (name: string, encoding: BufferEncoding) =>
  readFileSync(new URL(import.meta.resolve(name)), encoding);

/** The text of `playground.html`. */
export function playgroundPage(): string {
  const models = MODEL_NAMES.map((name) => [name, read(`#models/${name}.safetensors`, "base64")]);
  const cargo: Cargo = {
    worker: read("#playground/worker.js", "utf8"),
    models: Object.fromEntries(models) as Cargo["models"],
  };
  const json = JSON.stringify(cargo).replaceAll("<", "\\u003c");
  const script = `${SLIDER_SCRIPT}\n${read("#playground/page.js", "utf8")}`;
  const hash = createHash("sha256").update(script).digest("base64");
  // The kernels are WebAssembly. No text can be run as JavaScript.
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; img-src data:; worker-src blob:; script-src 'sha256-${hash}' 'wasm-unsafe-eval'`;
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>whyrl playground</title>
        ${new Html(`<style>${STYLE}${PLAYGROUND_STYLE}</style>`)}
      </head>
      <body>
        <noscript>The playground needs JavaScript.</noscript>
        ${new Html(`<script type="application/json" data-part="cargo">${json}</script>`)}
        ${new Html(`<script>${script}</script>`)}
      </body>
    </html>`;
  return `${page.source}\n`;
}
