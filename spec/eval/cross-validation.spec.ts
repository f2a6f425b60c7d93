/** `experiment --cross-validate`, with a job runner that trains nothing and gives the scores that it is told to. */
import { fitProxies } from "../../eval/experiments/common.ts";
import { range } from "../../lib/numbers.ts";
import { PROXIES } from "../../nn/proxy.ts";
import { assert, test } from "../support/harness.ts";

/** Two rows for each of 25 layouts, of which every fifth is held out. Rewards tell rows apart. */
const setWith = (heldOut) =>
  range(50).map((i) => {
    const layout = i >> 1;
    const value = layout % 5 === 4 ? heldOut : i;
    return { layout, features: [value, i % 3], rewards: [value, layout] };
  });

async function studied(kind, set, scoreOf, crossValidate = true) {
  const calls = [];
  const run = async (_stage, _job, courses) => {
    calls.push(courses);
    return courses.map(({ settings, alsoAfter = [] }, i) =>
      [...alsoAfter, settings.epochs].map((epochs) => scoreOf({ ...settings, epochs }, i % 5)),
    );
  };
  const [{ settings }] = await fitProxies({ run }, { crossValidate, seed: 0 }, kind, [set]);
  return { settings, tuning: calls.slice(0, -1).flat(), final: calls.at(-1) };
}
const indifferent = () => ({ single: 0, contrastive: 0 });

test("tuning sees only training layouts, and tests each on one fold in five", async () => {
  const [one, other] = await Promise.all(
    [7, -900].map((heldOut) => studied("linear", setWith(heldOut), indifferent)),
  );
  assert.deepEqual(one.tuning, other.tuning);
  assert.notDeepEqual(one.final[0].test, other.final[0].test);
  assert.equal(one.tuning.length, 6 * 5);
  for (const fold of one.tuning) {
    assert.deepEqual([fold.train.features.shape[0], fold.test.features.shape[0]], [32, 8]);
  }
  assert.equal(new Set(one.tuning.map((fold) => fold.test.features.data.join())).size, 5);
});

test("the settings with the best mean over folds and tasks are those that are then trained", async () => {
  const usual = PROXIES.network;
  const alike = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  const [narrow, slow] = [
    { ...usual, widths: [46, 46, 23], weightDecay: 3 * usual.weightDecay, epochs: 100 },
    { ...usual, learningRate: (1 / 3) * usual.learningRate },
  ];
  for (const best of [narrow, slow]) {
    const scoreOf = (settings, fold) => {
      if (alike(settings, best)) return { single: 0.6, contrastive: 0.6 };
      // The others win on one task, or on one fold.
      if (settings.epochs === 50) return { single: 0.9, contrastive: 0 };
      if (settings.epochs === 200) return { single: 0, contrastive: 0.9 };
      return { single: Number(fold === 0), contrastive: Number(fold === 0) };
    };
    const { settings, final } = await studied("network", setWith(0), scoreOf);
    assert.deepEqual([settings, ...final.map((course) => course.settings)], [best, best]);
  }
});

test("without it nothing is tuned", async () => {
  const { settings, tuning } = await studied("network", setWith(0), indifferent, false);
  assert.deepEqual([settings, tuning], [PROXIES.network, []]);
});
