/** Each command's report, in real Chromium, from file://. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { withPage } from "../support/browser.ts";
import { file, folder, shipped, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const MARKUP = `</title></script></pre><img src=x onerror=alert(1)>"'&lt;`;
const world = file(
  "marked.mjs",
  `const MARKUP = ${JSON.stringify(MARKUP)};
  export default {
    name: MARKUP, legend: MARKUP, actions: ["wait", MARKUP], names: [MARKUP], horizon: 3,
    reset: (random) => ({ at: random.integer(4), time: 0 }),
    step: ({ at, time }, action) => ({ next: { at: at + action, time: time + 1 }, reward: action, status: time < 2 ? "running" : "truncated" }),
    observe: ({ at }) => [at], draw: () => [MARKUP], describe: () => MARKUP, failure: () => MARKUP,
    policy: ({ at }) => at % 2, reward: (state, action) => -action,
  };`,
);
file("guard.txt", "if forward == lava, never forward\n");

/** Each run, what its findings must say, and how many boards and charts it has at least. */
const RUNS = {
  explain: ["explain --count 2", /Episode 1: the reward prefers/, 4, 2],
  rules: ["rules --count 200 --sweep", /if forward != empty/, 1, 1],
  audit: ["audit --env boat-race --budget 6000", /Hackable[^]*The exploit: It goes round/, 2, 1],
  train: ["train ppo --env cartpole --steps 10000", /The saved policy earns/, 0, 5],
  guard: [
    `evaluate --count 100 --guard guard.txt --policy ${shipped("lava-reckless")}`,
    /"lava" falls from \d+ to 0/,
    4,
    0,
  ],
  experiment: [
    "experiment generators --count 10 --threads 1 --bounds explain/bounds.json",
    /MCTO .* is clearly above .*Random \(\d[^]*deviate and continue/,
    0,
    0,
  ],
  "marked-explain": [`explain --env ${world}`, /reward prefers/, 0, 2],
  "marked-audit": [`audit --budget 5000 --env ${world}`, /The exploit/, 0, 1],
  "marked-rules": [`rules --count 50 --env ${world}`, /onerror/, 0, 0],
};
const urlOf = (name) => pathToFileURL(join(folder, name, "report.html")).href;

for (const [name, [line]] of Object.entries(RUNS)) {
  const { stdout, stderr } = whyrl(`${line} --out ${name}`);
  assert.ok(stdout.trimEnd().endsWith(join(name, "report.html")), stderr);
}

test("each report opens with its findings, asks for nothing, fits a phone, and keeps text as text", () =>
  withPage(
    "about:blank",
    async (page) => {
      const noise = [];
      page.on("console", (message) => noise.push(message.text()));
      page.on("dialog", (dialog) => noise.push(dialog.message()));
      page.on("request", (request) => request.isNavigationRequest() || noise.push(request.url()));
      for (const [name, [, findings, boards, charts]] of Object.entries(RUNS)) {
        await page.goto(urlOf(name));
        const count = (selector) => page.locator(selector).count();
        assert.match(await page.innerText(".lead"), findings);
        assert.ok((await count(".board")) >= boards && (await count(".chart")) >= charts, name);
        assert.deepEqual([await count("img"), await count("script")], [0, 1]);
        assert.match(
          await page.innerText("main"),
          name.startsWith("marked") ? /whyrl verify \. --env WORLD/ : /whyrl verify \.\s*$/,
        );
        assert.doesNotMatch(await page.innerText("main"), /undefined|NaN|\[object/);
        assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360, name);
        if (name.startsWith("marked"))
          for (const text of [await page.title(), await page.innerText("main")])
            assert.ok(text.includes(MARKUP));
      }
      assert.deepEqual(noise, []);
    },
    { viewport: { width: 360, height: 700 } },
  ));

test("the slider, moved by keyboard, shows each step of both sides", () =>
  withPage(urlOf("explain"), async (page) => {
    const [{ original, counterfactual, steps }] = JSON.parse(
      readFileSync(join(folder, "explain/result.json"), "utf8"),
    ).explanations;
    const first = page.locator(".frames").first();
    const places = () =>
      first
        .locator(".agent:visible")
        .evaluateAll((all) => all.map((one) => one.getAttribute("transform")));
    await first.locator("input").press("Home");
    const [a, b] = await places();
    assert.equal(a, b);
    for (let t = 1; t <= steps; t++) {
      await page.keyboard.press("ArrowRight");
      const cells = await first.locator('tr[data-when="now"] td:not(.words)').allInnerTexts();
      assert.deepEqual(
        cells,
        [original, counterfactual].map(({ rewards }) => rewards[t].toFixed(2)),
      );
    }
    assert.equal(new Set(await places()).size, 2);
  }));
