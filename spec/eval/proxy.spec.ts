import { foldsOf, holdOut, lessonsOf } from "../../eval/feature-table.ts";
import { informativeness } from "../../eval/informativeness.ts";
import { finish } from "../../lib/contracts.ts";
import { mean, range, standardDeviation, sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { rowsOf } from "../../lib/tensor.ts";
import { parametersOf } from "../../nn/network.ts";
import { createProxy, PROXIES, proxyLoss } from "../../nn/proxy.ts";
import { Tape } from "../../nn/tape.ts";
import {
  assert,
  assertClose,
  assertRefuses,
  between,
  fc,
  property,
  reals,
  seeds,
  test,
} from "../support/harness.ts";
import { randomTensor } from "../support/samples.ts";

const examplesOn = (layouts, random = new Random(0)) =>
  layouts.map((layout) => {
    const [a, b] = [random.normal(), random.normal()];
    return { layout, features: [100 + 5 * a, b, 7], rewards: [Math.abs(a) - 40, Math.abs(b) - 40] };
  });
const layoutsIn = (rows) => new Set(rows.map(({ layout }) => layout));
const layoutLists = fc.array(between(0, 30), { minLength: 1, maxLength: 60 });

property(
  "the folds test each row once, keep a layout whole, and are even",
  [layoutLists, between(2, 6)],
  (layouts, count) => {
    const examples = examplesOn(layouts);
    const folds = foldsOf(examples, count);
    assert.deepEqual(new Set(folds.flatMap((fold) => fold.test)), new Set(examples));
    for (const { train, test: held } of [...folds, holdOut(examples)]) {
      assert.equal(train.length + held.length, examples.length);
      assert.ok(held.every(({ layout }) => !layoutsIn(train).has(layout)));
    }
    const sizes = folds.map((fold) => layoutsIn(fold.test).size);
    assert.ok(Math.max(...sizes) - Math.min(...sizes) <= 1);
  },
);

property(
  "no set's test layout is another's training layout, whichever episodes they lack",
  [layoutLists, layoutLists],
  (some, others) => {
    const seen = layoutsIn(holdOut(examplesOn(some)).train);
    assert.ok(holdOut(examplesOn(others)).test.every(({ layout }) => !seen.has(layout)));
  },
);

test("an initial state in both the training and the test rows is refused", () => {
  assertRefuses(
    () => lessonsOf({ train: examplesOn([0, 1, 2]), test: examplesOn([3, 2]) }),
    /initial state 2 is in both/,
  );
});

test("scalers see the training rows alone", () => {
  const { train, test: held } = holdOut(examplesOn(range(50)));
  const lessons = lessonsOf({ train, test: held });
  const column = rowsOf(lessons.train.features).map((row) => row[0]);
  assertClose(
    [mean(column), standardDeviation(column), standardDeviation(lessons.train.rewards.data)],
    [0, 1, 1],
    1e-6,
  );

  const wild = held.with(1, { ...held[1], features: [1e6, 1e6, 8], rewards: [1e6, 0] });
  const again = lessonsOf({ train, test: wild });
  assert.deepEqual(
    [again.train, rowsOf(again.test.features)[0]],
    [lessons.train, rowsOf(lessons.test.features)[0]],
  );
  const raw = train.map(({ features }) => features[0]);
  assertClose(
    again.test.features.data[0],
    (held[0].features[0] - mean(raw)) / standardDeviation(raw),
    1e-6,
  );
  assert.equal(rowsOf(again.test.features)[1][2], 0, "a feature that never varied in training");
});

property(
  "the two losses are those of Section 4.2, and each reaches its own head alone",
  [between(1, 6), reals(0, 2), seeds],
  (rows, weight, seed) => {
    const random = new Random(seed);
    const [single, contrastive, rewards] = [2, 1, 2].map((width) =>
      randomTensor([rows, width], random),
    );
    const tape = new Tape(undefined, [single, contrastive]);
    const loss = proxyLoss(
      { single: tape.of(single), contrastive: tape.of(contrastive) },
      rewards,
      weight,
    );
    const errors = [...single.data].map((said, i) => said - rewards.data[i]);
    const gaps = rowsOf(rewards).map(
      ([original, other], i) => contrastive.data[i] - (original - other),
    );
    const squares = (values) => sum(values.map((value) => value ** 2));
    assertClose(loss.data[0], (squares(gaps) + (weight * squares(errors)) / 2) / rows, 1e-4);
    const [ofSingle, ofContrastive] = tape.gradients(loss);
    assertClose(
      ofSingle,
      errors.map((error) => (weight * error) / rows),
      1e-5,
    );
    assertClose(
      ofContrastive,
      gaps.map((gap) => (2 * gap) / rows),
      1e-5,
    );
  },
);

test("the proxy has four layers, and the linear one has one", () => {
  const shapes = (kind) =>
    parametersOf(...Object.values(createProxy(92, PROXIES[kind], 0))).flatMap(({ shape }) =>
      shape.length > 1 ? shape.join("x") : [],
    );
  assert.deepEqual(
    [shapes("network"), shapes("linear")],
    [
      ["92x92", "92x92", "46x92", "2x46", "1x46"],
      ["2x92", "1x92"],
    ],
  );
});

test("to know only that originals are paid more scores nothing", () => {
  const random = new Random(1);
  const examples = examplesOn(range(2000)).map((example) => ({
    ...example,
    rewards: [9 + random.normal(), random.normal()],
  }));
  const [{ single }] = finish(
    informativeness({
      ...lessonsOf(holdOut(examples)),
      settings: { ...PROXIES.linear, epochs: 50 },
      seed: 0,
    }),
  );
  assert.ok(Math.abs(single) < 0.1);
});

test("the network learns a reward that the linear model cannot", () => {
  const lessons = lessonsOf(holdOut(examplesOn(range(2000))));
  const scores = (settings) =>
    finish(
      informativeness({
        ...lessons,
        settings: { ...settings, epochs: 100 },
        seed: 0,
        alsoAfter: [1],
      }),
    );
  const [[early, late], [, linear]] = [
    scores({ ...PROXIES.network, widths: [32, 32] }),
    scores(PROXIES.linear),
  ];
  assert.ok(
    late.single > 0.95 && late.contrastive > 0.95 && early.single < 0.7,
    JSON.stringify([early, late]),
  );
  assert.ok(
    Math.abs(linear.single) < 0.3 && Math.abs(linear.contrastive) < 0.3,
    JSON.stringify(linear),
  );
});
