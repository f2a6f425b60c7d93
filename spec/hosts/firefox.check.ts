/** The main paths of each kind of page, in real Firefox, from file://. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { CORRIDOR, linesOf } from "../support/answers.ts";
import { folder, json, whyrl } from "../support/cli.ts";
import { launchFirefox } from "../support/firefox.ts";
import { assert, test } from "../support/harness.ts";

const explained = json("explain --seed 0 --out explain");
whyrl("audit --budget 5000 --out asked --env", CORRIDOR);
json("playground --out playground");

const browser = await launchFirefox(folder);
const page = await browser.newPage();
page.setDefaultTimeout(90_000);
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on("console", (line) => line.type() === "error" && faults.push(line.text()));

const open = (name) => page.goto(pathToFileURL(join(folder, name)).href);
const textsOf = (selector) => page.$$eval(selector, (all) => all.map((one) => one.textContent));

test("a report's slider shows each step of both sides", async () => {
  const [{ episode, start, steps, original, counterfactual }] = explained.explanations;
  const within = (selector) => `#episode-${episode} ${selector}`;
  await open("explain/report.html");
  await page.focus(within(".slider input"));
  await page.keyboard.press("Home");
  for (let t = 0; t <= steps; t++) {
    assert.deepEqual(await textsOf(within(".slider output")), [`${start + t}`]);
    assert.deepEqual(
      await textsOf(within('tr[data-when="now"] td:not(.words)')),
      [original, counterfactual].map(({ rewards }) => rewards[t].toFixed(2)),
    );
    const shown = (all) => all.filter((one) => one.getBoundingClientRect().width > 0).length;
    assert.equal(await page.$$eval(within(".agent"), shown), 2);
    await page.keyboard.press("ArrowRight");
  }
});

test("an answer to a pair survives a reload, and is saved", async () => {
  await open("asked/report.html");
  await page.click('fieldset [value="second"]');
  await page.reload();
  assert.deepEqual(await textsOf(".saving [role=status]"), ["1 of 20 answered"]);
  await page.click(".saving button");
  const path = join(folder, "comparisons.jsonl");
  // Firefox makes the file before it fills it.
  const saved = () => (existsSync(path) ? readFileSync(path, "utf8") : "");
  for (let tries = 0; tries < 300 && !saved().endsWith("\n"); tries++) await sleep(100);
  const [pair] = linesOf(readFileSync(join(folder, "asked/pairs.jsonl"), "utf8"));
  assert.deepEqual(linesOf(saved()), [{ ...pair, choice: "second" }]);
});

test("each view of the playground opens, and Explain gives the command line's digest", async () => {
  await open("playground/playground.html");
  const views = await page.$$eval("nav a", (links) => links.map(({ hash }) => /\w+/.exec(hash)[0]));
  let computed = 0;
  for (const name of views) {
    const view = `[data-view="${name}"]`;
    await page.click(`nav a[href^="#${name}"]`);
    await page.waitForSelector(view, { visible: true });
    if (await page.$(`${view} [data-part="result"]`)) {
      await page.waitForSelector(`${view} [data-part="result"][aria-busy="false"] svg`);
      computed++;
    }
    assert.doesNotMatch((await textsOf(view))[0], /undefined|NaN|\[object/, name);
  }
  assert.ok(computed >= 3, "too few views computed a result");
  assert.equal((await textsOf(".complaint")).join(""), "");
  assert.deepEqual(await textsOf('[data-view="explain"] [data-part="digest"]'), [explained.digest]);
});

test("no page had an error", async () => {
  await browser.close();
  assert.deepEqual(faults, []);
});
