/** The playground in Chromium, from file://. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import assert from "node:assert/strict";
import { withPage } from "./browser.ts";

/**
 * Writes the playground, opens a view, and gives `use` the page and the view's section. It fails if
 * the page asks for anything, or logs an error. `options` are those of Playwright's `newPage`.
 */
export async function withPlayground(view, use, options = {}) {
  const out = mkdtempSync(join(tmpdir(), "whyrl-playground-"));
  try {
    execFileSync(process.execPath, ["dist/app/main.js", "playground", "--out", out]);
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
        return await use(page, page.locator(`[data-view="${view}"]`));
      } finally {
        assert.deepEqual(faults, []);
      }
    };
    return await withPage("about:blank", watched, options);
  } finally {
    rmSync(out, { recursive: true });
  }
}

/** Follows a view's link, and gives its section. */
export async function openView(page, view) {
  await page.locator(`nav a[href="#${view}"]`).press("Enter");
  const section = page.locator(`[data-view="${view}"]`);
  await section.waitFor();
  return section;
}

/** Fails if the page scrolls sideways at a phone's width. */
export async function assertFitsPhone(page) {
  const before = page.viewportSize();
  await page.setViewportSize({ width: 360, height: 740 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await page.setViewportSize(before);
}
