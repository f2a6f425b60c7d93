import { spawnSync } from "node:child_process";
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
      if (anchor)
        assert.match(
          readFileSync(path, "utf8"),
          new RegExp(`^#+ ${anchor.replaceAll("-", ".")}$`, "im"),
        );
    }
  });

  for (const [i, [, source]] of [...text.matchAll(/^```ts\n(import .*?)^```/gms)].entries()) {
    test(`${page}: example ${i + 1} runs against the built package`, () => {
      const input = transformSync(source, { loader: "ts" }).code;
      const { status, stdout, stderr } = spawnSync(process.execPath, ["--input-type=module"], {
        input,
        encoding: "utf8",
      });
      assert.equal(status, 0, stderr);
      assert.match(stdout, /\d/);
      assert.doesNotMatch(stdout, /NaN|undefined/);
    });
  }
}
