/** A start loads only what it needs. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { WORLD_NAMES } from "../../app/load/worlds.ts";
import { QUOTED } from "../../app/usage/quoted.ts";
import { AUDIT_DEFAULTS, BUDGETS } from "../../eval/audit/options.ts";
import { SIMULATION_LIMITS } from "../../eval/comparisons/repair.ts";
import { EPISODES as EXPLAINED } from "../../eval/explain/plan.ts";
import { STARTS } from "../../eval/policy-diff/visits.ts";
import { FRESH_STEPS } from "../../eval/repair/fresh-policy.ts";
import { EPISODES as SUMMARISED } from "../../eval/summary/policy.ts";
import { ppoPreset, RAINBOW_WITHOUT } from "../../nn/rl/presets.ts";
import { MOST_LABELS } from "../../rules/stages.ts";
import { CRITERIA } from "../../search/criteria.ts";
import { DEFAULT_MAX_STEPS } from "../../search/explain.ts";
import { METHODS } from "../../search/methods.ts";
import { folder, MAIN } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

/** The packages, and our own files, that a process loads. V8's coverage lists them. */
function loadedBy(...words) {
  const log = mkdtempSync(join(folder, "coverage-"));
  spawnSync(process.execPath, words, { env: { ...process.env, NODE_V8_COVERAGE: log } });
  const names = readdirSync(log)
    .flatMap((name) => JSON.parse(readFileSync(join(log, name), "utf8")).result)
    .flatMap(({ url }) => /(?<=node_modules\/)[^/]+|(?<=\/dist\/).*(?=\.js$)/.exec(url) ?? []);
  return [...new Set(names)];
}

test("the version, help and a misspelling load the options, and none of the work", () => {
  const needed =
    /^(commander|lib\/(errors|words)|app\/(main|run|version|text\/words|usage\/[a-z]+))$/;
  for (const line of ["--version", "--help", "audti", "train ppo --help", "audit --bugdet 5"]) {
    const loaded = loadedBy(MAIN, ...line.split(" "));
    assert.ok(loaded.includes("commander"));
    assert.deepEqual([line, loaded.filter((name) => !needed.test(name))], [line, []]);
  }
});

test("no command and no thread loads the charts before it has something to draw", () => {
  const modules = ["commands", "threads"].flatMap((part) =>
    readdirSync(`app/${part}`).map((name) => `./dist/app/${part}/${name.replace(/ts$/, "js")}`),
  );
  const imports = modules.map((path) => `import "${path}";`).join("");
  const loaded = loadedBy("--input-type=module", "--eval", imports);
  assert.ok(loaded.includes("app/threads/learners"));
  assert.deepEqual(
    loaded.filter((name) => /^(@observablehq|linkedom|mathjs|piscina|cli-progress)$/.test(name)),
    [],
  );
});

test("the options quote the library's own names, defaults and limits", () => {
  assert.deepEqual(QUOTED, {
    worlds: WORLD_NAMES,
    methods: Object.keys(METHODS),
    criteria: CRITERIA,
    maxSteps: DEFAULT_MAX_STEPS,
    explained: EXPLAINED,
    mostSummarised: SUMMARISED.most,
    mostLabels: MOST_LABELS,
    starts: { least: STARTS.least, most: STARTS.most },
    gamma: AUDIT_DEFAULTS.gamma,
    budgets: BUDGETS,
    freshSteps: FRESH_STEPS,
    mostSimulated: SIMULATION_LIMITS.simulate,
    ppoSteps: ppoPreset("default").steps,
    rainbowParts: Object.keys(RAINBOW_WITHOUT),
  });
});
