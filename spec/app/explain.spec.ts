import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { emergency } from "../../env/index.ts";
import { tensor } from "../../lib/tensor.ts";
import { writeSafetensors } from "../../nn/safetensors.ts";
import { assertBadInput, file, folder, json, shipped, whyrl } from "../support/cli.ts";
import { assert, test } from "../support/harness.ts";

const first = json("explain --count 2 --out first");
const QUICK = "explain --bounds first/bounds.json";
const lines = readFileSync(join(folder, "first/episodes.jsonl"), "utf8");

test("the text says which reward, then draws each pair with its rewards and a sentence", () => {
  const { stdout, stderr } = whyrl(`${QUICK} --count 2`);
  assert.equal(stderr, "");
  assert.match(stdout, /^Explaining a reward that AIRL learned/);
  assert.equal(stdout.match(/^ {2}Original +Counterfactual$/gm).length, 2);

  for (const { sentence, counterfactual } of first.explanations) {
    assert.match(sentence, /^Where the original .*, the counterfactual .* (more|less)\.$/);
    assert.ok(stdout.includes(sentence));
    counterfactual.actions.forEach((action, t) => {
      const line = ` ${emergency.environment.actions[action]} +${counterfactual.rewards[t + 1].toFixed(2)}$`;
      assert.match(stdout, new RegExp(line, "m"));
    });
  }
});

test("a run's folder repeats it, on either back end, and another seed does not", () => {
  assert.deepEqual(JSON.parse(readFileSync(join(folder, "first/result.json"), "utf8")), first);
  const again = `${QUICK} --episodes first/episodes.jsonl`;
  assert.equal(json(`${again} --backend plain --threads 2`).digest, first.digest);
  assert.notEqual(json(`${again} --seed 1`).digest, first.digest);
});

test("options reach the search", () => {
  const result = json(
    `${QUICK} --method dac --settings deviations=1 --max-steps 2 --weights diversity=0,sparsity=0.5`,
  );
  assert.deepEqual(
    [result.weights.diversity, result.weights.sparsity, result.weights.validity],
    [0, 0.5, 0.982],
  );
  assert.ok(result.explanations.every(({ counterfactual }) => counterfactual.actions.length <= 2));
  const own = json(`${QUICK} --reward true --count 1`);
  assert.deepEqual(own.reward, { of: "transitions", about: "the world's own reward" });
  assert.ok(
    own.explanations[0].original.rewards.every((reward) => [0, 1, 10, 11].includes(reward)),
  );
});

test("a question reaches the search, and the text says what exact search has proven", () => {
  const text = (line) => whyrl(`${QUICK} --count 1 ${line}`).stdout;
  const asked = "--why-not 1 --at 0 --only worse --least-difference 0.01 --forbid stay --forbid";
  const { question } = json(`${QUICK} --count 1 ${asked}`, "rescue up, 0");
  assert.deepEqual(question, {
    whyNot: 1,
    at: 0,
    only: "worse",
    leastDifference: 0.01,
    forbid: [0, 4, 5],
  });
  assert.match(text("--at 2 --only worse"), /Asked for: .* at step 2 and lowers the mean/);

  const [whole, cut] = ["--max-steps 2", "--max-steps none --settings budget=20000"].map(
    (options) => `--method exact ${options}`,
  );
  assert.match(text(whole), /\(quality [\d.]+, proven the best\)/);
  assert.match(text(cut), /unproven: the budget ran out; none of at most \d steps? is better/);
  assert.match(
    text(`${whole} --least-difference 1e6`),
    /none found \(proven\); .* at most 2 steps/,
  );
  assert.match(text(`${cut} --least-difference 1e6`), /none found \(unproven\); .* budget ran out/);
});

test("an episode file reads alike as people save it", () => {
  const windows = `\ufeff${lines.replaceAll("\n", "\r\n\r\n")}`;
  for (const content of [windows, Buffer.from(windows, "utf16le"), lines.trimEnd()]) {
    assert.equal(json(`${QUICK} --episodes`, file("saved.jsonl", content)).digest, first.digest);
  }
});

test("evaluate measures the shipped models", () => {
  const expert = json("evaluate --count 100 --policy", shipped("emergency-expert"));
  assert.ok(expert.meanReturn > 115 && expert.successRate > 0.75 && expert.meanLength === 74);
  assert.ok(json("evaluate --count 100").meanReturn > 105);
  assert.notEqual(
    json("evaluate --count 5 --greedy").meanReturn,
    json("evaluate --count 5").meanReturn,
  );
});

/** A described reward of two layers, whose weights all have one value. */
function rewardFile(name, value, changes = {}) {
  const filled = (shape) => tensor(new Float32Array(shape[0] * shape[1]).fill(value), shape);
  file(
    `${name}.safetensors`,
    writeSafetensors(
      new Map([
        ["a.weight", filled([2, 182])],
        ["b.weight", filled([1, 2])],
      ]),
      {},
    ),
  );
  const layers = [
    { type: "linear", name: "a" },
    { type: "linear", name: "b" },
  ];
  const description = {
    weights: `${name}.safetensors`,
    encoder: "centred",
    input: [182],
    output: "stateReward",
    layers,
  };
  return file(`${name}.json`, JSON.stringify({ ...description, ...changes }));
}

test("a model's text cannot steer the terminal", () => {
  const { stdout, status } = whyrl(
    `${QUICK} --count 1 --reward`,
    rewardFile("flat", 0, { about: "a\u001b[2Jb" }),
  );
  assert.equal(status, 0);
  assert.match(stdout, /^Explaining a\\u\{1b\}\[2Jb/);
  assert.match(stdout, /Episode 0: none found; no alternative/);
});

const episode = JSON.parse(lines.split("\n")[0]);
const episodeFile = (name, changes) =>
  file(name, `${lines}${JSON.stringify({ ...episode, ...changes })}`);
const whole = readFileSync(shipped("emergency-reward"));

const BAD = [
  ["explain --colour", /unknown option '--colour'/],
  ["explian", /unknown command 'explian'.*explain/],
  ["explain --env mars", /unknown world "mars"/],
  ["evaluate --env cartpole", /no policy comes with cartpole/],
  ["explain --env lava --count 100000", /more than 5 million steps/],
  [
    `explain --reward ${rewardFile("scaled", 1, { scale: 255 })}`,
    /scaled.json: "scale" is not a known key/,
  ],
  [
    `explain --episodes ${file("array.json", JSON.stringify([episode], null, 2))}`,
    /line 1: .*one value on each line/,
  ],
  ["explain --why-not up --forbid 0", /"up" is both asked for and forbidden/],
  ["explain --count 0", /--count.*whole number from 1/],
  ["explain --weights valid=1", /--weights: "valid" is not a known key/],
  ["explain --weights diversity=0,5", /--weights.*name=value/],
  ["explain --settings deviations=1", /--settings: "deviations" is not a known key/],
  ["explain --reward absent.json", /absent.json: no such file/],
  ["evaluate --policy true", /true: no such file/],
  ["explain --reward first", /first: .*directory/],
  [
    `explain --reward ${file("cut.safetensors", whole.subarray(0, -9))}`,
    /cut.safetensors: the file is truncated/,
  ],
  [
    `explain --policy ${file("reward.safetensors", whole)}`,
    /reward.safetensors: it is a reward, not a policy/,
  ],
  [
    `explain --reward ${rewardFile("narrow", 1, { input: [181] })}`,
    /narrow.json: layer 0: .* does not fit/,
  ],
  [`explain --reward ${rewardFile("huge", 1e30)}`, /huge.json: the network returned Infinity/],
  [`explain --reward ${rewardFile("nan", NaN)}`, /nan.json: .*"a.weight" holds NaN/],
  [
    `explain --reward ${rewardFile("far", 1, { weights: "../far.safetensors" })}`,
    /far.json: .*description's folder/,
  ],
  [
    `explain --bounds ${file("bounds.json", '{"validity": [0, 1]}')}`,
    /bounds.json: "proximity" is missing/,
  ],
  [
    `explain --episodes ${episodeFile("long.jsonl", { actions: [...episode.actions, 0] })}`,
    /long.jsonl: line 3: the episode ends after 74/,
  ],
  [
    `explain --episodes ${episodeFile("nine.jsonl", { actions: [0, 9] })}`,
    /nine.jsonl: line 3: step 1: there is no action 9/,
  ],
  [
    `explain --episodes ${episodeFile("wall.jsonl", { start: { ...episode.start, player: [7, 1] } })}`,
    /wall.jsonl: line 3: "start": "player.0"/,
  ],
  [
    `explain --episodes ${file("half.jsonl", lines.slice(0, -20))}`,
    /half.jsonl: line 2: not valid JSON/,
  ],
  [`explain --episodes ${file("empty.jsonl", "\n")}`, /empty.jsonl: it holds no episode/],
];

for (const [line, message] of BAD) {
  test(`bad input gets one line and leaves nothing: ${line}`, () => {
    assertBadInput(whyrl(line, "--out", "never"), message);
    assert.ok(!existsSync(join(folder, "never")));
  });
}

test("earlier results are overwritten only when asked", () => {
  json("evaluate --count 1 --out kept");
  assertBadInput(whyrl("evaluate --count 2 --out kept"), /kept: the folder holds files already/);
  const episodes = () =>
    JSON.parse(readFileSync(join(folder, "kept/result.json"), "utf8")).episodes;
  assert.equal(episodes(), 1);
  json("evaluate --count 2 --out kept --force");
  assert.equal(episodes(), 2);
});
