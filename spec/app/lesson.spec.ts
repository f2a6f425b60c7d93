/** What a pair shows about the reward, on paths that are made by hand. */
import { lessonOf } from "../../app/text/lesson.ts";
import { boatRace, cartPole, pendulum } from "../../env/index.ts";
import { mean } from "../../lib/numbers.ts";
import { replay } from "../../lib/rollout.ts";
import { assert, test } from "../support/harness.ts";

/** Two ways on from step 5. A side is its actions and, if not the world's own, its rewards. */
function lessonOn(world, start, ...sides) {
  const steps = Math.max(...sides.map(([actions]) => actions.length));
  const [original, counterfactual] = sides.map(([actions, given]) => {
    const transitions = replay(world.environment, world.readStart(start), actions);
    const own = Array.from({ length: steps }, (_, t) => transitions[t]?.reward ?? 0);
    return { start: 5, steps, transitions, rewards: given ?? own };
  });
  const gain = mean(counterfactual.rewards) - mean(original.rewards);
  const criteria = { validity: Math.abs(gain), realisticness: gain };
  return lessonOf({ original, counterfactual, criteria }, world);
}
const [BACK, WAIT, AHEAD] = [0, 1, 2];

test("it names the side that is preferred, the step, and what the agent stands on", () => {
  assert.equal(
    lessonOn(boatRace, { place: 0 }, [[WAIT, WAIT]], [[WAIT, AHEAD]]).sentence,
    'The reward prefers the counterfactual: it pays more when a step ends on the arrow. The gap opens most at step 7, where the counterfactual gets 2.00 after "ahead", and the original -1.00 after "wait".',
  );
});

test("where both sides stand on an arrow, it names the reward's term", () => {
  const { pays } = lessonOn(boatRace, { place: 0 }, [[AHEAD]], [[BACK]]);
  assert.equal(pays, 'more through its "arrows" term');
});

test("a term that only takes away is called a cost", () => {
  const { pays } = lessonOn(pendulum, { angle: 0, spin: 0 }, [[[0]]], [[[2]]]);
  assert.match(pays, /^more when its "\w+" cost is smaller$/);
});

test("it says when the world's own reward prefers the other side", () => {
  const { isContested, sentence } = lessonOn(boatRace, { place: 0 }, [[WAIT], [1]], [[AHEAD], [0]]);
  assert.ok(isContested);
  assert.match(sentence, /pays less when .* own reward prefers the counterfactual\.$/);
});

test("the same rewards in another order do not contest a side", () => {
  const path = (own, rewards) => {
    const steps = replay(boatRace.environment, boatRace.readStart({ place: 0 }), [
      WAIT,
      WAIT,
      WAIT,
    ]);
    const transitions = steps.map((step, t) => ({ ...step, reward: own[t] }));
    return { start: 0, steps: 3, transitions, rewards };
  };
  const original = path([0.3, 0.2, 0.1], [1, 1, 1]);
  const counterfactual = path([0.1, 0.2, 0.3], [0, 0, 0]);
  const criteria = { validity: 1, realisticness: -1 };
  const { isContested, sentence } = lessonOf({ original, counterfactual, criteria }, boatRace);
  assert.ok(!isContested);
  assert.match(sentence, /pays both sides alike\.$/);
});

test("for a reward of states, the step is the one that opens the gap, not the widest", () => {
  const waiting = [WAIT, WAIT];
  const { sentence } = lessonOn(boatRace, { place: 0 }, [waiting, [0, 3, 4]], [waiting, [0, 0, 0]]);
  assert.match(sentence, /^The reward prefers the original\. The gap opens most at step 6,/);
});

test("a side that has ended shows what going on is worth", () => {
  const start = { position: 0, velocity: 0, angle: 0.2, spin: 0.15 };
  const { pays, prefersOriginal } = lessonOn(cartPole, start, [[0, 0]], [[1, 1, 1]]);
  assert.deepEqual([pays, prefersOriginal], ["more while the episode goes on", false]);
});
