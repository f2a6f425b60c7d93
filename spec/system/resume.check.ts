/** Training that is stopped, is killed, or runs out of disk. */
import { spawn, spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../app/runs/digest.ts";
import { assertBadInput, file, folder, json, MAIN, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";

const DEATH = new URL("../support/sudden-death.js", import.meta.url).href;

function kill(line, at) {
  const words = ["--import", DEATH, MAIN, ...line.split(" ")];
  const env = { ...process.env, DIE_AT: at };
  const { signal, stderr } = spawnSync(process.execPath, words, { cwd: folder, env });
  assert.equal(signal, "SIGKILL", String(stderr));
}

/** Every file's name, with the digest of each that holds no time and no path. */
const contents = (out) =>
  readdirSync(join(folder, out), { recursive: true, encoding: "utf8" })
    .sort()
    .map((name) => [
      name,
      /\.(safetensors|jsonl)$/.test(name) && digestOf(readFileSync(join(folder, out, name))),
    ]);

const PPO = "train ppo --env cartpole --steps 5000";
const KILLS = {
  // Before the first checkpoint is whole; in a later one; between the last and the results.
  [PPO]: ["checkpoint.safetensors 1", "checkpoint.safetensors 2", "policy.safetensors 1"],
  "train airl --expert whole-0/policy.safetensors --count 2 --steps 5000": [
    "checkpoint.safetensors 2",
  ],
  "train preferences --env cartpole --simulate 40 --noise 0.1 --steps 10000": [
    "checkpoint.safetensors 2",
  ],
  "train rainbow --env cartpole --steps 2800": ["checkpoint.safetensors 7"],
  "train ppo --env cartpole --steps 1 --seeds 1,2 --threads 1": [
    join("seed-2", "checkpoint.safetensors 1"),
  ],
};

for (const [i, [line, moments]] of Object.entries(KILLS).entries()) {
  test(`${line}: after kill -9 it resumes to the files of an unbroken run`, () => {
    const unbroken = json(`${line} --out whole-${i}`);
    moments.forEach((at, n) => kill(`${line} --out cut-${i}${n > 0 ? " --resume" : ""}`, at));
    assert.equal(json(`${line} --out cut-${i} --resume`).digest, unbroken.digest);
    assert.deepEqual(contents(`cut-${i}`), contents(`whole-${i}`));
  });
}

test("a write that the disk cuts short gives one line, and leaves the last good checkpoint", () => {
  const [from, to] = ["whole-0", "full"].map((out) => join(folder, out, "checkpoint.safetensors"));
  cpSync(from, to);
  const before = contents("full");
  const capped = ["-c", 'ulimit -f 16; exec "$@"', "sh", process.execPath, MAIN];
  const words = `${PPO} --out full --resume`.split(" ");
  const result = spawnSync("sh", [...capped, ...words], { cwd: folder, encoding: "utf8" });
  assertBadInput(result, /checkpoint.safetensors: file too large/);
  assert.deepEqual(contents("full"), before);
});

test("--resume does not write over other work", () => {
  json("evaluate --count 1 --out other");
  const before = readFileSync(join(folder, "other/result.json"));
  for (const more of ["", " --seeds 1,2"])
    assertBadInput(whyrl(`${PPO} --out other --resume${more}`), /a run of `evaluate`/);
  assert.deepEqual(readFileSync(join(folder, "other/result.json")), before);
});

test("--resume notices that the world's module has changed", () => {
  const walk = (pay) =>
    file(
      "walk.mjs",
      `export default { actions: ["back", "on"], horizon: 1, observe: (at) => at, reset: () => 0,
        step: (at, action) => ({ next: 1, reward: ${pay} * action, status: "truncated" }) };`,
    );
  const line = `train ppo --env ./${walk(1)} --steps 1 --out walked --resume`;
  assert.equal(json(line).digest, json(line).digest);
  walk(-1);
  assertBadInput(whyrl(line), /module has changed/);
  json(`${line} --force`);
});

test("a run that is stopped resumes to the digest of an unbroken one", async () => {
  const line = "train ppo --env cartpole --steps 20000";
  const child = spawn(
    process.execPath,
    [MAIN, ...line.split(" "), "--out", "broken", "--backend", "plain"],
    { cwd: folder },
  );
  const closed = once(child, "close");
  while (child.exitCode === null && !existsSync(join(folder, "broken/checkpoint.safetensors")))
    await setTimeout(10);
  child.kill("SIGINT");
  assert.deepEqual(await closed, [null, "SIGINT"]);
  assert.deepEqual(readdirSync(join(folder, "broken")), ["checkpoint.safetensors"]);
  assert.equal(json(`${line} --out broken --resume`).digest, json(`${line} --out unbroken`).digest);
});

test("Ctrl-C ends a long computation at once", async () => {
  const endless = "explain --count 1 --settings iterations=1e9".split(" ");
  const child = spawn(process.execPath, [MAIN, ...endless], {
    timeout: 60_000,
    killSignal: "SIGKILL",
  });
  await setTimeout(2000);
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "close"), [null, "SIGINT"]);
});
