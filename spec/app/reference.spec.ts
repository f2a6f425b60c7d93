/** The reference is whole: every command, option, entry and export is documented. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { whyrl } from "../support/cli.ts";
import { entries } from "../support/entries.ts";
import { assert, test } from "../support/harness.ts";

const read = (path) => readFileSync(path, "utf8");
const docs = readdirSync("docs", { recursive: true })
  .filter((name) => name.endsWith(".md"))
  .map((name) => read(join("docs", name)))
  .join("\n");
const optionsIn = (text) => new Set(text.match(/(?<![\w-])--[a-z][a-z\d-]*/g));

/** The help of a command, and of every command below it. */
function helpOf(words) {
  const { stdout, status } = whyrl([...words, "--help"].join(" "));
  assert.equal(status, 0);
  const below = stdout.split("\nCommands:\n")[1]?.match(/(?<=^ {2})(?!help )[a-z]+/gm) ?? [];
  return [{ words, text: stdout }, ...below.flatMap((name) => helpOf([...words, name]))];
}

test("the pages and --help name the same commands and options", () => {
  const helps = helpOf([]);
  const commands = helps.slice(1).map(({ words }) => words.join(" "));
  assert.ok(commands.includes("explain"));
  const isNamed = (command) => new RegExp(`(^## |whyrl |\`)${command}\\b`, "m").test(docs);
  assert.deepEqual(
    commands.filter((command) => !isNamed(command)),
    [],
  );

  const [offered, documented] = [helps.map(({ text }) => text).join("\n"), docs].map(optionsIn);
  assert.deepEqual(
    [...offered].filter((option) => !documented.has(option)),
    [],
  );
  const promised = optionsIn(read("docs/commands.md"));
  assert.deepEqual(
    [...promised].filter((option) => !offered.has(option)),
    [],
  );
});

const DECLARATION =
  /(\*\/\n)?^export (?:async )?(?:const|function\*?|class|interface|type) (\w+)/gm;
const LIST = /^(export|import) (?:type )?(?:\{([^}]*)\}|\*(?: as (\w+))?)(?: from "([^"]+)")?;/gm;

/** Each name that a module exports, and whether a doc comment stands on its declaration. */
function exportsOf(path) {
  const text = read(path);
  const found = new Map([...text.matchAll(DECLARATION)].map(([, doc, name]) => [name, !!doc]));
  const lists = [...text.matchAll(LIST)];
  const namesIn = (list) => list?.replaceAll("type ", "").match(/\w+/g) ?? [];
  const importOf = (name) => lists.find((m) => m[1] === "import" && namesIn(m[2]).includes(name));
  const inside = (file) => exportsOf(join(dirname(path), file));
  for (const { 1: verb, 2: list, 3: space, 4: file, index } of lists) {
    if (verb === "import") continue;
    if (space) found.set(space, text.slice(0, index).endsWith("*/\n"));
    if (list)
      for (const name of namesIn(list))
        found.set(name, inside(file ?? importOf(name)[4]).get(name));
    else for (const [name, doc] of inside(file)) found.set(space ? `${space}.${name}` : name, doc);
  }
  return found;
}

test("the core lists its exports by name, so that no helper becomes public by accident", () => {
  for (const folder of ["lib", "nn", "env", "search", "rules"])
    assert.doesNotMatch(read(`${folder}/index.ts`), /export \* from/, folder);
});

for (const { name, source } of entries) {
  test(`${name} is on the library's page, and each of its exports has a doc comment`, async () => {
    assert.ok(read("docs/library.md").includes(`| \`${name}\` `));
    const found = exportsOf(source);
    assert.deepEqual(
      [...found.keys()].filter((key) => !found.get(key)),
      [],
    );
    // The patterns above must have missed nothing that the built module has.
    assert.deepEqual(
      Object.keys(await import(name)).filter((key) => !found.has(key)),
      [],
    );
  });
}
