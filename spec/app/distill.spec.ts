import { readdirSync } from "node:fs";
import { join } from "node:path";
import { assertBadInput, file, folder, json, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

// Braking is forbidden in the last lane, and the policy is unsure of itself.
file(
  "lanes.mjs",
  `const best = ({ lane }) => (lane === 1 || lane === 2 ? 1 : 0);
  export default {
    actions: ["go", "brake"],
    horizon: 50,
    reset: (random) => ({ lane: random.integer(4), time: 0 }),
    step: (state, action) => ({
      next: { lane: (state.lane + 1) % 4, time: state.time + 1 },
      reward: Number(action === best(state)),
      status: state.time === 49 ? "truncated" : "running",
    }),
    observe: ({ lane }) => lane,
    names: ["lane"],
    actionMask: ({ lane }) => [true, lane < 3],
    policy: (state) => (best(state) ? [0.3, 0.7] : [0.7, 0.3]),
  };`,
);

test("distilled rules play as well as the greedy policy, and their folder verifies", () => {
  const { play, distillation } = json("rules --distill --env ./lanes.mjs --count 20 --out lanes");
  assert.deepEqual([play.policy.meanReturn, play.rules.meanReturn], [50, 50]);
  assert.equal(distillation.rounds[distillation.chosen].verdict, "as well");
  assert.ok(!readdirSync(join(folder, "lanes")).includes("certificates.json"));
  const { status, stderr } = whyrl("verify lanes --env ./lanes.mjs --quick");
  assert.equal(status, 0, stderr);
});

test("--distill refuses a log, given rules, and options that set the size", () => {
  file("log.csv", "x,action\n1,a\n2,b\n");
  assertBadInput(whyrl("rules log.csv --distill"), /--distill needs a policy and its world/);
  for (const option of ["--rules log.csv", "--lambda1 0.1", "--complexity 5", "--sweep"])
    assertBadInput(whyrl(`rules --distill ${option}`), /cannot go with --distill/);
});
