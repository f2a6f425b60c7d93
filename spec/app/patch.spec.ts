import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { assertBadInput, file, folder, json, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const text = (...names) => readFileSync(join(folder, ...names), "utf8");
const LINE = "if action == back, subtract 0.5";

test("explain and audit say that they patched the reward, export it, and verify", () => {
  const given = `--env boat-race --patch ${file("back.txt", LINE)}`;
  for (const command of ["explain --count 1 --method dac", "audit --budget 5000"]) {
    const [out] = command.split(" ");
    const { stdout } = whyrl(`${command} ${given} --out ${out}`);
    assert.ok(stdout.includes(`The reward was patched:\n  ${LINE}\n`), stdout);
    assert.deepEqual(JSON.parse(text(out, "result.json")).patchedBy, [LINE]);
    assert.match(text(out, "report.html"), /own reward, patched/);
    for (const name of ["patch.ts", "patch.py"]) assert.ok(text(out, name).includes(LINE));
    assert.equal(whyrl(`verify --quick ${out}`).status, 0);
  }
});

test("train ppo patches the reward that repair takes, and resumes with no other patch", () => {
  copyFileSync("spec/fixtures/hacks/parking-with-reference.mjs", join(folder, "parking.mjs"));
  const line = "train ppo --env ./parking.mjs --steps 1";
  const patch = `--patch ${file("nothing.txt", "always add 0")}`;
  const { stdout } = whyrl(`${line} ${patch} --out trained`);
  assert.match(stdout, /Trained on: the reward that the world's module exports, patched\. That is/);
  assert.match(stdout, /succeeds in [\d.]+% of/);
  assert.ok(existsSync(join(folder, "trained", "patch.py")));

  assert.notDeepEqual(JSON.parse(text("trained", "result.json")).last, json(line).last);

  const again = `${line} --out trained --resume --patch ${file("more.txt", "always add 1")}`;
  assertBadInput(whyrl(again), /that run has patchedBy \["always add 0"\], but/);
});

test("a fault in a patch names its file", () => {
  const refused = (content, more = "") =>
    whyrl(`train ppo --env boat-race${more} --patch ${file("bad.txt", content)}`);
  assertBadInput(refused("\nif speed > 1, add 1"), /bad\.txt: line 2: speed is not one of/);
  assertBadInput(refused("multiply arows by 0"), /bad\.txt: line 1: arows is not a part.*arrows/);
  const foreign = '# Made for the reward "info:pay"\nalways add 1';
  assertBadInput(refused(foreign), /bad\.txt: it was made for the reward "info:pay"; .*--reward/);
});
