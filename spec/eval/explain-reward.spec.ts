import { readFileSync } from "node:fs";
import { audit, calibrate, defineWorld, emergency, explain, explainReward } from "../../index.ts";
import { finish, guarded, lava, play, policyOf, Random, readModel } from "../../index.ts";
import { rewardOf, summarisePolicy, trueReward } from "../../index.ts";
import { checkedWorld } from "../../env/custom/checks.ts";
import { byCriterion } from "../../search/criteria.ts";
import { assert, assertRefuses, test } from "../support/harness.ts";

const model = (name) => readModel(readFileSync(`app/models/${name}.safetensors`));
const shipped = {
  world: emergency,
  policy: policyOf(model("emergency-policy"), emergency),
  reward: rewardOf(model("emergency-reward"), emergency),
};
const bounds = byCriterion(() => [-5, 5]);
const explained = (options, subject = shipped) =>
  finish(explainReward(subject, { count: 1, bounds, ...options }));

test("every part of a question reaches the search and the result", () => {
  const asked = { whyNot: 1, at: 0, only: "worse", leastDifference: 0.01 };
  const { question, explanations } = explained({
    question: { ...asked, forbid: ["stay", "rescue up", "0"] },
  });
  const forbid = [0, 4, 5];
  assert.deepEqual(question, { ...asked, forbid });
  const [{ start, counterfactual, criteria }] = explanations;
  assert.deepEqual([start, counterfactual.actions[0]], [0, 1]);
  assert.ok(criteria.realisticness <= -0.01);
  assert.ok(counterfactual.actions.every((action) => !forbid.includes(action)));
});

test("exact search says what it has proven", () => {
  const whole = { method: "exact", maxSteps: 2 };
  const cut = { method: "exact", maxSteps: Infinity, settings: { budget: 20_000 } };
  assert.equal(explained(whole).explanations[0].proven, true);
  const [{ proven, provenSteps }] = explained(cut).explanations;
  assert.deepEqual([proven, provenSteps >= 1], [false, true]);
  assert.equal(
    explained({ ...whole, question: { leastDifference: 1e6 } }).noneFound[0].proven,
    true,
  );
});

test("nothing is added unasked", () => {
  const { artifacts: _, ...result } = explained({ method: "dac" });
  assert.doesNotMatch(JSON.stringify(result), /question|proven|luck/);
});

test("a constant reward gives none found", () => {
  const reward = { of: "states", score: (states) => states.map(() => 0) };
  const { noneFound } = explained({ bounds: undefined, maxSteps: 1 }, { ...shipped, reward });
  assert.match(noneFound[0].reason, /^no alternative/);
});

test("a wrong option is refused by name", () => {
  assertRefuses(() => explained({ whyNot: "up" }), /"whyNot" is not a known key/);
  assertRefuses(() => explained({ method: "best" }), /"method"/);
  assertRefuses(() => explained({ settings: { deviations: 1 } }), /^settings: "deviations"/);
  assertRefuses(() => explained({ count: 0 }), /"count"/);
});

test("`explain` too reads a Q-network's values as logits, also under a guard", () => {
  const agent = model("lava-agent");
  const guard = () => [true, true, true];
  const [values, logits] = [agent, { ...agent, output: "logits" }].map((one) =>
    guarded(policyOf(one, lava), guard),
  );
  const episodes = play(lava.environment, values, [new Random(1)]);
  const [found, expected] = [values, logits].map((policy) => {
    const subject = { ...lava, policy, reward: trueReward() };
    const bounds = finish(calibrate(subject, episodes, { maxSteps: 2, maxRounds: 1 }));
    return [bounds, finish(explain(subject, episodes, { bounds, maxSteps: 2 }))];
  });
  assert.deepEqual(found, expected);
  assert.equal(found[1].explanations.length, 1);
});

const corridor = (changes) =>
  defineWorld({
    actions: ["back", "on"],
    horizon: 6,
    reset: (random) => ({ at: random.integer(50) === 8 ? 100 : 0, time: 0 }),
    step: ({ at, time }, action) => ({
      next: { at: at + action, time: time + 1 },
      reward: action,
      status: time < 5 ? "running" : "truncated",
    }),
    observe: ({ at }) => at,
    policy: () => [0.5, 0.5],
    ...changes,
  });

for (const [workflow, options] of [
  [audit, { budget: 20_000 }],
  [explainReward, { count: 200 }],
  [summarisePolicy, { count: 200 }],
]) {
  test(`${workflow.name} checks a user's world, before the work and during it`, () => {
    const fails = (world, message) =>
      assert.throws(() => finish(workflow({ world }, options)), { name: "FailedCheck", message });
    fails(corridor({ horizon: 5 }), /^custom: an episode is still running/);
    fails({ ...lava, key: () => "" }, /^lava: two states with one key/);

    let calls = 0;
    const rare = corridor({ policy: ({ at }) => (at > 50 ? calls++ % 2 : [0.5, 0.5]) });
    checkedWorld(rare);
    fails(rare, /^custom: policy gave two answers/);
  });
}

test("a world is checked once, and ours never", () => {
  const checked = checkedWorld(corridor());
  assert.equal(checkedWorld(checked), checked);
  assert.equal(checkedWorld(lava), lava);
});
