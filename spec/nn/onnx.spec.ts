import { cartPole, emergency } from "../../env/index.ts";
import {
  InputError,
  maths,
  observe,
  plain,
  play,
  Random,
  simd,
  uniformPolicy,
} from "../../lib/index.ts";
import {
  onnxModel,
  parityOf,
  onnxPolicy,
  readOnnx,
  readRecording,
  onnxReward,
} from "../../nn/onnx/index.ts";
import { onnxSaliency, supportedOperators } from "../../nn/onnx/index.ts";
import { compile } from "../../nn/onnx/compile.ts";
import {
  assert,
  assertClose,
  assertRefuses,
  assertSameBits,
  between,
  fc,
} from "../support/harness.ts";
import { property, test } from "../support/harness.ts";
import { fixture, LEAN, onnxOf } from "../support/onnx.ts";

const OPSETS = [9, 11, 13, 20].map((opset) => `opset-${opset}.onnx`);
const open = (name) => readOnnx(fixture(name), fixture);
const recordingOf = (name) => readRecording(JSON.parse(fixture(`${name}.recorded.json`)));
const load = (nodes, options = {}, choices = {}, use = "policy") =>
  onnxModel(
    readOnnx(onnxOf(nodes, { ...options, weights: { w: LEAN, ...options.weights } })),
    [choices],
    { use },
  );
const stepsIn = ({ environment }) =>
  play(environment, uniformPolicy(environment), [new Random(1)])[0].slice(0, 12);
const steps = stepsIn(cartPole);
const states = steps.map(({ state }) => state);
const leans = states
  .map((state) => observe(cartPole.encoders.vector, [state]).data)
  .map((x) => x[2] + x[3]);

function ran(file, backend) {
  const given = file.weights.get("given");
  const { program, values } = compile(file, new Map([["x", given.shape]]), backend);
  values.get("x").data.set(given.data);
  program.run();
  return { program, values };
}

for (const name of OPSETS) {
  const file = open(name);
  const outputs = file.nodes.flatMap(({ operator, outputs }) =>
    outputs.map((y) => [y, `${operator} ${y}`]),
  );

  test(`${name}: each operator gives what ONNX Runtime gave, to the same bits on both back ends`, () => {
    const [ours, quick] = [plain, simd()].map((backend) => ran(file, backend).values);
    for (const [y, label] of outputs) {
      const { shape, data, kind } = file.weights.get(`=${y}`);
      assert.deepEqual([ours.get(y).shape, ours.get(y).kind], [shape, kind], label);
      assertClose(ours.get(y).data, data, 2e-6 * Math.max(1, ...data.map(Math.abs)), label);
      assertSameBits(quick.get(y).data, ours.get(y).data);
    }
  });

  test(`${name}: each gradient is that of central differences`, () => {
    const { program, values } = ran(file, plain);
    const x = values.get("x");
    const [at, random] = [x.data.slice(), new Random(0)];
    const direction = at.map(() => random.uniform(-1, 1));
    const [below, above] = [-1e-3, 1e-3, 0].map((h) => {
      x.data.set(at.map((entry, i) => entry + h * direction[i]));
      program.run();
      return new Map(outputs.map(([y]) => [y, values.get(y).data.slice()]));
    });
    for (const [y, label] of outputs) {
      const slopes = above.get(y).map((entry, i) => (entry - below.get(y)[i]) / 2e-3);
      const ours = slopes.map((_, i) =>
        program
          .gradients(
            values.get(y),
            i,
          )(x)
          .reduce((all, slope, j) => all + slope * direction[j], 0),
      );
      assertClose(ours, slopes, 5e-3 * Math.max(1, ...slopes.map(Math.abs)), label);
    }
  });
}

test("the fixtures hold every operator", () => {
  const recorded = new Set(
    OPSETS.flatMap((name) => open(name).nodes.map(({ operator }) => operator)),
  );
  assert.deepEqual([...recorded].sort(), supportedOperators());
});

test("real exports meet their recordings with no choice made, also as copies", () => {
  const found = ["ppo", "reward", "duelling"].map((name) => {
    const recording = recordingOf(name);
    const model = structuredClone(
      onnxModel(open(`${name}.onnx`), [], { recorded: recording.output }),
    );
    const { compared, failures } = parityOf(model, recording);
    return [model.output, model.copies, compared, failures];
  });
  assert.deepEqual(found, [
    ["action", 1, "actions", 0],
    ["reward", 1, "rewards", 0],
    ["values", 3, "values", 0],
  ]);
});

test("parity passes over a shift of logits and a near tie, and nothing else", () => {
  const failures = (nodes, choices, output, outputs) => {
    const inputs = { state: [[0, 0, 1, 0], [0, 0, 1e-6, 0]] }; // prettier-ignore
    return parityOf(load(nodes, {}, choices), { version: 1, output, inputs, outputs }).failures;
  };
  const scores = ["y = MatMul obs w"];
  const action = [...scores, "a = ArgMax y axis=1"];
  const [logits, values] = [{ output: "logits" }, { output: "values" }];
  // prettier-ignore
  assert.deepEqual([
    failures(scores, logits, "logits", [[5, 6], [7, 7]]),
    failures(scores, logits, "logits", [[5, 6.002], [7, 7]]),
    failures(scores, values, "values", [[5, 6], [0, 0]]),
    failures(scores, logits, "probabilities", [maths.softmax([0, 1]), [0.5, 0.5]]),
    failures(scores, logits, "action", [[1], [0]]),
    failures(scores, logits, "action", [[0], [0]]),
    failures(action, {}, "logits", [[0, 1], [1e-5, 0]]),
    failures(action, {}, "logits", [[0, 1], [1e-2, 0]]),
  ], [0, 1, 1, 0, 0, 1, 0, 1]);
});

test("logits, values, probabilities and actions serve as policies, with any batch axis or none", () => {
  const drawn = leans.map((lean) => maths.softmax([0, lean])[1]);
  const best = leans.map((lean) => Number(lean > 0));
  for (const shape of [[null, 4], [1, 4], [3, 4], [4]]) {
    for (const [nodes, output, expected] of [
      [["logits = MatMul obs w"], "logits", drawn],
      [["y = MatMul obs w", "p = Softmax y", "z = Identity p"], "logits", drawn],
      [["y = MatMul obs w", "e = LogSoftmax y", "probs = Exp e"], "probabilities", drawn],
      [["q_values = MatMul obs w"], "values", best],
      [["y = MatMul obs w", "a = ArgMax y axis=-1"], "action", best],
    ]) {
      const model = load(nodes, { inputs: { obs: shape } });
      assert.equal(model.output, output);
      assertClose(
        onnxPolicy(model, cartPole)(states).map((row) => row[1]),
        expected,
        1e-6,
        output,
      );
    }
  }
});

test("a row's output does not depend on its batch, even if the graph mixes rows", () => {
  const policy = onnxPolicy(
    load(["m = ReduceMean obs", "x = Sub obs m", "logits = MatMul x w"]),
    cartPole,
  );
  assert.deepEqual(
    policy(states),
    states.flatMap((state) => policy([state])),
  );
});

test("a reward takes an action as an index or one-hot, and done for any ending", () => {
  const ended = [
    { ...steps[0], action: 1, status: "truncated" },
    { ...steps[0], action: 0, status: "running" },
  ];
  const paid = (nodes, inputs, choices) => {
    const weights = { v: { shape: [2, 1], data: [3, 5] } };
    const reward = onnxReward(load(nodes, { inputs, weights }, choices, "reward"), cartPole);
    assert.equal(reward.of, "transitions");
    return reward.score(ended);
  };
  assert.deepEqual(paid(["r = Add action done"], { action: [null], done: [null] }), [2, 0]);
  assert.deepEqual(paid(["r = MatMul u v"], { u: [2, 2] }, { inputs: { action: "u" } }), [5, 3]);
  const gain = paid(["d = Sub next_obs obs", "r = ReduceSum d"], { obs: [4], next_obs: [4] });
  const [before, after] = [steps[0].state, steps[0].next].map(
    (state) => observe(cartPole.encoders.vector, [state]).data,
  );
  assertClose(
    gain[0],
    after.reduce((all, x, i) => all + x - before[i], 0),
    1e-6,
  );
  assertRefuses(() => paid(["r = ReduceSum action"], { action: [null, 3] }), /has 2 actions/);
});

test("a reward's input is not guessed where it could mean something else", () => {
  const reward = (nodes, inputs, choices) => load(nodes, { inputs }, choices, "reward");
  const ending = { obs: [4], terminated: [1] };
  assertRefuses(() => reward(["r = Neg terminated"], ending), /"terminated".*time limit/);
  const bound = reward(["r = Neg terminated"], ending, { inputs: { done: "terminated" } });
  assert.equal(bound.inputs.done, "terminated");
  assertRefuses(() => reward(["r = ReduceSum x"], { x: [4], y: [4] }), /"x" must be given/);
  const joined = reward(["r = ReduceSum x"], { x: [6] });
  assertRefuses(() => onnxReward(joined, cartPole), /separate inputs for a state and an action/);
  const outputs = ["a", "b"];
  const swing = readOnnx(onnxOf(["a = ReduceSum obs", "b = Neg a"], { outputs }));
  assertRefuses(() => onnxModel(swing), /"a" and "b" could each serve/);
});

test("a recording of Q-values outranks a tensor's name", () => {
  const file = readOnnx(onnxOf(["logits = MatMul obs w"], { weights: { w: LEAN } }));
  const outputOf = (choices) => onnxModel(file, [choices], { recorded: "values" }).output;
  assert.deepEqual([outputOf({}), outputOf({ output: "logits" })], ["values", "logits"]);
});

test("saliency is the mean size of the slopes, in the state and the next one together", () => {
  const weights = { v: { shape: [4, 1], data: [1, -2, 0, 4] } };
  const ofStates = load(["r = MatMul obs v"], { weights }, {}, "reward");
  assertClose(onnxSaliency(ofStates, cartPole, steps).data, [1, 2, 0, 4], 1e-6);
  const inputs = { obs: [null, 4], next_obs: [null, 4] };
  const ofSteps = load(
    ["d = Sub next_obs obs", "r = MatMul d v"],
    { inputs, weights },
    {},
    "reward",
  );
  assertClose(onnxSaliency(ofSteps, cartPole, steps).data, [2, 4, 0, 8], 1e-6);
});

test("saliency finds what no gradient reaches: an index, a threshold, the action and done", () => {
  const encoder = { shape: [3], write: (state, out) => out.set(state) };
  const world = { ...cartPole, encoders: { encoder } };
  // An index of 0 or 3, a real number of 0.25 or 0.75, and a number that the reward ignores.
  const samples = Array.from({ length: 40 }, (_, i) => {
    const state = [3 * (i % 2), i % 4 < 2 ? 0.25 : 0.75, i];
    return { state, next: state, action: i % 2, status: "running" };
  });
  const [at, real] = [(i) => ({ shape: [], whole: [i] }), (...data) => ({ shape: [data.length], data })]; // prettier-ignore
  const weights = { i: at(0), j: at(1), table: real(1, 0, 0, 8), costs: real(-1, -11) };
  const observed = ["x = Gather obs i", "k = Cast x to=7", "e = Gather table k"];
  const rounded = ["z = Gather obs j", "t = Round z", "s = Add e t"];
  for (const [action, paid] of [
    [[1], ["n = Cast action to=7", "c = Gather costs n"]],
    [[2], ["c = MatMul action costs"]],
  ]) {
    const nodes = [...observed, ...rounded, ...paid, "r = Sum s c done done"];
    const inputs = { obs: [3], action, done: [1] };
    const found = onnxSaliency(load(nodes, { inputs, weights }, {}, "reward"), world, samples);
    assertClose([...found.data, found.action, found.done], [7, 2, 0, 10, 2], 1e-6);
  }
});

test("an input that is only passed through, as in Godot RL Agents, is no memory", () => {
  const inputs = { obs: [null, 4], state_ins: [null] };
  const options = { inputs, outputs: ["output", "state_outs"] };
  const nodes = ["output = MatMul obs w", "state_outs = Identity state_ins"];
  assertRefuses(
    () => onnxPolicy(load(nodes, options), cartPole),
    /add #output=logits.*"output" holds/,
  );
  const policy = onnxPolicy(load(nodes, options, { output: "logits" }), cartPole);
  assert.deepEqual(policy(states), onnxPolicy(load(["logits = MatMul obs w"]), cartPole)(states));
  const recurrent = ["x = Add obs state_ins", "output = MatMul x w", nodes[1]];
  assertRefuses(() => load(recurrent, options), /takes "state_ins": recurrent/);
});

test("of Unity ML-Agents' outputs, the best action is the policy, with every action allowed", () => {
  const unity = (name, choices = {}) => onnxModel(open(`unity-${name}.onnx`), [choices]);
  const model = unity("discrete");
  assert.deepEqual([model.tensor, model.mask], ["deterministic_discrete_actions", "action_masks"]);
  const recording = recordingOf("unity-discrete");
  assert.equal(new Set(recording.outputs.flat()).size, 2);
  assert.equal(parityOf(model, recording).failures, 0);
  assertRefuses(() => unity("discrete", { tensor: "discrete_actions" }), /draws at random/);
  assertRefuses(() => onnxPolicy(unity("branches"), cartPole), /gives 2 numbers, but cartpole/);
  assertRefuses(() => unity("hybrid"), /a continuous part and a discrete one/);
});

test("only the nodes that the chosen tensor needs count, and all their faults are listed", () => {
  const nodes = ["logits = MatMul obs w", "a = Einsum logits", "b = TopK a", "c = Einsum b"];
  assertRefuses(() => load(nodes), /not supported: Einsum and TopK$/);
  assert.equal(load(nodes, {}, { tensor: "logits" }).graph.nodes.length, 1);
  assert.equal(load(nodes, { outputs: ["c", "logits"] }).tensor, "logits");
});

test("a doubt, or a model of another kind, gets a line that says what to do", () => {
  const two = { obs: [null, 4], h0: [null, 4] };
  for (const [message, ...rest] of [
    [/add #output=logits, #output=values/, ["y = MatMul obs w"]],
    [
      /"y" and "z" could each serve.*#tensor=NAME/,
      ["y = MatMul obs w", "z = Neg y"],
      { outputs: ["y", "z"] },
    ],
    [/no node computes a tensor "z"/, ["y = MatMul obs w"], {}, { tensor: "z" }],
    [/no input "x", only "obs"/, ["y = MatMul obs w"], {}, { inputs: { state: "x" } }],
    [/or #output=action, to say/, ["y = MatMul obs w", "z = Tanh y"]],
    [/one real number, as a reward or a continuous action is/, ["y = ReduceSum obs"]],
    [/LSTM; recurrent models/, ["y = LSTM obs w w"]],
    [/takes "h0": recurrent models/, ["x = Add obs h0", "logits = MatMul x w"], { inputs: two }],
    [/draws at random/, ["y = MatMul obs w", "a = Multinomial y"]],
    [/opset is 8/, ["logits = MatMul obs w"], { opset: 8 }],
    [/#input=3x84x84/, ["logits = MatMul obs w"], { inputs: { obs: [null, null] } }],
    [/it is a reward, not a policy/, ["y = ReduceSum obs"], { description: { output: "reward" } }],
    [
      /"x" and "y" must be given: add #ROLE=NAME/,
      ["r = Add x y"],
      { inputs: { x: [1], y: [1] } },
      {},
      "reward",
    ],
    [
      /not all finite/,
      ["logits = MatMul obs w"],
      { weights: { w: { shape: [4, 2], data: Array(8).fill(NaN) } } },
    ],
  ])
    assertRefuses(() => onnxPolicy(load(...rest), cartPole), message);
  const open = load(["logits = MatMul obs w"], { inputs: { obs: [null, null] } }, { input: [4] });
  assert.equal(onnxPolicy(open, cartPole)(states).length, states.length);
});

test("the encoder is chosen by shape, and channels are never reordered in silence", () => {
  const fits = (shape, world = emergency) =>
    onnxReward(load(["r = ReduceSum obs"], { inputs: { obs: shape } }, {}, "reward"), world);
  const [{ state }] = stepsIn(emergency);
  const total = (name) => observe(emergency.encoders[name], [state]).data.reduce((a, b) => a + b);
  const found = [
    [1, 5, 8, 8],
    [5, 8, 8],
    [null, 320],
    [null, 182],
  ].map((shape) => fits(shape).score([state])[0]);
  assert.deepEqual(found, ["planes", "planes", "planes", "centred"].map(total));
  assertRefuses(() => fits([1, 8, 8, 5]), /order of axes/);
  const { vector } = cartPole.encoders;
  assertRefuses(
    () => fits([1, 4], { ...cartPole, encoders: { a: vector, b: vector } }),
    /#encoder=NAME/,
  );
});

test("absurd sizes are refused before anything is allocated", () => {
  const huge = (nodes, weights, inputs) => () => load(nodes, { weights, inputs }, {}, "reward");
  assertRefuses(
    huge(["r = Add obs k"], { k: { shape: [1e6, 1e6], data: [] } }),
    /limit of \d+ weights/,
  );
  assertRefuses(
    huge(["r = Add obs k"], { k: { shape: [1e8], data: [1] } }),
    /data of another size/,
  );
  assertRefuses(huge(["r = Expand obs k"], { k: { shape: [2], whole: [1e7, 4] } }), /too large/);
  assertRefuses(huge(["r = Neg obs"], {}, { obs: [1, 1e12] }), /too large/);
  assertRefuses(huge(["r = MatMul obs obs"], {}, { obs: [2000, 2000] }), /operations/);
});

const edits = fc.array(fc.tuple(fc.nat(), between(0, 255)), { minLength: 1, maxLength: 3 });
property(
  "a cut or mutated file runs, or is refused in one line",
  [
    fc.constantFrom(...OPSETS, "ppo.onnx", "reward.onnx", "duelling.onnx"),
    edits,
    fc.option(fc.nat(), { freq: 2 }),
  ],
  (name, changes, cut) => {
    const bytes = Uint8Array.from(fixture(name));
    const random = new Random(changes[0][0]);
    for (const [, value] of changes) bytes[Math.floor(random.uniform(0, bytes.length))] = value;
    try {
      const isCut = cut !== null && cut % 4 === 0;
      const file = readOnnx(bytes.subarray(0, isCut ? cut % bytes.length : undefined), () =>
        fixture("duelling.onnx.data"),
      );
      if (OPSETS.includes(name))
        return compile(file, new Map([["x", [2, 2, 3, 4]]]), simd(), {
          skipFaults: true,
        }).program.run();
      const recording = recordingOf(name.split(".")[0]);
      parityOf(onnxModel(file, [], { recorded: recording.output }), recording);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  },
  300,
);
