import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { DOMParser } from "linkedom";
import { figureOf } from "../../app/figures.ts";
import { assertBadInput, file, folder, json, shipped, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const read = (name) => readFileSync(join(folder, name), "utf8");
const WEIGHTS = "experiment weights --count 20 --sets 3 --method dac --proxy linear --out weights";
// One thread starts sooner than two, and the resumed run shows that both give the same.
const calibrated = json(`${WEIGHTS} --threads 1`);
const BOUNDS = "--bounds weights/bounds.json --threads 1";

test("the weights that calibration chose are those that explain then uses", () => {
  const { sets, best } = calibrated.tables;
  assert.equal(
    best[0].single + best[0].contrastive,
    Math.max(...sets.map((set) => set.single + set.contrastive)),
  );
  const { weights } = json(`explain --count 1 --weights weights/weights.json ${BOUNDS}`);
  assert.deepEqual({ ...best[0], ...weights }, best[0]);
});

test("a run resumes from the jobs that a kill left, on any threads, but not under another recipe", () => {
  const [kept, ...lost] = [
    "explaining-2",
    "explaining-0",
    "explaining-1",
    "linear-proxies-set-3-of-3-0",
    "linear-proxies-set-3-of-3-1",
  ].map((name) => join(folder, `weights/jobs/${name}.safetensors`));
  const { mtimeMs } = statSync(kept);
  for (const path of lost) rmSync(path);
  assert.equal(json(`${WEIGHTS} --resume --threads 2`).digest, calibrated.digest);
  assert.equal(statSync(kept).mtimeMs, mtimeMs);
  assertBadInput(
    whyrl(`${WEIGHTS} --resume --reward true`),
    /that run has reward ".*", but this command has "true"/,
  );
});

test("informativeness writes JSON, CSV and SVG, and the true reward is easy to learn", () => {
  const { tables, unrepeatable } = json(
    `experiment informativeness --reward true --count 100 --proxy linear ${BOUNDS} --out one`,
  );
  const valueOf = (method) =>
    tables.informativeness.find((row) => row.method === method && row.task === "single").value;
  assert.ok(valueOf("dac") > 0.9 && Math.abs(valueOf("shuffled")) < 0.1);
  assert.ok(tables["own-method"].every(({ value }) => value > 0.9));
  assert.deepEqual([tables.proxies[0].rows, unrepeatable.tests.length], [80, 6]);
  assert.match(
    read("one/informativeness.csv"),
    new RegExp(`^proxy,task,method,value,low,high\r\nlinear,single,mcto,${valueOf("mcto")},`),
  );
  assert.match(read("one/informativeness.svg"), /^<svg [^]*shuffled[^]*<\/svg>$/);
});

test("generators ranks the methods, and trade-offs finds that distance buys validity", () => {
  const [mcto, dac, random] = json(`experiment generators --count 20 ${BOUNDS}`).tables.quality;
  assert.ok(
    mcto.value > dac.value &&
      dac.value > random.value &&
      mcto.low < mcto.value &&
      mcto.value < mcto.high,
  );
  const { correlations } = json(`experiment trade-offs --count 20 ${BOUNDS}`).tables;
  const of = (first, second) =>
    correlations.find((row) => row.first === first && row.second === second).correlation;
  assert.ok(Math.abs(of("validity", "validity") - 1) < 1e-9 && of("validity", "proximity") < 0);
});

test("criteria rates each weight, and ablations try each setting", () => {
  const { influence, extremes } = json(
    `experiment criteria --count 10 --sets 4 --method dac --proxy linear ${BOUNDS}`,
  ).tables;
  assert.ok(
    influence.length === 12 &&
      influence.every(({ low, high }) => -1.001 < low && low <= high && high < 1.001),
  );
  assert.ok(extremes[0].value > extremes[1].value);
  const { tables } = json(`experiment ablations --count 10 ${BOUNDS} --out ablations`);
  assert.ok(tables["mcto-starts"].at(-1).value > tables["mcto-starts"][0].value);
  assert.equal(
    readdirSync(join(folder, "ablations")).filter((name) => name.endsWith(".svg")).length,
    11,
  );
});

test("the second paper's table pools its agents, and the search puts the best first", () => {
  const { agents, rules } = json(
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
  const { trials } = json("experiment rainbow-search --sets 2 --steps 2100 --threads 1").tables;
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
  json(`experiment trade-offs --count 10 ${BOUNDS} --out one --force`);
  assert.deepEqual(readdirSync(join(folder, "one/jobs")).sort(), [
    "explaining-0.safetensors",
    "notes.txt",
    "recipe.safetensors",
  ]);
});

test("bad input", () => {
  assertBadInput(
    whyrl("experiment criteria --weights validity=0"),
    /--weights does not apply to criteria/,
  );
  assertBadInput(whyrl("experiment everything"), /Allowed choices are informativeness/);
  assertBadInput(whyrl("experiment rules-table --env cartpole"), /in the lava world/);
});
