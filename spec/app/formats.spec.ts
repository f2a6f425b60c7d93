/** A small file of each version of each stored format. They are never rewritten: every release must open them. */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { loadChecksummed } from "../../app/runs/checksummed.ts";
import * as whyrl from "../../index.ts";
import { assertBadInput, file, json, whyrl as run } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";
import { newRun } from "../../app/run.ts";

const path = (name) => resolve("spec/fixtures/version-1", name);
const { environment, encoders } = whyrl.cartPole;
const task = { environment, encoder: encoders.vector };
const demonstrations = whyrl.play(environment, whyrl.uniformPolicy(environment), [
  new whyrl.Random(0),
]);

const LEARNERS = {
  ppo: [whyrl.startPpo, (stored) => whyrl.trainPpo(task, stored)],
  airl: [whyrl.startAirl, (stored) => whyrl.trainAirl(task, stored, demonstrations)],
  rainbow: [whyrl.startRainbow, (stored) => whyrl.trainRainbow(task, stored)],
};

for (const [algorithm, [start, train]] of Object.entries(LEARNERS)) {
  test(`a checkpoint of ${algorithm} goes on to the bits of an unbroken run`, () => {
    const { run: stored, curve } = loadChecksummed(
      newRun(),
      path(`${algorithm}-checkpoint.safetensors`),
      {
        algorithm,
      },
    );
    const fresh = start(task, stored.settings, 1);
    const [rest, whole] = [stored, fresh].map((one) => [...train(one)]);
    assert.ok(rest.length > 0);
    assert.deepEqual(rest, whole.slice(curve.length));
    assert.deepEqual(
      ...[stored, fresh].map((one) => whyrl.readCheckpoint(whyrl.writeCheckpoint(one))),
    );
  });
}

test("a model opens whole", () => {
  const { network, ...description } = whyrl.readModel(readFileSync(path("policy.safetensors")));
  assert.deepEqual(description, {
    world: "cartpole",
    about: "a policy that leans into the fall",
    guard: 'if position > 2, never "push right"',
    encoder: "vector",
    input: [4],
    output: "logits",
  });
  assert.deepEqual(
    [...network[0].weight.data, ...network[0].bias.data],
    [0, 0, -8, -2, 0, 0, 8, 2, 0.5, 0],
  );
});

const FILES = {
  policy: "policy.safetensors",
  reward: "description.json",
  episodes: "episodes.jsonl",
  bounds: "bounds.json",
  weights: "weights.json",
};
const optionsFor = (changes) =>
  Object.entries(FILES).flatMap(([name, stored]) => [`--${name}`, changes[name] ?? path(stored)]);

test("a description, episodes, bounds and weights explain together", () => {
  const { weights, bounds, explanations } = json("explain --method exact", ...optionsFor({}));
  assert.deepEqual([weights.diversity, bounds.proximity], [0.25, [-4, 1]]);
  const [{ start, original }] = explanations;
  assert.deepEqual(original.actions, [0, 1, 1, 0, 1].slice(start, start + original.actions.length));
  assert.ok(original.rewards.every((reward) => reward > 0.005 && reward < 0.04));
});

test("rules open as text and as JSON", () => {
  const [text, stored] = ["rules.txt", "rules.json"].map((name) =>
    readFileSync(path(name), "utf8"),
  );
  for (const rules of [whyrl.parseRules(text), whyrl.rulesFromJson(JSON.parse(stored))])
    assert.deepEqual(rules.stages[0].clauses, [
      [
        ["spin", "<=", -0.01],
        ["angle", "!=", null],
      ],
    ]);
});

test("a document may state version 1, and one of a later version is refused", () => {
  for (const name of ["reward", "episodes", "bounds", "weights"]) {
    const stating = (version) => {
      const document = {
        ...JSON.parse(readFileSync(path(FILES[name]), "utf8")),
        "whyrl.version": version,
      };
      return run(
        "explain --method random",
        ...optionsFor({ [name]: file(FILES[name], JSON.stringify(document)) }),
      );
    };
    file("weights.safetensors", readFileSync(path("weights.safetensors")));
    assert.equal(stating(1).status, 0);
    assertBadInput(stating(2), /its format has version 2/);
  }
});
