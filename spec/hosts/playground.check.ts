import { readFileSync } from "node:fs";
import { join } from "node:path";
import { percent } from "../../app/text/words.ts";
import { emergency } from "../../env/emergency/index.ts";
import { mean } from "../../lib/numbers.ts";
import { replay, statesOf } from "../../lib/rollout.ts";
import { readModel } from "../../nn/model-file.ts";
import { rewardOf } from "../../nn/model.ts";
import { withPage } from "../support/browser.ts";
import { bundle } from "../support/bundle.ts";
import { assertBadInput, folder, json, shipped, whyrl } from "../support/cli.ts";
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

const focused = (page) => page.evaluate(() => document.activeElement.getAttribute("name"));

/** Presses a button that saves a file, and gives the file's path. */
async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.press("Enter")]);
  const path = join(folder, download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

test("the command writes one file, in which no text can become code", () => {
  const path = join(folder, json("playground").out, "playground.html");
  assert.match(path, /runs.playground-1.playground\.html$/);
  const page = readFileSync(path, "utf8");
  assert.ok(/Content-Security-Policy" content="default-src &#39;none&#39;/.test(page));
  assert.deepEqual(page.match(/\beval\(|\bFunction\(|<!--/g), null);
  assert.equal(page.match(/<\/script/gi).length, 2);
  assertBadInput(whyrl("playground --out runs/playground-1"), /holds files already/);
});

test("Explain gives the command line's digest, also after edits by keyboard", () =>
  withPlayground("explain", async (page, view) => {
    async function agreedDigest() {
      await settled(view);
      const command = await part(view, "command").innerText();
      const digest = await part(view, "digest").textContent();
      assert.equal(digest, JSON.parse(await runShown(view)).digest);
      return { command, digest, sentence: await view.locator(".lead").first().textContent() };
    }
    const usual = await agreedDigest();
    assert.equal(usual.command, "npx whyrl explain --json --seed 0");
    await see(view, "so it can be negative");
    const [boards, key] = await Promise.all(
      [".pair", '[data-part="result"] .key'].map((one) => view.locator(one).first().boundingBox()),
    );
    assert.ok(key.y - boards.y - boards.height < 40);
    await assertFitsPhone(page);

    // The editor's buttons lie over the cells that they name.
    const middles = await Promise.all(
      [view.locator(".map .extinguisher"), view.getByRole("button", { name: "[6, 6]" })].map(
        async (one) => {
          const { x, y, width, height } = await one.boundingBox();
          return [x + width / 2, y + height / 2];
        },
      ),
    );
    assert.ok(middles[0].every((at, i) => Math.abs(at - middles[1][i]) < 1));

    await control(view, "reset").focus();
    for (const key of ["Tab", "Tab", "ArrowDown", "Space"]) await page.keyboard.press(key);
    assert.match(await part(view, "refusal").textContent(), /two things stand on \[2, 1\]/);
    for (const key of ["ArrowRight", "Space"]) await page.keyboard.press(key);
    assert.equal(await part(view, "refusal").textContent(), "");
    await view.getByRole("radio", { name: "agent" }).check();
    await view.getByRole("button", { name: "[1, 1]: empty" }).click();
    await view.getByRole("button", { name: "[2, 2]: human" }).waitFor();
    // Each press replaces the job before it, and only the last one's answer may be shown.
    for (const key of ["End", "PageDown", "Home"]) await control(view, "validity").press(key);
    await settled(view);
    assert.equal(await focused(page), "validity");
    await saved(page, control(view, "episodes.jsonl"));
    const edited = await agreedDigest();
    assert.match(edited.command, /--weights validity=0 --episodes/);
    assert.notEqual(edited.sentence, usual.sentence);
    assert.equal(await page.getByRole("status").last().textContent(), edited.sentence);
    const [{ start }] = readFileSync(join(folder, "episodes.jsonl"), "utf8")
      .split("\n", 1)
      .map((line) => JSON.parse(line));
    assert.deepEqual(
      [start.player, start.humans[0]],
      [
        [1, 1],
        [2, 2],
      ],
    );

    await control(view, "seed").fill("3");
    assert.match(await answering(page, false, () => page.keyboard.press("Enter")), /your edits/);
    assert.equal(await control(view, "seed").inputValue(), "0");
    assert.equal(await part(view, "digest").textContent(), edited.digest);
    await answering(page, true, () => control(view, "reset").press("Enter"));
    await settled(view);
    assert.equal(await part(view, "digest").textContent(), usual.digest);

    await page.getByRole("link", { name: "MCTO" }).press("Enter");
    await view.waitFor({ state: "hidden" });
    assert.equal(await page.locator("[aria-current]:focus").textContent(), "MCTO");
    await page.goBack();
    await view.waitFor();
  }));

/** With seed 4, the highest quality is that of a counterfactual which changes no reward. */
async function assertSeedFour(page, view) {
  await control(view, "seed").fill("4");
  await page.keyboard.press("Enter");
  await settled(view);
  const frames = await view.evaluate((section) => {
    const [next, found] = [section.querySelector('[name="next"]'), []];
    next.scrollIntoView();
    for (let isLast = false; !isLast; next.click()) {
      isLast = next.ariaDisabled === "true";
      const parts = [...section.querySelectorAll('.tree, table, [data-part="formula"]')];
      const { x, y } = next.getBoundingClientRect();
      const panes = [...section.querySelectorAll(".scores, .scrolling")];
      found.push({
        story: section.querySelector('[data-part="story"]').textContent,
        place: `${x} ${y}`,
        fits:
          parts.every((one) => one.getBoundingClientRect().bottom <= innerHeight) &&
          panes.every(
            (one) =>
              one.scrollHeight <= one.clientHeight + 1 && one.scrollWidth <= one.clientWidth + 1,
          ),
      });
    }
    return found;
  });
  assert.equal(new Set(frames.map(({ place }) => place)).size, 1);
  assert.deepEqual(
    frames.filter(({ fits }) => !fits),
    [],
  );
  const qualities = (isAllowed) =>
    frames
      .filter(({ story }) => story.includes("cannot be the answer") !== isAllowed)
      .map(({ story }) => Number(/Its quality is (\S+)\./.exec(story)?.[1] ?? 0));
  const [best, passed] = [true, false].map((one) => Math.max(...qualities(one)));
  assert.ok(passed > best);
  assert.match(
    frames.at(-1).story,
    new RegExp(`has quality ${best}.*Another simulation scored ${passed}`),
  );
}

test("MCTO's phases go forwards and back, and its scores account for each selection", () =>
  withPlayground(
    "mcto",
    async (page, view) => {
      await settled(view);
      for (const words of ["MCTO (Monte Carlo", "UCT (upper confidence", "A rescue is an action"])
        await see(view, words);
      const first = await part(view, "result").innerHTML();
      for (const phase of ["Expansion", "Simulation", "Back-propagation"]) {
        await control(view, "next").press("Enter");
        assert.match(
          await part(view, "story").textContent(),
          new RegExp(`^Round 1 of \\d+: ${phase}`),
        );
      }
      assert.match(await view.locator(".tree").textContent(), /start\s+N 1, Q[^]*\d pruned/);
      for (let i = 0; i < 4; i++) await control(view, "back").press("Enter");
      assert.equal(await part(view, "result").innerHTML(), first);
      assert.equal(await focused(page), "back");

      // The choices come from the search's trace, and the scores from the page's own copy of the tree.
      const tables = await view.evaluate((section) => {
        const [next, found] = [section.querySelector('[name="round"]'), []];
        for (; next.ariaDisabled !== "true"; next.click())
          for (const { rows } of section.querySelectorAll("tbody"))
            found.push(
              [...rows].map(({ cells }) => [cells[0].textContent, Number(cells[4].textContent)]),
            );
        return found;
      });
      assert.ok(tables.length > 5);
      for (const rows of tables) {
        const [, chosen] = rows.find(([name]) => name.includes("chosen"));
        assert.equal(chosen, Math.max(...rows.map(([, score]) => score)));
      }
      assert.match(await part(view, "story").textContent(), /^The search is over/);
      // The answer is the thick line, and the round that is named simulated it.
      const story = await part(view, "story").textContent();
      const [, answer, quality] = /is (".*"), and has quality (\S+)\./.exec(story);
      const marked = await view.locator(".tree :is(.taken, .played) .move").allTextContents();
      assert.equal(
        marked
          .slice(1)
          .map((move) => `"${move.replace("★ ", "")}"`)
          .join(", then "),
        answer,
      );
      assert.match(marked.at(-1), /^★/);
      const fixings = await part(view, "scores").locator("tbody tr").allInnerTexts();
      assert.ok(fixings.length > 1);
      for (const [, won, lost] of fixings.map((row) => row.split("\t")))
        assert.ok(Number(won) >= Number(lost));
      const [, round] = /Round (\d+) found/.exec(await part(view, "scores").innerText());
      await control(view, "position").fill(String(4 * round - 1));
      await see(view, `Its quality is ${quality}.`);
      await control(view, "position").press("End");
      await assertFitsPhone(page);
      await assertSeedFour(page, view);
    },
    { viewport: { width: 1280, height: 720 } },
  ));

/** The page's own timer parts the taps, so that a slow machine cannot stretch the gap. */
const tapTwice = (button) =>
  button.evaluate(async (one) => {
    const gap = new Promise((wake) => setTimeout(wake, 200));
    one.click();
    await gap;
    one.click();
  });

test("the quiz keeps its answers back, and marks by the reward", () =>
  withPlayground("quiz", async (page, view) => {
    await view.getByText("Study 1 of 6").waitFor();
    await assertFitsPhone(page);
    await control(view, "first").focus();
    for (let i = 0; i < 5; i++) await page.keyboard.press("Enter");
    await tapTwice(control(view, "first"));
    await assertFitsPhone(page);
    await control(view, "first").evaluate((button) => button.scrollIntoView());
    const answerable = () => view.locator('[name="first"][aria-disabled="false"]').waitFor();
    const places = new Set();
    const choices = [0, 1, 1, 0, 0, 0, 1, 0, 1, 1];
    for (const [i, side] of choices.entries()) {
      assert.equal(await part(view, "heading").textContent(), `Pair ${i + 1} of 10`);
      assert.doesNotMatch(await view.innerHTML(), /original|counterfactual|\d\.\d\d/i);
      const steps = view.getByRole("region", { name: "Each side's actions" });
      const sideOf = (column) => steps.locator(`td:nth-child(${column})`).allInnerTexts();
      assert.notDeepEqual(await sideOf(2), await sideOf(3));
      await answerable();
      for (const name of ["first", "second"])
        places.add(JSON.stringify(await control(view, name).boundingBox()));
      const answer = view.getByRole("button", { name: `${"AB"[side]} is paid more` });
      await (i < 5 ? tapTwice(answer) : answer.press("Enter"));
    }
    assert.equal(places.size, 2);
    await view.getByText("Your score").waitFor();
    assert.equal(await focused(page), "first");
    await assertFitsPhone(page);

    assert.equal(
      await answering(page, false, () => control(view, "again").click()),
      "Discard your 10 answers?",
    );
    await answerable();
    const file = JSON.parse(readFileSync(await saved(page, control(view, "first")), "utf8"));
    assert.deepEqual([file.format, file.version], ["whyrl-quiz", 1]);
    const { score } = rewardOf(readModel(readFileSync(shipped("emergency-reward"))), emergency);
    const marks = file.answers.map(({ start, actions, meanRewards, chosen, correct }, i) => {
      const paid = actions.map((side) =>
        mean(score(statesOf(replay(emergency.environment, emergency.readStart(start), side)))),
      );
      assertClose(meanRewards, paid, 1e-6);
      assert.deepEqual([chosen, correct], [choices[i], paid[chosen] > paid[1 - chosen]]);
      return correct;
    });
    assert.equal(file.score, marks.filter(Boolean).length);
    assert.equal(await part(view, "heading").textContent(), `Your score is ${file.score} of 10`);
    const coins = Array.from({ length: 1024 }, (_, i) => i.toString(2).replaceAll("0", "").length);
    await see(
      view,
      `as well ${percent(mean(coins.map((heads) => Number(heads >= file.score))))} of`,
    );
    assert.equal(new Set(file.answers.map(({ original }) => original)).size, 2);
    const loyal = file.answers.filter(
      ({ meanRewards, original }) => meanRewards[original] > meanRewards[1 - original],
    );
    assert.ok(loyal.length >= 3 && loyal.length <= 7);
    assert.equal(new Set(file.answers.map(({ meanRewards }) => String(meanRewards))).size, 10);

    // Saved answers are not asked about. A typed seed is taken as it is, and else the next one.
    await control(view, "seed").fill("5");
    for (const seed of ["5", "6"]) {
      await control(view, "again").click();
      assert.equal(await control(view, "seed").inputValue(), seed);
      assert.ok(page.url().endsWith(`#quiz?seed=${seed}`));
    }
  }));

test("a view computes the seed that it shows, keeps it in the address, and survives a bad one", () =>
  withPlayground(
    "explain",
    async (page, view) => {
      await settled(view);
      assert.equal(await part(view, "digest").textContent(), json("explain --seed 7").digest);
      for (const name of ["explain", "mcto", "quiz", "training"]) {
        const seeded = await openView(page, name);
        for (const bad of ["", "-1", "1.5"]) {
          await control(seeded, "seed").fill(bad);
          await page.keyboard.press("Enter");
          await see(seeded, "A seed is a whole number, such as 0 or 7. It is still 7.");
          assert.equal(await control(seeded, "seed").inputValue(), "7");
        }
        assert.ok(page.url().endsWith(`#${name}?seed=7`));
        assert.equal(await seeded.locator(".complaint:not(:empty)").count(), 1);
      }
      await page.goto(page.url().replace("seed=7", "seed=12"));
      await page.reload();
      assert.equal(await control(view, "seed").inputValue(), "12");
    },
    { seed: 7 },
  ));

const WORKER = `import { JOBS } from "./dist/app/playground/job-table.js";
  import "./dist/app/playground/worker.js";
  let closed = 0;
  JOBS.count = function* () {
    try {
      for (let done = 0; ; done++) {
        for (const until = performance.now() + 2; performance.now() < until; );
        yield { done };
      }
    } finally {
      closed++;
    }
  };
  JOBS.echo = function* (word) { return [word, closed]; };`;

const DRIVER = `import { Runner } from "./dist/app/playground/runner.js";
  const rest = (ms) => new Promise((wake) => setTimeout(wake, ms));
  self.drive = async (worker) => {
    const runner = new Runner({ worker, models: {} }, () => {});
    const [counts, answers] = [[], []];
    const grows = async () => {
      const { length } = counts;
      await rest(250);
      return counts.length > length;
    };
    runner.start("count", 0, { progress: (_, all) => counts.push(...all.map(({ done }) => done)) });
    while (!(await grows()));
    runner.pause();
    for (let tries = 0; await grows(); tries++) if (tries > 20) return "it never paused";
    runner.resume();
    while (!(await grows()));
    runner.cancel();
    const goesOn = await grows();
    // The first answer is already on its way when the second job starts.
    runner.start("echo", "stale", { done: (answer) => answers.push(answer) });
    for (const until = performance.now() + 250; performance.now() < until; );
    answers.push(await new Promise((done) => runner.start("echo", "fresh", { done })));
    return { isWhole: counts.every((count, i) => count === i), goesOn, answers };
  };`;

test("a job pauses, resumes and is cancelled, and a stale answer is dropped", () =>
  withPage("about:blank", async (page) => {
    await page.addScriptTag({ content: bundle(DRIVER) });
    const worker = bundle(WORKER, { ignoreAnnotations: true });
    assert.deepEqual(await page.evaluate((script) => self.drive(script), worker), {
      isWhole: true,
      goesOn: false,
      answers: [["fresh", 1]],
    });
  }));
