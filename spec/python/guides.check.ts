/** Follows the Python guides word for word, from the packed package, outside the checkout. */
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { folder, withoutProgress } from "../support/cli.ts";
import { assert, note, test } from "../support/harness.ts";

const modules = join(folder, "node_modules");
for (const name of ["whyrl", ".bin"]) mkdirSync(join(modules, name), { recursive: true });
execFileSync("tar", ["-xf", process.argv[2], "--strip-components=1", "-C", join(modules, "whyrl")]);
// What `npm install` would add, with no registry.
const { dependencies, bin } = JSON.parse(readFileSync(join(modules, "whyrl/package.json"), "utf8"));
for (const name of Object.keys(dependencies)) {
  mkdirSync(dirname(join(modules, name)), { recursive: true });
  symlinkSync(resolve("node_modules", name), join(modules, name));
}
chmodSync(join(modules, "whyrl", bin.whyrl), 0o755);
symlinkSync(join(modules, "whyrl", bin.whyrl), join(modules, ".bin/whyrl"));

/** Runs a page's command in a shell, and gives what it printed. */
function run(line, cwd) {
  const env = { ...process.env, npm_config_offline: "true" };
  const { status, stdout, stderr } = spawnSync(line, { cwd, env, shell: true, encoding: "utf8" });
  assert.deepEqual(
    [status, withoutProgress(stderr)],
    [Number(line.endsWith("# exits with 1")), ""],
    `${line}: ${stderr}`,
  );
  return stdout;
}

/** Saves a guide's Python files, runs its commands, and gives what each printed. */
function follow(name) {
  const cwd = join(folder, name);
  mkdirSync(cwd);
  const text = readFileSync(`docs/guides/${name}.md`, "utf8");
  for (const [, source, path] of text.matchAll(/^```python\n(# (\w+\.py)\n.*?)^```/gms))
    writeFileSync(join(cwd, path), source);
  const blocks = [...text.matchAll(/^```sh\n(.*?)\n^```/gms)];
  return blocks.flatMap(([, lines]) => lines.split("\n")).map((line) => run(line, cwd));
}

test("rules for a Stable-Baselines3 agent", () => {
  const [, exported, inspected, played, , logged] = follow("stable-baselines3");
  assert.equal(exported, "Wrote policy.onnx and policy.recorded.json.\n");
  assert.match(inspected, /Parity holds/);
  for (const rules of [played, logged])
    assert.match(rules, /push (left|right)[^]*(spin|angle) [<>]/);
  note(
    logged
      .match(/^.*\d%.*$/gm)
      .at(-1)
      .trim(),
  );
});

test("counterfactuals for your own reward and simulator", () => {
  const [inspected, , explained, audited, hacked] = follow("own-reward");
  assert.match(inspected, /actions: rest, heat[^]*features: inside, outside/);
  assert.equal(explained.match(/With other random draws/g).length, 3);
  assert.match(
    audited,
    /^No hack found[^]*too (little|much) for a step where `action == (rest|heat)/,
  );
  assert.match(hacked, /^Hackable/);
});

test("a hand-written reward for continuous control", () => {
  const [eager, calm] = follow("continuous-reward");
  assert.match(eager, /^Hackable/);
  assert.match(calm, /^No hack found/);
});

test("from a hackable environment to an agent that succeeds", () => {
  const [audited, repaired, trained, wrapped] = follow("repair");
  assert.match(audited, /^Hackable/);
  assert.match(repaired, /^Repaired: with a patch of 1 line[^]*multiply reward_closer by 0\./);
  assert.match(trained, /succeeds in (100|9\d)(\.0)?% of/);
  assert.match(wrapped, /episodes: (100|9\d)%/);
});

test("the README's commands for a Gymnasium task", () => {
  const commands = readFileSync("README.md", "utf8").match(/npx whyrl [^`\n]*gym:[^`\n]*/g);
  const [audited, inspected] = commands.map((line) => run(line, folder));
  assert.match(audited, /^No hack found/);
  assert.match(inspected, /features: row, column/);
});
