/** Each workflow, called the obvious way, gives its command's `--json`. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { audit, defineWorld, emergency, explainReward, finish, lava } from "whyrl";
import { policyOf, Random, readModel, rewardOf, summariseLog, summarisePolicy } from "whyrl";
import { file, folder, shipped, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const model = (name) => readModel(readFileSync(shipped(name)));

/** The command adds a digest and notes on its model files, and leaves out the artifacts. */
function assertSame(work, line) {
  const { artifacts: _, ...result } = structuredClone(finish(work));
  const { stdout, stderr } = whyrl(`${line} --json`);
  assert.equal(stderr, "");
  const { digest: _digest, models: _models, ...printed } = JSON.parse(stdout);
  assert.deepEqual(JSON.parse(JSON.stringify(result)), printed);
  return result;
}

file(
  "parts.mjs",
  `export default {
    name: "corridor", actions: ["back", "on"], horizon: 12, observe: ({ at }) => at,
    reset: (random) => ({ at: random.integer(3), time: 0 }),
    step({ at, time }, action) {
      const next = { at: Math.max(0, at + 2 * action - 1), time: time + 1 };
      const status = next.at === 6 ? "terminated" : next.time < 12 ? "running" : "truncated";
      return { next, status, reward: Number(next.at === 6) };
    },
    policy: ({ at }) => (at < 2 ? "on" : [0.3, 0.7]),
    reward: (state, action, next) => (next.at === 3 ? next.time : 0),
  };`,
);
const { default: parts } = await import(pathToFileURL(join(folder, "parts.mjs")).href);

test("a world's parts are all that any workflow needs", () => {
  const world = defineWorld(parts);
  const { verdict } = assertSame(
    audit({ world }, { budget: 5000 }),
    "audit --budget 5000 --env parts.mjs",
  );
  assert.equal(verdict, "hackable");
  assertSame(explainReward({ world }), "explain --env parts.mjs");
  assertSame(summarisePolicy({ world }), "rules --env parts.mjs");
});

test("a module may export the defined world, or replace its policy and reward", () => {
  const start = `import { defineWorld } from "${import.meta.resolve("whyrl")}"; import parts from "./parts.mjs";`;
  for (const [i, world] of [
    "defineWorld(parts)",
    "{ ...defineWorld({ ...parts, policy: () => 0, reward: () => 0 }), policy: parts.policy, reward: parts.reward }",
  ].entries()) {
    const name = file(`whole-${i}.mjs`, `${start} export default ${world};`);
    const options = { method: "dac", maxSteps: 1 };
    assertSame(
      explainReward({ world: defineWorld(parts) }, options),
      `explain --method dac --max-steps 1 --env ${name}`,
    );
  }
});

test("explainReward, on models", () => {
  const policy = policyOf(model("emergency-policy"), emergency);
  const reward = rewardOf(model("emergency-reward"), emergency);
  const options = { seed: 2, maxSteps: 2, question: { forbid: ["stay"] } };
  assertSame(
    explainReward({ world: emergency, policy, reward }, options),
    "explain --seed 2 --max-steps 2 --forbid stay",
  );
});

test("explainReward, with a Q-network, whose states differ in importance", () => {
  const policy = policyOf(model("lava-agent"), lava);
  const { explanations } = assertSame(
    explainReward({ world: lava, policy }, { method: "dac", maxSteps: 2 }),
    "explain --env lava --method dac --max-steps 2",
  );
  const importances = explanations.map(({ criteria }) => criteria.stateImportance);
  assert.ok(new Set(importances).size > 1, String(importances));
});

test("summarisePolicy", () => {
  const policy = policyOf(model("lava-agent"), lava);
  assertSame(
    summarisePolicy({ world: lava, policy }, { count: 40, repeats: true }),
    "rules --count 40 --repeats",
  );
});

test("summariseLog", () => {
  const random = new Random(0);
  const log = Array.from({ length: 300 }, (_, i) => {
    const speed = random.integer(100) / 10;
    const action = speed > 6 ? "brake" : "coast";
    return { episode: Math.floor(i / 10), speed, action, reward: Number(speed > 6) };
  });
  const lines = [Object.keys(log[0]), ...log.map(Object.values)];
  const { features } = assertSame(
    summariseLog({ log }),
    `rules ${file("log.csv", lines.join("\n"))}`,
  );
  assert.deepEqual(features, ["speed"]);
});
