/** The tutorial and the guide to a new world, at their full size. */
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { assertBadInput, file, folder, MAIN, whyrl } from "../support/cli.ts";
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

test("the tutorial's commands run as typed, and print what it quotes", () => {
  symlinkSync(resolve("app"), join(folder, "app"));
  const tutorial = readFileSync("docs/tutorial.md", "utf8");
  const steps = [...tutorial.matchAll(/^```sh\n(.*?)\n```\n(?:\n```text\n(.*?)\n```)?/gms)];
  assert.equal(steps.length, 7);
  for (const [, commands, quoted = ""] of steps) {
    const script = commands.replaceAll("npx whyrl", `"${process.execPath}" "${MAIN}"`);
    const { status, stdout, stderr } = spawnSync("sh", ["-ec", script], {
      cwd: folder,
      encoding: "utf8",
    });
    assert.equal(status, Number(commands.endsWith("# exits with 1")), `${commands}: ${stderr}`);
    for (const line of quoted.split("\n").filter((line) => line !== "..."))
      assert.ok(stdout.includes(line), `${commands} lacks "${line}":\n${stdout}`);
  }
});
