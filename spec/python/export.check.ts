/** Real agents and rewards, through both of PyTorch's exporters. */
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadModel } from "../../app/load/model-files.ts";
import { cartPole } from "../../env/index.ts";
import { onnxReward } from "../../nn/onnx/index.ts";
import { parityOf } from "../../nn/parity.ts";
import { file, folder, json, spawned } from "../support/cli.ts";
import { assert, note, test } from "../support/harness.ts";
import { newRun } from "../../app/run.ts";

const CART = "--env CartPole-v1 --out no.onnx";
const REFUSED = {
  [`export normalised.zip ${CART}`]: /trained under VecNormalize; give/,
  [`export dqn-normalised.zip ${CART}`]: /does not show whether.*--vec-normalize none/,
  [`export ppo.zip ${CART} --vec-normalize scaled.pkl`]: /not trained under VecNormalize/,
  [`export normalised.zip ${CART} --vec-normalize ppo.zip`]: /not what VecNormalize/,
  "record normalised.zip --env CartPole-v1 --log no.csv": /trained under VecNormalize/,
  [`export sac.zip ${CART}`]: /trained on the actions Box.*but the environment has Discrete/,
  [`export mine:make ${CART} --output gaussian`]: /gaussian does not suit the actions Discrete/,
  [`export lstm.zip ${CART}`]: /recurrent.*FrameStackObservation/,
  [`export mine:memory ${CART} --output logits`]: /recurrent/,
  [`export mine:make ${CART}`]: /--output must say/,
  [`export mine:make ${CART} --output logits`]: /fails on state \[\d+, 4]/,
  "export mine:make --env Acrobot-v1 --out no.onnx --output reward": /gives \[\d+, 3], not reward/,
  [`export weights.pt ${CART}`]: /MODULE:FUNCTION/,
  [`export absent.zip ${CART}`]: /No such file.*absent\.zip/,
  "export ppo.zip --env envs:Walk-v0 --out no.onnx": /was trained on Box.*but the environment has/,
  "export ppo.zip --env CartPole-v1 --out kept.onnx": /kept\.recorded\.json exists; --force/,
  "record ppo.zip --env CartPole-v1 --log a.csv": /a\.csv exists/,
  "record mine:right --env CartPole-v1 --log no.csv --vec-normalize scaled.pkl": /not to a func/,
  "record cnn.zip --env envs:Picture-v0 --log no.csv": /pixels/,
  "record mine:right --env envs:Walk-v0,action_names=a+=b --log no.csv": /formula/,
  "record mine:right --env envs:Walk-v0,observation_names=reward --log no.csv": /no feature may/,
};

for (const name of ["envs.py", "make_models.py"])
  copyFileSync(new URL(name, import.meta.url), join(folder, name));
file("refused.json", JSON.stringify(Object.keys(REFUSED)));
const made = spawned("python run make_models.py");
assert.equal(made.status, 0, made.stderr);
const text = (name) => readFileSync(join(folder, name), "utf8");
const lines = (name) => text(name).trim().split("\n");
const { runtime, refusals } = JSON.parse(text("made.json"));

const EXPORTED = ["ppo", "dqn", "normalised", "cnn", "lake", "reward", "index"]
  .flatMap((name) => [`${name}-torchscript`, `${name}-dynamo`])
  .concat("dqn-scaled", "live", "acrobot");
let largest = 0;

for (const name of EXPORTED) {
  test(`${name}: our outputs are the original's and ONNX Runtime's`, () => {
    const { model } = loadModel(newRun(), join(folder, `${name}.onnx`));
    const recording = JSON.parse(text(`${name}.recorded.json`));
    const firsts = recording.outputs.map(([first]) => first);
    assert.ok(Math.max(...firsts) - Math.min(...firsts) > 1e-3, "the outputs hardly vary");
    // As values, the numbers are compared as they are, with no softmax.
    const output = recording.output === "logits" ? "values" : recording.output;
    const raw = output === "values" ? { ...model, output } : model;
    for (const outputs of [recording.outputs, runtime[name]]) {
      const { largestGap } = parityOf(raw, { ...recording, output, outputs });
      assert.ok(largestGap <= 1e-4, `they differ by ${largestGap}`);
      largest = Math.max(largest, largestGap);
    }
  });
}

test("a reward's recording has both kinds of `done`", () => {
  note(`the largest gap in ${EXPORTED.length} models: ${largest.toExponential(1)}`);
  const { inputs } = JSON.parse(text("reward-dynamo.recorded.json"));
  assert.deepEqual(new Set(inputs.done), new Set([true, false]));
});

test("a reward that ignores its action still pays for the state that a step leaves", () => {
  for (const exporter of ["torchscript", "dynamo"]) {
    const { model } = loadModel(newRun(), join(folder, `leaving-${exporter}.onnx`));
    assert.equal(onnxReward(model, { ...cartPole, name: model.world }).of, "transitions");
  }
});

test("Stable-Baselines3's usual export plays as ours does", () => {
  const [usual, ours] = ["usual", "ppo-torchscript"].map((name) =>
    json(`evaluate --env gym:CartPole-v1 --policy ${name}.onnx --greedy --count 10`),
  );
  assert.deepEqual(
    [usual.meanReturn, usual.returnDeviation],
    [ours.meanReturn, ours.returnDeviation],
  );
});

test("a forgotten normalisation fails parity", () => {
  const { status, stderr } = spawned("rules --env gym:CartPole-v1 --policy forgetful.onnx");
  assert.match(stderr, /parity with forgetful\.recorded\.json fails/);
  assert.equal(status, 1);
});

test("bad input gets one line, and nothing is written", () => {
  for (const [line, message] of Object.entries(REFUSED)) {
    assert.match(refusals[line][1], /^whyrl: [^\n]+\n$/, line);
    assert.match(refusals[line][1], message);
    assert.equal(refusals[line][0], 2);
  }
  assert.equal(text("kept.recorded.json"), "mine");
  for (const name of ["no.onnx", "no.recorded.json", "no.csv", "kept.onnx"])
    assert.ok(!existsSync(join(folder, name)), name);
});

test("recorded episodes serve as a log, and replay through the bridge", () => {
  const [header, ...rows] = lines("a.csv");
  assert.equal(header, "episode,position,velocity,angle,spin,action,reward,terminated,truncated");
  const episodes = lines("a.jsonl").map((line) => JSON.parse(line));
  assert.deepEqual(
    rows.map((row) => row.split(",")).map((cells) => [cells[0], cells[5], cells[7]]),
    episodes.flatMap(({ actions }, i) =>
      actions.map((action, t) => [
        `${i}`,
        ["push left", "push right"][action],
        String(t === actions.length - 1),
      ]),
    ),
  );
  assert.match(json("rules a.csv").notices.join(), /Held out 1 of 5 episodes/);
  const found = json(
    "explain --reward reward-dynamo.onnx --policy dqn-dynamo.onnx --episodes a.jsonl",
  );
  assert.deepEqual([found.world, found.explanations.length], ["gym:CartPole-v1", 5]);
});

test("a log holds the observation before the action, also from a reused buffer", () => {
  const rows = lines("buffer.jsonl").map((line) => JSON.parse(line));
  assert.equal(rows.filter(({ terminated }) => terminated).length, 3);
  for (const { obs_0, reward, action } of rows)
    assert.deepEqual([obs_0 + 1, action], [reward, "up"]);
});

for (const [name, features] of [
  ["normalised-dynamo", /position|velocity|angle|spin/],
  ["acrobot", /cos_|sin_|spin_/],
  ["lake-torchscript", /row|column/],
]) {
  test(`${name}: rules run in the world that the model names`, () => {
    const { stages, play } = json(
      `rules --policy ${name}.onnx --count ${name === "acrobot" ? 5 : 60} --complexity 4`,
    );
    assert.match(JSON.stringify(stages.map(({ rules }) => rules)), features);
    assert.equal(play.rules.episodes, play.policy.episodes);
  });
}

test("an agent of images plays through the bridge", () => {
  const { meanLength } = json(
    "evaluate --env gym:envs:Picture-v0 --policy cnn-dynamo.onnx --count 3",
  );
  assert.ok(meanLength >= 3 && meanLength <= 12);
});
