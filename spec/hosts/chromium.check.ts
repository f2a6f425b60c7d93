import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as whyrl from "whyrl";
import { withPage, withServer } from "../support/browser.ts";
import { bundle } from "../support/bundle.ts";
import { assert, note, test } from "../support/harness.ts";
import { folder } from "./engines.ts";
import { pinned } from "./pinned.ts";
import { workflows } from "./programs/scenario.js";

const shipped = (name) => readFileSync(fileURLToPath(import.meta.resolve(`whyrl/${name}`)));
const html = (...scripts) =>
  `<!doctype html><body>${scripts.map((name) => `<script src="${name}"></script>`).join("")}`;

// The page's own script makes the attempts, since code that Playwright sends in is exempt from a policy.
const report = `import { scenario, workflows } from "./spec/hosts/programs/scenario.js";
  const attempt = (act) => {
    try {
      return act(), "allowed";
    } catch (error) {
      return /Content Security Policy/i.test(error.message) ? "forbidden" : String(error);
    }
  };
  self.report = () => ({
    scope: self.constructor.name,
    eval: attempt(() => (0, eval)("1")),
    compile: attempt(() => new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0))),
    result: [scenario(whyrl), workflows(whyrl)],
  });`;

const FILES = {
  "whyrl.min.js": shipped("whyrl.min.js"),
  "report.js": bundle(report, { format: "iife" }),
  "page.html": html("whyrl.min.js", "report.js", "page.js"),
  "page.js": `self.outcome = report();`,
  "worker.html": html("start.js"),
  "start.js": `const worker = new Worker("worker.js");
    self.outcome = new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => reject(new Error(message));
    });`,
  "worker.js": `importScripts("whyrl.min.js", "report.js"); postMessage(report());`,
};

const STRICT = { "Content-Security-Policy": "default-src 'none'; script-src 'self'" };
const here = workflows(whyrl);
const FREE = { eval: "allowed", compile: "allowed", result: [pinned("simd"), here] };
const BOUND = { eval: "forbidden", compile: "forbidden", result: [pinned("plain"), here] };

const outcomeOf = (page) => page.evaluate("self.outcome");
const served = (name, headers) =>
  withServer(FILES, headers, (origin) => withPage(`${origin}/${name}`, outcomeOf));

test("a script tag in a page from disk gives the pinned digests with SIMD", async () => {
  for (const [name, content] of Object.entries(FILES)) writeFileSync(join(folder, name), content);
  await withPage(pathToFileURL(join(folder, "page.html")).href, async (page) => {
    note(`Chromium ${page.context().browser().version()}`);
    assert.deepEqual(await outcomeOf(page), { scope: "Window", ...FREE });
  });
});

test("so does a worker", async () => {
  const scope = "DedicatedWorkerGlobalScope";
  assert.deepEqual(await served("worker.html", {}), { scope, ...FREE });
});

test("a page whose policy forbids eval and WebAssembly gives them with plain loops", async () => {
  assert.deepEqual(await served("page.html", STRICT), { scope: "Window", ...BOUND });
});

test("so does a worker under that policy", async () => {
  const scope = "DedicatedWorkerGlobalScope";
  assert.deepEqual(await served("worker.html", STRICT), { scope, ...BOUND });
});
