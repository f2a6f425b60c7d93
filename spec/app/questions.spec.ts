/** `whyrl explain` with questions, exact search and luck. All but one run in this process. */
import { mock } from "node:test";
import { addExplain } from "../../app/commands/explain.ts";
import { byCriterion } from "../../search/criteria.ts";
import { assertBadInput, file, folder, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";
import { Command } from "../../app/commands/options.ts";
import { newRun } from "../../app/run.ts";

const bounds = `${folder}/${file("bounds.json", JSON.stringify(byCriterion(() => [-5, 5])))}`;

async function text(line, ...more) {
  const program = new Command(newRun()).exitOverride();
  addExplain(program);
  const log = mock.method(console, "log", () => {});
  const words = ["explain", "--count", "1", "--bounds", bounds, ...line.split(" "), ...more];
  await program.parseAsync(words, { from: "user" }).finally(() => log.mock.restore());
  return log.mock.calls[0].arguments[0];
}
const json = async (line, ...more) => JSON.parse(await text(line, ...more, "--json"));

test("every part of a question reaches the search, the JSON and the text", async () => {
  const line = "--why-not 1 --at 0 --only worse --least-difference 0.01 --forbid stay --forbid";
  const { question, explanations } = await json(line, "rescue up, 0");
  const forbid = [0, 4, 5];
  assert.deepEqual(question, { whyNot: 1, at: 0, only: "worse", leastDifference: 0.01, forbid });
  const [{ start, counterfactual, criteria }] = explanations;
  assert.deepEqual([start, counterfactual.actions[0]], [0, 1]);
  assert.ok(criteria.realisticness <= -0.01);
  assert.ok(counterfactual.actions.every((action) => !forbid.includes(action)));
  assert.match(await text("--at 2 --only worse"), /Asked for: .* at step 2 and lowers the mean/);
});

test("exact search says what it has proven", async () => {
  const [whole, cut] = ["--max-steps 2", "--max-steps none --settings budget=20000"].map(
    (options) => `--method exact ${options}`,
  );
  assert.equal((await json(whole)).explanations[0].proven, true);
  assert.match(await text(whole), /\(quality [\d.]+, proven the best\)/);
  const [{ proven, provenSteps }] = (await json(cut)).explanations;
  assert.deepEqual([proven, provenSteps >= 1], [false, true]);
  assert.match(
    await text(cut),
    /unproven: the budget ran out; none of at most \d steps? is better/,
  );

  const hopeless = "--least-difference 1e6";
  assert.equal((await json(`${whole} ${hopeless}`)).noneFound[0].proven, true);
  assert.match(await text(`${whole} ${hopeless}`), /none found \(proven\); .* at most 2 steps/);
  assert.match(await text(`${cut} ${hopeless}`), /none found \(unproven\); .* budget ran out/);
});

test("nothing is added unasked", async () => {
  const plain = await text("--method dac --json");
  assert.doesNotMatch(plain, /question|proven|luck/);
});

test("a contradictory question is bad input", () => {
  assertBadInput(whyrl("explain --why-not up --forbid 0"), /"up" is both asked for and forbidden/);
});
