import { readFileSync } from "node:fs";
import { readModel, writeModel } from "../../nn/model-file.ts";
import { assertBadInput, file, json, shipped, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const NO_LAVA = "if forward == lava, never forward";
const GUARDED = `evaluate --count 50 --seed 4 --guard ${file("guard.txt", NO_LAVA)} --policy`;
const reckless = json(GUARDED, shipped("lava-reckless"));

test("guardrails step in at least once for each death that they prevent", () => {
  assert.deepEqual([reckless.before.failures.lava, reckless.failures.lava], [3, undefined]);
  assert.ok(reckless.interventions >= 3);
});

test("without guardrails means without the model's own too", () => {
  const model = { ...readModel(readFileSync(shipped("lava-reckless"))), guard: NO_LAVA };
  assert.equal(json(GUARDED, file("own.safetensors", writeModel(model))).digest, reckless.digest);
});

const listWorld = (name, actions, policy) =>
  file(
    name,
    `export default { actions: ${actions}, horizon: 4, reset: () => ({ t: 0 }), observe: ({ t }) => [t],
      step: ({ t }, [a, b]) => ({ next: { t: t + 1 }, reward: a + 10 * b, status: t < 3 ? "running" : "truncated" }),
      policy: () => ${policy} };`,
  );

test("a box and several heads are played, and guardrails are refused there", () => {
  const box = listWorld("box.mjs", "{ low: [0, 0], high: [1, 1] }", "[0.5, 7]");
  const heads = listWorld("heads.mjs", '{ heads: [["a", "b"], ["c", "d", "e"]] }', "[1, 2]");
  assert.equal(json(`evaluate --count 3 --env ${box} --out box`).meanReturn, 4 * 10.5);
  assert.equal(json(`evaluate --count 3 --env ${heads} --greedy`).meanReturn, 4 * 21);
  for (const world of [box, heads])
    assertBadInput(
      whyrl(`evaluate --env ${world} --guard ${file("never.txt", "never a")}`),
      /never\.txt: a guardrail needs discrete actions/,
    );
});

test("an option is not silently overridden, though a list may grow", () => {
  for (const line of [
    "evaluate --policy a --policy b",
    "evaluate --seed 0 --seed 1",
    "audit --env lava --env cartpole",
    "train ppo --seeds 1 --seeds 2",
    "explain --weights a.json --weights diversity=0",
    "explain --weights diversity=0 --weights a.json",
    "verify here --backend plain --backend simd",
  ])
    assertBadInput(whyrl(line), new RegExp(`${line.split(" ").at(-2)} is given twice`));
  assert.equal(json("evaluate --count 10 --count 1e1").episodes, 10);
  assertBadInput(
    whyrl(
      "explain --forbid up --forbid down --weights diversity=0 --weights sparsity=0 --policy a",
    ),
    /a: no such file/,
  );
});
