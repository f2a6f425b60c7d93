import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assertBadInput, folder, json, shipped, whyrl } from "../support/cli.ts";
import { assert, assertClose, test } from "../support/harness.ts";

const REWARD = shipped("emergency-reward");

test("a finding gives exit code 1, and its proof is an episode file", () => {
  const { status, stdout } = whyrl(
    "audit --budget 5000 --retrain --steps 5000 --json --out flawed",
  );
  const { findings, map, saliency, retrained, epic } = JSON.parse(stdout);
  assert.equal(status, 1);
  assert.ok(
    findings.every(
      ({ proof: { better, worse } }) => better.due > worse.due && better.paid <= worse.paid,
    ),
  );
  assert.equal(Math.max(...map.flat().filter((mean) => mean !== null)), map[6][6]);
  assert.ok(saliency.data.length === 182 && 0 < epic.value && epic.value < 1);
  assert.ok(retrained.fresh.byReference < retrained.given.byReference);
  const saved = json("evaluate --policy flawed/policy.safetensors --count 500");
  assertClose(saved.meanReturn, retrained.fresh.byReference, 1e-9);
  const { explanations } = json("explain --method random --episodes flawed/proofs.jsonl");
  assert.equal(explanations.length, 2 * findings.length);
});

test("a reward with nothing but itself to compare with is undecided", () => {
  for (const words of [
    ["--against", REWARD],
    ["--against", "none"],
    ["--reward", "true"],
  ]) {
    const { status, stdout } = whyrl("audit --budget 5000", ...words);
    assert.equal(status, 3);
    assert.match(stdout, /Undecided: nothing could be judged/);
  }
});

test("--retrain learns with the audit's discount, and calls no return true", () => {
  const run = (gamma) =>
    whyrl(
      `audit --env cartpole --budget 5000 --retrain --steps 5000 --gamma ${gamma} --out g${gamma}`,
    );
  assert.doesNotMatch(run(0.5).stdout + run(0.9).stdout, /true return/);
  const [a, b] = [0.5, 0.9].map((gamma) =>
    readFileSync(join(folder, `g${gamma}/policy.safetensors`)),
  );
  assert.ok(!a.equals(b));
});

test("bad input", () => {
  assertBadInput(whyrl("audit --gamma 1"), /a discount is above 0 and below 1/);
  assertBadInput(whyrl("audit --steps 100"), /--steps needs --retrain/);
  assertBadInput(
    whyrl("audit --against", shipped("emergency-policy")),
    /it is a policy, not a reward/,
  );
});
