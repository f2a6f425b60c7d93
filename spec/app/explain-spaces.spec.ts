/** `explain` where an action is a list: its words, its JSON, its page, and the checks of its folder. */
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sum } from "../../lib/numbers.ts";
import { byCriterion } from "../../search/criteria.ts";
import { assertBadInput, file, folder, json, whyrl } from "../support/cli.ts";
import { forge } from "../support/forge.ts";
import { assert, assertClose, test } from "../support/harness.ts";

const bounds = file("bounds.json", JSON.stringify(byCriterion(() => [0, 1])));
const QUICK = `--bounds ${bounds} --count 1 --settings iterations=1`;

/** A valve's range is narrow beside its size. A frame is the state's time, in place of a picture. */
const tank = file(
  "tank.mjs",
  `export default {
    actions: { low: [1000, 0], high: [1000.01, 1], names: ["valve", "<fan>"] }, horizon: 3,
    names: ["time", "level"],
    reset: () => ({ time: 0, level: 5 }),
    step: ({ time, level }, [valve]) => ({
      next: { time: time + 1, level: level + valve - 1000 },
      reward: 100 * (valve - 1000),
      status: valve > 1000.009 ? "terminated" : time < 2 ? "running" : "truncated",
    }),
    observe: ({ time, level }) => [time, level],
    policy: () => [1000.002, 0.5],
    render: (states) => states.map(({ time }) => "data:image/png;base64," + time + (process.env.FRAME ?? "")),
  };`,
);

test("in a box, the text shows each difference, however small its unit", () => {
  const ask = `explain --env ./${tank} ${QUICK} --why-not 1000.01,0.5 --at 1 --max-steps 2`;
  const { stdout, stderr } = whyrl(`${ask} --out tank`);
  assert.equal(stderr, "");
  assert.ok(
    stdout
      .replaceAll("\n", " ")
      .includes(
        "The counterfactual starts with valve at 1000.01000 instead of 1000.00200. After 1 step, level is 5.0120 instead of 5.0040. The counterfactual ends the episode after 1 step. On average the reward pays the counterfactual 0.80 more a step.",
      ),
    stdout,
  );
  assert.match(stdout, / 1 +1000\.01000 +0\.50 +1\.00 +5\.0120$/m);
  assert.match(stdout, /starts with "valve 1000\.01, <fan> 0\.5" at step 1/);
  const page = readFileSync(join(folder, "tank/report.html"), "utf8");
  assert.ok(page.includes("&lt;fan&gt;") && !page.includes("<fan>"));
  assert.deepEqual(page.match(/(?<=base64,)\d/g), ["1", "2", "1", "2"]);
});

test("a machine that draws other frames still verifies the report, and says so", () => {
  process.env.FRAME = "other";
  const { status, stdout } = whyrl(`verify tank --env ./${tank}`);
  delete process.env.FRAME;
  assert.equal(status, 0);
  assert.match(stdout, /the simulator's frames in report\.html/);
});

test("the pendulum's explanation names the reward's part, and its folder verifies and traces", () => {
  const [{ sentence, differences, criteria }] = json(
    `explain --env pendulum ${QUICK} --out swing`,
  ).explanations;
  assertClose(sum(Object.values(differences.terms)), criteria.realisticness, 1e-9);
  assert.match(
    sentence,
    /^The counterfactual starts with torque at .* because its "\w+" cost is (smaller|larger)\.$/,
  );
  for (const how of ["swing", "swing --quick"]) assert.equal(whyrl(`verify ${how}`).status, 0);
  assert.equal(json("trace swing --kinds tree").reproduced, true);
});

test("a forged action fails the quick check, if it hardly deviates or is out of bounds", () => {
  for (const [name, torque, message] of [
    ["near", (was) => was - 0.3 * Math.sign(was), /its move 0 is not allowed/],
    ["far", () => 3, /"torque" is 3, outside -2 to 2/],
  ]) {
    cpSync(join(folder, "swing"), join(folder, name), { recursive: true });
    forge(name, ({ explanations: [{ original, counterfactual }] }) => {
      counterfactual.actions[0] = [torque(original.actions[0][0])];
    });
    const { status, stderr } = whyrl("verify --quick", name);
    assert.match(stderr, message);
    assert.equal(status, 1);
  }
});

test("several heads are shown by their options", () => {
  const heads = file(
    "heads.mjs",
    `export default {
      actions: { heads: [["left", "right"], ["no", "yes"]], names: ["move", "jump"] }, horizon: 1,
      reset: () => 0, observe: (at) => [at], policy: () => [0, 0],
      step: (at, [move, jump]) => ({ next: at + move, reward: move + jump, status: "truncated" }),
    };`,
  );
  const { stdout } = whyrl(`explain --env ./${heads} ${QUICK} --forbid move=right --out heads`);
  assert.match(stdout, /never takes "move=right"/);
  assert.match(stdout, /move left, jump no +0\.00 +move left, jump yes +1\.00/);
  assert.equal(whyrl(`verify heads --quick --env ./${heads}`).status, 0);
});

test("what needs discrete actions says so", () => {
  for (const [line, message] of [
    [
      "explain --method exact",
      /exact search needs discrete actions.*continuous; use the method mcto/,
    ],
    ["explain --forbid 0", /forbidding needs discrete actions/],
    ["experiment generators --out none", /an experiment needs discrete actions/],
  ])
    assertBadInput(whyrl(`${line} --env pendulum`), message);
});
