import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { DOMParser } from "linkedom";
import { figureOf } from "../../app/page/figures.ts";
import { loadChecksummed, saveChecksummed } from "../../app/runs/checksummed.ts";
import { assertBadInput, file, folder, json, shipped, whyrl } from "../support/cli.ts";
import { assert, assertClose, test } from "../support/harness.ts";
import { newRun } from "../../app/run.ts";

const read = (name) => readFileSync(join(folder, name), "utf8");
const WEIGHTS =
  "experiment weights --count 20 --sets 3 --repeats 2 --method dac --proxy linear --out weights";
// Threads start slowly. system/threads.check.ts shows that they change no result.
const calibrated = json(`${WEIGHTS} --threads 1`);
const BOUNDS = "--bounds weights/bounds.json --threads 1";

test("the weights that calibration chose are those that explain then uses", () => {
  const { sets, best } = calibrated.tables;
  assert.equal(best[0].value, Math.max(...sets.map(({ value }) => value)));
  const { weights } = json(`explain --count 1 --weights weights/weights.json ${BOUNDS}`);
  assert.deepEqual({ ...best[0], ...weights }, best[0]);
});

test("a run resumes from the jobs that a kill left, but not under another recipe", () => {
  const [kept, ...lost] = [
    "repeat-1-explaining-2",
    "calibrating-1",
    "repeat-1-explaining-0",
    "repeat-2-explaining-1",
    "repeat-2-linear-proxies-0",
  ].map((name) => join(folder, `weights/jobs/${name}.safetensors`));
  const { mtimeMs } = statSync(kept);
  for (const path of lost) rmSync(path);
  assert.equal(json(`${WEIGHTS} --resume --threads 1`).digest, calibrated.digest);
  assert.equal(statSync(kept).mtimeMs, mtimeMs);
  assertBadInput(
    whyrl(`${WEIGHTS} --resume --reward true`),
    /that run has reward ".*", but this command has "true"/,
  );
});

test("a run that 0.1.0 began, which had no repeats, is not resumed and loses nothing", () => {
  const { repeats: _, ...recipe } = loadChecksummed(
    newRun(),
    join(folder, "weights/jobs/recipe.safetensors"),
  ).recipe;
  saveChecksummed(newRun(), join(folder, "old/jobs/recipe.safetensors"), {
    recipe: { ...recipe, proxies: 3 },
  });
  assertBadInput(
    whyrl(`${WEIGHTS.replace("--out weights", "--out old")} --resume`),
    /0\.1\.0 began that run/,
  );
  assert.deepEqual(readdirSync(join(folder, "old/jobs")), ["recipe.safetensors"]);
});

test("informativeness writes JSON, CSV and SVG, and the true reward is easy to learn", () => {
  const { tables, findings } = json(
    `experiment informativeness --reward true --count 100 --repeats 2 --proxy linear ${BOUNDS} --out one`,
  );
  const valueOf = (method) =>
    tables.informativeness.find((row) => row.method === method && row.task === "single").value;
  assert.ok(valueOf("dac") > 0.9 && Math.abs(valueOf("shuffled")) < 0.3);
  assert.ok(tables["own-method"].every(({ value }) => value > 0.9));
  assert.deepEqual([tables.proxies[0].rows, tables["informativeness-tests"].length], [80, 12]);
  assert.match(read("one/report.html"), /When a linear proxy predicts each side/);
  assert.equal(findings.length, 2);
  assert.match(
    read("one/informativeness.csv"),
    new RegExp(`^proxy,task,method,value,low,high\r\nlinear,single,mcto,${valueOf("mcto")},`),
  );
  assert.match(read("one/informativeness.svg"), /^<svg [^]*shuffled[^]*<\/svg>$/);
});

test("generators ranks the methods, and trade-offs finds that distance buys validity", () => {
  const [mcto, dac, random] = json(`experiment generators --count 10 --repeats 2 ${BOUNDS}`).tables
    .quality;
  assert.ok(
    mcto.value > dac.value &&
      dac.value > random.value &&
      mcto.low < mcto.value &&
      mcto.value < mcto.high,
  );
  const { correlations } = json(`experiment trade-offs --count 10 --repeats 2 ${BOUNDS}`).tables;
  const of = (first, second) =>
    correlations.find((row) => row.first === first && row.second === second).correlation;
  assert.ok(Math.abs(of("validity", "validity") - 1) < 1e-9 && of("validity", "proximity") < 0);
});

test("ablations try each setting", () => {
  const { tables } = json(`experiment ablations --count 10 --repeats 2 ${BOUNDS} --out ablations`);
  assert.ok(tables["mcto-starts"].at(-1).value > tables["mcto-starts"][0].value);
  assert.equal(
    readdirSync(join(folder, "ablations")).filter((name) => name.endsWith(".svg")).length,
    11,
  );
});

test("the second paper's table pools its agents, and the search puts the best first", () => {
  const { agents, means, rules } = json(
    "experiment rules-table --count 50 --threads 1 --agents",
    shipped("lava-agent"),
    shipped("lava-reckless"),
  ).tables;
  assert.deepEqual(
    agents.map(({ episodes }) => episodes),
    [50, 50, 100],
  );
  assert.ok(
    agents[0].successRate > agents[1].successRate &&
      rules.some(({ rule }) => rule.startsWith("if forward ")),
  );
  // With two agents, t has one degree of freedom.
  const [first, second] = agents.map(({ meanReturn }) => meanReturn);
  assertClose(means[0].high - means[0].value, (12.706205 * Math.abs(first - second)) / 2, 1e-5);
  const { trials } = json(
    "experiment rainbow-search --sets 2 --repeats 2 --steps 2100 --threads 1",
  ).tables;
  assert.ok(
    trials[0].validation >= trials[1].validation &&
      trials[0].learningRate !== trials[1].learningRate,
  );
});

test("text in a figure stays text", () => {
  const name = '<script>alert("&")</script>';
  const svg = figureOf(
    { title: name, rows: [{ x: name, y: 1, by: name }] },
    { kind: "points", x: "x", y: "y", by: "by" },
  );
  const document = new DOMParser().parseFromString(svg, "image/svg+xml");
  assert.equal(document.querySelector("script"), null);
  assert.equal(
    [...document.querySelectorAll("text")].filter(({ textContent }) => textContent === name).length,
    3,
  );
});

test("--force leaves none of an earlier run's jobs for --resume to find", () => {
  file("one/jobs/notes.txt", "mine");
  json(`experiment trade-offs --count 10 --repeats 2 ${BOUNDS} --out one --force`);
  assert.deepEqual(readdirSync(join(folder, "one/jobs")).sort(), [
    "notes.txt",
    "recipe.safetensors",
    "repeat-1-explaining-0.safetensors",
    "repeat-2-explaining-0.safetensors",
  ]);
});

test("bad input", () => {
  assertBadInput(
    whyrl("experiment criteria --weights validity=0"),
    /--weights does not apply to criteria/,
  );
  assertBadInput(whyrl("experiment generators --repeats 1"), /--repeats/);
  assertBadInput(whyrl("experiment rules-table --repeats 3 --agents a b"), /cannot be used with/);
  assertBadInput(whyrl("experiment everything"), /Allowed choices are informativeness/);
  assertBadInput(whyrl("experiment rules-table --env cartpole"), /in the lava world/);
});
