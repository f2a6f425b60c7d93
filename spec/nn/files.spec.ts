import { cartPole, emergency } from "../../env/index.ts";
import { Random } from "../../lib/random.ts";
import { tensor } from "../../lib/tensor.ts";
import { writeCheckpoint } from "../../nn/checkpoint.ts";
import { readDescribedModel, readModel, writeModel } from "../../nn/model-file.ts";
import { policyOf, rewardOf } from "../../nn/model.ts";
import { createNetwork } from "../../nn/network.ts";
import { readSafetensors, writeSafetensors } from "../../nn/safetensors.ts";
import {
  assert,
  assertClose,
  assertRefuses,
  between,
  fc,
  property,
  test,
} from "../support/harness.ts";

const input = [5, 8, 8];
const plan = [
  { type: "conv2d", outputs: 2, kernel: 3, stride: 2, padding: 1 },
  { type: "leakyRelu", slope: 0.2 },
  { type: "flatten" },
  { type: "linear", outputs: 9 },
];
const { network } = createNetwork(input, plan, new Random(0));
const model = {
  world: "emergency",
  about: "déjà ✓",
  encoder: "planes",
  input,
  output: "logits",
  network,
};
const bytes = writeModel(model);

test("a model comes back whole", () => assert.deepEqual(readModel(bytes), model));

property(
  "tensors come back under any names",
  [fc.uniqueArray(fc.oneof(fc.string({ unit: "grapheme" }), fc.constant("__proto__")))],
  (names) => {
    const file = readSafetensors(
      writeSafetensors(new Map(names.map((name, i) => [name, tensor([i])])), {}),
    );
    assert.deepEqual(new Set(file.names), new Set(names));
    names.forEach((name, i) => assert.deepEqual(file.tensor(name), tensor([i])));
  },
);

property("a file cut anywhere is called truncated", [between(0, bytes.length - 1)], (length) => {
  assertRefuses(() => readModel(bytes.subarray(0, length)), /truncated/);
});

property(
  "a changed header gives a model or a clear error",
  [between(0, 800), between(0, 127)],
  (at, byte) => {
    try {
      assert.ok(readModel(bytes.with(at, byte)).network.length > 0);
    } catch (error) {
      assert.equal(error.name, "InputError", error.stack);
    }
  },
  2000,
);

test("other files are told apart", () => {
  const { metadata } = readSafetensors(bytes);
  const later = writeSafetensors(new Map(), { ...metadata, "whyrl.version": "99" });
  assertRefuses(() => readModel(later), /version 99/);
  assertRefuses(() => readModel(writeSafetensors(new Map(), {})), /need a JSON description/);
  assertRefuses(() => readModel(writeCheckpoint({})), /a checkpoint, not a model/);
  assertRefuses(() => readModel(Buffer.from("some text, no model")), /not a safetensors file/);
});

function described(changes, weight = tensor([1, 2, 3, 4], [1, 4])) {
  const layers = [{ type: "linear", name: "out" }];
  const description = {
    weights: "w",
    encoder: "vector",
    input: [4],
    output: "stateReward",
    layers,
  };
  return readDescribedModel({ ...description, ...changes }, () =>
    writeSafetensors(new Map([["out.weight", weight]]), {}),
  );
}

test("someone else's weights serve as a reward, with no bias if they have none", () => {
  const state = { position: 1, velocity: 10, angle: 100, spin: 1000 };
  assertClose(rewardOf(described({}), cartPole).score([state]), [4321], 0);
});

test("a wrong description names its fault", () => {
  assertRefuses(
    () => described({ input: [5] }),
    /layer 0: a weight of shape \[1, 4\] does not fit an input of shape \[5\]/,
  );
  assertRefuses(
    () => described({ layers: [{ type: "linear", name: "in" }] }),
    /no tensor "in.weight"/,
  );
  assertRefuses(() => described({ layers: [{ type: "gelu" }] }), /"layers.0.type".*gelu/);
  assertRefuses(
    () => described({ layers: [{ type: "conv2d", name: "out", dilation: 2 }] }),
    /dilation" is not a known key/,
  );
  assertRefuses(() => described({ layers: [{ type: "conv2d", name: "out" }] }), /does not fit/);
  const convolution = { input: [1, 4e3, 4e3], layers: [{ type: "conv2d", name: "out" }] };
  assertRefuses(() => described(convolution, tensor([1], [1, 1, 1, 1])), /flatten it/);
  assertRefuses(() => described({ output: undefined }), /"output" is missing/);
  assertRefuses(() => described({}, tensor([1, NaN, 3, 4], [1, 4])), /"out.weight" holds NaN/);
});

test("a model must fit its world and its role", () => {
  assertRefuses(() => policyOf(model, cartPole), /trained in emergency, not in cartpole/);
  assertRefuses(() => rewardOf(model, emergency), /a policy, not a reward/);
  assertRefuses(() => policyOf(described({}), cartPole), /a reward, not a policy/);
  assertRefuses(() => policyOf(described({ output: "logits" }), cartPole), /gives 1 number, not 2/);
  assertRefuses(
    () => policyOf({ ...model, encoder: "centred" }, emergency),
    /takes shape \[5, 8, 8\]/,
  );
  assertRefuses(
    () => policyOf({ ...model, encoder: "toString" }, emergency),
    /no encoder "toString"/,
  );
});
