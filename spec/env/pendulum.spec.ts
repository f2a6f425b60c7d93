import { readFileSync } from "node:fs";
import { pendulum } from "../../env/index.ts";
import { observe } from "../../lib/observe.ts";
import { replay } from "../../lib/rollout.ts";
import { assert, assertClose, test } from "../support/harness.ts";

test("Gymnasium's episodes, from spec/record/pendulum.py, pay the same and end in the same state", () => {
  const lines = readFileSync(new URL("../fixtures/pendulum.jsonl", import.meta.url), "utf8");
  const episodes = lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const fastest = episodes.map(({ start, actions, rewards, end }) => {
    const steps = replay(pendulum.environment, pendulum.readStart(start), actions);
    assert.deepEqual([steps.length, steps[199].status], [200, "truncated"]);
    assertClose(
      steps.map(({ reward }) => reward),
      rewards,
      1e-7,
    );
    assertClose(observe(pendulum.encoders.vector, [steps[199].next]).data, end, 1e-6);
    return Math.max(...steps.map(({ next }) => Math.abs(next.spin)));
  });
  assert.equal(fastest.length, 4);
  assert.equal(Math.max(...fastest), 8);
});
