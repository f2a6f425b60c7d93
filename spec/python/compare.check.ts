/** `whyrl compare` over the bridge. */
import { file, json, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

test("a planted difference is found in Gymnasium's MountainCar, and its folder verifies", () => {
  const swing = 'if velocity > 0, then "push right"\n';
  const a = file("a.txt", `${swing}otherwise "push left"`);
  const b = file("b.txt", `${swing}if position < -0.8, then "push right"\notherwise "push left"`);
  const env = "--env gym:MountainCar-v0";
  const { rules, coverage } = json(`compare ${a} ${b} ${env} --count 30 --out both`);
  assert.deepEqual(
    [rules.map(({ text }) => text), coverage],
    [['if position <= -0.8, then "push right"'], 1],
  );
  assert.equal(whyrl(`verify both ${env}`).status, 0);
});
