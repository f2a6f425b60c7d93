/** What `--out` and `--force` may touch. system/folders.check.ts kills and interrupts them. */
import * as fs from "node:fs";
import { join } from "node:path";
import { assertBadInput, contentsOf, file, folder, json, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const at = (...names) => join(folder, ...names);
const modeOf = (...names) => fs.statSync(at(...names)).mode & 0o777;
const LOG = file("log.csv", "a,action\n1,x\n2,y\n1,x\n2,y\n");
const PPO = "train ppo --env cartpole --threads 1 --steps 1";

function assertRefused(line, out, message) {
  const before = contentsOf(out);
  assertBadInput(whyrl(`${line} --out ${out} --force`), message);
  assert.deepEqual(contentsOf(out), before);
}

test("--force replaces no other command's run, finished or not", () => {
  json(`${PPO} --out model`);
  const others = [`rules ${LOG}`, "playground", "train rainbow", "experiment trade-offs"];
  for (const line of others) assertRefused(line, "model", /holds a run of `train ppo`/);
  for (const name of ["manifest.json", "result.json"]) fs.rmSync(at("model", name));
  for (const line of others) assertRefused(line, "model", /holds a run of `train ppo`/);
});

test("--force replaces none of the user's own files", () => {
  const names = ["manifest.json", "result.json", "rules.txt", "report.html", "inputs"];
  for (const [i, name] of names.entries()) {
    fs.mkdirSync(at(`own-${i}`));
    file(`own-${i}/${name}`, "{}");
    assertRefused(`rules ${LOG}`, `own-${i}`, new RegExp(`${name}.* is your own file`));
  }
  fs.mkdirSync(at("linked"));
  fs.symlinkSync(at("absent"), at("linked/rules.ts"));
  assertBadInput(whyrl(`rules ${LOG} --out linked --force`), /rules.ts is your own/);
});

test("--force replaces no result that the user has edited", () => {
  json(`rules ${LOG} --out edited`);
  file("edited/rules.txt", "if a == 1, then x\notherwise y # mine\n");
  assertRefused(`rules ${LOG}`, "edited", /rules.txt .* you have changed it/);
  fs.renameSync(at("edited/rules.txt"), at("edited/mine.txt"));
  json(`rules ${LOG} --out edited --force`);
  assert.deepEqual(json("verify edited").notChecked, ["no part of this run: mine.txt"]);
});

test("a long run that finds the user's file in its way keeps its work for --resume", () => {
  fs.mkdirSync(at("late"));
  file("late/policy.safetensors", "mine");
  assertBadInput(whyrl(`${PPO} --out late --force`), /policy.safetensors is your own/);
  fs.renameSync(at("late/policy.safetensors"), at("late/mine"));
  assert.match(whyrl(`${PPO} --out late --resume`).stdout, /^Trained for 0 steps/);
  assert.deepEqual(json("verify late --quick").notChecked.slice(1), ["no part of this run: mine"]);
});

test("a copy keeps its input's permissions, and no result is more open than an input", () => {
  const umask = process.umask(0o022);
  json(`rules ${LOG} --out modes`);
  assert.equal(modeOf("modes/result.json"), 0o644);
  fs.chmodSync(at("modes/rules.txt"), 0o600);
  json(`rules ${LOG} --out modes --force`);
  assert.deepEqual([modeOf("modes/rules.txt"), modeOf("modes/rules.ts")], [0o600, 0o644]);
  for (const mode of [0o640, 0o600]) {
    fs.chmodSync(at(file("private.csv", fs.readFileSync(at(LOG)))), mode);
    json(`rules private.csv --test ${LOG} --out modes --force`);
    const modes = [
      "inputs/1/private.csv",
      "report.html",
      "result.json",
      "rules.ts",
      "manifest.json",
    ];
    for (const name of modes) assert.equal(modeOf("modes", name), mode, name);
    assert.equal(modeOf("modes/inputs/2", LOG), 0o644);
  }
  process.umask(umask);
});
