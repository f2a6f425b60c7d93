import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { spansOf } from "../../app/threads/pool.ts";
import { assertBadInput, file, folder, json, MAIN, spawned, whyrl } from "../support/cli.ts";
import { assert, between, property, test } from "../support/harness.ts";
import { fixturePath } from "../support/onnx.ts";

property(
  "spans cover every item once, and none is too short",
  [between(1, 5000), between(1, 300), between(1, 9)],
  (count, least, threads) => {
    let next = 0;
    for (const span of spansOf(count, least, threads)) {
      assert.ok(span.first === next && span.count >= Math.min(least, count));
      next += span.count;
    }
    assert.equal(next, count);
  },
);

const range = [-5, 5];
const bounds = {
  validity: range,
  proximity: range,
  diversity: range,
  stateImportance: range,
  realisticness: range,
  sparsity: range,
};
const EXPLAIN = `explain --count 41 --method dac --bounds ${file("bounds.json", JSON.stringify(bounds))}`;
const TRAIN = "train ppo --env cartpole --steps 14000";
const BRIEFLY = "train ppo --env cartpole --steps 1";
// Its episodes are short, and it takes 2,000 of them to start a second thread.
const novice = `${json(BRIEFLY).out}/policy.safetensors`;
const guard = file("guard.txt", "if angle > 0.1, never push right");
cpSync(fixturePath(""), folder, { recursive: true });
const corridor = file(
  "corridor.mjs",
  `await null;
  export default { actions: ["back", "on"], horizon: 6, observe: ({ at }) => at,
    reset: (random) => ({ at: random.integer(3), time: 0 }),
    step: ({ at, time }, action) => ({ next: { at: at + 2 * action - 1, time: time + 1 },
      reward: at + action, status: time < 5 ? "running" : "truncated" }) };`,
);

for (const line of [
  `${EXPLAIN} --weights diversity=0 --env ${corridor}`,
  "experiment trade-offs --env cartpole --policy ppo.onnx --reward reward.onnx --count 10 --repeats 2",
  "experiment weights --count 20 --sets 3 --repeats 2 --method dac --proxy linear",
  `evaluate --count 2001 --policy ${novice} --guard ${guard}`,
  `${EXPLAIN} --weights diversity=0`,
  EXPLAIN,
  `${BRIEFLY} --seeds 1,2,3`,
]) {
  test(`the digest does not depend on threads: ${line}`, () => {
    const { status, stdout, stderr } = spawned(`${line} --threads 2 --json`);
    assert.equal(status, 0, stderr);
    assert.equal(JSON.parse(stdout).digest, json(`${line} --threads 1`).digest);
  });
}

test("seeds side by side, stopped and resumed, equal each seed alone", async () => {
  const line = `${TRAIN} --seeds 4,5,6 --threads 2 --out many`;
  const child = spawn(process.execPath, [MAIN, ...line.split(" ")], { cwd: folder });
  const closed = once(child, "close");
  while (child.exitCode === null && !existsSync(join(folder, "many/seed-4/checkpoint.safetensors")))
    await setTimeout(10);
  child.kill("SIGINT");
  assert.deepEqual(await closed, [null, "SIGINT"]);
  const { runs } = json(`${line} --resume`);
  assert.deepEqual(
    [runs[0].models, runs[2].models],
    [4, 6].map((seed) => json(`${TRAIN} --seed ${seed}`).models),
  );
});

test("an experiment's jobs are no more open than the inputs, even in a run that does not finish", () => {
  const umask = process.umask(0o022);
  chmodSync(join(folder, file("private.json", JSON.stringify(bounds))), 0o600);
  // The user's file stops the run after its jobs.
  mkdirSync(join(folder, "late"));
  file("late/report.html", "mine");
  const line = "experiment trade-offs --count 10 --repeats 2 --threads 2 --bounds private.json";
  assertBadInput(spawned(`${line} --out late --force`), /report.html is your own/);
  process.umask(umask);
  const jobs = join(folder, "late/.whyrl-unfinished/jobs");
  const modes = readdirSync(jobs).map((name) => statSync(join(jobs, name)).mode & 0o777);
  assert.deepEqual(modes, [0o600, 0o600, 0o600]);
});

test("bad input in a thread is still one line", () => {
  assertBadInput(
    spawned(`${TRAIN} --seeds 1,2 --threads 2 --encoder none`),
    /--encoder: cartpole has no encoder "none"/,
  );
});

test("the tests' warm thread answers as a process of its own does", () => {
  const answerOf = ({ status, stdout, stderr }) => ({ status, stdout, stderr });
  for (const line of ["--help", "explian", `rules ${file("log.csv", "a,action\n1,x\n2,y\n")}`]) {
    assert.deepEqual(answerOf(whyrl(line)), answerOf(spawned(line)));
  }
  assert.match(whyrl("--help").stdout, /explain[^]*rules[^]*evaluate[^]*train[^]*experiment/);
});
