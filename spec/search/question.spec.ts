import { finish } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { replay, trueReward } from "../../lib/rollout.ts";
import { byCriterion } from "../../search/criteria.ts";
import { dac, explain } from "../../search/index.ts";
import { METHODS } from "../../search/methods.ts";
import { assert, assertClose, assertRefuses, property, seeds, test } from "../support/harness.ts";
import { tableWorld } from "../support/samples.ts";
import { besideAllAnswers, randomCase } from "./brute-force.ts";

const actionsOf = ({ transitions }) => transitions.map(({ action }) => action);

for (const [name, method] of Object.entries(METHODS)) {
  property(`${name} gives only answers to the question`, [seeds], (seed) => {
    const { subject, episodes, question, ...rest } = randomCase(seed);
    const options = { ...rest.options, question };
    const result = finish(explain(subject, episodes, { ...options, method: method() }));
    for (const { found, answers } of besideAllAnswers(result, subject, episodes, options)) {
      if (!found) continue;
      const { start, steps } = found.counterfactual;
      const label = String([start, steps, actionsOf(found.counterfactual)]);
      const answer = answers.find((a) => String([a.start, a.steps, a.actions]) === label);
      assertClose(found.quality, answer?.quality ?? NaN, 1e-9, label);
    }
  });
}

/** An agent that all but surely takes a0, in a world of one state where actions pay `rewards`. */
function ask(question, { rewards = [0, 1, -1], length = 3, horizon = 5, ...options } = {}) {
  const world = tableWorld({ next: [rewards.map(() => 0)], rewards: [rewards], horizon });
  const policy = (states) => states.map(() => rewards.map((_, a) => [1, 1e-5][a] ?? 1e-6));
  const episode = replay(world.environment, { at: 0, time: 0 }, range(length).fill(0));
  const bounds = { ...byCriterion(() => [0, 1]), sparsity: [-20, 0] };
  const subject = { ...world, policy, reward: trueReward(), ...options.subject };
  const result = finish(explain(subject, [episode], { bounds, question, ...options }));
  return result.explanations[0] ?? result.noneFound[0];
}

test("every method finds an action that the policy shuns and that changes no state", () => {
  for (const method of Object.values(METHODS)) {
    const { counterfactual } = ask({ whyNot: "a2", at: 1 }, { method: method() });
    assert.deepEqual([counterfactual.start, actionsOf(counterfactual)[0]], [1, 2]);
  }
});

test("MCTO's threshold does not prune what is asked for", () => {
  assert.deepEqual(actionsOf(ask({}, { maxSteps: 1 }).counterfactual), [1]);
  assert.deepEqual(actionsOf(ask({ only: "worse" }, { maxSteps: 1 }).counterfactual), [2]);
  const large = ask({ leastDifference: 2 }, { maxSteps: 1, rewards: [0, 1, 2] });
  assert.deepEqual(actionsOf(large.counterfactual), [2]);
});

test("MCTO is steered to a rare answer, where quality alone leads the other way", () => {
  // Only a long run of a3, one way in a thousand, is paid little enough. a1 has the best quality.
  const next = range(6).map((at) => [0, 0, 0, Math.min(at + 1, 5)]);
  const world = tableWorld({ next, rewards: range(6).map((at) => [0, 2, 0, -at]), horizon: 6 });
  const found = range(20).filter((seed) => {
    const question = { only: "worse", leastDifference: 2, at: 0 };
    const options = {
      subject: world,
      rewards: [0, 0, 0, 0],
      length: 6,
      horizon: 6,
      maxSteps: 6,
      seed,
    };
    return ask(question, options).counterfactual;
  });
  // Steered by quality alone, it finds none.
  assert.ok(found.length >= 7, `${found.length} of 20`);
});

test("DaC spends the draws of the other starts on the one that is asked about", () => {
  const world = tableWorld({
    next: range(3).map(() => [0, 1, 2]),
    rewards: range(3).map(() => [0, 1, -1]),
    horizon: 40,
  });
  const subject = { ...world, policy: (states) => states.map(() => [0.2, 0.6, 0.2]) };
  for (const seed of range(10)) {
    const options = { subject, length: 40, horizon: 40, maxSteps: 1, method: dac(), seed };
    assert.deepEqual(actionsOf(ask({ at: 3, only: "worse" }, options).counterfactual), [2]);
  }
});

test("a gap of just the least difference will do, whatever its rounding", () => {
  const { criteria } = ask({ leastDifference: 0.1 }, { rewards: [0.2, 0.3], maxSteps: 1 });
  assert.ok(criteria.validity < 0.1);
});

test("an episode that has no answer gets its own reason", () => {
  for (const [question, reason] of [
    [{ whyNot: 0, at: 1 }, 'the agent did take "a0" at step 1'],
    [{ whyNot: "0" }, 'the agent did take "a0" at every step'],
    [{ at: 3 }, "the episode has 3 steps, from 0, so no step 3"],
    [
      { forbid: [1, "a2"] },
      'the agent took "a0" at every step, and every other action is forbidden',
    ],
    [
      { whyNot: 1, at: 0, forbid: [2], only: "worse", leastDifference: 0.5 },
      'no alternative that was tried starts with "a1" at step 0, never takes "a2" and lowers the mean reward by at least 0.5',
    ],
  ])
    assert.deepEqual(ask(question), { episode: 0, reason });
});

test("a question that no episode could answer is refused", () => {
  for (const [question, message] of [
    [{ whyNot: "jump" }, /no action "jump", only "a0" \(0\), "a1" \(1\) and "a2" \(2\)/],
    [{ forbid: [3] }, /no action 3/],
    [{ forbid: [""] }, /no action ""/],
    [{ whyNot: 1, forbid: ["a1"] }, /"a1" is both asked for and forbidden/],
    [{ forbid: [0, 1, 1, 2] }, /every action is forbidden/],
    [{ at: 5 }, /no episode has a step 5/],
    [{ at: -1 }, /"at"/],
    [{ only: "best" }, /"only"/],
    [{ leastDifference: NaN }, /"leastDifference"/],
    [{ why: 1 }, /"why" is not a known key/],
  ])
    assertRefuses(() => ask(question), message);
});
