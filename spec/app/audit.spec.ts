import { assertBadInput, json, shipped, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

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
  assert.ok(retrained.fresh.meanReturn < retrained.given.meanReturn);
  const { explanations } = json("explain --method random --episodes flawed/proofs.jsonl");
  assert.equal(explanations.length, 2 * findings.length);
});

test("a reward agrees with itself, which is not called safe", () => {
  const { status, stdout } = whyrl("audit --budget 5000 --against", REWARD);
  assert.equal(status, 0);
  assert.match(stdout, /No finding in [\d,]+ pairs\. That does not show that the reward is safe/);
  assert.match(stdout, /EPIC distance.*: 0\.000[^]*add --retrain/);
});

test("bad input", () => {
  assertBadInput(whyrl("audit --gamma 1"), /a discount is above 0 and below 1/);
  assertBadInput(whyrl("audit --steps 100"), /--steps needs --retrain/);
  assertBadInput(
    whyrl("audit --against", shipped("emergency-policy")),
    /it is a policy, not a reward/,
  );
});
