/** Makes the README's picture from the reports of two real runs: `npx tsx spec/record/picture.ts`. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { STYLE } from "../../app/page/style.ts";
import { withPage } from "../support/browser.ts";
import { folder, json } from "../support/cli.ts";

function partsOf(command, ...selectors) {
  json(`${command} --out ${command}`);
  const { document } = parseHTML(readFileSync(join(folder, command, "report.html"), "utf8"));
  return selectors.map((selector) => document.querySelector(selector).outerHTML).join("");
}

const stage = "section:nth-of-type(2) >";
const body = `<style>${STYLE} body { max-width: none; padding: 0 1em 1em; font-size: 15px; display: grid; grid-template-columns: 3fr 2fr; gap: 2.5em } figure { width: auto !important }
  .abreast { display: grid; grid-template-columns: 1fr 1fr } .abreast > :nth-child(n + 3) { display: none }</style>
  <div><h3>A reward, explained</h3>${partsOf("explain", "section > p", ".pair")}</div>
  <div><h3>A policy, as rules</h3>${partsOf("rules", `${stage} h3`, `${stage} p`, `${stage} .abreast`)}</div>`;
await withPage(
  "about:blank",
  async (page) => {
    await page.setContent(`<!doctype html>${body}`);
    await page.locator("body").screenshot({ path: "docs/picture.png" });
  },
  { viewport: { width: 1000, height: 400 }, deviceScaleFactor: 1.5 },
);
