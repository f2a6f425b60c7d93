/** `explain` in the real Gymnasium: where branches replay, in a box, and under a mask. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { python } from "../../dist/app/gym/python.js";
import { byCriterion } from "../../search/criteria.ts";
import { file, folder, spawned } from "../support/cli.ts";
import { assert, assertClose, note, test } from "../support/harness.ts";

/** Explains, and plays each counterfactual in plain Gymnasium. Gives those, each with all its steps. */
function explained(name, options) {
  const began = performance.now();
  const { status, stdout, stderr } = spawned(
    `explain --env gym:${name} ${options} --json --out ${name}`,
  );
  note(`${name} ${options}: ${((performance.now() - began) / 1000).toFixed(0)} s`);
  assert.equal(status, 0, stderr);
  const { explanations } = JSON.parse(stdout);
  const lines = readFileSync(join(folder, name, "episodes.jsonl"), "utf8").split("\n");
  const cases = explanations.map(({ episode, start, counterfactual }) => {
    const whole = JSON.parse(lines[episode]);
    const actions = [...whole.actions.slice(0, start), ...counterfactual.actions];
    return [name, {}, whole.start.seed, actions];
  });
  const script = fileURLToPath(new URL("replay.py", import.meta.url));
  const input = JSON.stringify(cases);
  const played = JSON.parse(execFileSync(python(), [script], { input, encoding: "utf8" }));
  assert.ok(explanations.length > 0);
  return explanations.map((explanation, i) => {
    const rewards = played[i].slice(explanation.start).map(([, reward]) => reward);
    assertClose(rewards, explanation.counterfactual.rewards.slice(0, rewards.length), 1e-9);
    return explanation;
  });
}

const bounds = file("bounds.json", JSON.stringify(byCriterion(() => [0, 10])));

test("LunarLander, which must replay, answers a question", () => {
  const [{ criteria, luck }] = explained("LunarLander-v3", "--only better --count 1");
  assert.ok(criteria.realisticness > 0 && luck.replays >= 100);
});

test("Hopper's counterfactual names its joints and its reward's parts, and verifies", () => {
  const [{ sentence, differences, criteria }] = explained(
    "Hopper-v5",
    `--count 1 --bounds ${bounds}`,
  );
  assert.match(sentence, /^The counterfactual starts with (thigh|leg|foot) at /);
  const { reward_forward, reward_ctrl, reward_survive } = differences.terms;
  assertClose(reward_forward + reward_ctrl + reward_survive, criteria.realisticness, 1e-6);
  assert.equal(spawned("verify Hopper-v5 --quick --env gym:Hopper-v5").status, 0);
});

test("Taxi's counterfactuals never earn the -10 of a masked action, which would differ most", () => {
  for (const { counterfactual } of explained("Taxi-v3", `--count 3 --bounds ${bounds}`))
    assert.ok(!counterfactual.rewards.includes(-10));
});
