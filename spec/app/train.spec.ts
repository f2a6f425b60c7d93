import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { jsonLines } from "../../app/load/files.ts";
import { cartPole } from "../../env/index.ts";
import { Random } from "../../lib/random.ts";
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

test("a reward from simulated comparisons is called so, and every command takes it", () => {
  const { stdout } = whyrl("train preferences --env cartpole --simulate 60 --steps 1 --out asked");
  assert.match(stdout, /from 60 simulated comparisons\.\nHeld out from training, [\d.]+% of/);
  const reward = "asked/reward.safetensors";
  assert.match(whyrl(`inspect ${reward}`).stdout, /a reward of transitions/);
  assert.equal(json(`train ppo --reward ${reward} --steps 1`).world, "cartpole");
  assert.equal(json(`explain --reward ${reward} --method dac --count 1`).explanations.length, 1);
  assertBadInput(whyrl(`evaluate --policy ${reward}`), /it is a reward, not a policy/);
  assertBadInput(whyrl("train preferences"), /--comparisons FILE, or simulated ones/);
  assertBadInput(whyrl("train preferences --simulate 9 --noise 0.6"), /from 0 to 0.5/);
});

test("a person's answers give a reward, with a warning if they leave its shift open", () => {
  const side = (actions) => ({ start: cartPole.environment.reset(new Random(0)), actions });
  const answer = (choice) => ({
    world: "cartpole",
    choice,
    first: side([0, 1]),
    second: side([1, 1]),
  });
  file("answers.jsonl", jsonLines([answer("first"), answer("second")]));
  const line = "train preferences --comparisons answers.jsonl --steps 1";
  const { stdout } = whyrl(`${line} --env cartpole --out answered`);
  assert.match(stdout, /from 2 comparisons\.[^]*no comparison is of unequal[^]*Contradictory/);
  assert.equal(whyrl("verify answered").status, 0);
  assertBadInput(whyrl(`${line} --env lava`), /this answer is for the world "cartpole"/);
  assertBadInput(whyrl(`${line} --noise 0.1`), /--noise needs --simulate/);
});

test("each learner reports what its saved policy earns", () => {
  json("train airl --expert expert/policy.safetensors --count 2 --steps 1 --out airl");
  json("train rainbow --env cartpole --steps 1 --seeds 0 --out rainbow");
  for (const out of ["expert", "airl", "rainbow/seed-0"]) {
    const read = (name) => readFileSync(join(folder, name), "utf8");
    const { evaluation } = JSON.parse(read(`${out}/result.json`));
    const played = json(`evaluate --policy ${out}/policy.safetensors --count 100`);
    assert.deepEqual({ ...played, ...evaluation }, played);
    const sentence = `earns? a mean return of ${evaluation.meanReturn.toFixed(2)}`;
    assert.match(read(`${out.split("/")[0]}/report.html`), new RegExp(sentence));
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
