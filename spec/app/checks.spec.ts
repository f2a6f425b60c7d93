/** The checks themselves: a linter or a runner that passes everything is worse than none. */
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { file, folder } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const node = (args, cwd) => spawnSync(process.execPath, args, { cwd, encoding: "utf8" });

test("the linter enforces the import table and the numeric rules", () => {
  for (const name of [".ci", ".oxlintrc.json", "package.json"])
    cpSync(name, join(folder, name), { recursive: true });
  mkdirSync(join(folder, "search"));
  const source = `import "../nn/tape.ts"; import "../lib/maths.ts"; import "node:fs";
    export let x = Math.exp(2 ** Math.sqrt(Math.random())) + Date.now();`;
  const { stdout, status } = node(
    [resolve("node_modules/oxlint/bin/oxlint"), "-f", "unix", file("search/bad.ts", source)],
    folder,
  );
  assert.equal(status, 1);
  for (const fault of [
    "may not import nn",
    "may not import node:fs",
    "Math.exp",
    "Math.random",
    "** can",
    "Date can",
    "global state",
  ]) {
    assert.ok(stdout.includes(fault), `${fault} is not in ${stdout}`);
  }
  assert.doesNotMatch(stdout, /import lib|Math.sqrt/);
});

test("the runner fails a file with no test, a thrown string, an early exit or a hang", () => {
  const harness = JSON.stringify(new URL("../support/harness.ts", import.meta.url));
  const bodies = [
    "",
    `test("a", () => { throw "no"; })`,
    `test("a", () => process.exit(0))`,
    `test("a", () => new Promise(() => {}))`,
  ];
  const files = bodies.map((body, i) =>
    join(folder, file(`${i}.mjs`, `import { test } from ${harness}; ${body}`)),
  );
  const runner = JSON.stringify(new URL("../support/runner.ts", import.meta.url));
  const script = file(
    "run.mjs",
    `import { runFiles } from ${runner}; await runFiles(process.argv.slice(2), { seconds: 60, shared: true });`,
  );
  const { stdout, status } = node(["--import", "tsx", join(folder, script), ...files]);
  assert.equal(status, 1);
  assert.match(stdout, /^0 passed, 4 failed$/m);
});

test("app and eval have no import cycle, counting type imports and dynamic imports", () => {
  const importsOf = (path) =>
    [...readFileSync(path, "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, to]) =>
      join(dirname(path), to),
    );
  const cleared = new Set();
  const visit = (path, trail) => {
    if (!/^(app|eval)/.test(path)) return;
    assert.ok(!trail.includes(path), [...trail.slice(trail.indexOf(path)), path].join(" > "));
    if (!cleared.has(path)) for (const next of importsOf(path)) visit(next, [...trail, path]);
    cleared.add(path);
  };
  for (const name of readdirSync("app", { recursive: true }))
    if (name.endsWith(".ts")) visit(join("app", name), []);
  assert.ok(cleared.has(join("eval", "learners.ts")));
});
