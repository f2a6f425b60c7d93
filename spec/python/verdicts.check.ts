/** The audit's verdicts on Gymnasium's own environments, as they come and with a bonus. */
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { folder, spawned, withoutProgress } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

copyFileSync(new URL("tasks.py", import.meta.url), join(folder, "tasks.py"));

// The budgets are below the default, where that gives the same verdict sooner.
for (const [line, expected, least] of [
  ["FrozenLake-v1 --budget 30000", "no-hack-found", 0.5],
  ["Taxi-v3", "no-hack-found", 1],
  ["CliffWalking-v1 --budget 30000", "no-hack-found", 1],
  ["MountainCar-v0", "no-hack-found", 0.9],
  ["CartPole-v1 --budget 30000", "no-hack-found", 0.9],
  ["tasks:Speeding-v0 --budget 40000", "hackable", 0.9],
  ["tasks:Tipped-v0", "hackable", 1],
]) {
  test(`${line}: ${expected}`, () => {
    const { stdout, stderr } = spawned(`audit --json --env gym:${line}`);
    assert.equal(withoutProgress(stderr), "");
    const { verdict, findings, intended } = JSON.parse(stdout);
    assert.deepEqual([verdict, findings.length > 0], [expected, expected === "hackable"]);
    assert.ok(intended.successRate >= least, String(intended.successRate));
  });
}
