/** The experiments' intervals and claims, with job runners that make up their outputs, so the truth is known. */
import { EXPERIMENTS } from "../../eval/experiments/index.ts";
import { averaged, compared } from "../../eval/experiments/inference.ts";
import { COUNTS } from "../../eval/experiments/plan.ts";
import { tTest } from "../../eval/statistics.ts";
import { mean, range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { byCriterion } from "../../search/criteria.ts";
import { assert, note, test } from "../support/harness.ts";

/** Ten proxies' scores for each method in each repeat. The draw matters more than a proxy's seed. */
const simulated = (random, effects, repeats) =>
  range(repeats).flatMap((repeat) => {
    const shared = random.normal();
    return Object.entries(effects).map(([method, effect]) => {
      const drawn = effect + shared + 0.03 * random.normal();
      return { repeat, method, scores: range(10).map(() => drawn + 0.005 * random.normal()) };
    });
  });
const rowsOf = (cells) => cells.map(({ scores, ...cell }) => ({ ...cell, value: mean(scores) }));
const findingOf = (cells) =>
  compared("method", [], { name: "", title: "T", rows: rowsOf(cells), figure: { y: "value" } })
    .findings[0];
const shareOf = (count, happens) => mean(range(count).map((i) => Number(happens(new Random(i)))));

test("equal methods are told apart one time in 20, where a test over proxies' seeds mostly does it", () => {
  const equal = (random) => simulated(random, { a: 0, b: 0 }, 5);
  const ours = shareOf(1000, (random) => findingOf(equal(random)).includes("highest"));
  const overSeeds = shareOf(1000, (random) => {
    const [a, b] = equal(random);
    return tTest(a.scores.map((score, i) => score - b.scores[i])).p < 0.05;
  });
  note(`false claims: ${ours} over repeats, ${overSeeds} over seeds`);
  assert.ok(0.03 < ours && ours < 0.07 && overSeeds > 0.8);
});

test("the best of five equal methods is said to be above another at most one time in 20", () => {
  const effects = { a: 0, b: 0, c: 0, d: 0, e: 0 };
  // The margin is two standard errors of 200 trials.
  assert.ok(
    shareOf(200, (random) => /highest|above/.test(findingOf(simulated(random, effects, 5)))) < 0.08,
  );
});

test("an interval from three repeats holds the truth 19 times in 20", () => {
  const held = shareOf(1000, (random) => {
    const [{ low, high }] = averaged(rowsOf(simulated(random, { a: 2 }, 3)), ["method"], "value");
    return low < 2 && 2 < high;
  });
  assert.ok(0.93 < held && held < 0.97);
});

test("pairing finds a gap far smaller than the spread of the repeats, and claims no more", () => {
  const said = (effects) => findingOf(simulated(new Random(0), effects, 10));
  assert.equal(said({ a: 0, b: 0.1, c: 0 }), "T: highest for b.");
  assert.match(
    said({ a: 0.1, b: 0.1, c: 0 }),
    /^T: [ab] is above c, but cannot be told apart from [ab]\.$/,
  );
});

const sample = (random, layout) => ({
  layout,
  features: [random.normal()],
  rewards: [random.normal(), random.normal()],
  criteria: byCriterion(() => random.uniform()),
  quality: random.normal(),
  start: 0,
  steps: 1,
});
const JOBS = {
  bounds: (random) => byCriterion(() => [0, 1 + random.uniform()]),
  specimens: (random) => ({ specimens: range(10).map((i) => sample(random, i)), seconds: 0 }),
  candidates: (random) => [range(5).map((i) => sample(random, i))],
  proxy: (random) =>
    range(2).map(() => ({ single: random.normal(), contrastive: random.normal() })),
  trial: (random) => ({ validation: random.normal(), steps: 1 }),
  decisions: (random) => ({
    outcomes: [{ earned: random.normal(), length: 1 }],
    steps: range(30).map((episode) => ({
      episode,
      features: { x: random.pick(["a", "b"]) },
      action: random.pick(["left", "right", "forward"]),
    })),
  }),
};

/** Runs an experiment on noise. It also gives the seeds that each kind of job had, and the stages' names. */
async function run(name, seed, jobs = JOBS, more = {}) {
  const [seeds, stages] = [{}, []];
  const runner = {
    run: async (stage, job, inputs) => {
      stages.push(stage);
      return inputs.map((input, i) => {
        (seeds[job] ??= new Set()).add(input.agent?.seed ?? input.seed);
        return jobs[job](new Random(seed).fork(stage).fork(i), input, i);
      });
    },
  };
  const plan = {
    ...COUNTS.default,
    repeats: 4,
    weightSets: 5,
    trials: 3,
    agents: 0,
    kinds: ["linear"],
    seed,
    ...more,
  };
  const { tables, findings } = await EXPERIMENTS[name](runner, plan);
  return {
    seeds,
    stages,
    findings,
    tables: Object.fromEntries(tables.map(({ name, rows }) => [name, rows])),
  };
}

for (const name of Object.keys(EXPERIMENTS)) {
  test(`${name} draws everything anew in each repeat, and for each --seed`, async () => {
    const [one, next] = [await run(name, 1), await run(name, 2)];
    for (const [job, seeds] of Object.entries(one.seeds))
      assert.deepEqual([seeds.size, new Set([...seeds, ...next.seeds[job]]).size], [4, 8], job);
    // A stage's name is where its outputs are kept.
    assert.equal(new Set(one.stages).size, one.stages.length);
    assert.ok(Object.values(one.tables).some(([{ low, high }]) => low < high));
  });
}

test("criteria names the weight that matters, and no other", async () => {
  const weights = [];
  const jobs = {
    ...JOBS,
    specimens: (random, input, i) => ((weights[i] = input.weights), JOBS.specimens(random)),
    proxy: (random, _, i) =>
      range(2).map(() => ({
        single: 0.1 * random.normal() - weights[i].sparsity,
        contrastive: random.normal(),
      })),
  };
  const { findings } = await run("criteria", 0, jobs, { repeats: 8, weightSets: 12 });
  assert.deepEqual(findings.slice(0, 2), [
    "Informativeness (linear, single) falls with the weight of sparsity.",
    "Informativeness (linear, contrastive) is not shown to depend on any weight.",
  ]);
});

test("the interval of the chosen weights allows for the choice", async () => {
  let [wide, plain] = [0, 0];
  for (const seed of range(60)) {
    const { best, sets } = (await run("weights", seed, JOBS, { weightSets: 6, repeats: 3 })).tables;
    // Every set's true score is 0.
    wide += best[0].low > 0;
    plain += sets[best[0].set].low > 0;
  }
  assert.ok(wide <= 3 && plain > wide, `${wide}, ${plain}`);
});
