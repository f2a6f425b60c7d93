import { plain } from "../../lib/kernels/plain.ts";
import { simd } from "../../lib/kernels/simd.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { rowsOf, tensor } from "../../lib/tensor.ts";
import { conv2d, linear } from "../../nn/affine.ts";
import * as heads from "../../nn/heads.ts";
import * as losses from "../../nn/losses.ts";
import { predictor } from "../../nn/model.ts";
import { createNetwork, forward, freeze, parametersOf } from "../../nn/network.ts";
import * as operations from "../../nn/operations.ts";
import { Tape } from "../../nn/tape.ts";
import {
  assert,
  assertClose,
  assertRefuses,
  assertSameBits,
  between,
  property,
  seeds,
  test,
} from "../support/harness.ts";
import { randomTensor } from "../support/samples.ts";

const { add, clip, gather, leakyRelu, mean, minimum, multiply, pick, reshape, scale, sum } =
  operations;
const STEP = 1 / 128;

/** Numbers that keep clear of the kinks: of 0, of +-1, and of the other operand's. */
const offKinks = (shape, random, operand) => ({
  shape,
  data: randomTensor(shape, random).data.map(
    (x) => Math.round(4 * x) / 4 + 0.08 * (operand % 2 ? 1 : 2),
  ),
});

const one = (apply) => (m, n) => [[[m, n]], apply];
const two = (apply) => (m, n) => [
  [
    [m, n],
    [m, n],
  ],
  apply,
];
const labels = (m, n) => range(m).map((i) => (7 * i + 1) % n);

/** For each operation: from two sizes and a stream, the operands' shapes and the call. */
const CASES = {
  add: two(add),
  subtract: two(operations.subtract),
  multiply: two(multiply),
  minimum: two(minimum),
  scale: one((x) => scale(x, -1.5)),
  shift: one((x) => operations.shift(x, 0.3)),
  repeatRows: one((x) => operations.repeatRows(x, 3)),
  clip: one((x) => clip(x, -1, 1)),
  square: one(operations.square),
  exp: one(operations.exp),
  softplus: one(operations.softplus),
  leakyRelu: one((x) => leakyRelu(x, 0.1)),
  relu: one(operations.relu),
  tanh: one(operations.tanh),
  reshape: one((x) => reshape(x, [x.data.length])),
  gather: one((x) => gather(x, [0, -1, x.data.length - 1, 0], [2, 2])),
  pick: one((x) => pick(x, labels(...x.shape))),
  sum: one(sum),
  mean: one(mean),
  logSoftmax: one(operations.logSoftmax),
  meanSquaredError: one((x) => losses.meanSquaredError(x, range(x.data.length).map(Math.sin))),
  crossEntropy: one((x) => losses.crossEntropy(x, labels(...x.shape))),
  binaryCrossEntropy: one((x) => losses.binaryCrossEntropy(x, labels(x.data.length, 2))),
  bradleyTerryLoss: one((x) => losses.bradleyTerryLoss(x, labels(x.data.length, 2), 0.05)),
  meanEntropy: one((x) => losses.meanEntropy(operations.logSoftmax(x))),
  duelling: (m, n) => [[[m, 4 * n]], (x) => heads.duelling(x, n)],
  expectation: (m, n) => [
    [[m, 3 * n]],
    (x) => heads.expectation(x, { atoms: 3, low: -1, high: 2 }),
  ],
  "a value used twice": one((x) => add(multiply(x, x), x)),
  linear: (m, n) => [[[m, n], [3, n], [3]], (x, weight, bias) => linear(x, { weight, bias })],
  conv2d(m, n, random) {
    const window = { stride: 1 + random.integer(3), padding: random.integer(3) };
    const kernel = [1 + random.integer(3), 1 + random.integer(3)];
    const shapes = [[2, 2, m + 2, n + 2], [3, 2, ...kernel], [3]];
    return [shapes, (x, weight, bias) => conv2d(x, { weight, bias }, window)];
  },
};

test("every operation and loss has a case", () => {
  const names = [operations, heads, losses].flatMap(Object.keys);
  assert.deepEqual(
    names.filter((name) => !(name in CASES)),
    ["constantLike"],
  );
});

for (const [name, make] of Object.entries(CASES)) {
  const check = (m, n, seed) => {
    const random = new Random(seed);
    const [shapes, apply] = make(m, n, random);
    const inputs = shapes.map((shape, i) => offKinks(shape, random, i));
    const run = (tape) => apply(...inputs.map((input) => tape.of(input)));
    const tape = new Tape(simd(), inputs);
    const output = run(tape);
    // A random weight on each output, so that no error can cancel in a plain sum.
    const weights = randomTensor(output.shape, random);
    const gradients = tape.gradients(
      sum(reshape(multiply(output, tape.of(weights)), [weights.data.length])),
    );

    inputs.forEach(({ data }, i) => {
      const differences = data.map((value, j) => {
        const [up, down] = [STEP, -STEP].map((step) => {
          data[j] = value + step;
          return run(new Tape(simd())).data.reduce((total, y, k) => total + y * weights.data[k], 0);
        });
        data[j] = value;
        return (up - down) / (2 * STEP);
      });
      const size = Math.max(1, ...differences.map(Math.abs));
      assertClose(gradients[i], differences, 1e-3 * size, `operand ${i}`);
    });
  };
  property(
    `${name}: the gradient matches finite differences`,
    [between(1, 4), between(1, 5), seeds],
    check,
    20,
  );
}

function randomCnn(random) {
  const upTo = (most) => 1 + random.integer(most);
  const input = [upTo(4), 7 + upTo(6), 7 + upTo(6)];
  const convolution = () => ({
    type: "conv2d",
    outputs: upTo(40),
    kernel: upTo(3),
    stride: upTo(2),
    padding: random.integer(2),
  });
  const plan = [
    convolution(),
    { type: "relu" },
    convolution(),
    { type: "tanh" },
    { type: "flatten" },
    { type: "linear", outputs: upTo(70) },
  ];
  return { input, network: createNetwork(input, plan, random).network };
}

property(
  "a network's outputs and gradients have equal bits on both back ends",
  [between(1, 5), seeds],
  (batch, seed) => {
    const random = new Random(seed);
    const { input, network } = randomCnn(random);
    const x = randomTensor([batch, ...input], random, random.pick([0, 0.9]));
    const [ours, theirs] = [plain, simd()].map((backend) => {
      const tape = new Tape(backend, [x, ...parametersOf(network)]);
      const output = forward(network, tape.of(x));
      return [output.data, ...tape.gradients(mean(operations.square(output)))];
    });
    ours.forEach((array, i) => assertSameBits(array, theirs[i]));
  },
  40,
);

property(
  "a row has the same bits alone, frozen, and in any batch",
  [between(2, 9), seeds],
  (batch, seed) => {
    const random = new Random(seed);
    const { input, network } = randomCnn(random);
    const x = randomTensor([batch, ...input], random, 0.3);
    const together = rowsOf(forward(network, new Tape(simd()).of(x)));
    const frozen = freeze(network);
    rowsOf(x).forEach((row, i) => {
      for (const backend of [plain, simd()]) {
        assertSameBits(
          forward(frozen, new Tape(backend).of(tensor(row, [1, ...input]))).data,
          together[i],
        );
      }
    });
  },
  20,
);

test("a predictor's rows outlive its next call, which reuses the arrays of the pass", () => {
  const random = new Random(5);
  const { input, network } = randomCnn(random);
  const encoder = { shape: input, write: (state, out, at) => out.set(state, at) };
  const predict = predictor(freeze([...network, { type: "flatten" }]), encoder);
  const states = rowsOf(randomTensor([9, ...input], random, 0.3));
  const rows = [4, 5, 9, 1].map((count) => predict(states.slice(-count)));
  for (const row of rows) {
    const x = tensor(states.at(-row.length), [1, ...input]);
    assertSameBits(row[0], forward(network, new Tape(plain).of(x)).data);
  }
});

test("operands that do not fit are refused", () => {
  const tape = new Tape();
  const [pair, triple] = [tensor([1, 2]), tensor([1, 2, 3])].map((x) => tape.of(x));
  assertRefuses(() => add(pair, triple), /shapes \[2\] and \[3\] differ/);
  assertRefuses(() => add(pair, new Tape().of(pair)), /different tapes/);
  assertRefuses(() => tape.gradients(pair), /one number/);
  assertRefuses(() => pick(pair, [2]), /one column for each row/);
  assertRefuses(() => reshape(pair, [3]), /cannot reshape/);
  assertRefuses(() => tensor([1, 2], [3]), /do not fill/);
});

test("an operation that is given plain numbers says what it takes", () => {
  const { meanSquaredError, binaryCrossEntropy } = losses;
  const all = { ...operations, meanSquaredError, binaryCrossEntropy };
  for (const operation of Object.values(all)) {
    for (const given of [[1, 2, 3], 2, undefined, { shape: [1], data: Float32Array.of(1) }])
      assertRefuses(() => operation(given, [0]), /is an autodiff operation/);
  }
});
