/** The guide to a new world, at its full size. */
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { assertBadInput, file, folder, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

mkdirSync(join(folder, "node_modules"));
symlinkSync(process.cwd(), join(folder, "node_modules/whyrl"));

test("the guide's world is under 60 lines, and its commands do what it says", () => {
  const guide = readFileSync("docs/guides/new-world.md", "utf8");
  const [, source] = /^```js\n(.*?)^```/ms.exec(guide);
  assert.ok(source.split("\n").length < 60);
  file("cliff.mjs", source);
  const runs = [...guide.matchAll(/^npx whyrl ([^|\n]*[^|\s])/gm)].map(([, line]) => whyrl(line));
  assert.deepEqual(
    runs.map(({ status, stderr }) => stderr || status),
    [0, 0, 0, 1, 0, 0],
  );
  const [, explained, ruled, audited] = runs.map(({ stdout }) => stdout);
  assert.match(explained, /the reward that the world's module exports[^]*other random draws/);
  assert.match(ruled, /column/);
  assert.ok(audited.includes(/says "(.*?)"/.exec(guide)[1]));
  assertBadInput(
    whyrl("evaluate --policy runs/cliff/policy.safetensors"),
    /made for the world "cliff"; name that world with --env/,
  );
});
