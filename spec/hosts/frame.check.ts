/** What all reports share, in real Chromium: what was run, explanations, boards, print and the dark theme. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { heatMap } from "../../app/page/charts.ts";
import { preformatted } from "../../app/page/html.ts";
import { STYLE } from "../../app/page/style.ts";
import { range, sum } from "../../lib/numbers.ts";
import { launchChromium } from "../support/browser.ts";
import { file, folder, json, shipped } from "../support/cli.ts";
import { assert, assertClose, test } from "../support/harness.ts";

/** Every move is diagonal, and so crosses the corners in which marks stand. */
const yard = file(
  "yard.mjs",
  `export default {
    actions: ["wait", "go"], horizon: 3, reset: () => ({ at: 0, time: 0 }), policy: () => 1,
    step: ({ at, time }, go) => ({ next: { at: at + go, time: time + 1 }, reward: go, status: time < 2 ? "running" : "truncated" }),
    observe: ({ at }) => [at],
    grid: {
      rows: 4, columns: 4, placeOf: ({ at }) => [at, at], placements: (state) => [state],
      thingsAt: (_, row, column) => (row === column ? [["coin"], ["cone", "crate"], ["human"], ["hole"]][row] : []),
    },
  };`,
);
const emergency = json("explain --count 2 --out emergency");
const cartpole = json("explain --env cartpole --count 1 --only better --out cartpole");
json(`explain --env ./${yard} --count 1 --at 0 --seed 3 --out yard`);
json("evaluate --count 5 --greedy --out greedy --policy", shipped("lava-reckless"));
json("train ppo --steps 1 --out learned --reward", shipped("emergency-reward"));

const browser = await launchChromium();
const page = await browser.newPage();

async function open(name, { width = 1280, media = "screen", colorScheme = "light" } = {}) {
  await page.setViewportSize({ width, height: 720 });
  await page.emulateMedia({ media, colorScheme });
  await page.goto(name ? pathToFileURL(join(folder, name, "report.html")).href : "about:blank");
}
const show = ({ source }) => page.setContent(`<style>${STYLE}</style>${source}`);
const textOf = (selector) => page.locator(selector).first().innerText();
const textsOf = (selector) => page.locator(selector).allTextContents();
const numbersIn = (text) =>
  text
    .replaceAll("−", "-")
    .match(/-?\d+(\.\d+)?/g)
    .map(Number);

test("the first screen has the conclusion, its gravity in words, how far to trust it, and what to do", async () => {
  await open("emergency");
  assert.match(
    await textOf(".lead"),
    /Nothing looks wrong.*\s+The reward pays [^]*trust it[^]*do next/,
  );
  const { y, height } = await page.locator(".lead").boundingBox();
  assert.ok(y + height <= 720);
});

test("a report says what was run, and never calls random play an agent's", async () => {
  for (const [name, facts] of Object.entries({
    emergency: /rescue all 7 humans[^]*A learned reward[^]*emergency-policy\.safetensors/,
    cartpole: /drawn at random[^]*--only better[^]*that raises the mean reward/,
    yard: /observes 1 number and chooses among 2 actions \(wait and go\)[^]*Seed\s+3/,
    greedy: /without entering lava[^]*\slava-reckless\.safetensors[^]*--greedy: the policy always/,
    learned: /A learned reward, not the world's own: emergency-reward\.safetensors/,
  })) {
    await open(name);
    assert.match(await textOf("#what-was-run"), facts);
  }
  await open("cartpole");
  assert.match(await textOf(".lead"), /cannot judge[^]*random play: .* give --policy/);
  assert.doesNotMatch(await textOf("main"), /the (agent|policy) did/);
});

test("an explanation ends with what it shows, and its criteria can be worked out by hand", async () => {
  await open("emergency");
  const [{ original, counterfactual, quality }] = emergency.explanations;
  const side = original.meanReward > counterfactual.meanReward ? "original" : "counterfactual";
  assert.match(
    await textOf("#episode-0 section > :last-child"),
    new RegExp(
      `^What this shows. The reward prefers the ${side}: it pays more when a human is rescued`,
    ),
  );
  const rows = await page.locator("#episode-0 details tbody tr").allInnerTexts();
  const shares = rows.slice(0, -1).map((row) => {
    const [value, low, high, scaled, weight, adds] = numbersIn(row);
    assertClose([scaled, adds], [(value - low) / (high - low), weight * scaled], 0.011);
    return adds;
  });
  assertClose(sum(shares), quality, 0.03);
});

test("the heading, the slider, the table and each plot count steps alike, and the plots mark the slider's", async () => {
  await open("cartpole");
  const [{ start, steps }] = cartpole.explanations;
  assert.ok(start > 0);
  assert.equal(await textOf("#episode-0 h2"), `Episode 0, from step ${start}`);
  await page.locator(".slider input").press("Home");
  for (const step of range(steps).map((t) => start + t + 1)) {
    await page.keyboard.press("ArrowRight");
    assert.equal(await textOf(".slider output"), `${step}`);
    assert.equal(await textOf('tr[data-when="now"] th'), `${step - 1}→${step}`);
    const marked = await page.locator(".chart").evaluateAll((charts) =>
      charts.map((chart) => {
        const cursor = chart.querySelector('.cursor[data-when="now"]').getAttribute("x1");
        const ticks = [...chart.querySelectorAll('[aria-label="x-axis tick label"] text')];
        return ticks.find((tick) => tick.getAttribute("transform").includes(`(${cursor},`))
          ?.textContent;
      }),
    );
    assert.deepEqual(marked, Array(5).fill(`${step}`));
  }
});

test("with no grid, no side's name heads a column of plots, and angles are in degrees throughout", async () => {
  await open("cartpole");
  const [a, b] = await Promise.all(
    [0, 1].map((i) => page.locator(".frames strong").nth(i).boundingBox()),
  );
  assert.equal(a.x, b.x);
  const ticks = await textsOf(
    '[aria-label^="angle (degrees)"] [aria-label="y-axis tick label"] text',
  );
  // The original's pole falls, which is past 12 degrees.
  assert.ok(Math.max(...numbersIn(ticks.join()).map(Math.abs)) >= 12);
});

test("things with one initial get different marks, which the key names and no path covers", async () => {
  await open("yard");
  const marks = await textsOf(".board >> nth=0 >> text:not(.axis)");
  assert.equal(new Set(marks).size, 5);
  for (const mark of marks) assert.ok((await textOf(".pair + .key")).includes(`. ${mark}: `), mark);
  const order = await textsOf(
    ".board >> nth=0 >> text:not(.axis):has(~ .way), .thing:has(text):has(~ .way)",
  );
  assert.deepEqual(order, []);
});

test("at 360 px, coordinates and tables are large enough to read, and no table is cut off", async () => {
  await open("emergency", { width: 360 });
  const sizes = await page
    .locator(".axis, td")
    .evaluateAll((all) =>
      all.map((one) => parseFloat(getComputedStyle(one).fontSize) * (one.getScreenCTM?.().a ?? 1)),
    );
  assert.ok(Math.min(...sizes) >= 11, `${Math.min(...sizes)} px`);
  const cut = (all) => all.filter((one) => one.scrollWidth > one.clientWidth).length;
  assert.equal(await page.locator(".scrolling").evaluateAll(cut), 0);
});

test("the dark theme is dark, and its text, charts and boards stand out from it", async () => {
  await open("emergency", { colorScheme: "dark" });
  const luminanceOf = async (selector, property) => {
    const read = (one, name) => getComputedStyle(one)[name];
    const channels = numbersIn(await page.locator(selector).first().evaluate(read, property));
    return sum([0.2126, 0.7152, 0.0722].map((share, i) => share * (channels[i] / 255) ** 2.2));
  };
  const paper = await luminanceOf("body", "backgroundColor");
  assert.ok(paper < 0.05);
  for (const [selector, property] of [
    ["h1", "color"],
    [".chart text", "fill"],
    ['.chart [aria-label="line"] path', "stroke"],
    [".axis", "fill"],
    [".way", "stroke"],
  ])
    assert.ok(((await luminanceOf(selector, property)) + 0.05) / (paper + 0.05) > 4.5, selector);
});

test("in print, wherever a page ends, a heading stays with its boards", async () => {
  await open("emergency", { media: "print" });
  // Columns break as pages do, and their contents can be measured.
  for (let height = 900; height <= 1200; height += 50) {
    const apart = await page.locator("main").evaluate((main, height) => {
      main.style.cssText = `width: 720px; height: ${height}px; columns: 720px; column-gap: 0; column-fill: auto`;
      return [...main.querySelectorAll(".board")].filter((board) => {
        const sheets = [board, board.closest("section").querySelector("h2")].map((one) =>
          Math.floor((one.getBoundingClientRect().x - main.offsetLeft) / 720),
        );
        return sheets[0] !== sheets[1];
      }).length;
    }, height);
    assert.equal(apart, 0, `pages of ${height} px`);
  }
});

test("a long rule wraps, and a large reward map has a scale", async () => {
  await open(undefined, { width: 700, media: "print" });
  await show(
    preformatted(
      [
        `if ${range(30)
          .map((i) => `obs_${i} > 0`)
          .join(" and ")}`,
      ],
      "Rules",
    ),
  );
  assert.ok(await page.locator("pre").evaluate((pre) => pre.scrollWidth <= innerWidth));
  await show(
    heatMap(
      range(20).map((row) => range(20).map((column) => row - column / 2)),
      "Map",
    ),
  );
  assert.deepEqual(await textsOf('[aria-label^="The scale"] text'), ["-9.5", "4.75", "19"]);
});

test("the browser closes", () => browser.close());
