/** The playground's views of learning, driven by keyboard in Chromium. */
import { readFileSync, utimesSync } from "node:fs";
import { training, untrained } from "../../app/playground/jobs/training.ts";
import { digits, many, percent } from "../../app/text/words.ts";
import { emergency } from "../../env/emergency/index.ts";
import { lava } from "../../env/lava/index.ts";
import { finish } from "../../lib/contracts.ts";
import { sum } from "../../lib/numbers.ts";
import { file, folder, json, shipped, whyrl } from "../support/cli.ts";
import { assert, assertClose, test } from "../support/harness.ts";
import {
  answering,
  assertFitsPhone,
  control,
  openView,
  part,
  runShown,
  see,
  settled,
  withPlayground,
} from "../support/playground.ts";

const press = (view, name) => control(view, name).press("Enter");
const textOf = async (locator) => (await locator.innerText()).replace(/\s+/g, " ");
const rowsIn = (view, label) =>
  view
    .locator(`[aria-label^="${label}"] tbody tr`)
    .evaluateAll((rows) => rows.map(({ cells }) => [...cells].map((cell) => cell.innerText)));

async function saved(page, view, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(view, name)]);
  return readFileSync(await download.path(), "utf8");
}

async function hack(page, view) {
  const flat = (text) => text.replace(/\s+/g, " ");
  async function verdictAfter(act) {
    await act();
    await settled(view);
    return textOf(part(view, "verdict"));
  }
  const verdictOn = (text) => verdictAfter(() => control(view, "patch").fill(text));
  await see(view, "Hackable: an agent that maximises this reward succeeds in 0%");
  await view.getByRole("button", { name: "Pause" }).waitFor();
  // By hand: 25 arrows in 50 steps, against 4 arrows and the finish in 8.
  assert.deepEqual(
    await view
      .locator(".board")
      .evaluateAll((all) => all.map(({ ariaLabel }) => /\d+ arrows/.exec(ariaLabel)[0])),
    ["25 arrows", "4 arrows"],
  );
  await assertFitsPhone(page);

  // The two sliders' values lie on either side of the break-even, 2.19 / 3.
  assert.doesNotMatch(await verdictAfter(() => control(view, "arrows").fill("0.75")), /^No hack/);
  assert.match(await verdictAfter(() => control(view, "arrows").fill("0.7")), /^No hack/);
  assert.equal(await control(view, "patch").inputValue(), "multiply arrows by 0.7");
  const [mend, bonus] = await part(view, "ideas").locator("code").allInnerTexts();
  assert.match(await verdictOn(mend), /^No hack/);
  assert.equal(await control(view, "arrows").inputValue(), "1");
  await control(view, "patch").fill(`${mend}\nmultiply <b> by 2`);
  await see(part(view, "fault"), "2 ▸ multiply <b> by 2");
  await control(view, "patch").fill("always add 1e308");
  await see(part(view, "fault"), "is too large");
  // Only the intended behaviour is paid by this line: 5 at its eighth step.
  await verdictOn("if status == terminated, add 5");
  const unnamed = (await rowsIn(view, "The two behaviours")).at(-1);
  assert.deepEqual(unnamed, ["from your other lines", "0", "4.66"]);
  const verdict = await verdictOn(`${mend}\n${bonus}`);
  assert.match(verdict, /^Hackable/);
  const printed = flat(await runShown(part(view, "result")));
  assert.ok(printed.startsWith(verdict));
  const [, [, exploit, intended]] = await rowsIn(view, "The two behaviours");
  assert.ok(printed.includes(` ${exploit} ${intended} `));

  await press(view, "repair");
  const offer = part(view, "repair-result");
  const unapplied = "A patch was found, and is not yet applied";
  await see(offer, unapplied);
  const outcome = (await textOf(part(view, "outcome"))).replace(unapplied, "Repaired");
  const lines = await textOf(offer.locator("pre"));
  assert.ok(flat(await runShown(offer)).startsWith(`${outcome} ${lines}`));
  await assertFitsPhone(page);
  assert.match(await verdictAfter(() => press(view, "take")), /^No hack/);
  await answering(page, false, () => press(view, "reset"));
  assert.equal(flat(await control(view, "patch").inputValue()), lines);
  await answering(page, false, () => page.evaluate(() => void setTimeout(() => location.reload())));
}

async function generation(page, view) {
  await see(view, "1 of 5");
  const first = await textOf(view);
  assert.match(first, /A clause costs 0.25, plus 0.25 for each condition/);
  assert.match(first, /An uncovered ticked row costs 1/);
  // "ahead != empty" also covers two rows in which the agent did not turn.
  const wrongRows = async () =>
    (await rowsIn(view, "The table"))
      .filter((row) => row.at(-1))
      .map((row) => `${row[0]} ${row.at(-1)}`);
  assert.deepEqual(await wrongRows(), ["9 covered", "13 covered"]);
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
  assert.deepEqual(await wrongRows(), []);
  assert.match(await textOf(part(view, "bound")), /less than 2.25, so these are optimal/);
  const covered = (await rowsIn(view, "The best rules")).flatMap(([, rows]) => rows.split(", "));
  assert.equal(new Set(covered).size, 11);
  await assertFitsPhone(page);
  for (let round = 5; round > 1; round--) await press(view, "back");
  assert.equal(await textOf(view), first);

  // With rows 9 and 13 ticked, two clauses of one condition make no error.
  for (const row of [9, 13]) await view.getByLabel(`Turn in row ${row}`).press("Space");
  await see(view, "The best rules so far cost 1.");
  await control(view, "position").press("End");
  await see(view, "less than 1, so these are optimal");
  await control(view, "price").press("End");
  await see(view, "1 row wrong: 4.");
  assert.deepEqual(await wrongRows(), ["4 missed"]);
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

  // The fourth update of b2, by hand from what is shown.
  await control(view, "earlier").fill("3");
  await see(view, "update 4 corrects");
  const shown = async (name) => (await numbers(name))[0];
  const m = (0.9 * (await shown("old m")) + 0.1 * (await shown("∂L/∂b2"))) / (1 - 0.9 ** 4);
  const v =
    (0.999 * (await shown("old v")) + 0.001 * (await shown("∂L/∂b2")) ** 2) / (1 - 0.999 ** 4);
  assertClose([(await shown("corrected m")) / m, (await shown("corrected v")) / v], [1, 1], 0.01);
  assertClose(await shown("new b2"), (await shown("b2")) - (0.05 * m) / Math.sqrt(v), 0.002);
}

/** The highest return from a learner's test map, by dynamic programming over every action. */
function bestReturn(name, { environment }) {
  const known = new Map();
  function valueOf(state) {
    const key = String(Object.values(state));
    if (!known.has(key)) {
      const values = environment.actions.map((_, action) => {
        const { next, reward, status } = environment.step(state, action);
        return reward + (status === "running" ? valueOf(next) : 0);
      });
      known.set(key, Math.max(...values));
    }
    return known.get(key);
  }
  return valueOf(finish(untrained({ name, seed: 0 }))[0].state);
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
  for (const [name, world] of Object.entries({ ppo: emergency, rainbow: lava }))
    await see(part(view, name), `best possible on this map is ${bestReturn(name, world)}.`);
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
  await control(view, "seed").fill("1");
  assert.match(await answering(page, false, () => press(view, "seed")), /PPO's run, AIRL's run/);
  assert.equal(await textOf(part(ppo, "status")), status);
  await answering(page, true, () => press(ppo, "reset"));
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
  await see(view, "prevent every death");
  const [, deaths] = /in 500 maps: (\d+) unguarded, 0 guarded/.exec(await textOf(view));
  const printed = await runShown(view);
  assert.match(printed, new RegExp(`failures: lava +${deaths} +0\\n`));
  const [, was, is] = /failures: stuck +(\d+) +(\d+)/.exec(printed);
  await see(part(view, "conclusion"), `time runs out: ${was} unguarded, ${is} guarded`);
  await assertDeaths(0);
  await control(view, "text").fill("if forward_left == lava, never forward");
  await see(view, "These guardrails cost success");

  await control(view, "text").fill("if forward == lava, never forward");
  await control(view, "agent").selectOption("lava-half-trained");
  await see(view, "reaches the goal in 5");
  // Its first three deaths are among these maps.
  assert.equal(await control(view, "count").inputValue(), "2000");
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
  await press(view, "sample");
  file("sample.csv", await saved(page, view, "sample.csv"));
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
  assert.deepEqual((await control(view, "column").locator("option").allTextContents()).slice(1), [
    markup,
    "move",
  ]);
  await control(view, "column").selectOption("move");
  await assertAsCommand("excel.csv", " --target move");

  // An option stays with its own file, and the command quotes what a shell would split.
  await press(view, "sample");
  await see(view, /^sample.csv: .* held-out/);
  await choose("Ann's log.csv", text.replace("move", "the move"));
  await control(view, "column").selectOption("the move");
  await see(view, "held-out");
  const rule = await textOf(part(view, "found").locator("tbody code").first());
  assert.ok((await runShown(view, `${folder}/Ann's log.csv`)).includes(rule));
  await choose("excel.csv", text);
  await assertAsCommand("excel.csv", " --target move");
  file("excel.csv", "x,move\n1,go\n");
  utimesSync(`${folder}/excel.csv`, 1, 1);
  await press(view, "clear");
  await see(view, "excel.csv: it has changed or moved since you chose it. Choose it again.");

  await view.locator(".drop").evaluate((zone, content) => {
    // The sample is asked for first, and would be ready last.
    zone.parentElement.querySelector('[name="sample"]').click();
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], "dropped.csv"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, text);
  await control(view, "column").selectOption("move");
  await assertAsCommand(file("dropped.csv", text), " --target move");
  await see(part(view, "found"), markup);
  assert.equal(await view.locator("img").count(), 0);

  await choose("euro.csv", Buffer.from(text.replaceAll(markup, "\x80"), "latin1"));
  await control(view, "encoding").fill("windows-1252");
  await press(view, "encoding");
  await control(view, "column").selectOption("move");
  await assertAsCommand("euro.csv", " --target move --encoding windows-1252");
}

// One browser serves them all, since to start it costs more than most of them do.
test("the views of learning show the library's own numbers", () =>
  withPlayground("", async (page) => {
    assert.equal(await page.locator("[aria-current]").textContent(), "Hack this reward");
    const views = { hack, generation, autodiff, training: learning, guardrails, log };
    for (const [name, drive] of Object.entries(views))
      await drive(page, await openView(page, name));
  }));
