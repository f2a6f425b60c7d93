/** Action masks hold in every method, and in the replays with other randomness. */
import { defineWorld } from "../../env/index.ts";
import { finish } from "../../lib/contracts.ts";
import { range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { play, replay, trueReward } from "../../lib/rollout.ts";
import { byCriterion } from "../../search/criteria.ts";
import { explain } from "../../search/index.ts";
import { METHODS } from "../../search/methods.ts";
import { assert, assertClose, property, seeds, test } from "../support/harness.ts";
import { streams } from "../support/samples.ts";
import { besideAllAnswers, randomCase } from "./brute-force.ts";

/** A random case under a random mask. Its policy knows nothing of the mask; that of `known` does. */
function maskedCase(seed) {
  const { subject: open, options, question } = randomCase(seed);
  const { length } = open.environment.actions;
  const actionMask = ({ at }) => {
    const random = new Random(seed).fork(at);
    const sure = random.integer(length);
    return range(length).map((action) => action === sure || random.uniform() < 0.5);
  };
  const subject = { ...open, environment: { ...open.environment, actionMask } };
  const policy = (states) =>
    open.policy(states).map((row, i) => {
      const kept = row.map((p, action) => (actionMask(states[i])[action] ? p : 0));
      return kept.map((p) => p / kept.reduce((a, b) => a + b));
    });
  const episodes = play(subject.environment, policy, streams(new Random(seed), 3));
  const asked = { ...options, question: seed % 2 ? question : undefined };
  return { subject, known: { ...subject, policy }, episodes, options: asked };
}

for (const [name, method] of Object.entries(METHODS)) {
  property(`${name} takes only what the mask allows, as brute force does`, [seeds], (seed) => {
    const { subject, known, episodes, options } = maskedCase(seed);
    const result = finish(explain(subject, episodes, { ...options, method: method() }));
    for (const { found, answers } of besideAllAnswers(result, known, episodes, options)) {
      const best = Math.max(...answers.map(({ quality }) => quality));
      if (name === "exact" && answers.length > 0) assertClose(found.quality, best, 1e-9);
      if (!found) continue;
      const { start, steps, transitions } = found.counterfactual;
      const label = String([start, steps, transitions.map(({ action }) => action)]);
      const answer = answers.find((a) => String([a.start, a.steps, a.actions]) === label);
      assertClose(found.quality, answer?.quality ?? NaN, 1e-9, label);
    }
  });
}

/** After each step a door is open by chance, and only then can one "enter". */
const doors = defineWorld({
  actions: ["wait", "knock", "enter"],
  actionMask: ({ isOpen }) => [true, true, isOpen],
  horizon: 2,
  reset: (random) => ({ isOpen: false, time: 0, luck: random.state }),
  step({ isOpen, time, luck }, action) {
    assert.ok(isOpen || action !== 2, "a masked action was taken");
    const random = new Random(luck);
    const next = { isOpen: random.uniform() < 0.3, time: time + 1, luck: random.state };
    return { next, reward: [0, -1, 5][action], status: time > 0 ? "truncated" : "running" };
  },
  observe: ({ time }) => [time],
  withLuck: (state, random) => ({ ...state, luck: random.state }),
  policy: () => "wait",
});

function atTheDoor(question) {
  const { environment } = doors;
  const episode = range(20)
    .map((seed) => replay(environment, environment.reset(new Random(seed)), [0, 0]))
    .find(([{ next }]) => next.isOpen);
  const options = { bounds: byCriterion(() => [0, 1]), question, replays: 5000 };
  return finish(explain({ ...doors, reward: trueReward() }, [episode], options));
}

test("in a replay, the policy acts where the counterfactual's action is now masked", () => {
  const [{ counterfactual, luck }] = atTheDoor({ at: 0, only: "better" }).explanations;
  assert.deepEqual(
    counterfactual.transitions.map(({ action }) => action),
    [1, 2],
  );
  assertClose([luck.holds, luck.reverses], [0.3, 0.7], 0.03);
});

test("asking for a masked action finds none, and says why", () => {
  assert.deepEqual(atTheDoor({ at: 0, whyNot: "enter" }).noneFound, [
    { episode: 0, reason: "at step 0, every action but the agent's own is masked or ruled out" },
  ]);
});
