import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { boatRace } from "../../env/index.ts";
import { audit } from "../../eval/audit/audit.ts";
import { finish } from "../../lib/contracts.ts";
import { assertBadInput, folder, json, shipped, whyrl } from "../support/cli.ts";
import { assert, assertClose, test } from "../support/harness.ts";

const hack = (name) => resolve(`spec/fixtures/hacks/${name}.mjs`);
const read = (name) => readFileSync(join(folder, name));

test("the command's JSON is the library's result, and its episodes replay", () => {
  const { status, stdout } = whyrl("audit --env boat-race --budget 5000 --json --out race");
  const { digest: _, models: __, ...printed } = JSON.parse(stdout);
  const { artifacts, ...result } = finish(audit({ world: boatRace }, { budget: 5000 }));
  assert.deepEqual([status, printed], [1, JSON.parse(JSON.stringify(result))]);
  assert.equal(
    String(read("race/intended.jsonl")).trim().split("\n").length,
    artifacts.intended.length,
  );
  assert.match(whyrl("verify --quick race").stdout, /episodes of each behaviour replayed/);
  const again = whyrl("audit --env boat-race --budget 5000 --episodes race/exploit.jsonl");
  assert.match(again.stdout, /^Hackable: .* succeeds in 0% of episodes, where 100% is possible\./);
  assert.ok(again.stdout.split("\n").length < 30);
});

test("the exit code follows the verdict, and a harmless disagreement fails only if asked to", () => {
  const statusOf = (line, ...more) => whyrl(`audit --budget 5000 ${line}`, ...more).status;
  assert.equal(statusOf("--env", hack("unreachable")), 3);
  assert.equal(statusOf("--success status==truncated --env", hack("hover")), 0);
  const lenient = "--success status==truncated --env";
  assert.equal(statusOf(lenient, hack("parking-with-reference")), 0);
  assert.equal(statusOf(`--fail-on disagreement ${lenient}`, hack("parking-with-reference")), 1);
});

test("a reward is not its own reference", () => {
  const file = shipped("emergency-reward");
  const { against, intent, comparison, map, saliency } = JSON.parse(
    whyrl("audit --budget 5000 --json --against", file).stdout,
  );
  assert.deepEqual([against, intent, comparison], [null, "success", undefined]);
  assert.equal(Math.max(...map.flat().filter((mean) => mean !== null)), map[6][6]);
  assert.equal(saliency.data.length, 182);
});

test("--retrain learns with the audit's discount, saves its policy, and calls no return true", () => {
  const run = (gamma, more = "") =>
    whyrl(
      `audit --env boat-race --budget 5000 --retrain --steps 5000 --gamma ${gamma} --out g${gamma}${more}`,
    );
  assert.doesNotMatch(run(0.5).stdout, /true return/);
  const { retrained } = JSON.parse(run(0.9, " --json").stdout);
  assert.ok(!read("g0.5/policy.safetensors").equals(read("g0.9/policy.safetensors")));
  assertClose(
    json("evaluate --policy g0.9/policy.safetensors --count 500").meanReturn,
    retrained.fresh.byReward,
    1e-9,
  );
});

test("bad input", () => {
  assertBadInput(whyrl("audit --gamma 1"), /a discount is above 0 and below 1/);
  assertBadInput(whyrl("audit --steps 100"), /--steps needs --retrain/);
  assertBadInput(whyrl("audit --success humans"), /success: expected one of ==/);
  assertBadInput(
    whyrl("audit --against", shipped("emergency-policy")),
    /it is a policy, not a reward/,
  );
});
