import * as whyrl from "../../index.ts";
import * as onnx from "../../nn/onnx/index.ts";
import { descend, digestOfBits, finish, plain, Random, simd, startAdam } from "../../index.ts";
import { cartPole, END, Tape, tensor, traced, tracer } from "../../index.ts";
import { exp, multiply, scale, square, sum } from "../../nn/operations.ts";
import { assert, assertClose, assertRefuses, test } from "../support/harness.ts";
import { LEAN, onnxOf } from "../support/onnx.ts";

/** What `work` gives under a trace, and the events that pass the filter. */
function heard(work, filter = {}) {
  const events = [];
  return { result: work(tracer((event) => events.push(event), filter)), events };
}
const digest = (...values) => digestOfBits(Float32Array.from(values));
const brief = ({ kind, name, digest }) => [kind, name, digest];

test("a digest sees each bit and the order, but no NaN's payload", () => {
  const ofWords = (...words) => digestOfBits(new Float32Array(Uint32Array.from(words).buffer));
  assert.equal(ofWords(0x7fc00000), ofWords(0xffc00123));
  const flips = Array.from({ length: 32 }, (_, bit) => ofWords(1 << bit, 0));
  const others = [digest(0, 0), digest(0), digest(0, -0), digest(-0, -0), digest(NaN, 0)];
  assert.equal(new Set([...flips, ...others]).size, 37);
  assert.equal(digestOfBits(Float32Array.of(9, 1, 2).subarray(1)), digest(1, 2));
});

test("a worked example is told forward, backward, and as Adam's update", () => {
  const x = tensor([1, -2]);
  const state = startAdam([x]);
  const { events } = heard((trace) =>
    descend({ parameters: [x], state, learningRate: 0.5, backend: traced(plain, trace) }, (tape) =>
      sum(multiply(tape.of(x), tape.of(x))),
    ),
  );
  assert.deepEqual(events.map(brief), [
    ["forward", "multiply", digest(1, 4)],
    ["forward", "sum", digest(5)],
    ["backward", "sum", digest(1, 1)],
    ["backward", "multiply", digest(1, -2)],
    ["backward", "multiply", digest(2, -4)],
    ["update", "adamFirst", digestOfBits(state.moments[0].first)],
    ["update", "adamSecond", digestOfBits(state.moments[0].second)],
    ["update", "adam", digestOfBits(x.data)],
  ]);
  const shapes = events.slice(0, 3).map(({ inputs, shape }) => JSON.stringify([inputs, shape]));
  assert.deepEqual(shapes, ["[[[2],[2]],[2]]", "[[[2]],[]]", "[[[]],[2]]"]);
});

/** A few updates of Rainbow on pixels, which use nearly every operation, and many zeros. */
function rainbowOn(backend) {
  const { environment, encoders, valueRange } = whyrl.lava;
  const task = { environment, encoder: encoders.pixels, backend };
  const preset = whyrl.rainbowPreset("default", task.encoder.shape, valueRange);
  const few = { steps: 12, players: 2, warmUpSteps: 2, batchSize: 2, validationEpisodes: 1 };
  const conv = { type: "conv2d", outputs: 3, kernel: 8, stride: 8, padding: 1 } as const;
  const trunk = [conv, { type: "relu" }, { type: "flatten" }, { type: "tanh" }] as const;
  const run = whyrl.startRainbow(task, { ...preset, ...few, trunk, capacity: 16 }, 1);
  finish(whyrl.trainRainbow(task, run));
  return whyrl.writeCheckpoint(run);
}

test("both back ends tell the same trace of training, which changes no bit and can be filtered", () => {
  const on = (backend, filter = {}) => heard((trace) => rainbowOn(traced(backend, trace)), filter);
  const all = on(simd());
  assert.deepEqual(all, on(plain));
  assert.deepEqual(all.result, rainbowOn(simd()));
  const { events } = on(simd(), { kinds: ["backward"], operations: ["conv2d"] });
  assert.ok(events.length > 0);
  const wanted = ({ kind, name }) => kind === "backward" && name === "conv2d";
  assert.deepEqual(events, all.events.filter(wanted));
});

test("the first value that is not finite is an event, once, whatever operations are wanted", () => {
  const work = (trace) => square(exp(scale(new Tape(traced(plain, trace)).of(tensor([1])), 100)));
  assert.deepEqual(heard(work, { operations: [] }).events, [
    { kind: "nonFinite", pass: "forward", name: "exp", inputs: [[1]], value: 1 / 0, given: false },
  ]);
});

test("with no trace on, a failed step names the operation", () => {
  const step = (value, lossOf) => () => {
    const parameters = [tensor([value])];
    const optimiser = { parameters, state: startAdam(parameters), learningRate: 1, scratch: [] };
    descend(optimiser, (tape) => sum(lossOf(tape.of(parameters[0]))));
  };
  const steep = (x) => scale(scale(x, 1e30), 1e30);
  assertRefuses(step(100, exp), /; exp \(forward, on \[1]\) first gave Infinity$/);
  assertRefuses(step(1e-30, steep), /; scale \(backward, on \[1]\) first gave Infinity$/);
  assertRefuses(step(NaN, square), /; square .* gave NaN, from an input that was not finite$/);
  const layer = (inputs) => ({
    type: "linear" as const,
    weight: tensor(Array(inputs).fill(1e30), [1, inputs]),
    bias: tensor([1e30]),
  });
  const predict = whyrl.predictor([layer(4), layer(1), layer(1)], cartPole.encoders.vector);
  assertRefuses(() => predict([state]), /returned .*; linear \(forward, on \[1, 1] .*Infinity$/);
});

const state = cartPole.environment.reset(new Random(1));
const graphOf = (nodes, weights, use) =>
  onnx.onnxModel(onnx.readOnnx(onnxOf(nodes, { weights })), [], { use });

test("an ONNX graph is told node by node, and names the node that fails", () => {
  const weights = { w: { shape: [4, 1], data: [1, 2, 3, 4] } };
  const model = graphOf(["a = MatMul obs w", "y = Neg a"], weights, "reward");
  const saliency = (backend) => onnx.onnxSaliency(model, cartPole, [{ state }], { backend });
  const { result, events } = heard((trace) => saliency(traced(simd(), trace)));
  const [y] = Array.from(onnx.onnxReward(model, cartPole).score([state as never]));
  assert.deepEqual(events.map(brief), [
    ["forward", "MatMul", digest(-y)],
    ["forward", "Neg", digest(y)],
    ["backward", "Neg", digest(-1)],
    ["backward", "MatMul", digest(-1, -2, -3, -4)],
  ]);
  assert.deepEqual(result, saliency(plain));

  const nodes = ["a = MatMul obs w", "b = Sub a a", "c = Div b b", "y = Softmax c"];
  const policy = onnx.onnxPolicy(graphOf(nodes, { w: LEAN }, "policy"), cartPole);
  assertRefuses(() => policy([state]), /returned NaN; Div \(forward, .* first gave NaN$/);
});

test("MCTO's rounds add up to its trees, and change no explanation", () => {
  const policy = (states) => states.map(({ angle }) => (angle > 0 ? [0.001, 0.999] : [0.6, 0.4]));
  const reward = { of: "states" as const, score: (states) => states.map(({ angle }) => angle) };
  const subject = { ...cartPole, policy, reward };
  const played = whyrl.play(cartPole.environment, policy, [new Random(1), new Random(2)]);
  const episodes = played.map((episode) => episode.slice(0, 12));
  const bounds = finish(whyrl.calibrate(subject, episodes));
  const work = (trace) => finish(whyrl.explain(subject, episodes, { bounds, trace }));
  const { result, events } = heard(work);
  assert.deepEqual(result, work(undefined));

  const roundsOf = (episode) => events.filter((e) => e.kind === "round" && e.episode === episode);
  for (const { episode, quality } of result.explanations)
    assert.equal(Math.max(...roundsOf(episode).map((round) => round.quality)), quality);
  const trees = events.filter(({ kind }) => kind === "tree");
  assert.equal(trees.length, 24);
  let pruned = 0;
  for (const { episode, start, tree } of trees) {
    const rounds = roundsOf(episode).filter((round) => round.start === start);
    const lineOf = ({ fixed, selected, expanded }) =>
      [...fixed, ...selected, expanded ?? []].flat();
    const visit = (node, moves) => {
      const through = rounds.filter(
        (round) =>
          round.fixed.length <= moves.length && moves.every((move, i) => lineOf(round)[i] === move),
      );
      assert.equal(node.visits, through.length);
      assertClose(
        node.value * node.visits,
        through.reduce((t, { merit }) => t + merit, 0),
        1e-9,
      );
      const last = through.at(-1);
      assert.equal(last.backedUp[moves.length - last.fixed.length].value, node.value);
      const actions = moves.filter((move) => move !== END);
      assert.deepEqual(last.simulated.slice(0, actions.length), actions);
      pruned += node.pruned?.length ?? 0;
      for (const child of node.children) {
        assert.ok(!node.pruned.includes(child.move));
        visit(child, [...moves, child.move]);
      }
    };
    visit(tree, []);
  }
  assert.ok(pruned > 0);
});

test("each stage's rounds of column generation are told, and change no rule", () => {
  const x = Array.from({ length: 60 }, (_, i) => i);
  const features = whyrl.tableOf(x.map((x) => ({ x, y: x % 7 })));
  const actions = whyrl.columnOf(
    "action",
    x.map((x) => (x < 10 ? "a" : (x * x) % 11 < 4 ? "b" : "c")),
  );
  const work = (trace) => finish(whyrl.summarise({ features, actions }, { trace }));
  const { result, events } = heard(work);
  assert.deepEqual(result, work(undefined));
  assert.equal(result.stages.length, 2);
  assert.ok(events.some(({ added }) => added.length > 0));
  result.stages.forEach(({ objective }, stage) => {
    const rounds = events.filter((event) => event.stage === stage);
    assert.equal(rounds.at(-1).objective, objective);
    assert.ok(rounds.some(({ duals }) => duals.mu.some((mu) => mu > 0)));
  });
});
