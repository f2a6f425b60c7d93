import { saliencyAsText } from "../../app/pictures.ts";
import { cartPole, emergency, lava } from "../../env/index.ts";
import { plain } from "../../lib/kernels/plain.ts";
import { simd } from "../../lib/kernels/simd.ts";
import { argmax, mean, range } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { Random } from "../../lib/random.ts";
import { tensor, zeros } from "../../lib/tensor.ts";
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

test("planes are drawn side by side on one scale, under their shares", () => {
  assert.deepEqual(saliencyAsText(tensor([9, 0, 0, 0, 0, 0, 0, 2, 0, 0, 1, 0], [2, 2, 3])), [
    "plane 0 75.0%  plane 1 25.0%",
    "+------+       +------+",
    "|@@    |       |  ::  |",
    "|      |       |  ..  |",
    "+------+       +------+",
    'From least to most: " .:-=+*#%@"',
  ]);
  assert.deepEqual(saliencyAsText(zeros([3])), ["No input moved the reward in these episodes."]);
});

test("a vector's most salient inputs are named by their part and their place in it", () => {
  assert.deepEqual(saliencyAsText(tensor([1, 0, 3, 0]), cartPole.encoders.vector.parts), [
    "The most salient inputs:",
    "  angle     75.0%",
    "  position  25.0%",
  ]);
  assert.match(saliencyAsText(tensor([1, 0, 3, 0]))[1], /input \[2\] +75.0%/);
  const { centred } = emergency.encoders;
  const seen = observe(centred, [{ player: 8 * 3 + 3, humans: [8 * 2 + 5], obstacles: [] }]);
  const text = saliencyAsText(tensor(seen.data), centred.parts).join("\n");
  assert.match(text, /humans around the player \[4, 7\] +50.0%\n.*floor \[2, 2\] +50.0%$/);
});

test("every encoder's text fits the page, and a name cannot steer the terminal", () => {
  const odd = range(9).map((i) => ({ name: `\u001b[2J${"x".repeat(20 * i)}`, shape: [84, 30] }));
  const encoders = [emergency, lava].flatMap((world) => Object.values(world.encoders));
  for (const { shape, parts } of [...encoders, { shape: [9, 84, 30], parts: odd }]) {
    const lines = saliencyAsText({ shape, data: zeros(shape).data.fill(1) }, parts);
    assert.ok(lines.every((line) => line.length <= 100 && !line.includes("\u001b")));
    const frames = lines.join("\n").match(/\+-+\+/g);
    assert.equal(frames.length, 2 * parts.filter((part) => part.shape.length === 2).length);
  }
});

test("the action and `done` have their shares beside the observation's", () => {
  const [, ...rows] = saliencyAsText({ ...tensor([0, 1]), action: 6, done: 3 });
  const cells = rows.map((row) => row.trim().replace(/ +/g, " "));
  assert.deepEqual(cells, ["action 60.0%", "done 30.0%", "input [1] 10.0%"]);
});
