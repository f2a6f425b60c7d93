/** The playground in Chromium, from file://. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import assert from "node:assert/strict";
import { withPage } from "./browser.ts";

/**
 * Writes the playground, opens a view, and gives `use` the page and the view's section. It fails if
 * the page asks for anything, or logs an error. `view` may end in `?seed=N`. `seed` is the command's,
 * and the other options are those of Playwright's `newPage`.
 */
export async function withPlayground(view, use, { seed = 0, ...options } = {}) {
  const out = mkdtempSync(join(tmpdir(), "whyrl-playground-"));
  try {
    execFileSync(process.execPath, [
      "dist/app/main.js",
      "playground",
      "--out",
      out,
      `--seed=${seed}`,
    ]);
    const url = pathToFileURL(join(out, "playground.html")).href;
    const watched = async (page) => {
      const faults = [];
      page.on("request", (request) => {
        if (request.url() !== url && !request.url().startsWith("blob:")) faults.push(request.url());
      });
      page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
      page.setDefaultTimeout(60_000);
      await page.goto(`${url}#${view}`);
      try {
        return await use(page, page.locator("[data-view]").first());
      } finally {
        assert.deepEqual(faults, []);
      }
    };
    return await withPage("about:blank", watched, options);
  } finally {
    rmSync(out, { recursive: true });
  }
}

/** Follows a view's link, and gives its section. That must open with its introduction. */
export async function openView(page, view) {
  await page.locator(`nav a[href^="#${view}"]`).press("Enter");
  const section = page.locator(`[data-view="${view}"]`);
  await section.waitFor();
  const parts = await section.locator("h1 + .lesson dt").allTextContents();
  assert.deepEqual(parts, ["The world", "How it works", "What to look for"]);
  return section;
}

export const part = (view, name) => view.locator(`[data-part="${name}"]`);
export const control = (view, name) => view.locator(`[name="${name}"]`);
export const see = (view, text) => view.getByText(text).first().waitFor();
export const settled = (view) => view.locator('[data-part="result"][aria-busy="false"]').waitFor();

/** Does something that must ask first, gives this answer, and returns the question. */
export async function answering(page, isYes, act) {
  const asked = page.waitForEvent("dialog").then(async (dialog) => {
    await (isYes ? dialog.accept() : dialog.dismiss());
    return dialog.message();
  });
  await act();
  return asked;
}

/**
 * Does as a command's box says: saves its files into a checkout, and there gives its text to a shell.
 * `own` is the path of a file that the user has already. It returns what the command prints.
 */
export async function runShown(scope, own) {
  const box = scope.locator(".command");
  const home = mkdtempSync(join(tmpdir(), "whyrl-checkout-"));
  const cwd = join(home, "whyrl");
  try {
    mkdirSync(cwd);
    // Or npx would build again, as it does on its first use in a checkout.
    const manifest = { ...JSON.parse(readFileSync("package.json", "utf8")), scripts: {} };
    writeFileSync(join(cwd, "package.json"), JSON.stringify(manifest));
    for (const path of ["node_modules", "dist", "app", ...(own ? [own] : [])])
      symlinkSync(resolve(path), join(cwd, basename(path)));
    for (const button of await box.getByRole("button").all()) {
      const [file] = await Promise.all([
        box.page().waitForEvent("download"),
        button.press("Enter"),
      ]);
      await file.saveAs(join(cwd, file.suggestedFilename()));
    }
    const env = { ...process.env, npm_config_offline: "true", npm_config_cache: join(home, "npm") };
    const command = await part(box, "command").innerText();
    const { status, stdout, stderr } = spawnSync(command, {
      shell: true,
      cwd,
      env,
      encoding: "utf8",
    });
    assert.ok(status <= 1 && stdout !== "", `${command}: ${stderr}`);
    return stdout;
  } finally {
    rmSync(home, { recursive: true });
  }
}

/** Fails if the page scrolls sideways at a phone's width. */
export async function assertFitsPhone(page) {
  const before = page.viewportSize();
  await page.setViewportSize({ width: 360, height: 740 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await page.setViewportSize(before);
}
