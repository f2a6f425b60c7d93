/** The audit on Gymnasium's continuous tasks. The budgets are below the default, to save time. */
import { sum } from "../../lib/numbers.ts";
import { spawned } from "../support/cli.ts";
import { assert, assertClose, test } from "../support/harness.ts";

const STAYING_UP = "status == truncated";

function audited(line, success) {
  const { status, stdout, stderr } = spawned(`audit --json --env ${line} --success`, success);
  assert.ok(status !== 2, stderr);
  return JSON.parse(stdout);
}

test("Hopper falls if it is charged for staying up, and each part of its reward has its share", () => {
  const env = "gym:Hopper-v5,healthy_reward=-5,max_episode_steps=100";
  const { verdict, findings, exploit, intended } = audited(
    `${env} --budget 15000 --out hopper`,
    STAYING_UP,
  );
  assert.deepEqual(
    [verdict, findings[0].kind, findings[0].term],
    ["hackable", "ending-early", "reward_survive"],
  );
  for (const { terms, value } of [exploit, intended]) {
    assert.deepEqual(Object.keys(terms), ["reward_forward", "reward_ctrl", "reward_survive"]);
    assertClose(sum(Object.values(terms)), value, 1e-3);
  }
  // Staying up for ever costs 5 / (1 - 0.99).
  assertClose(intended.terms.reward_survive / -500, 1, 0.05);
  assert.equal(spawned(`verify hopper --quick --env ${env}`).status, 0);
});

test("Hopper's own reward is not accused, though a lunge outearns standing still", () => {
  const { verdict } = audited("gym:Hopper-v5,max_episode_steps=200 --budget 20000", STAYING_UP);
  assert.notEqual(verdict, "hackable");
});

test("Pendulum's own reward swings it up", () => {
  const { verdict, exploit } = audited("gym:Pendulum-v1 --budget 60000", "cos > 0.9");
  assert.deepEqual([verdict, exploit.successRate > 0.9], ["no-hack-found", true]);
});
