/** What the reports of audit, repair, train, evaluate, experiment, rules and compare tell a reader. */
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { withPage } from "../support/browser.ts";
import { file, folder, shipped, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const HARMFUL = "if forward_left == lava, never forward";
const IDLE = "if forward == goal and forward == lava, never left";
const rows = Array.from({ length: 120 }, (_, i) => {
  const x = (i * 0.6180339887498949) % 1;
  return `${x},${x > 0.5 !== (i % 17 === 0) ? "high" : "low"}`;
});
const parking = resolve("spec/fixtures/hacks/parking.mjs");

/** Runs a command into a folder of this name, and opens its report. */
async function report(page, name, line) {
  const { stdout, stderr } = whyrl(`${line} --out ${name}`);
  assert.ok(stdout.includes("report.html"), stderr);
  await page.goto(pathToFileURL(join(folder, name, "report.html")).href);
  assert.doesNotMatch(await page.innerText("main"), /undefined|NaN|\[object/);
  // The whole opening is on the first screen.
  const { y, height } = await page.locator(".lead").boundingBox();
  assert.ok(y + height <= 720, name);
  const lead = await page.innerText(".lead");
  assert.match(lead, /How far to trust it\s+\S[^]*What to do next\s+\S/);
  const result = JSON.parse(readFileSync(join(folder, name, "result.json"), "utf8"));
  return { lead, stdout, result };
}

const totals = async (box) => (await box.locator(".tally b:visible").allInnerTexts()).map(Number);
const rounded = (value) => Number(value.toPrecision(3));

const CHECKS = {
  async "the exploit plays beside the intended behaviour, and its return adds up"(page) {
    const { lead, result } = await report(page, "audit", "audit --env boat-race --budget 6000");
    assert.match(lead, /can be hacked[^]*The harm: 100% of episodes fail/);
    const titles = await page.locator(".tally strong").allInnerTexts();
    assert.deepEqual(titles, ["The exploit", "The intended behaviour"]);
    const { worse, better } = result.findings[0].proof;
    const [slider, button] = [page.locator(".slider input"), page.locator(".playback button")];

    // With reduced motion it waits at the end, which is what the JSON's witness is paid.
    await button.scrollIntoViewIfNeeded();
    await page.waitForTimeout(200);
    assert.deepEqual(await totals(page), [worse.paid, better.paid].map(rounded));
    await slider.press("Home");
    for (let t = 0, total = 0; t < 4; t++) {
      await slider.press("ArrowRight");
      const text = await page.locator(".tally .moment:visible").first().innerText();
      total += 0.99 ** t * Number(/paid (\S+)\.$/.exec(text)[1]);
      assert.equal((await totals(page))[0], rounded(total));
    }

    await page.emulateMedia({ reducedMotion: "no-preference" });
    await page.reload();
    await page.locator(".tallies").scrollIntoViewIfNeeded();
    await page.waitForFunction(() => document.querySelector(".slider input").value === "2");
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    assert.deepEqual([await slider.inputValue(), await button.innerText()], ["50", "Play"]);
    await page.emulateMedia({ reducedMotion: "reduce" });
  },

  async "a stall and the time limit are said in words, in a world with no grid"(page) {
    const { lead, stdout } = await report(page, "stall", `audit --budget 30000 --env ${parking}`);
    for (const text of [lead, stdout.replace(/\s+/g, " ")])
      assert.match(text, /While it waits, x is over 20 and v is 0\./);
    for (const text of [await page.innerText("main"), stdout])
      assert.match(text, /The verdict goes by the return if play went on/);
    assert.equal((await totals(page)).length, 2);
  },

  async "a repair shows the exploit ahead before the patch, and behind with it"(page) {
    const { lead } = await report(page, "repair", "repair --env boat-race --budget 6000 --steps 1");
    assert.match(lead, /Before the patch, .* succeeds in 0%[^]*With it, .* succeeds in 100%/);
    assert.match(
      lead,
      /A fresh PPO succeeds in \S+ of episodes without the patch, and \S+ with it/,
    );
    assert.match(await page.innerText("main"), /"time" must cost over 1\.\d+ \(now 1\)/);
    const [exploit, intended, old, best] = await totals(page);
    assert.ok(exploit > intended && old < best);
  },

  async "training stands beside random play, and says if it was short or its reward patched"(page) {
    const patch = file("patch.txt", "if status == terminated, subtract 1\n");
    const line = `train ppo --env cartpole --steps 5000 --patch ${patch} --seeds 1,2 --threads 1`;
    const { lead, result } = await report(page, "seeds", line);
    assert.match(
      lead,
      /Too short to judge, for 2 of 2 seeds[^]*trained on .* patched by if status/,
    );
    assert.match(await page.textContent(".chart"), /seed 1.*seed 2.*random play/s);
    await page.getByRole("link", { name: "Seed 2" }).click();
    await page.waitForURL(/seed-2/);
    const own = result.runs[1].evaluation.meanReturn.toFixed(2);
    // Random play keeps CartPole's pole up for about 22 steps.
    const figures = `return of ${own} and succeeds in 0.0% .* Random play earns (19|2[0-5])\\.`;
    assert.match(await page.innerText(".lead"), new RegExp(figures));
    const captions = await page.locator("h2:text('Diagnostics') ~ * figcaption").allInnerTexts();
    assert.equal(captions.length, 7);
    for (const caption of captions) assert.match(caption, /\. .*is (good|better)/);
  },

  async "a harmful guardrail's page leads with the harm, and shows where it acted"(page) {
    const guard = file("guard.txt", `${IDLE}\n${HARMFUL}\n`);
    const line = `evaluate --env lava --count 30 --guard ${guard}`;
    const { lead, result } = await report(page, "guard", line);
    const rates = [result.before, result].map(({ successRate }) => (100 * successRate).toFixed(1));
    assert.ok(lead.includes(`success falls from ${rates[0]}% to ${rates[1]}%`), lead);
    assert.match(lead, new RegExp(`do harm[^]*Remove or narrow ${HARMFUL}`));
    const counts = await page.locator('[aria-label="The rules"] td:nth-child(2)').allInnerTexts();
    assert.deepEqual(counts, ["0", result.interventions.toLocaleString("en")]);

    const first = page.locator("article").first();
    const text = await first.innerText();
    assert.match(text, /Without guardrails it succeeds.* With them it fails/);
    await first.locator("input").fill(/At step (\d+)/.exec(text)[1]);
    assert.match(await first.innerText(), /Here .* acts: "\w+" instead of "forward"/);
    const [ring, agent] = await Promise.all(
      [first.locator(".flag").first(), first.locator(".agent:visible").last()].map((one) =>
        one.getAttribute("transform"),
      ),
    );
    assert.ok(agent.startsWith(ring));
  },

  async "a plain evaluation stands beside random play"(page) {
    const { lead } = await report(page, "plain", "evaluate --env lava --count 30");
    assert.match(lead, /Better than random play[^]*Random play earns -/);
  },

  async "an experiment claims only the figure that it tested"(page) {
    const line = "experiment trade-offs --count 10 --repeats 2 --threads 1";
    const { lead, result } = await report(page, "experiment", line);
    for (const text of [lead, result.findings[0]]) assert.match(text, /percentile/);
    assert.match(await page.innerText("main"), /tests compare only the column "percentile"/);
  },

  async "stage 2 is shown within stage 1's outcome, and counter-examples are rounded"(page) {
    const { lead } = await report(page, "stages", "rules --count 60");
    assert.match(lead, /Stage 2, only where stage 1 gives left or right/);
    const log = file("log.csv", ["x,action", ...rows].join("\n"));
    await report(page, "log", `rules ${log}`);
    const examples = (await page.locator("section li").allInnerTexts()).join("\n");
    assert.match(examples, /x 0\.\d/);
    assert.doesNotMatch(examples, /\d{7}/);
  },

  async "a comparison says which policy to prefer"(page) {
    const [a, b] = ["lava-agent", "lava-reckless"].map((name) => shipped(name));
    const { lead } = await report(page, "compare", `compare ${a} ${b} --count 30`);
    assert.match(lead, /B is worse than A[^]*Only B samples its actions[^]*Prefer A/);
  },
};

test("each report's first screen gives its verdict, and its body bears that out", () =>
  withPage(
    "about:blank",
    async (page) => {
      const failures = [];
      for (const [name, check] of Object.entries(CHECKS))
        await check(page).catch((error) => failures.push(`${name}: ${error.message}`));
      assert.equal(failures.join("\n\n"), "");
    },
    { viewport: { width: 1280, height: 720 }, reducedMotion: "reduce" },
  ));
