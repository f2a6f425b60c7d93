/** Folders that whyrl 0.1.0 made, each of a kind that today's defaults would make otherwise. */
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../app/runs/digest.ts";
import { folder, json, whyrl } from "../support/cli.ts";
import { forge, resultIn } from "../support/forge.ts";
import { assert, test } from "../support/harness.ts";

function copyOf(name, to = name) {
  const from = new URL(`../fixtures/runs-0.1.0/${name}`, import.meta.url);
  cpSync(from, join(folder, to), { recursive: true });
  return to;
}

const CHECKED = {
  explain: /2 explanations replayed/,
  rules: /scored again.*exact fractions/,
  "rules-with-errors": /scored again.*exact fractions/,
  audit: /proofs replayed/,
  "audit-padded --env audit-padded/inputs/1/parking-with-reference.mjs": /4 proofs replayed/,
  evaluate: /meet their digests/,
  train: /meet their digests/,
};
for (const [words, checked] of Object.entries(CHECKED))
  test(`verify --quick passes: ${words}`, () => {
    copyOf(words.split(" ")[0]);
    assert.match(json(`verify --quick ${words}`).checked.join(), checked);
  });

const FORGERIES = {
  explain: (result) => (result.explanations[0].quality += 1e-9),
  rules: (result) => (result.test.accuracy = 0.5),
  "rules-with-errors": (result) => (result.stages[0].rules[0].support += 1),
  audit: (result) => (result.findings[0].proof.worse.paid += 1),
};
for (const [name, change] of Object.entries(FORGERIES))
  test(`and still catches a forgery: ${name}`, () => {
    assert.equal(whyrl("verify --quick", forge(copyOf(name, `forged-${name}`), change)).status, 1);
  });

test("a rerun that differs names the version that made the folder, and is no failed check", () => {
  const reword = (result) => (result.explanations[0].sentence += "!");
  const { status, stdout, stderr } = whyrl("verify", forge(copyOf("explain", "old"), reword));
  assert.equal(status, 3);
  assert.match(stderr, /^whyrl: whyrl 0\.1\.0 made this folder.*sentence is/);
  assert.match(
    stdout,
    /explanations replayed[^]*Not checked\s+the rerun, which needs whyrl 0\.1\.0/,
  );
  const current = forge("old", () => {}, { whyrl: whyrl("--version").stdout.trim() });
  for (const line of ["verify", "verify --quick"]) assert.equal(whyrl(line, current).status, 1);
});

test("a paused run resumes to the bits of an unbroken one", () => {
  const { out } = json(`train ppo --env cartpole --steps 5000 --resume --out ${copyOf("paused")}`);
  const policyIn = (name) => digestOf(readFileSync(join(folder, name, "policy.safetensors")));
  assert.equal(policyIn(out), policyIn(copyOf("train", "unbroken")));
});

test("--force replaces such a folder", () => {
  json(`explain --count 1 --method dac --force --out ${copyOf("explain", "start")}`);
  assert.equal(resultIn("start").explanations.length, 1);
});
