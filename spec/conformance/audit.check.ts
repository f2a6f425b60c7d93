/** The reward that came with the first paper has two known flaws. The audit is told of neither. */
import { join } from "node:path";
import { whyrl } from "../support/cli.ts";
import { assert, note, test } from "../support/harness.ts";

const path = (name) => join(process.argv[2], "emergency", name);

function audited(...words) {
  const result = JSON.parse(whyrl("audit --json", ...words).stdout);
  note(result.summary);
  return result;
}

test("the released reward is hackable: rescues often lower it, and the extinguisher is an ordinary cell", () => {
  const { verdict, findings } = audited(
    "--reward",
    path("reward.json"),
    "--policy",
    path("policy.json"),
  );
  const causes = findings
    .filter(({ harmful }) => harmful)
    .map(({ kind, cause }) => `${kind}: ${cause.join()}`);
  assert.equal(verdict, "hackable");
  assert.deepEqual(causes.slice(-2), [
    'erratic: "a human is rescued" == yes',
    "missed: on_extinguisher == yes",
  ]);
});

test("the shipped reward is not, though it too disagrees with the true one", () => {
  const { verdict, findings, effort } = audited();
  assert.deepEqual([verdict, effort.exact], ["no-hack-found", true]);
  assert.ok(findings.length > 0 && findings.every(({ harmful }) => !harmful));
});
