import { readFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../app/runs/digest.ts";
import { manifestAsText, readManifest } from "../../app/runs/manifest.ts";
import { byCriterion } from "../../search/criteria.ts";
import { assertBadInput, file, folder, json, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const read = (name) => readFileSync(join(folder, name), "utf8");
const eventsIn = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

json("train ppo --env cartpole --steps 1 --out trained");

test("training is traced to the folder's digest", () => {
  const { kinds, reproduced } = json("trace trained");
  assert.deepEqual([Object.keys(kinds), reproduced], [["forward", "backward", "update"], true]);
});

test("filters and a limit choose the same events on both back ends", () => {
  const line = "trace trained --kinds backward,update --operations linear --limit 9";
  const found = json(`${line} --out some`);
  assert.deepEqual([found.kinds, found.reproduced], [{ backward: 9 }, null]);
  assert.ok(eventsIn(read("some/trace.jsonl")).every(({ name }) => name === "linear"));
  assert.equal(digestOf(read("some/trace.jsonl")), found.trace);
  assert.equal(json(`${line} --backend plain`).digest, found.digest);
  assertBadInput(whyrl(`${line} --out some`), /holds files already/);
  assertBadInput(whyrl(`${line} --out trained --force`), /`trace` never replaces/);
  assertBadInput(whyrl(`${line} --seed 1`), /--seed cannot change/);
});

test("the search and the rule learner are traced", () => {
  const bounds = file("bounds.json", JSON.stringify(byCriterion(() => [0, 1])));
  json(`explain --policy trained/policy.safetensors --count 1 --bounds ${bounds} --out explained`);
  const { kinds, reproduced } = json("trace explained --kinds round,tree");
  assert.ok(reproduced && kinds.tree > 0 && kinds.round >= 10 * kinds.tree);
  json(`rules ${file("log.csv", "x,action\n1,a\n2,a\n3,b\n4,b\n")} --test log.csv --out ruled`);
  assert.equal(json("trace ruled --out rounds").reproduced, true);
  const [{ kind, duals }] = eventsIn(read("rounds/trace.jsonl"));
  assert.deepEqual([kind, Array.isArray(duals.mu)], ["generation", true]);
});

test("a run that comes out otherwise is a failed check", () => {
  json("evaluate --count 1 --out played");
  const manifest = readManifest(join(folder, "played"));
  file("played/manifest.json", manifestAsText({ ...manifest, options: ["--count=2"] }));
  const { status, stdout, stderr } = whyrl("trace played --json");
  assert.deepEqual([status, JSON.parse(stdout).reproduced], [1, false]);
  assert.match(stderr, /digest differs from the folder's/);
});

test("a trace's folder keeps no path, and takes the place of no run", () => {
  json("evaluate --count 1 --out kept");
  json("trace --out followed", join(folder, "kept"));
  assert.deepEqual(readManifest(join(folder, "followed")).arguments, ["inputs/1/manifest.json"]);
  assert.equal(read("followed/inputs/1/manifest.json"), read("kept/manifest.json"));
  assertBadInput(whyrl("verify followed"), /tracing its run again/);
  json("trace kept --out followed --force");
  json("verify followed --quick");
  file("kept/trace.jsonl", "");
  assertBadInput(whyrl("trace kept --out kept --force"), /never replaces/);
});
