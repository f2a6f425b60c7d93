import { finish } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { replay, trueReward } from "../../lib/rollout.ts";
import { byCriterion } from "../../search/criteria.ts";
import { exact, explain } from "../../search/index.ts";
import { METHOD_NAMES } from "../../search/methods.ts";
import {
  assert,
  assertClose,
  assertRefuses,
  between,
  property,
  seeds,
  test,
} from "../support/harness.ts";
import { tableWorld, uniformPolicy } from "../support/samples.ts";
import { besideAllAnswers, randomCase } from "./brute-force.ts";

const highest = (answers) => answers.reduce((most, a) => Math.max(most, a.quality), -Infinity);

function searched(seed, asked, settings) {
  const { subject, episodes, question, ...rest } = randomCase(seed);
  const options = { ...rest.options, question: asked ? question : undefined };
  const result = finish(explain(subject, episodes, { ...options, method: exact(settings) }));
  return besideAllAnswers(result, subject, episodes, options);
}

for (const asked of [false, true]) {
  property(
    `exact search proves what brute force finds, ${asked ? "with" : "without"} a question`,
    [seeds],
    (seed) => {
      for (const { found, none, answers } of searched(seed, asked)) {
        assert.equal((found ?? none).proven, true);
        assert.equal(found !== undefined, answers.length > 0);
        if (found) assertClose(found.quality, highest(answers), 1e-9);
      }
    },
    300,
  );
}

property(
  "a spent budget leaves the best of the lengths that it vouches for",
  [seeds, between(1, 800)],
  (seed, budget) => {
    for (const { found, none, answers } of searched(seed, seed % 2, { budget })) {
      const { proven, provenSteps } = found ?? none;
      assert.equal(proven, provenSteps === undefined);
      const covered = answers.filter(({ steps }) => proven || steps <= provenSteps);
      assert.ok((found?.quality ?? -Infinity) >= highest(covered) - 1e-9);
      assert.ok((found?.quality ?? -Infinity) <= highest(answers) + 1e-9);
    }
  },
  150,
);

/** Explains 40 steps of a world in which no two ways meet, or all do. Counts the world's steps. */
function explainLong({ meets, rewards, ...options }) {
  const world = tableWorld({ next: [[0, 0]], rewards: [rewards], horizon: 40 });
  let asked = 0;
  const step = (state, action) => {
    const { next, ...rest } = world.environment.step(state, action);
    asked++;
    return { ...rest, next: { ...next, way: meets ? "" : state.way + action } };
  };
  const environment = { ...world.environment, step };
  const episode = replay(environment, { at: 0, time: 0, way: "" }, range(40).fill(0));
  const subject = {
    ...world,
    environment,
    policy: uniformPolicy(environment),
    reward: trueReward(),
  };
  const bounds = byCriterion(() => [0, 1]);
  asked = 0;
  const result = finish(explain(subject, [episode], { bounds, maxSteps: Infinity, ...options }));
  return { ...result, asked };
}

test("with no limit on length, the budget ends the search and bounds the world's steps", () => {
  const method = exact({ budget: 20_000 });
  const { explanations, asked } = explainLong({ meets: false, rewards: [0, 1], method });
  assert.equal(explanations[0].proven, false);
  assert.ok(explanations[0].provenSteps >= 3 && asked <= 2000);
  const [none] = explainLong({ meets: false, rewards: [1, 1], method }).noneFound;
  assert.equal(none.proven, false);
  assert.match(
    none.reason,
    /^no alternative of at most \d steps .* budget ran out on longer ones$/,
  );
});

test("where ways meet, pruning settles 2^40 counterfactuals, even if none contrasts", () => {
  const method = exact({ budget: 20_000 });
  assert.equal(explainLong({ meets: true, rewards: [0, 1], method }).explanations[0].proven, true);
  for (const reward of [0, 0.1]) {
    assert.deepEqual(explainLong({ meets: true, rewards: [reward, reward], method }).noneFound, [
      { episode: 0, reason: "no alternative changes the mean reward", proven: true },
    ]);
  }
});

test("a budget is a whole number, and the experiments keep to the paper's methods", () => {
  for (const budget of [0, 1.5, Infinity, "none"]) assertRefuses(() => exact({ budget }), /budget/);
  assert.ok(!METHOD_NAMES.includes("exact"));
});
