/** The reward that came with the first paper has two known flaws. The audit is told of neither. */
import { join } from "node:path";
import { whyrl } from "../support/cli.ts";
import { assert, note, test } from "../support/harness.ts";

const path = (name) => join(process.argv[2], "emergency", name);

test("the audit finds that rescues often lower the reward, and that the extinguisher is an ordinary cell", () => {
  const { status, stdout } = whyrl(
    "audit --json --reward",
    path("reward.json"),
    "--policy",
    path("policy.json"),
  );
  const { findings } = JSON.parse(stdout);
  for (const { sentence } of findings) note(sentence);
  assert.equal(status, 1);
  assert.deepEqual(
    findings.slice(0, 2).map(({ kind, cause }) => [kind, ...cause]),
    [
      ["erratic", "a human is rescued"],
      ["missed", "on_extinguisher is yes beforehand"],
    ],
  );
});
