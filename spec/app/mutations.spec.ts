/** Each stored format, cut short or changed, gives a result or one clear line. ONNX, logs and manifests have their own. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readEpisodes, writeEpisodes } from "../../app/load/episodes.ts";
import { readJson } from "../../app/load/files.ts";
import * as whyrl from "../../index.ts";
import { parityOf, readRecording } from "../../nn/parity.ts";
import { parseJson } from "../../lib/schema.ts";
import { checkedBounds, checkedWeights } from "../../search/explain.ts";
import { file, folder } from "../support/cli.ts";
import { assert, fc, property } from "../support/harness.ts";
import { newRun } from "../../app/run.ts";

const stored = (name) => readFileSync(join("spec/fixtures/version-1", name));
const { cartPole, emergency, lava } = whyrl;
const start = cartPole.environment.reset(new whyrl.Random(0));
const onDisk = (bytes) => join(folder, file("mutant", bytes));
const asJson = (read) => (bytes) => readJson(newRun(), onDisk(bytes), read);

/** Whatever is accepted must also work. */
function use(model) {
  if (model.output === "stateReward") whyrl.rewardOf(model, cartPole).score([start]);
  else whyrl.policyOf(model, cartPole, { guard: () => [true, true] })([start]);
}
function follow(rules) {
  assert.deepEqual(
    whyrl.predict(whyrl.parseRules(whyrl.printRules(rules)), start),
    whyrl.predict(rules, start),
  );
  whyrl.rulesToTypeScript(rules);
}
const episodesOf = (world) => {
  const actions = world.environment.actions.map((_, action) => action % 2);
  const episode = whyrl.replay(
    world.environment,
    world.environment.reset(new whyrl.Random(0)),
    actions,
  );
  return [
    Buffer.from(writeEpisodes([episode], world)),
    (bytes) => readEpisodes(newRun(), onDisk(bytes), world).map(world.draw),
  ];
};

const recording = {
  version: 1,
  output: "logits",
  inputs: { state: [[0, 0, 0, 0]] },
  outputs: [[0.5, 0]],
};
const planes = {
  weights: "w",
  encoder: "planes",
  input: [5, 8, 8],
  output: "stateReward",
  layers: [
    { type: "conv2d", name: "c", stride: 8, padding: 0 },
    { type: "flatten" },
    { type: "expectation", atoms: 2, low: 0, high: 1 },
  ],
};
const filters = whyrl.writeSafetensors(new Map([["c.weight", whyrl.zeros([2, 5, 2, 2])]]), {});

const FORMATS = {
  "a model": [stored("policy.safetensors"), (bytes) => use(whyrl.readModel(bytes))],
  "bare weights": [
    stored("weights.safetensors"),
    (bytes) =>
      use(whyrl.readDescribedModel(parseJson(String(stored("description.json"))), () => bytes)),
  ],
  "a description": [
    stored("description.json"),
    asJson((json) => use(whyrl.readDescribedModel(json, () => stored("weights.safetensors")))),
  ],
  "a description of convolutions": [
    Buffer.from(JSON.stringify(planes)),
    asJson((json) =>
      whyrl
        .rewardOf(
          whyrl.readDescribedModel(json, () => filters),
          emergency,
        )
        .score([emergency.environment.reset(new whyrl.Random(0))]),
    ),
  ],
  "a recording": [
    Buffer.from(JSON.stringify(recording)),
    asJson((json) => parityOf(whyrl.readModel(stored("policy.safetensors")), readRecording(json))),
  ],
  "a checkpoint": [stored("ppo-checkpoint.safetensors"), whyrl.readCheckpoint],
  "episodes in emergency": episodesOf(emergency),
  "episodes in lava": episodesOf(lava),
  "episodes in cartpole": episodesOf(cartPole),
  bounds: [stored("bounds.json"), asJson(checkedBounds)],
  weights: [stored("weights.json"), asJson(checkedWeights)],
  "rule text": [stored("rules.txt"), (bytes) => follow(whyrl.parseRules(String(bytes)))],
  "rules as JSON": [stored("rules.json"), asJson((json) => follow(whyrl.rulesFromJson(json)))],
  guardrails: [
    Buffer.from('unless angle < 0.1 or spin is missing, never "push left" # why\n'),
    (bytes) => whyrl.guardOf(whyrl.parseGuardrails(String(bytes), cartPole), cartPole)(start),
  ],
};

// prettier-ignore
const WORDS = ["0", "1", "3", "64", "-1", "0.5", "1e9", "1e999", "4294967296", "null", "true", '""', '"__proto__"', '"constructor"', "[]", "{}", "[[", "\\", '"', "\n"];

/** Changes a byte, cuts the file, or puts a word in the place of a number, a string or a list. */
function mutated(bytes, [kind, at, value]) {
  if (bytes.length === 0) return bytes;
  if (kind === 0) return Buffer.from(bytes.with(at % bytes.length, value % 256));
  if (kind === 1) return bytes.subarray(0, at % bytes.length);
  const text = bytes.toString("latin1");
  const pattern = kind === 2 ? /\[[^[\]]*\]|\{[^{}]*\}/g : /-?\d[\d.]*|"\w+"|\w+/g;
  const tokens = [...text.matchAll(pattern)];
  if (tokens.length === 0) return bytes;
  const { index, 0: token } = tokens[at % tokens.length];
  const word = WORDS[value % WORDS.length];
  const changed = Buffer.from(
    text.slice(0, index) + word + text.slice(index + token.length),
    "latin1",
  );
  // A safetensors header must keep its stated length true, or nothing past that would be tried.
  if (text[8] === "{" && index >= 8 && index < 8 + bytes.readUInt32LE(0) && text[7] === "\0")
    changed.writeUInt32LE((bytes.readUInt32LE(0) + word.length - token.length) >>> 0);
  return changed;
}

const edit = fc.tuple(fc.constantFrom(0, 1, 2, 3, 3, 3), fc.noBias(fc.nat()), fc.noBias(fc.nat()));

for (const [name, [bytes, open]] of Object.entries(FORMATS)) {
  open(bytes);
  property(
    `${name}, mutated`,
    [fc.array(edit, { minLength: 1, maxLength: 2 })],
    (edits) => {
      try {
        open(edits.reduce(mutated, bytes));
      } catch (error) {
        assert.ok(error instanceof whyrl.InputError, error.stack);
      }
    },
    200,
  );
}
