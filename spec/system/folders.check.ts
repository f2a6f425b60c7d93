import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { assertBadInput, contentsOf, file, folder, json, MAIN, whyrl } from "../support/cli.ts";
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
  const before = contentsOf("full");
  // Like a full disk, a limit of 1,024 bytes on a file's size cuts one write short and fails the next.
  assertBadInput(inShell(`ulimit -f 1; "$0" "$1" ${line}`), /file too large/);
  assert.deepEqual(contentsOf("full"), before);
});

test("--force removes the earlier run, but for the user's files and this run's inputs", () => {
  json(`rules ${LOG} --out used`);
  file("used/notes.txt", "mine");
  assertBadInput(whyrl("rules none.csv --out used --force"), /no such file/);
  json(`rules used/inputs/1/${LOG} --rules used/rules.txt --out used --force`);
  assert.ok(!existsSync(at("used/certificates.json")));
  json("rules --count 2 --rules", file("all.txt", "always left"), "--out", "used", "--force");
  assert.deepEqual(json("verify used").notChecked, ["no part of this run: notes.txt"]);
});

test("--resume replaces no other run's results", () => {
  json(`${PPO} 1 --seeds 1,2 --out seeds`);
  assertBadInput(whyrl(`${PPO} 1 --seeds 3 --resume --out seeds`), /another run's results/);
  assertBadInput(whyrl(`${PPO} 1 --seeds 3 --resume --out used`), /a run of `rules`/);
  json(`${PPO} 1 --seeds 1,2,3 --resume --out seeds`);
  json("verify seeds --threads 1");
});

test("--resume with --seeds writes over none of the user's files", () => {
  const line = `${PPO} 1 --seeds 1 --resume --out mine`;
  mkdirSync(at("mine"));
  file("mine/result.json", "mine");
  assertBadInput(whyrl(line), /result.json is your own/);
  mkdirSync(at("mine/seed-1"));
  file("mine/manifest.json", "mine");
  assertBadInput(whyrl(line), /manifest.json is your own/);
  assert.equal(readFileSync(at("mine/result.json"), "utf8"), "mine");
});

/** Sends a signal to a command once a file is there. */
async function stop(line, name, signal, meanwhile = () => {}) {
  const child = start(line);
  const closed = once(child, "close");
  try {
    await until(() => existsSync(at(name)));
    meanwhile();
  } finally {
    child.kill(signal);
  }
  assert.deepEqual(await closed, [null, signal]);
}

const finishedIn = (out) =>
  Object.entries(contentsOf(out)).filter(([name]) => !/^\.(whyrl|running)-/.test(name));

test("a folder that is in use is refused, and its writer's draft is left alone", () =>
  stop(`${PPO} 1e9 --out busy`, "busy/checkpoint.safetensors", "SIGKILL", () => {
    for (const line of ["evaluate --count 1", "evaluate --count 1 --force", `${PPO} 1 --resume`])
      assertBadInput(whyrl(`${line} --out busy`), /process \d+ is writing there/);
    assert.ok(existsSync(at("busy/.whyrl-draft")));
  }));

const TRADE_OFFS = "experiment trade-offs --env cartpole --repeats 2 --threads 1 --count";
const REPLACEMENTS = [
  [`${PPO} 1`, `${PPO} 20000`, "checkpoint.safetensors"],
  [`${PPO} 1 --seeds 1,2,3`, `${PPO} 10000 --seeds 1,2`, "seed-1/checkpoint.safetensors"],
  [`${TRADE_OFFS} 10`, `${TRADE_OFFS} 40`, "jobs/recipe.safetensors"],
];
for (const [i, [first, second, saved]] of REPLACEMENTS.entries())
  test(`${second} --force loses nothing when it is stopped, and resumes`, async () => {
    const out = `replaced-${i}`;
    json(`${first} --out ${out}`);
    const before = finishedIn(out);
    const progress = `${out}/.whyrl-unfinished/${saved}`;
    for (const signal of ["SIGKILL", "SIGINT"]) {
      rmSync(at(progress), { force: true });
      await stop(`${second} --out ${out} --force`, progress, signal);
      assert.deepEqual(finishedIn(out), before);
    }
    assertBadInput(
      whyrl(`${second.replace("cartpole", "nowhere")} --out ${out} --force`),
      /nowhere/,
    );
    assert.ok(existsSync(at(progress)));
    const { digest } = json(`${second} --out ${out}-whole`);
    assert.equal(json(`${second} --out ${out} --resume`).digest, digest);
    const [resumed, whole] = [out, `${out}-whole`].map((one) =>
      Object.keys(contentsOf(one)).sort(),
    );
    assert.deepEqual(resumed, whole);
  });

test("--force keeps a paused run's checkpoint until the new run is complete", async () => {
  const before = finishedIn("busy").filter(([name]) => !name.endsWith(".partial"));
  const line = `${PPO} 1e9 --seed 1 --out busy --force`;
  await stop(line, "busy/.whyrl-unfinished/checkpoint.safetensors", "SIGINT");
  assert.deepEqual(finishedIn("busy").slice(0, 1), before);
  json(`${PPO} 1 --out busy --force`);
  json("verify busy");
});

test("after a kill at any write, --force has the old results whole or can finish the new", () => {
  const death = new URL("../support/sudden-death.js", import.meta.url).href;
  const line = `rules ${LOG} --out killed --force --seed`;
  const seedOf = () => JSON.parse(readFileSync(at("killed/result.json"), "utf8")).seed;
  json(`${line} 1`);
  for (const [moment, seed] of [
    ["rules.ts 1", 1],
    ["manifest.json 1", 1],
    ["rules.ts 2", 2],
  ]) {
    const env = { ...process.env, DIE_AT: moment };
    const words = ["--import", death, MAIN, ...`${line} 2`.split(" ")];
    assert.equal(spawnSync(process.execPath, words, { cwd: folder, env }).signal, "SIGKILL");
    if (seed === 2) assertBadInput(whyrl(`rules ${LOG} --out killed`), /holds files already/);
    json("verify killed");
    assert.equal(seedOf(), seed);
  }
});

test("a folder verifies after a checkout that changes line ends, and the user's files are as git had them", () => {
  mkdirSync(at("repository"));
  file("repository/mine.txt", "mine\n");
  for (const out of ["repository/run", "repository"]) json(`rules ${LOG} --out ${out} --force`);
  const git = "git -c core.autocrlf=true -c user.name=a -c user.email=a@example.org";
  const { status } = inShell(
    `cd repository && ${git} init && ${git} add . && ${git} commit -m run && ${git} clone . ../clone`,
  );
  assert.equal(status, 0);
  assert.equal(readFileSync(at("clone/mine.txt"), "utf8"), "mine\r\n");
  for (const out of ["clone/run", "clone"]) json(`verify ${out}`);
});

test("runs that start at once get a folder each", async () => {
  await Promise.all([1, 2].map((seed) => once(start(`${PPO} 1 --seed ${seed}`), "close")));
  const seedOf = (name) => JSON.parse(readFileSync(at(`runs/${name}/manifest.json`), "utf8")).seed;
  assert.deepEqual(new Set(namesIn("runs").map(seedOf)), new Set([1, 2]));
});
