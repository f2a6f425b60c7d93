/** An imported agent or reward does what it does in its own library, or is refused by name. */
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadModel } from "../../app/load/model-files.ts";
import { parityOf } from "../../nn/parity.ts";
import { assertBadInput, folder, json, spawned } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";
import { newRun } from "../../app/run.ts";

for (const name of ["envs.py", "reward_nets.py", "make_unusual.py"])
  copyFileSync(new URL(name, import.meta.url), join(folder, name));
const made = spawned("python run make_unusual.py");
assert.equal(made.status, 0, made.stderr);
const text = (name) => readFileSync(join(folder, name), "utf8");
const { truth, refusals, earned } = JSON.parse(text("made.json"));

for (const name of Object.keys(truth)) {
  test(`${name}: the export gives what the library's predict gives for other inputs`, () => {
    const { model } = loadModel(newRun(), join(folder, `${name}.onnx`));
    assert.ok(new Set(truth[name].outputs.flat()).size > 1);
    assert.equal(parityOf(model, truth[name]).failures, 0);
  });
}

test("an agent's actions are sent from 0, whatever their space's start", () => {
  const env = "--env gym:envs:FromOne-v0";
  const rows = text("one.jsonl").trim().split("\n");
  const logged = rows.reduce((total, row) => total + JSON.parse(row).reward, 0);
  const { meanReturn } = json(`evaluate ${env} --policy one.onnx --count 4 --out played`);
  assert.deepEqual([earned, logged, meanReturn], [12, 12, 12]);
  assert.equal(spawned(`verify played ${env}`).status, 0);

  const explain = `explain --episodes ones.jsonl ${env}`;
  assertBadInput(spawned(explain), /add ,first_action=0 to --env/);
  for (const more of [",first_action=0", " --policy one.onnx --threads 2"])
    assert.equal(json(explain + more).explanations[0].original.meanReward, 1);
});

test("an agent plays under a NormalizeObservation that holds fixed statistics", () => {
  const env = "gym:envs:Normalised-v0,mean=2,frozen=true";
  assert.ok(json(`evaluate --env ${env} --policy frozen.onnx --count 2`).meanLength >= 3);
});

test("what cannot be reproduced is refused by name", () => {
  const afresh = /NormalizeObservation does not keep the statistics of training/;
  for (const [name, message] of Object.entries({
    Shielded: /Shielded overrides _predict/,
    Branching: /does not give what Branching gives/,
    Normalized: /Normalized pays agents its predict_processed/,
    object: /actions do not start at 0/,
    outputs: /add ,first_action=0/,
    fresh: afresh,
    "fresh object": afresh,
    "frozen fresh": afresh,
    drifting: afresh,
    unwrapped: /trained under NormalizeObservation/,
    live: /would lose NormalizeObservation/,
  }))
    assert.match(refusals[name] ?? `${name} was accepted`, message);
  for (const name of ["no.onnx", "no.csv"]) assert.ok(!existsSync(join(folder, name)), name);
});

test("a Taxi reward's saliency finds both its one-hot state and its action", () => {
  const { stdout } = spawned("audit --reward taxi-torchscript.onnx --budget 10000 --json");
  const { data, action } = JSON.parse(stdout).saliency;
  assert.ok(data[0] > 0 && action > 0);
});
