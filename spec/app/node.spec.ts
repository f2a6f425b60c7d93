/** `whyrl/node` loads what the commands load, and shares their folders. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { emergency, explainReward, finish, summariseLog } from "whyrl";
import { loadEpisodes, loadLog, loadPolicy, loadReward, loadWorld } from "whyrl/node";
import { readRun, verifyRun, writeRun } from "whyrl/node";
import { file, folder, json, shipped, whyrl } from "../support/cli.ts";
import { assert, assertRefuses, test } from "../support/harness.ts";

const at = (name) => join(folder, name);

test("shipped models and recorded episodes give the command's digest", async () => {
  const { digest, bounds } = json("explain --count 2 --method dac --max-steps 2 --out explained");
  const world = await loadWorld("emergency");
  const [policy, reward] = [loadPolicy(world), loadReward(world, shipped("emergency-reward"))];
  const episodes = loadEpisodes(world, at("explained/episodes.jsonl"));
  const options = { method: "dac", maxSteps: 2, bounds };
  writeRun(at("mine"), finish(explainReward({ world, policy, reward, episodes }, options)));
  assert.equal(readRun(at("mine")).result.digest, digest);
  assert.deepEqual(
    loadReward(emergency).score([episodes[0][0].next]),
    reward.score([episodes[0][0].next]),
  );
  assertRefuses(() => loadPolicy(world, shipped("lava-agent")), /lava/);
});

test("a module brings its own policy and reward, and must pass the checks", async () => {
  const walk = (name, next) =>
    at(
      file(
        name,
        `export default { actions: ["back", "on"], horizon: 1, observe: (at) => at, reset: () => 0,
          step: (at, action) => ({ next: ${next}, reward: 1, status: "truncated" }),
          policy: () => "on", reward: () => 7 };`,
      ),
    );
  const world = await loadWorld(walk("walk.mjs", "action"));
  const step = { state: 0, action: 1, next: 1, reward: 1, status: "truncated" };
  assert.deepEqual([...loadPolicy(world)([0])[0]], [0, 1]);
  const paid = [undefined, "true"].map((name) => loadReward(world, name).score([step])[0]);
  assert.deepEqual(paid, [7, 1]);
  await assert.rejects(loadWorld(walk("wild.mjs", "Math.random()")), { name: "FailedCheck" });
});

test("a log gives the command's rules, and the command's folder is read and verified", async () => {
  const log = file("log.csv", "x;action\n1,5;a\n2,5;a\n3,5;b\n4,5;b\n");
  const printed = json(`rules ${log} --test ${log} --out ruled`);
  const { stages } = finish(summariseLog(loadLog(at(log), { test: at(log) })));
  assert.deepEqual(JSON.parse(JSON.stringify(stages)), printed.stages);
  assert.deepEqual(readRun(at("ruled")).result, printed);
  const { digest: _, ...verified } = json("verify ruled");
  assert.deepEqual(await verifyRun(at("ruled")), verified);
  file("ruled/rules.txt", "always a");
  assert.throws(() => readRun(at("ruled")), { name: "FailedCheck", message: /rules.txt/ });
  await assert.rejects(verifyRun(at("ruled")), { name: "FailedCheck" });
});

test("a program's folder is checked by its digests, and replaces only another program's", async () => {
  writeRun(at("own"), { seed: 3 }, { files: { "old.txt": "old" } });
  assertRefuses(() => writeRun(at("own"), {}), /holds files already/);
  writeRun(at("own"), { seed: 4 }, { files: { "new.txt": "new" }, force: true });
  const names = [".gitattributes", "manifest.json", "new.txt", "result.json"];
  assert.deepEqual(readdirSync(at("own")).sort(), names);
  assert.equal(readRun(at("own")).manifest.seed, 4);
  assert.match((await verifyRun(at("own"))).undecided, /a program wrote/);
  assert.deepEqual([whyrl("verify own").status, whyrl("verify own --quick").status], [3, 0]);
  assertRefuses(() => writeRun(at("explained"), {}, { force: true }), /a run of `explain`/);
  for (const name of ["../escape", "manifest.json", ".whyrl-draft"])
    assertRefuses(() => writeRun(at("bad"), {}, { files: { [name]: "" } }), /cannot be named/);
  assert.ok(!existsSync(at("bad")));
});
