/** Distilling through the bridge, with the exported rules played in Gymnasium itself. */
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { python } from "../../app/gym/python.ts";
import { folder, spawned } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const PLAY = `
import gymnasium, rules
env, delivered = gymnasium.make("Taxi-v3"), 0
actions = ["south", "north", "east", "west", "pick up", "drop off"]
places = ["red", "green", "yellow", "blue", "taxi"]
for seed in range(200):
    state, ended, cut = env.reset(seed=seed)[0], False, False
    while not (ended or cut):
        row, column, at, to = env.unwrapped.decode(state)
        seen = dict(row=row, column=column, passenger=places[at], destination=places[to])
        state, _, ended, cut, _ = env.step(actions.index(rules.decide(seen)))
    delivered += ended
print(delivered)`;

test("rules that are distilled for Taxi deliver passengers in plain Gymnasium, with no mask", () => {
  const train = fileURLToPath(new URL("../../bench/distill/train_agents.py", import.meta.url));
  assert.equal(spawned("python run", train, ".", "q-taxi").status, 0);
  const { stdout, stderr } = spawned(
    "rules --distill --policy q-taxi.onnx --count 100 --json --out taxi",
  );
  assert.ok(stdout, stderr);
  assert.ok(JSON.parse(stdout).play.share >= 0.95);
  const delivered = execFileSync(python(), ["-c", PLAY], {
    cwd: `${folder}/taxi`,
    encoding: "utf8",
  });
  assert.ok(Number(delivered) >= 190, delivered);
  const verified = spawned("verify taxi --env gym:Taxi-v3");
  assert.equal(verified.status, 0, verified.stderr);
});
