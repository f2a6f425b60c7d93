import { sharesOf } from "../../app/page/report/saliency.ts";
import { cartPole, emergency } from "../../env/index.ts";
import { plain } from "../../lib/kernels/plain.ts";
import { simd } from "../../lib/kernels/simd.ts";
import { argmax, mean } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { Random } from "../../lib/random.ts";
import { createNetwork, forward, saliency, Tape } from "../../nn/index.ts";
import { assert, assertClose, assertRefuses, assertSameBits, test } from "../support/harness.ts";
import { streams } from "../support/samples.ts";

function modelFor(world, encoder, output, first) {
  const input = world.encoders[encoder].shape;
  const outputs = output === "stateReward" ? 1 : world.environment.actions.length;
  const plan = [first, { type: "tanh" }, { type: "flatten" }, { type: "linear", outputs }];
  return { encoder, input, output, network: createNetwork(input, plan, new Random(1)).network };
}
const dense = { type: "linear", outputs: 8, gain: 3 };
const startsOf = (world, count) => streams(new Random(2), count).map(world.environment.reset);

function byDifferences({ network, encoder }, world, states, choose = argmax) {
  const outputsAt = (input) => forward(network, new Tape().of(input)).data;
  const slopes = states.map((state) => {
    const { shape, data } = observe(world.encoders[encoder], [state]);
    const chosen = choose(outputsAt({ shape, data }));
    const moved = (i, by) => outputsAt({ shape, data: data.with(i, data[i] + by) })[chosen];
    return data.map((_, i) => Math.abs(moved(i, 0.005) - moved(i, -0.005)) / 0.01);
  });
  return slopes[0].map((_, i) => mean(slopes.map((row) => row[i])));
}

test("saliency is the mean size of the slopes that finite differences find", () => {
  const convolution = { type: "conv2d", outputs: 2, kernel: 3, stride: 2, padding: 1 };
  for (const [world, model, count] of [
    [emergency, modelFor(emergency, "planes", "stateReward", convolution), 3],
    [emergency, modelFor(emergency, "centred", "values", dense), 5],
    [cartPole, modelFor(cartPole, "vector", "logits", dense), 150],
  ]) {
    const states = startsOf(world, count);
    const found = saliency(model, world, states, { backend: plain });
    assert.deepEqual(found.shape, model.input);
    assert.ok(Math.max(...found.data) > 0.05);
    assertClose(found.data, byDifferences(model, world, states), 5e-4);
    assertSameBits(saliency(model, world, states, { backend: simd() }).data, found.data);
  }
});

test("under a guard, the best action is the best that is allowed", () => {
  const model = modelFor(cartPole, "vector", "logits", dense);
  const states = startsOf(cartPole, 20);
  const found = saliency(model, cartPole, states, { guard: () => [false, true] });
  const expected = byDifferences(model, cartPole, states, () => 1);
  assertClose(found.data, expected, 5e-4);
});

test("a model of another world, or no state, is refused", () => {
  const model = modelFor(cartPole, "vector", "stateReward", dense);
  const states = startsOf(cartPole, 1);
  assertRefuses(() => saliency({ ...model, world: "lava" }, cartPole, states), /trained in lava/);
  assertRefuses(() => saliency(model, cartPole, []), /at least one state/);
});

test("shares go by an input's parts, planes or channels, beside the action and `done`", () => {
  const data = [9, 0, 0, 0, 0, 0, 0, 2, 0, 0, 1, 0];
  assert.deepEqual(sharesOf({ shape: [2, 2, 3], data }), [
    ["plane 0", 0.75],
    ["plane 1", 0.25],
  ]);
  assert.deepEqual(sharesOf({ shape: [3, 3, 2], data: [...data, 0, 4, 0, 0, 0, 0] }), [
    ["channel 0", 0.625],
    ["channel 1", 0.375],
  ]);
  const { parts } = cartPole.encoders.vector;
  assert.deepEqual(sharesOf({ shape: [4], data: [1, 0, 3, 0], parts }), [
    ["angle", 0.75],
    ["position", 0.25],
  ]);
  assert.deepEqual(sharesOf({ shape: [2], data: [0, 1], action: 6, done: 3 }), [
    ["action", 0.6],
    ["done", 0.3],
    ["input 1", 0.1],
  ]);
  assert.deepEqual(sharesOf({ shape: [1], data: [0] }), []);
});
