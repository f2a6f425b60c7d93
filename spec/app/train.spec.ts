import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { assertBadInput, file, folder, json, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const PPO = "train ppo --env cartpole --steps 20000";
json(`${PPO} --out expert`);

test("from an expert to a learned reward, its explanation, and a policy trained on it", () => {
  const files = [
    ".gitattributes",
    "checkpoint.safetensors",
    "curve.jsonl",
    "manifest.json",
    "policy.safetensors",
    "report.html",
    "result.json",
  ];
  assert.deepEqual(readdirSync(join(folder, "expert")).sort(), files);
  assert.ok(json("evaluate --policy expert/policy.safetensors --count 20").meanReturn > 35);
  const { out } = json("train airl --expert expert/policy.safetensors --count 10 --steps 1");
  assert.equal(out, join("runs", "airl-1"));
  const models = `--reward ${out}/reward.safetensors --policy ${out}/policy.safetensors`;
  const { world, explanations } = json(`explain ${models} --method dac --count 2 --out explained`);
  assert.deepEqual([world, explanations.length], ["cartpole", 2]);
  assert.match(
    json(`train ppo --reward ${out}/reward.safetensors --steps 1`).reward,
    /^[0-9a-f]{64}$/,
  );
  const recorded = json("train airl --env cartpole --episodes explained/episodes.jsonl --steps 1");
  assert.equal(recorded.out, join("runs", "airl-2"));
});

test("each learner reports what its saved policy earns", () => {
  json("train airl --expert expert/policy.safetensors --count 2 --steps 1 --out airl");
  json("train rainbow --env cartpole --steps 1 --seeds 0 --out rainbow");
  for (const out of ["expert", "airl", "rainbow/seed-0"]) {
    const read = (name) => readFileSync(join(folder, name), "utf8");
    const { evaluation } = JSON.parse(read(`${out}/result.json`));
    const played = json(`evaluate --policy ${out}/policy.safetensors --count 100`);
    assert.deepEqual({ ...played, ...evaluation }, played);
    const sentence = `saved policy: ${evaluation.meanReturn.toFixed(2)}`;
    assert.ok(read(`${out.split("/")[0]}/report.html`).includes(sentence));
  }
});

test("a run is not resumed under another recipe, or from a damaged checkpoint", () => {
  assertBadInput(
    whyrl(`${PPO} --out expert --resume --seed 3`),
    /that run has seed 0, but this command has 3/,
  );
  assertBadInput(whyrl(`${PPO} --resume`), /--resume needs --out/);
  assertBadInput(whyrl(`${PPO} --out expert`), /holds files already/);
  const bytes = readFileSync(join(folder, "expert/checkpoint.safetensors"));
  bytes[bytes.length >> 1] ^= 1;
  file("expert/checkpoint.safetensors", bytes);
  assertBadInput(whyrl(`${PPO} --out expert --resume`), /checkpoint is damaged/);
});

test("the paper's preset needs a world of planes", () => {
  assertBadInput(
    whyrl(`${PPO} --preset paper`),
    /--preset paper: cartpole has no encoder "planes"/,
  );
});
