/** Headless Chromium, for pages from file:// or from a server of the test's own. */
import { once } from "node:events";
import { createServer } from "node:http";
import { extname } from "node:path";
import { chromium } from "playwright-core";
import { programPath } from "./programs.ts";

const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Playwright's browser, for tests that share one. */
export const launchChromium = () =>
  chromium.launch({
    executablePath: programPath("chromium", "WHYRL_CHROMIUM"),
    args: ["--disable-gpu", ...OFFLINE],
  });

/**
 * Opens `url` in a new browser, and gives `use` Playwright's page. An error that the page does not
 * catch fails the call at once. `options` are those of Playwright's `newPage`.
 */
export async function withPage(url, use, options = {}) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage(options);
    const crash = new Promise((_, fail) => page.on("pageerror", fail));
    return await Promise.race([crash, page.goto(url).then(() => use(page))]);
  } finally {
    await browser.close();
  }
}

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** Serves `files`, by name and with these headers, on loopback while `use(origin)` runs. */
export async function withServer(files, headers, use) {
  const server = createServer(({ url }, response) => {
    const name = url.slice(1);
    if (!Object.hasOwn(files, name)) return void response.writeHead(404).end();
    const type = TYPES[extname(name)] ?? "application/octet-stream";
    response.writeHead(200, { "Content-Type": type, ...headers }).end(files[name]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    return await use(`http://127.0.0.1:${server.address().port}`);
  } finally {
    server.close();
  }
}
