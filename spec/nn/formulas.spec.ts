import { range, sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { tensor } from "../../lib/tensor.ts";
import { binaryCrossEntropy } from "../../nn/losses.ts";
import * as formulas from "../../nn/rl/formulas.ts";
import { Tape } from "../../nn/tape.ts";
import {
  assert,
  assertClose,
  between,
  fc,
  property,
  reals,
  seeds,
  test,
} from "../support/harness.ts";

const statuses = fc.array(
  fc.constantFrom("running", "running", "running", "terminated", "truncated"),
  { minLength: 1, maxLength: 20 },
);
const share = reals(0, 1);

property(
  "GAE is the lambda-weighted mean of the n-step advantages",
  [statuses, share, share, seeds],
  (list, gamma, lambda, seed) => {
    const random = new Random(seed);
    const values = range(list.length + 1).map(() => random.normal());
    const steps = list.map((status, t) => ({
      status,
      reward: random.normal(),
      value: values[t],
      valueNext: status === "running" ? values[t + 1] : random.normal(),
    }));
    const expected = steps.map(({ value }, t) => {
      const end = steps.findIndex(({ status }, u) => u >= t && status !== "running");
      const rest = steps.slice(t, end < 0 ? undefined : end + 1);
      return sum(
        rest.map((last, i) => {
          const rewards = sum(rest.slice(0, i + 1).map(({ reward }, k) => gamma ** k * reward));
          const tail = last.status === "terminated" ? 0 : gamma ** (i + 1) * last.valueNext;
          // The longest estimate takes all the weight that is left.
          const weight = lambda ** i * (i === rest.length - 1 ? 1 : 1 - lambda);
          return weight * (rewards + tail - value);
        }),
      );
    });
    assertClose(formulas.advantages(steps, gamma, lambda), expected, 1e-9);
  },
);

test("a time limit bootstraps, and termination does not", () => {
  const last = (status) =>
    formulas.advantages([{ reward: 1, value: 2, valueNext: 10, status }], 0.5, 1);
  assert.deepEqual([last("truncated"), last("terminated")], [[4], [-1]]);
});

property(
  "the clipped loss stops pulling once a ratio has gained epsilon, and only then",
  [between(1, 12), seeds],
  (size, seed) => {
    const random = new Random(seed);
    const ratio = tensor(range(size).map(() => random.uniform(0.5, 1.5)));
    const advantage = range(size).map(() => random.normal());
    const tape = new Tape(undefined, [ratio]);
    const loss = formulas.clippedLoss(tape.of(ratio), advantage, 0.2);
    const gains = advantage.map(
      (A, i) => A * (A > 0 ? Math.min(ratio.data[i], 1.2) : Math.max(ratio.data[i], 0.8)),
    );
    const slopes = advantage.map((A, i) =>
      (A > 0 ? ratio.data[i] > 1.2 : ratio.data[i] < 0.8) ? 0 : -A / size,
    );
    assertClose(loss.data[0], -sum(gains) / size, 1e-6);
    assertClose(tape.gradients(loss)[0], slopes, 1e-6);
  },
);

property("AIRL's logit is that of e^f / (e^f + pi)", [reals(-8, 8), reals(0.001, 1)], (f, pi) => {
  const [logit] = formulas.discriminatorLogit(new Tape().of(tensor([f])), [Math.log(pi)]).data;
  assertClose(1 / (1 + Math.exp(-logit)), Math.exp(f) / (Math.exp(f) + pi), 1e-6);
});

test("AIRL's discriminator, worked out: g = 1, h = 2, h' = 4, gamma = 1/4 and pi = 1/3 give D = 3/4", () => {
  const tape = new Tape();
  const [g, h, hNext] = [1, 2, 4].map((value) => tape.of(tensor([value])));
  const f = formulas.shapedReward({ g, h, hNext }, ["running"], 0.25);
  const logit = formulas.discriminatorLogit(f, [Math.log(1 / 3)]);
  const losses = [1, 0].map((label) => binaryCrossEntropy(logit, [label]).data[0]);
  assertClose(losses, [-Math.log(3 / 4), -Math.log(1 / 4)], 1e-6);
});

property(
  "shaping telescopes, and leaves no potential at termination",
  [between(1, 20), fc.constantFrom("terminated", "truncated"), share, seeds],
  (length, ending, gamma, seed) => {
    const random = new Random(seed);
    const [g, h] = [length, length + 1].map((count) => range(count).map(() => random.normal()));
    const tape = new Tape();
    const terms = {
      g: tape.of(tensor(g)),
      h: tape.of(tensor(h.slice(0, -1))),
      hNext: tape.of(tensor(h.slice(1))),
    };
    const f = formulas.shapedReward(
      terms,
      g.map((_, t) => (t < length - 1 ? "running" : ending)),
      gamma,
    );
    const discounted = (values) => sum([...values].map((value, t) => gamma ** t * value));
    const left = ending === "terminated" ? 0 : gamma ** length * h[length];
    assertClose(discounted(f.data), discounted(g) - h[0] + left, 1e-5);
  },
);

property(
  "an absorbing state is worth its discounted rewards",
  [reals(-5, 5), reals(0, 0.95)],
  (reward, gamma) => {
    const total = sum(range(1000).map((t) => gamma ** (t + 1) * reward));
    assertClose(formulas.absorbingReturn(reward, gamma), total, 1e-9);
  },
);

test("the diagnostics, worked out", () => {
  assertClose(formulas.standardised([1, 3]), [-1, 1], 1e-7);
  assert.deepEqual([formulas.standardised([5]), formulas.standardised([2, 2])], [[5], [0, 0]]);
  assertClose(formulas.explainedVariance([0, 4], [-1, 1]), 0.75, 1e-12);
  assert.equal(formulas.explainedVariance([1, 1], [0, 0]), 0);
  assertClose(formulas.approximateKl(Math.E, 1), Math.E - 2, 1e-12);
});
