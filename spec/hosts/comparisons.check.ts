/** A person answers two rounds of pairs, in real Chromium, from file://. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { choiceIn, CORRIDOR, linesOf } from "../support/answers.ts";
import { withPage } from "../support/browser.ts";
import { folder, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const WORDS = { first: "A is better", second: "B is better", "cannot tell": "I cannot tell" };
const linesIn = (name) => linesOf(readFileSync(join(folder, name), "utf8"));
const run = (line) => whyrl(`${line} --budget 5000 --env`, CORRIDOR);
const open = (page, out) => page.goto(pathToFileURL(join(folder, out, "report.html")).href);

/** Answers the first pairs of a folder's page, and gives them as the file should have them. */
async function answer(page, out, count) {
  const pairs = linesIn(`${out}/pairs.jsonl`).slice(0, count);
  for (const [i, pair] of pairs.entries())
    await page.locator("fieldset").nth(i).getByLabel(WORDS[choiceIn(pair)]).check();
  return pairs.map((pair) => ({ ...pair, choice: choiceIn(pair) }));
}

async function save(page, name, suggested = "comparisons.jsonl") {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.click(".saving button"),
  ]);
  assert.equal(download.suggestedFilename(), suggested);
  await download.saveAs(join(folder, name));
  return linesIn(name);
}

test("answers survive a reload, are saved with no request, and the next page's file keeps them", () =>
  withPage(
    "about:blank",
    async (page) => {
      const noise = [];
      page.on("console", (message) => noise.push(message.text()));
      page.on("request", (request) => request.isNavigationRequest() || noise.push(request.url()));
      run("audit --out asked");
      await open(page, "asked");
      assert.ok(await page.locator(".saving button").isDisabled());
      assert.doesNotMatch(await page.textContent("#questions"), /reward|paid|pays|return|exploit/i);
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
      const first = await answer(page, "asked", 18);
      await page.reload();
      assert.equal(await page.innerText(".saving [role=status]"), "18 of 20 answered");
      assert.deepEqual(await save(page, "first.jsonl"), first);

      const { stdout } = run("repair --steps 1 --comparisons first.jsonl --out one");
      const [, printed] = /whyrl repair --comparisons (\S+)/.exec(stdout);
      assert.equal(printed, "comparisons-after-18.jsonl");
      await open(page, "one");
      assert.equal(await page.locator(":checked").count(), 0);
      const second = await answer(page, "one", 3);
      assert.deepEqual(await save(page, "second.jsonl", printed), [...first, ...second]);
      assert.deepEqual(noise, []);
    },
    { viewport: { width: 360, height: 700 } },
  ));

test("a browser that refuses storage can still save, and says that it keeps nothing", () =>
  withPage("about:blank", async (page) => {
    await page.addInitScript(
      "Object.defineProperty(window, 'localStorage', { get() { throw 0; } })",
    );
    await open(page, "asked");
    const answers = await answer(page, "asked", 1);
    assert.match(await page.innerText(".saving"), /keeps nothing/);
    assert.deepEqual(await save(page, "third.jsonl"), answers);
  }));
