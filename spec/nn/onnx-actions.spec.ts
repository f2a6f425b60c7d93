/** ONNX policies and rewards over boxes, several heads and action masks. */
import { box, multiDiscrete } from "../../lib/actions.ts";
import { squashedGaussian } from "../../lib/distributions.ts";
import { Random, tensor } from "../../lib/index.ts";
import { mean, range, sum } from "../../lib/numbers.ts";
import * as onnx from "../../nn/onnx/index.ts";
import { assert, assertClose, assertRefuses, test } from "../support/harness.ts";
import { fixture, onnxOf } from "../support/onnx.ts";

/** A world whose states are their own observations. */
const worldOf = (size, environment) => ({
  name: "here",
  encoders: { raw: { shape: [size], write: (state, out) => out.set(state) } },
  environment: { actions: ["a", "b"], ...environment },
});
const bounds = { low: [-2, 0], high: [2, 10] };
const BOX = { space: box(["a", "b"], bounds.low, bounds.high) };
const HEADS = { space: multiDiscrete(["a", "b"], [["x", "y"], ["x", "y", "z"]]) }; // prettier-ignore

/** A model whose output is minus its input. */
const negation = (size, output) =>
  onnx.onnxModel(
    onnx.readOnnx(onnxOf(["y = Neg obs"], { inputs: { obs: [null, size] } })),
    [{ output }],
    { use: "policy" },
  );
const outputFor = (row, output, environment) =>
  onnx.onnxPolicy(
    negation(row.length, output),
    worldOf(row.length, environment),
  )([row.map((x) => -x)])[0];

test("each continuous output has its own mode, within the bounds", () => {
  for (const [output, row, mode] of [
    [undefined, [3, 4], [2, 4]],
    ["scaledAction", [0.5, -3], [1, 0]],
    ["gaussian", [-3, 4, 0, 0], [-2, 4]],
    ["squashedGaussian", [0.5, -1, 0, 0], [2 * Math.tanh(0.5), 5 + 5 * Math.tanh(-1)]],
  ])
    assertClose(outputFor(row, output, BOX).mode, mode, 1e-6, output);
});

test("a squashed Gaussian's density adds up to 1, and has the mean and the entropy of its draws", () => {
  for (const [centre, std] of [
    [0.3, 0.1],
    [-0.8, 0.7],
    [0, 1.1],
  ]) {
    // prettier-ignore
    const { logProbability, sample, entropy } = squashedGaussian([centre], [std], { low: [1], high: [7] });
    const points = range(6000).map((i) => 1 + (i + 0.5) / 1000);
    const logs = points.map((a) => logProbability([a]));
    const integral = (f) => sum(logs.map((log, i) => Math.exp(log) * f(points[i], log))) / 1000;
    const random = new Random(0);
    assertClose([integral(() => 1), integral((_, log) => -log)], [1, entropy()], 2e-3);
    assertClose(
      integral((a) => a),
      mean(range(20_000).map(() => sample(random)[0])),
      0.05,
    );
    assert.ok([1, 7].every((bound) => Number.isFinite(logProbability([bound]))));
  }
});

test("several heads take logits, probabilities or indices, each under the mask", () => {
  const masked = { ...HEADS, actionMask: () => [true, true, true, false, true] };
  const shares = [0.25, 0.75, 0.1, 0.6, 0.3];
  for (const [output, row] of [
    ["logits", shares.map(Math.log)],
    ["probabilities", shares],
  ]) {
    // prettier-ignore
    assert.deepEqual(outputFor(row, output, HEADS).mode, [1, 1]);
    const { mode, logProbability } = outputFor(row, output, masked);
    assertClose([...mode, Math.exp(logProbability([0, 2]))], [1, 2, 0.25 * 0.75], 1e-6);
  }
  assert.deepEqual(outputFor([1, 2], "action", HEADS).mode, [1, 2]);
  assert.equal(outputFor([1, 1], "action", masked).logProbability([1, 1]), -Infinity);
});

test("no kind of discrete output gives a masked action any probability", () => {
  const masked = { actions: ["a", "b", "c"], actionMask: () => [true, false, true] };
  for (const [output, row, expected] of [
    ["logits", [0, 900, 0], [0.5, 0, 0.5]],
    ["values", [0, 9, 1], [0, 0, 1]],
    ["probabilities", [0.125, 0.5, 0.375], [0.25, 0, 0.75]],
    ["action", [1], [0.5, 0, 0.5]],
  ])
    assertClose(outputFor(row, output, masked), expected, 1e-12, output);
});

test("a graph's own input for the mask is given the world's", () => {
  const inputs = { obs: [null, 3], action_masks: [null, 3] };
  const file = onnx.readOnnx(
    onnxOf(["y = Mul obs action_masks", "a = ArgMax y axis=1"], { inputs }),
  );
  const chosen = (actionMask) =>
    onnx.onnxPolicy(
      onnx.onnxModel(file),
      worldOf(3, { actions: ["a", "b", "c"], actionMask }),
    )([[2, 3, 1]])[0];
  assert.deepEqual([chosen(), chosen(() => [true, false, true])], [[0, 1, 0], [1, 0, 0]]); // prettier-ignore
});

test("Unity ML-Agents' branches are heads", () => {
  const model = onnx.onnxModel(onnx.readOnnx(fixture("unity-branches.onnx")));
  const space = multiDiscrete(["a", "b"], [["x", "y"], ["x", "y"]]); // prettier-ignore
  const [{ mode }] = onnx.onnxPolicy(
    model,
    worldOf(4, { space, actionMask: () => [false, true, true, false] }),
  )([[0, 1, 2, 3]]);
  assert.deepEqual(mode, [1, 0]);
});

test("an output of another kind or size than the world's actions gets one line", () => {
  for (const [message, ...rest] of [
    [/its actions are discrete, but an action of here is 2 real numbers/, [1, 2], "logits", BOX],
    [/its actions are continuous, but here has 2 actions/, [1, 2, 3, 4], "gaussian", {}],
    [/gives 4 numbers.*add #output=gaussian/, [1, 2, 3, 4], undefined, BOX],
    [/a mean and a log standard deviation for each/, [1, 2, 3], "gaussian", BOX],
    [/gives 4 numbers, but here has 2 action heads, with 5 options/, [1, 2, 3, 4], "logits", HEADS],
    [/chose the action 2, 1, but/, [2, 1], "action", HEADS],
    [/the network returned NaN/, [NaN, 1], "action", BOX],
    [/the network returned -Infinity/, [-Infinity, 1], "action", BOX],
  ])
    assertRefuses(() => outputFor(...rest), message);
});

test("parity holds a policy to its recorded parameters, and to the action that `predict` took", () => {
  const row = [3, 0.5, -1, -2];
  const failures = (model, recorded) =>
    onnx.parityOf(
      model,
      onnx.readRecording({
        version: 1,
        inputs: { state: [row.map((x) => -x)] },
        bounds,
        ...recorded,
      }),
    ).failures;
  const weight = tensor(
    range(16).map((i) => (i % 5 === 0 ? -1 : 0)),
    [4, 4],
  );
  const own = {
    encoder: "raw",
    input: [4],
    output: "gaussian",
    network: [{ type: "linear", weight, bias: tensor([0, 0, 0, 0], [4]) }],
  };
  for (const model of [own, negation(4, "gaussian")]) {
    const found = [
      { output: "gaussian", outputs: [row], actions: [[2, 0.5]] },
      { output: "action", outputs: [[2, 0.5]] },
      { output: "gaussian", outputs: [[3, 0.5, -1, -2.001]] },
      { output: "gaussian", outputs: [row], actions: [[2, 0.501]] },
      { output: "squashedGaussian", outputs: [row] },
    ].map((recorded) => failures(model, recorded));
    assert.deepEqual(found, [0, 0, 1, 1, 1]);
  }
});

test("parity compares each head apart", () => {
  const failures = (outputs, actions) =>
    onnx.parityOf(negation(5, "logits"), {
      version: 1,
      output: "logits",
      heads: [2, 3],
      inputs: { state: [[0, -1, -2, 0, -1]] },
      outputs: [outputs],
      actions: [actions],
    }).failures;
  const shifted = [10, 11, 2, 0, 1];
  const found = [
    failures(shifted, [1, 0]),
    failures(shifted, [1, 2]),
    failures([0, 1, 2, 0, 1.01], [1, 0]),
  ];
  assert.deepEqual(found, [0, 1, 1]);
});

test("a reward takes real numbers, indices or one-hot heads, and its saliency finds the action", () => {
  const steps = range(200).map(() => ({
    state: [0],
    next: [0],
    action: [1, 2],
    status: "running",
  }));
  // The last figure is the mean size of the change under a uniform other action.
  for (const [environment, data, paid, change] of [
    [BOX, [0, 1], 2, 3.4],
    [HEADS, [0, 1], 2, 1.2],
    [HEADS, [0, 10, 0, 0, 0], 10, 6],
  ]) {
    const options = {
      inputs: { action: [null, data.length] },
      weights: { w: { shape: [data.length, 1], data } },
    };
    const model = onnx.onnxModel(onnx.readOnnx(onnxOf(["r = MatMul action w"], options)));
    const world = worldOf(1, environment);
    assert.equal(onnx.onnxReward(model, world).score(steps)[0], paid);
    assertClose(onnx.onnxSaliency(model, world, steps).action / change, 1, 0.05);
  }
});
