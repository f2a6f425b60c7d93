/** The bridge, against a mock in Node. spec/python has the real Gymnasium. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { readModel, writeModel } from "../../nn/model-file.ts";
import { assertBadInput, file, folder, MAIN, shipped, spawned } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const mock = new URL("../support/mock-python.js", import.meta.url);
const PYTHON = join(folder, file("python", `#!${process.execPath}\nimport("${mock.href}");\n`));
chmodSync(PYTHON, 0o755);
process.env.WHYRL_PYTHON = PYTHON;

async function until(holds, what) {
  for (let waited = 0; !holds(); waited += 20) {
    assert.ok(waited < 20_000, what);
    await setTimeout(20);
  }
}

/** Waits for the end of every process that the mocks have listed, and says how many mocks there were. */
async function allEnd() {
  const pids = readFileSync(join(folder, "pids"), "utf8").trim().split(" ");
  const states = () => spawnSync("ps", ["-o", "stat=", "-p", pids.join()], { encoding: "utf8" });
  // One that has ended stays listed as Z until it is collected.
  await until(() => !/^\s*[^Z\s]/m.test(states().stdout), "a process is left behind");
  for (const name of ["pids", "hung"]) rmSync(join(folder, name), { force: true });
  return pids.length / 3;
}

function withVariable(name, value, line) {
  const before = process.env[name] ?? "";
  process.env[name] = value;
  const result = spawned(line);
  process.env[name] = before;
  return result;
}

const criteria = [
  "validity",
  "proximity",
  "diversity",
  "stateImportance",
  "realisticness",
  "sparsity",
];
file("bounds.json", JSON.stringify(Object.fromEntries(criteria.map((name) => [name, [0, 1]]))));
const MANY = "--count 40 --weights diversity=0 --bounds bounds.json";

test("explanations are the same with threads and without", async () => {
  const found = [];
  for (const [threads, mocks] of [
    [2, 3],
    [1, 1],
  ]) {
    const { status, stdout, stderr } = spawned(
      `explain --env gym:Walk ${MANY} --json --threads ${threads}`,
    );
    assert.equal(status, 0, stderr);
    found.push(JSON.parse(stdout).explanations);
    const started = await allEnd();
    assert.ok(started <= mocks && started >= threads);
  }
  assert.equal(found[0].length, 40);
  assert.deepEqual(found[0], found[1]);
  for (const { original, counterfactual } of found[0]) {
    const starts = [original, counterfactual].map(
      ({ rewards, actions }) => rewards[0] - (2 * actions[0] - 1),
    );
    assert.equal(starts[0], starts[1]);
  }
});

for (const [name, message] of Object.entries({
  Dies: /gym:Dies: .*ended with code 3; its last words: out of memory\n/,
  Crashes: /was ended by SIGKILL/,
  Raises: /gym:Raises: ValueError: no\\u\{1b}\[2J fuel/,
  Garbles: /not valid JSON/,
  Grows: /an answer does not fit its request/,
  Overflows: /is not a finite number/,
  DiesInThread: /out of memory/,
})) {
  test(`a child that ${name} ends the command with one line`, async () => {
    assertBadInput(spawned(`explain --env gym:${name} ${MANY} --threads 2`), message);
    await allEnd();
  });
}

test("a child that hangs meets the time limit", async () => {
  const result = withVariable("WHYRL_TIMEOUT", "0.5", "inspect gym:Silent");
  assertBadInput(result, /no answer within 0.5 s; WHYRL_TIMEOUT/);
  // On a busy machine, it may be ended before it has listed itself.
  await setTimeout(500);
  if (existsSync(join(folder, "pids"))) await allEnd();
  assertBadInput(withVariable("WHYRL_TIMEOUT", "soon", "inspect gym:Walk"), /number of seconds/);
});

test("the time limit holds for each answer, also in a thread", async () => {
  const line = `explain --env gym:HangsInThread ${MANY} --threads 2`;
  assertBadInput(withVariable("WHYRL_TIMEOUT", "3", line), /no answer within 3 s/);
  await allEnd();
});

test("a failed trial is a failed check", async () => {
  const { status, stderr } = spawned("explain --env gym:Unfaithful");
  assert.deepEqual([status, stderr], [1, "whyrl: gym:Unfaithful: another episode\n"]);
  await allEnd();
});

for (const [signal, name] of [
  ["SIGINT", "Hangs"],
  ["SIGKILL", "HangsInThread"],
]) {
  test(`${signal} leaves nothing of a child that ${name}`, async () => {
    const words = `explain --env gym:${name} ${MANY} --threads 2`.split(" ");
    const whyrl = spawn(process.execPath, [MAIN, ...words], { cwd: folder, stdio: "ignore" });
    await until(() => existsSync(join(folder, "hung")), "the mock never hung");
    whyrl.kill(signal);
    assert.deepEqual(await once(whyrl, "exit"), [null, signal]);
    await allEnd();
  });
}

test("a report has the simulator's frames, and no fault of the camera stops a run", async () => {
  for (const name of ["Camera", "CameraHangs", "CameraCrashes", "CameraLies"]) {
    const line = `explain --env gym:${name} --count 1 --bounds bounds.json --out ${name}`;
    const { status, stderr } = withVariable(
      "WHYRL_TIMEOUT",
      name === "CameraHangs" ? "3" : "",
      line,
    );
    assert.equal(status, 0, stderr);
    const page = readFileSync(join(folder, name, "report.html"), "utf8");
    assert.equal(page.includes("<img"), name === "Camera", name);
  }
  assert.equal(spawned("verify Camera --env gym:Camera").status, 0);
  await allEnd();
});

test("a missing Python is named", () => {
  for (const line of ["inspect gym:Walk", "python export"])
    assertBadInput(
      withVariable("WHYRL_PYTHON", "./absent", line),
      /cannot start \.\/absent \(not found\); set WHYRL_PYTHON/,
    );
});

test("a model may choose a plain id, but no module and no arguments", async () => {
  const model = readModel(readFileSync(shipped("lava-agent")));
  const evaluate = (world) =>
    spawned(`evaluate --policy ${file("m.safetensors", writeModel({ ...model, world }))}`);
  for (const world of ["gym:os:Walk", "gym:Walk,path=x"]) {
    assertBadInput(evaluate(world), /name that world with --env/);
    assert.ok(!existsSync(join(folder, "pids")));
  }
  assertBadInput(evaluate("gym:Walk"), /gym:Walk has no encoder "pixels"/);
  await allEnd();
});

test("`whyrl python` passes its words on as they are, and the exit code back", () => {
  const words = ["run", "a b.py", "--help", "--version", "--", "$HOME"];
  const { status, stdout } = spawned("python", ...words);
  const [helper, ...passed] = JSON.parse(stdout);
  assert.deepEqual([status, passed], [7, words]);
  assert.match(readFileSync(helper, "utf8"), /^def export_agent/m);
});

test("a temporary folder that is missing gets one line", () => {
  const result = withVariable("TMPDIR", join(folder, "missing"), "inspect --env gym:Walk");
  assertBadInput(result, /cannot make a pipe to Python in .*missing.*TMPDIR/);
});

test("a program loads an environment with whyrl/node, and ends with its Python", async () => {
  const program = `import { Random } from "whyrl";
    import { loadWorld } from "whyrl/node";
    const { name, environment } = await loadWorld("gym:Walk");
    process.stdout.write(name + " " + environment.step(environment.reset(new Random(0)), 1).status);`;
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(process.cwd(), join(folder, "node_modules/whyrl"));
  const words = [file("program.mjs", program)];
  const { stdout, stderr, status } = spawnSync(process.execPath, words, {
    cwd: folder,
    encoding: "utf8",
  });
  assert.deepEqual([status, stdout, stderr], [0, "gym:Walk running", ""]);
  await allEnd();
});
