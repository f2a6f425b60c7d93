/** The playground as one file: the build's two bundles and the models, under a policy that lets nothing load. */
import { readFileSync } from "node:fs";
import { pageFile } from "../page/file.ts";
import { SLIDER_SCRIPT } from "../page/frames.ts";
import { Html, html } from "../page/html.ts";
import { PLAYBACK } from "../page/report/playback-style.ts";
import { STYLE } from "../page/style.ts";
import { type Cargo, MODEL_NAMES } from "./messages.ts";
import { PLAYGROUND_STYLE } from "./style.ts";

const read = (name: string, encoding: BufferEncoding) =>
  readFileSync(new URL(import.meta.resolve(name)), encoding);

/** The text of `playground.html`, whose views start from this seed. */
export function playgroundPage(seed: number): string {
  const models = MODEL_NAMES.map((name) => [name, read(`#models/${name}.safetensors`, "base64")]);
  const cargo: Cargo = {
    worker: read("#playground/worker.js", "utf8"),
    models: Object.fromEntries(models) as Cargo["models"],
  };
  const json = JSON.stringify(cargo).replaceAll("<", "\\u003c");
  return pageFile({
    title: "whyrl playground",
    style: STYLE + PLAYBACK.style + PLAYGROUND_STYLE,
    script: `${SLIDER_SCRIPT}${PLAYBACK.script}\n${read("#playground/page.js", "utf8")}`,
    // The kernels are WebAssembly. No text can be run as JavaScript.
    policy: (script) =>
      `default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; img-src data:; worker-src blob:; script-src ${script} 'wasm-unsafe-eval'`,
    body: (script) =>
      html`<body data-seed="${seed}">
        <noscript>The playground needs JavaScript.</noscript>
        ${new Html(`<script type="application/json" data-part="cargo">${json}</script>`)} ${script}
      </body>`,
  });
}
