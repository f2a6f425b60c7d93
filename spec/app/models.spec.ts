import { cpSync, mkdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { inspectModel } from "../../app/text/model.ts";
import { withModels } from "../../app/text/model-notes.ts";
import { loadModel, usePolicy } from "../../app/load/models.ts";
import { cartPole } from "../../env/index.ts";
import { Random, tensor } from "../../lib/index.ts";
import { createNetwork, writeSafetensors } from "../../nn/index.ts";
import { supportedOperators } from "../../nn/onnx/index.ts";
import { assertBadInput, file, folder, json, shipped, whyrl } from "../support/cli.ts";
import { assert, assertRefuses, test } from "../support/harness.ts";
import { fixture, fixturePath, LEAN, onnxOf } from "../support/onnx.ts";
import { newRun } from "../../app/run.ts";

cpSync(fixturePath(""), folder, { recursive: true });
const at = (name) => join(folder, name);
const lean = (name, options) =>
  file(name, onnxOf(["y = MatMul obs w"], { weights: { w: LEAN }, ...options }));
const EVALUATE = "evaluate --env cartpole --count 3 --policy";
const LOGITS = "/policy/action_net/Gemm_output_0";
lean("lean.onnx");

test("explain takes bare exports, and says what stood in for probabilities", () => {
  const line =
    "explain --env cartpole --count 1 --method random --policy ppo.onnx --reward reward.onnx";
  const { models, reward, explanations } = json(line);
  assert.deepEqual([reward.of, explanations.length], ["transitions", 1]);
  assert.deepEqual(models.reward.inputs, {
    state: "obs",
    action: "act",
    nextState: "next_obs",
    done: "done",
  });
  assert.deepEqual(models.policy.parity, {
    checked: true,
    rows: 8,
    compared: "actions",
    failures: 0,
  });
  assert.match(models.policy.probabilities, /^1 for the one action/);
  assert.match(whyrl(line).stdout, /probabilities are 1 for the one action[^]*parity holds/);
});

test("choices inline, in a description and in the metadata give one model", () => {
  const choices = { output: "values", inputs: { state: "obs" } };
  const names = [
    "lean.onnx#tensor=y,output=values,state=obs",
    file("described.json", JSON.stringify({ weights: "lean.onnx", ...choices })),
    lean("told.onnx", { description: { version: 1, ...choices } }),
  ];
  const results = names.map((name) => json(EVALUATE, name));
  assert.equal(new Set(results.map(({ digest }) => digest)).size, 1);
  assert.ok(results[0].meanReturn > 100);
  assert.deepEqual(results[0].models.policy.parity, { checked: false });
  assert.match(whyrl(EVALUATE, "told.onnx").stdout, /highest Q-value[^]*parity was not checked/);
  const drawn = json(EVALUATE, "told.onnx#output=logits");
  assert.ok(drawn.meanReturn < 100);
  assert.notEqual(drawn.models.policy.digest, results[2].models.policy.digest);
  assertBadInput(whyrl(EVALUATE, "lean.onnx"), /lean.onnx: add #output=logits/);
  assertBadInput(whyrl(EVALUATE, "lean.onnx#outptu=values"), /"outptu" is not a known key/);
  assert.equal(
    json(EVALUATE, `ppo.onnx#tensor=${LOGITS}`).models.policy.parity.compared,
    "probabilities",
  );
});

test("our own Q-networks say what stands in for their probabilities too", () => {
  assert.match(
    whyrl("evaluate --env lava --count 2").stdout,
    /probabilities are 1 for the action of the highest Q-value/,
  );
});

test("rules, audit, train and experiment take ONNX models", () => {
  const both = "--env cartpole --policy ppo.onnx --reward reward.onnx";
  assert.ok(
    json("rules --env cartpole --count 5 --policy lean.onnx#output=values").train.accuracy > 0.8,
  );
  const { saliency } = JSON.parse(
    whyrl(`audit ${both} --against none --budget 5000 --json`).stdout,
  );
  assert.ok(saliency.data.length === 4 && saliency.data.every((slope) => slope > 0));
  assert.ok(
    json("train ppo --env cartpole --steps 1 --reward reward.onnx").models.reward.parity.checked,
  );
  assert.equal(
    json("train airl --steps 1 --count 2 --expert duelling.onnx").models.expert.output,
    "values",
  );
  const { reward, models } = json(
    `experiment trade-offs ${both} --count 10 --repeats 2 --threads 1`,
  );
  assert.equal(reward, models.reward.digest);
});

test("a model that misses its recording stops the command with code 1", () => {
  const recording = JSON.parse(fixture("reward.recorded.json"));
  recording.outputs[2][0] += 0.001;
  file("off.recorded.json", JSON.stringify(recording));
  file("off.onnx", fixture("reward.onnx"));
  const { status, stdout, stderr } = whyrl("explain --env cartpole --reward off.onnx");
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(
    stderr,
    /^whyrl: off.onnx: parity with off.recorded.json fails: .* 1 of 8 rows.*normalisation.*\n$/,
  );
  const { passed, text } = inspectModel(newRun(), at("off.onnx"));
  assert.ok(!passed);
  assert.match(text.join("\n"), /Layers[^]*description in force[^]*FAILED: parity/);
  assert.equal(
    whyrl("explain --env cartpole --reward reward.onnx#state=next_obs,nextState=obs").status,
    1,
  );
});

test("described weights are held to a recording as well", () => {
  file(
    "own.safetensors",
    writeSafetensors(new Map([["head.weight", tensor([1, 2, 3, 4], [1, 4])]])),
  );
  const layers = [{ type: "linear", name: "head" }];
  file(
    "own.json",
    JSON.stringify({
      weights: "own.safetensors",
      encoder: "vector",
      input: [4],
      output: "stateReward",
      layers,
    }),
  );
  const load = (reward) => {
    const recording = {
      version: 1,
      output: "reward",
      inputs: { state: [[1, 1, 0, 1]] },
      outputs: [[reward]],
    };
    file("own.recorded.json", JSON.stringify(recording));
    return loadModel(newRun(), at("own.json"));
  };
  assert.equal(load(7).parity.rows, 1);
  assert.equal(inspectModel(newRun(), at("own.json")).result.parity.passed, true);
  assert.throws(() => load(7.01), { name: "FailedCheck" });
});

test("a described reward of transitions is held to a recording too", () => {
  const weight = tensor([1, 0, 10, 20, 0, 100, 1000], [1, 7]);
  file("step.safetensors", writeSafetensors(new Map([["head.weight", weight]])));
  const layers = [{ type: "linear", name: "head" }];
  const description = { encoder: "vector", input: [7], output: "transitionReward", layers };
  file("step.json", JSON.stringify({ weights: "step.safetensors", ...description }));
  const load = (reward, nextState = [[0, 5]]) => {
    const inputs = { state: [[3, 2]], action: [1], nextState, done: [true] };
    const recording = { version: 1, output: "reward", inputs, outputs: [[reward]] };
    file("step.recorded.json", JSON.stringify(recording));
    return loadModel(newRun(), at("step.json"));
  };
  assert.equal(load(1323).parity.rows, 1);
  assert.throws(() => load(1523), { name: "FailedCheck" });
  assert.throws(() => load(1323, [[0]]), /do not fit the model's input/);
});

test("a side file must be in the model's own folder", () => {
  mkdirSync(at("inner/below"), { recursive: true });
  file("secret.bin", new Float32Array(LEAN.data));
  file("inner/below/w.bin", new Float32Array(LEAN.data));
  file("inner/short.bin", new Float32Array(7));
  symlinkSync(at("secret.bin"), at("inner/link.bin"));
  symlinkSync(folder, at("inner/up"));
  const load = (side) =>
    loadModel(
      newRun(),
      `${at(lean("inner/m.onnx", { weights: { w: { shape: [4, 2], side } } }))}#output=values`,
    );
  assert.deepEqual([...load("below/w.bin").model.graph.weights.get("w").data], LEAN.data);
  for (const side of [
    "../secret.bin",
    "below/../../secret.bin",
    at("secret.bin"),
    "link.bin",
    "up/secret.bin",
  ])
    assertRefuses(() => load(side), /must be in the model's folder/);
  assertRefuses(() => load("short.bin"), /side file short.bin is cut short/);
  assertRefuses(() => load("gone.bin"), /side file gone.bin: no such file/);
});

test("a pickle is never opened, and gets the export command", () => {
  for (const name of ["a.zip", "a.pt", "a.PTH", "a.pkl"])
    assertBadInput(
      whyrl(EVALUATE, file(name, "")),
      new RegExp(`whyrl python export ${name} --env ID --out policy.onnx`),
    );
  renameSync(at(file("b.zip", "PK\x03\x04")), at("b.onnx"));
  assertBadInput(whyrl(EVALUATE, "b.onnx"), /never unpickles/);
});

test("files that lie beside a model are not taken for one", () => {
  for (const [name, message] of [
    ["ppo.recorded.json", /a recording/],
    [file("log.csv", "a,action"), /whyrl rules/],
    [file("room.py", ""), /gym:MODULE:ID/],
  ])
    assertRefuses(() => loadModel(newRun(), at(name)), message);
});

test("a reward of a lone state says which state it pays for", () => {
  file("lone.onnx", onnxOf(["r = ReduceSum obs"]));
  assert.match(inspectModel(newRun(), at("lone.onnx")).text.join(" "), /state that a step reaches/);
  assert.doesNotMatch(inspectModel(newRun(), at("reward.onnx")).text.join(" "), /step reaches/);
  assert.match(
    whyrl("explain --env cartpole --count 1 --method random --reward lone.onnx").stdout,
    /The reward takes only a state/,
  );
});

test("a model from Gymnasium runs in our cart-pole, and any other only in its own world", () => {
  const made = (world) =>
    lean("made.onnx", { description: { version: 1, output: "values", world } });
  assert.ok(json(EVALUATE, made("gym:CartPole-v1")).meanReturn > 100);
  assertBadInput(
    whyrl("evaluate --env lava --policy made.onnx"),
    /trained in gym:CartPole-v1, not in lava/,
  );
  assertBadInput(whyrl(EVALUATE, made("lava")), /trained in lava/);
});

test("inspect describes each kind of file, and those that cannot be used as they are", () => {
  const own = inspectModel(newRun(), shipped("lava-agent"));
  assert.deepEqual([own.passed, own.result.layers.at(-1).shape], [true, [null, 3]]);
  const usual = inspectModel(newRun(), at("ppo.onnx")).result;
  assert.ok(
    usual.parity.passed &&
      usual.choosable.some(({ name, meaning }) => name === LOGITS && meaning === "logits"),
  );
  const undecided = inspectModel(newRun(), at("lean.onnx"));
  assert.ok(undecided.passed);
  assert.match(undecided.text.join("\n"), /y +MatMul +\[1, 2][^]*A choice is needed: add #output/);
  const odd = inspectModel(newRun(), at(file("odd.onnx", onnxOf(["y = Neg obs", "z = Einsum y"]))));
  assert.deepEqual(
    [odd.passed, odd.result.unsupported, odd.result.choosable[0].name],
    [false, ["Einsum"], "y"],
  );
});

test("the manual lists the operators that there are", () => {
  const page = readFileSync(new URL("../../docs/models.md", import.meta.url), "utf8");
  const rows = page.split("## Operators")[1].split("\n##")[0].match(/^\|.*/gm).slice(2);
  assert.deepEqual(
    rows
      .flatMap((row) => row.split("|")[2].match(/\w+/g))
      .map(String)
      .sort(),
    supportedOperators(),
  );
});

test("a model from Gymnasium runs under another spelling of its world, and in no other", () => {
  const world = "gym:Pole-v1,wind=False,mass=2";
  const { network } = createNetwork([4], [{ type: "linear", outputs: 2 }], new Random(0));
  const states = [cartPole.environment.reset(new Random(0))];
  for (const model of [
    loadModel(newRun(), `${at("lean.onnx")}#output=logits`).model,
    { encoder: "vector", input: [4], output: "logits", network },
  ]) {
    const playIn = (name) =>
      usePolicy(
        newRun(),
        { path: "policy", model: { ...model, world } },
        { ...cartPole, name, source: name },
      )(states);
    for (const name of [
      "gym:Pole-v1",
      "gym:pole:Pole-v1,mass=3,wind=false",
      "gym:Pole-v1,wind=False,mass=2,branching=replay,max_episode_steps=9,action_names=a+b",
    ])
      assert.deepEqual(playIn(name), playIn(world));
    for (const name of [
      "gym:Pole-v1,wind=False,mass=2,first_action=0",
      "gym:Pole-v2,wind=False,mass=2",
      "lava",
    ])
      assertRefuses(() => playIn(name), /trained in gym:Pole-v1/);
  }
});

test("#world= takes a world's arguments, and a run under others says so", () => {
  const world = "gym:Pole-v1,mass=2,reward=fixed";
  const policy = loadModel(newRun(), `${at("lean.onnx")}#world=${world},output=logits`);
  assert.deepEqual([policy.model.world, policy.model.output], [world, "logits"]);
  const saysSo = (used) =>
    /was made for gym:Pole-v1,mass=2/.test(
      withModels({ result: { world: used }, text: [] }, { policy }).text.join(),
    );
  const used = ["gym:pole:Pole-v1,reward=fixed,mass=2,branching=replay", "gym:Pole-v1,mass=2"];
  assert.deepEqual(used.map(saysSo), [false, true]);
});

test("a bare actor plays the pendulum, and inspect says what each continuous policy is", () => {
  const actor = (name, description, shape = [3, 1]) => {
    const weights = { w: { shape, data: [0, 0, -1, 0, 0, 0].slice(0, 3 * shape[1]) } };
    const options = { inputs: { obs: [null, 3] }, weights, description };
    return file(name, onnxOf(["y = MatMul obs w", "z = Tanh y"], options));
  };
  const line = "evaluate --env pendulum --count 2 --policy";
  assert.match(whyrl(line, actor("bare.onnx")).stdout, /taken as they are; #output=scaledAction/);
  assert.ok(
    json(line, "bare.onnx#output=scaledAction").meanReturn < json(line, "bare.onnx").meanReturn,
  );
  const sac = actor("sac.onnx", { world: "gym:Pendulum-v1", output: "squashedGaussian" }, [3, 2]);
  assert.equal(json(line, sac).models.policy.output, "squashedGaussian");
  assert.match(
    inspectModel(newRun(), at(sac)).text.join(" "),
    /policy for continuous actions.*squashed by tanh/,
  );
  assert.match(whyrl("inspect pendulum").stdout, /actions: torque \(-2 to 2\)/);
});
