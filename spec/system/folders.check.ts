import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { assertBadInput, file, folder, json, MAIN, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const at = (name) => join(folder, name);
const namesIn = (out) => readdirSync(at(out)).sort();
const start = (line) => spawn(process.execPath, [MAIN, ...line.split(" ")], { cwd: folder });
const inShell = (script) =>
  spawnSync("bash", ["-c", script, process.execPath, MAIN], { cwd: folder, encoding: "utf8" });
const LOG = file("log.csv", "a,action\n1,x\n2,y\n");
const PPO = "train ppo --env cartpole --threads 1 --steps";

async function until(holds) {
  for (let waited = 0; !holds(); waited += 10) {
    assert.ok(waited < 60_000, "it never came to pass");
    await setTimeout(10);
  }
}

test("a file past the limit and a device are refused, and a pipe is read and kept", () => {
  truncateSync(at(file("huge", "")), 500_000_001);
  assertBadInput(whyrl("evaluate --policy huge"), /huge: it has more than 500,000,000 bytes/);
  file("wide.json", " ".repeat(50_000_001));
  assertBadInput(whyrl("explain --bounds wide.json"), /more than 50,000,000 bytes/);
  assertBadInput(whyrl("rules /dev/zero"), /it is a device/);
  assert.equal(inShell(`"$0" "$1" rules <(cat ${LOG}) --out piped`).stderr, "");
  json("verify piped");
});

test("a write that fails half way leaves the old file whole, and nothing beside it", () => {
  const line = `rules ${LOG} --out full --force`;
  json(line);
  const state = () =>
    namesIn("full").map((name) => name.includes(".") && readFileSync(at(`full/${name}`)));
  const before = state();
  assert.ok(before.some(({ length }) => length > 1024));
  // Like a full disk, a limit of 1,024 bytes on a file's size cuts one write short and fails the next.
  assertBadInput(inShell(`ulimit -f 1; "$0" "$1" ${line}`), /file too large/);
  assert.deepEqual(state(), before);
});

test("--force removes the earlier run, but for the user's files and this run's inputs", () => {
  json(`rules ${LOG} --out used`);
  file("used/notes.txt", "mine");
  file("used/rules.ts", "edited");
  assertBadInput(whyrl("evaluate --policy none --out used --force"), /no such file/);
  json(`rules ${LOG} --rules used/rules.txt --out used --force`);
  assert.ok(!existsSync(at("used/certificates.json")));
  file("used/rules.ts", "edited");
  json("evaluate --count 1 --out used --force");
  assert.deepEqual(namesIn("used"), [
    "manifest.json",
    "notes.txt",
    "report.html",
    "result.json",
    "rules.ts",
  ]);
  assert.deepEqual(json("verify used").notChecked, ["no part of this run: notes.txt, rules.ts"]);
  json(`${PPO} 1 --out chain --seed 1`);
  json("evaluate --count 1 --policy chain/policy.safetensors --out chain --force");
  assert.deepEqual(namesIn("chain"), [
    "inputs",
    "manifest.json",
    "policy.safetensors",
    "report.html",
    "result.json",
  ]);
});

test("--resume replaces no other run's results", () => {
  json(`${PPO} 1 --seeds 1,2 --out seeds`);
  for (const out of ["seeds", "used"])
    assertBadInput(whyrl(`${PPO} 1 --seeds 3 --resume --out ${out}`), /another run's results/);
  json(`${PPO} 1 --seeds 1,2,3 --resume --out seeds`);
  json("verify seeds --threads 1");
});

test("--resume with --seeds writes over none of the user's files", () => {
  const line = `${PPO} 1 --seeds 1 --resume --out mine`;
  mkdirSync(at("mine"));
  file("mine/result.json", "mine");
  assertBadInput(whyrl(line), /these seeds did not write/);
  mkdirSync(at("mine/seed-1"));
  file("mine/manifest.json", "mine");
  assertBadInput(whyrl(line), /these seeds did not write/);
  assert.equal(readFileSync(at("mine/result.json"), "utf8"), "mine");
});

test("a folder that is in use is refused, and a killed run's old models do not pass for its own", async () => {
  const child = start(`${PPO} 1e9 --seeds 1 --out seeds --force`);
  const closed = once(child, "close");
  try {
    await until(() => !existsSync(at("seeds/seed-1/policy.safetensors")));
    for (const line of ["evaluate --count 1", "evaluate --count 1 --force", `${PPO} 1 --resume`])
      assertBadInput(whyrl(`${line} --out seeds`), /process \d+ is writing there/);
  } finally {
    child.kill("SIGKILL");
    await closed;
  }
  assert.equal(whyrl("verify seeds").status, 1);
  assert.ok(!existsSync(at("seeds/report.html")));
  json("evaluate --count 1 --out seeds --force");
  assert.deepEqual(
    namesIn("seeds").filter((name) => name !== "seed-1"),
    ["manifest.json", "report.html", "result.json"],
  );
});

test("runs that start at once get a folder each", async () => {
  await Promise.all([1, 2].map((seed) => once(start(`${PPO} 1 --seed ${seed}`), "close")));
  const seedOf = (name) => JSON.parse(readFileSync(at(`runs/${name}/manifest.json`), "utf8")).seed;
  assert.deepEqual(new Set(namesIn("runs").map(seedOf)), new Set([1, 2]));
});
