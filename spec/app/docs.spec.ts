import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { assert, test } from "../support/harness.ts";
import { transformSync } from "esbuild";

const pages = [
  "README.md",
  ...readdirSync("docs", { recursive: true }).map((name) => join("docs", name)),
].filter((name) => name.endsWith(".md"));

for (const page of pages) {
  const text = readFileSync(page, "utf8");

  test(`${page}: its links lead somewhere`, () => {
    for (const [, target, anchor] of text.matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)) {
      const path = target ? join(dirname(page), target) : page;
      assert.ok(existsSync(path), path);
      const heading = new RegExp(`^#+ ${anchor.replaceAll("-", ",?.")}$`, "im");
      if (anchor)
        assert.ok(
          heading.test(readFileSync(path, "utf8").replaceAll("'", "")),
          `${path}#${anchor}`,
        );
    }
  });
}

const blocks = pages.flatMap((page) =>
  [...readFileSync(page, "utf8").matchAll(/^```ts\n(.*?)\n^```/gms)].map(([, code], i) => ({
    page,
    name: `${page}, block ${i + 1}`,
    code,
    quotes: /^\/\/ (\S+\.ts)\n/.exec(code)?.[1],
    runs: code.startsWith("import "),
  })),
);

const unindented = (text) => `\n${text.replace(/^ +/gm, "")}\n`;

for (const { name, code, quotes } of blocks.filter((block) => block.quotes)) {
  test(`${name}: these very lines are in ${quotes}`, () => {
    const lines = code.slice(code.indexOf("\n") + 1);
    assert.ok(unindented(readFileSync(quotes, "utf8")).includes(unindented(lines)), lines);
  });
}

/** Every example in the docs of release 0.1.0. Programs that follow them must keep working. */
const released = readFileSync("spec/fixtures/examples-0.1.0.txt", "utf8")
  .split(/^#### /m)
  .slice(1)
  .map((text) => /^(?<name>.*?)\n(?<code>.*)\n$/s.exec(text).groups);

// An example that has not changed since then runs only once.
const examples = blocks.filter(({ runs }) => runs);
examples.push(...released.filter((old) => !examples.some(({ code }) => code === old.code)));

test("the examples of release 0.1.0 are all among those that run", () => {
  const running = new Set(examples.map(({ code }) => code));
  assert.equal(released.filter(({ code }) => running.has(code)).length, 19);
});

let results;

function runExamples() {
  const sources = examples.map(({ code }) => transformSync(code, { loader: "ts" }).code);
  const options = { input: JSON.stringify(sources), encoding: "utf8" };
  return JSON.parse(execFileSync(process.execPath, ["spec/support/run-examples.js"], options));
}

for (const [i, { name, code }] of examples.entries()) {
  test(`${name}: it has under 40 lines, and runs against the built package`, () => {
    assert.ok(code.split("\n").length < 40, "it is too long");
    const { printed, error } = (results ??= runExamples())[i];
    assert.ok(!error, error);
    assert.match(printed, /\d/);
    assert.doesNotMatch(printed, /NaN|undefined/);
  });
}

const MANUAL = join("docs", "manual");

for (const name of readdirSync(MANUAL).filter((name) => name !== "README.md")) {
  test(`the manual's ${name} is listed, has equations, and shows only code that is checked`, () => {
    const own = blocks.filter(({ page }) => page === join(MANUAL, name));
    assert.ok(readFileSync(join(MANUAL, "README.md"), "utf8").includes(`](${name})`));
    assert.match(readFileSync(join(MANUAL, name), "utf8"), /^```math$/m);
    assert.ok(own.some(({ quotes }) => quotes) && own.some(({ runs }) => runs));
    for (const block of own) assert.ok(block.quotes || block.runs, block.name);
  });
}
