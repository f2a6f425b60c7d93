/** The playground's views of learning, driven by keyboard in Chromium. */
import { readFileSync } from "node:fs";
import { training } from "../../app/playground/jobs/training.ts";
import { digits, many, percent } from "../../app/text/words.ts";
import { sum } from "../../lib/numbers.ts";
import { file, folder, json, shipped, whyrl } from "../support/cli.ts";
import { assert, assertClose, test } from "../support/harness.ts";
import { assertFitsPhone, openView, withPlayground } from "../support/playground.ts";

const control = (view, name) => view.locator(`[name="${name}"]`);
const part = (view, name) => view.locator(`[data-part="${name}"]`);
const press = (view, name) => control(view, name).press("Enter");
const see = (view, text) => view.getByText(text).first().waitFor();
const textOf = async (locator) => (await locator.innerText()).replace(/\s+/g, " ");
const rowsIn = (view, label) =>
  view
    .locator(`[aria-label^="${label}"] tbody tr`)
    .evaluateAll((rows) => rows.map(({ cells }) => [...cells].map((cell) => cell.innerText)));

async function saved(page, view, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(view, name)]);
  return readFileSync(await download.path(), "utf8");
}

async function generation(page, view) {
  await see(view, "1 of 5");
  const first = await textOf(view);
  let priced = 0;
  for (let round = 1; round <= 5; round++) {
    // By hand, as the view tells a student: the duals add up to the LP's value, and price each clause.
    const duals = await part(view, "dual").allInnerTexts();
    const [, value] = /LP has the value (\S+)/.exec(await textOf(view));
    assertClose(Number(value), sum(duals.map(Number)), 0.005);
    for (const [clause, covers, cost] of await rowsIn(view, "The priced clauses")) {
      const rows = covers.split(", ").map((row) => duals[row - 1]);
      const price = 0.25 * (1 + clause.split(" and ").length);
      assertClose(Number(cost), price + sum(rows.map((dual) => (dual ? -dual : 1))), 0.005);
      priced++;
    }
    await press(view, "next");
  }
  assert.ok(priced > 0);
  assert.match(await textOf(part(view, "bound")), /less than 2.25, so these are optimal/);
  const covered = (await rowsIn(view, "The best rules")).flatMap(([, rows]) => rows.split(", "));
  assert.equal(new Set(covered).size, 11);
  await assertFitsPhone(page);
  for (let round = 5; round > 1; round--) await press(view, "back");
  assert.equal(await textOf(view), first);

  // With rows 9 and 13 ticked, two clauses of one condition make no error.
  for (const row of [9, 13]) await view.getByLabel(`Turn in row ${row}`).press("Space");
  await see(view, /^The best rules so far cost 1$/);
  await control(view, "position").press("End");
  await see(view, "less than 1, so these are optimal");
}

async function autodiff(page, view) {
  const numbers = async (name) =>
    (await view.locator(`[data-tensor="${name}"] .matrix span`).allInnerTexts()).map(Number);
  const goTo = (place) => control(view, "position").fill(String(place));
  await see(view, "Forward: linear, for z");
  await control(view, "x1").press("Home");
  await view.locator('[data-tensor="x"]').getByText("-2", { exact: true }).waitFor();
  const [x, w1] = [await numbers("x"), await numbers("W1")];
  await press(view, "next");
  await press(view, "next");
  const w2 = await numbers("W2");
  const lossAt = (w) =>
    (sum(w2.map((v, i) => v * Math.max(0, w[2 * i] * x[0] + w[2 * i + 1] * x[1]))) - 1) ** 2;
  await goTo(5);
  assertClose((await numbers("L"))[0], lossAt(w1), 0.03);

  await goTo(12);
  await see(view, "Backward: linear, for W1");
  const gradient = await numbers("∂L/∂W1");
  assert.equal(gradient.length, 6);
  gradient.forEach((slope, i) =>
    assertClose(slope, (lossAt(w1.with(i, w1[i] + 1e-6)) - lossAt(w1)) / 1e-6, 0.05),
  );
  // Adam's first step moves each weight by the rate.
  await goTo(14);
  const moved = await numbers("new W1");
  w1.forEach((weight, i) => assertClose(moved[i], weight - 0.05 * Math.sign(gradient[i]), 0.002));
  await assertFitsPhone(page);
  await control(view, "position").press("End");
  const [, before, after] = /from (\S+) to (\S+)\./.exec(await textOf(part(view, "gain")));
  assert.ok(Number(after) < Number(before));
}

async function learning(page, view) {
  /** Trains until the mean return passes a mark, and pauses. */
  async function trainTo(name, mark) {
    const panel = part(view, name);
    await press(panel, "start");
    await page.waitForFunction(
      ([status, least]) => Number(/return (\S+)\./.exec(status.textContent)?.[1]) >= least,
      [await part(panel, "status").elementHandle(), mark],
    );
    await press(panel, "pause");
    await panel.getByRole("img", { name: "mean return, by steps" }).waitFor();
  }
  const ppo = part(view, "ppo");
  await see(ppo, "for a return of");
  const fresh = await textOf(ppo);
  // Untrained, the first two earn about 30, and the last -1.
  await trainTo("ppo", 50);
  await trainTo("airl", 55);
  const paused = await textOf(part(ppo, "status"));
  await trainTo("rainbow", 0);
  assert.match(paused, /^Paused/);
  assert.equal(await textOf(part(ppo, "status")), paused);
  await assertFitsPhone(page);

  // A run that was paused goes on to the very figures of one in Node.
  await trainTo("ppo", 78);
  assert.doesNotMatch(await part(ppo, "curve").textContent(), /\de\+\d/);
  const status = await textOf(part(ppo, "status"));
  for (const { done, meanReturn } of training({ name: "ppo", seed: 0 })) {
    if (done < Number(status.replaceAll(",", "").match(/\d+/))) continue;
    assert.equal(status, `Paused: ${many(done)} steps, return ${digits(meanReturn)}.`);
    break;
  }
  await press(ppo, "reset");
  await see(ppo, /return of \d+/.exec(fresh)[0] + ".");
  assert.equal(await textOf(ppo), fresh);
}

async function guardrails(page, view) {
  /** Each recorded map ends in lava, and so many of them do under the guardrails. */
  async function assertDeaths(guarded) {
    const stories = [];
    for (let index = 0; index < 6; index++) {
      await control(view, "map").selectOption({ index });
      const boards = view.locator(".board");
      stories.push(await boards.evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel)));
    }
    const deaths = (side) => stories.filter((pair) => /steps into the lava/.test(pair[side]));
    assert.deepEqual([deaths(0).length, deaths(1).length], [6, guarded]);
  }
  await see(view, "reaches the goal in 5");
  await assertDeaths(0);
  await control(view, "text").fill("if forward == goal, never left");
  await see(view, "dies in 6");
  await assertDeaths(6);

  const rule = "if forward == lava, never forward";
  await control(view, "text").fill(`${rule}\n\nif left == "<b>", never left`);
  await see(view, "line 3:");
  assert.match(await textOf(part(view, "fault")), /3 ▸ if left == "<b>", never left$/);
  await assertFitsPhone(page);

  await control(view, "text").fill(rule);
  await control(view, "agent").selectOption("lava-reckless");
  await see(view, "reaches the goal in 3");
  assert.equal(await textOf(part(view, "fault")), "");
  await assertDeaths(0);
  await press(view, "count-deaths");
  const { before, successRate } = json(
    `evaluate --count 500 --guard ${file("guard.txt", rule)} --policy`,
    shipped("lava-reckless"),
  );
  await see(view, `Deaths in 500 maps: ${before.failures.lava} unguarded, 0 guarded.`);
  await see(part(view, "trial"), percent(successRate));
  await assertFitsPhone(page);
}

async function log(page, view) {
  /** The page shows what the command finds in this file. */
  async function assertAsCommand(name, options = "") {
    const { text, test, stages } = json(`rules ${name}${options}`);
    await see(
      view,
      new RegExp(`^${name}: .* ${percent(test.accuracy)} of ${many(test.rows)} held-out`),
    );
    assert.equal(await saved(page, view, "save-rules"), text);
    const shown = (await rowsIn(view, "The rules of stage")).filter(([, support]) => support);
    const rules = stages.flatMap((stage) => [...stage.rules, stage.otherwise]);
    assert.ok(rules.length > 0);
    assert.deepEqual(
      shown.map(([, ...figures]) => figures),
      rules.map(({ support, agreement }) => [many(support), percent(agreement ?? NaN)]),
    );
    await assertFitsPhone(page);
  }
  const choose = (name, content) =>
    control(view, "file").setInputFiles(`${folder}/${file(name, content)}`);
  async function assertRefused(name, content) {
    await choose(name, content);
    await see(view, whyrl(`rules ${name}`).stderr.trim().replace("whyrl: ", ""));
  }
  file("sample.csv", await saved(page, view, "save-sample"));
  await press(view, "sample");
  await assertAsCommand("sample.csv");

  const torques = Array.from({ length: 60 }, (_, i) => `${i % 6},${(i % 6) + i / 100}`);
  await choose("torque.csv", ["x,action", ...torques].join("\n"));
  await see(view, whyrl("rules torque.csv").stdout.split("\n")[1]);
  assert.equal(await saved(page, view, "save-rules"), json("rules torque.csv").text);
  await assertFitsPhone(page);

  const markup = `<img src=x>${"long".repeat(30)}`;
  const lines = Array.from({ length: 60 }, (_, i) => `${i},5;${i < 25 ? markup : "go"}`);
  const text = [`${markup};move`, ...lines].join("\r\n");
  await assertRefused("ragged.csv", "x,action\n1,go\n2,go,<i>on</i>\n3,stop\n");
  await assertRefused("latin.csv", Buffer.from("x,action\n\xe9,go\n", "latin1"));
  const costly = lines.map((_, i) => `${(7 * i) % 11},${i % 2},${-(i % 2)}`);
  await assertRefused("leak.csv", ["x,action,z", ...costly].join("\n"));
  await assertRefused("excel.csv", Buffer.from(`\ufeff${text}`, "utf16le"));
  await view.getByText("Options").press("Enter");
  await control(view, "target").fill("move");
  await press(view, "target");
  await assertAsCommand("excel.csv", " --target move");

  await view.locator(".drop").evaluate((zone, content) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], "dropped.csv"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, text);
  await assertAsCommand(file("dropped.csv", text), " --target move");
  await see(view, markup);
  assert.equal(await view.locator("img").count(), 0);

  await control(view, "encoding").fill("windows-1252");
  await press(view, "encoding");
  await choose("euro.csv", Buffer.from(text.replaceAll(markup, "\x80"), "latin1"));
  await assertAsCommand("euro.csv", " --target move --encoding windows-1252");
}

// One browser serves them all, since to start it costs more than most of them do.
test("the views of learning show the library's own numbers", () =>
  withPlayground("generation", async (page) => {
    page.setDefaultTimeout(60_000);
    const views = { generation, autodiff, training: learning, guardrails, log };
    for (const [name, drive] of Object.entries(views))
      await drive(page, await openView(page, name));
  }));
