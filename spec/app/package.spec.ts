import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { assert, test } from "../support/harness.ts";

const { subset } = createRequire(import.meta.url)("semver");
const read = (name) => JSON.parse(readFileSync(new URL(`../../${name}`, import.meta.url), "utf8"));

test("every Node version that `engines` admits is admitted by each runtime dependency", () => {
  const { node } = read("package.json").engines;
  const { packages } = read("package-lock.json");
  const limited = Object.keys(packages).filter((at) => !packages[at].dev && packages[at].engines);
  assert.ok(limited.includes("node_modules/commander"));
  assert.deepEqual(
    limited.filter((at) => !subset(node, packages[at].engines.node ?? "*")),
    [],
  );
});
