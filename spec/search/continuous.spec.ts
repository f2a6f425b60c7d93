/** Search where actions cannot be listed: in a box, and with several heads. */
import { defineWorld } from "../../env/index.ts";
import { finish } from "../../lib/contracts.ts";
import { mean, range } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { play, replay, trueReward } from "../../lib/rollout.ts";
import { byCriterion } from "../../search/criteria.ts";
import { calibrate, dac, exact, explain, growTree, History, mcto } from "../../search/index.ts";
import { MCTO_DEFAULTS, PAPER_WEIGHTS, Problem, randomBaseline } from "../../search/index.ts";
import { assert, assertClose, assertRefuses, fc, note, property } from "../support/harness.ts";
import { seeds, test } from "../support/harness.ts";
import { gridOptimum, PROBLEMS, qualityIn, subjectFor } from "./fine-grid.ts";

const weights = PAPER_WEIGHTS;
const bounds = { ...byCriterion(() => [0, 1]), proximity: [-2, 0], sparsity: [-10, 0] };
const methods = fc.constantFrom(mcto(), mcto({ expansion: "heuristic" }), dac(), randomBaseline());
const actionsOf = ({ transitions }) => transitions.map(({ action }) => action);

/** Set SEEDS for a longer trial. */
const trials = range(Number(process.env.SEEDS ?? 2));

for (const [name, problem] of Object.entries(PROBLEMS)) {
  test(`${name}: MCTO comes within 5% of a fine grid's optimum`, () => {
    const { subject, episodes } = subjectFor(problem, trials);
    const { maxSteps } = problem;
    const bounds = finish(calibrate(subject, episodes, { maxSteps, maxRounds: 4 }));
    const results = episodes.map((episode, seed) => {
      const qualityBy = (method, seed) =>
        finish(explain(subject, [episode], { bounds, maxSteps, method, seed })).explanations[0]
          .quality;
      const found = qualityBy(mcto(), seed);
      const optimum = gridOptimum(problem, episode, { weights, bounds });
      // Quality has an arbitrary zero, so the distance from Random counts too.
      const random = mean(range(20).map((i) => qualityBy(randomBaseline(), i)));
      return [found / optimum, (found - random) / (optimum - random), random / optimum];
    });
    const [ratio, share] = [0, 1].map((i) => Math.min(...results.map((result) => result[i])));
    const figures = [ratio, share, mean(results.map((result) => result[2]))].map((x) =>
      x.toFixed(3),
    );
    note(
      `${name}: at worst ${figures[0]} of the optimum, and ${figures[1]} of the way from Random, which gets ${figures[2]}`,
    );
    assert.ok(ratio >= 0.95 && share >= 0.95);
  });
}

property(
  "in a box, an explanation replays, deviates visibly, and has the quality that the manual gives",
  [fc.constantFrom(...Object.values(PROBLEMS)), methods, seeds],
  (problem, method, seed) => {
    const { subject, episodes } = subjectFor(problem, [seed]);
    const { explanations } = finish(
      explain(subject, episodes, { bounds, method, seed, budget: 500 }),
    );
    for (const { counterfactual, quality } of explanations) {
      const { start, transitions } = counterfactual;
      const { state } = episodes[0][start];
      assert.deepEqual(replay(subject.environment, state, actionsOf(counterfactual)), transitions);
      const qualityOf = qualityIn(problem, episodes[0], { weights, bounds });
      assertClose(quality, qualityOf(start, transitions), 1e-9);
    }
  },
);

const [MASS, , FORCES] = Object.values(PROBLEMS);

test("a node of N visits has about N^widening children", () => {
  const { subject, episodes } = subjectFor(MASS, [0]);
  const objective = { bounds, weights, maxSteps: 2, history: new History() };
  const problem = new Problem(subject, episodes[0], objective);
  const childrenAt = (widening) =>
    growTree(problem, 0, { ...MCTO_DEFAULTS, iterations: 90, widening }, new Random(0)).tree
      .children.length;
  assert.deepEqual([0.25, 0.5, 1].map(childrenAt), [4, 10, 90]);
});

test("DaC's first steps all deviate, even from a deterministic policy", () => {
  const { subject, episodes } = subjectFor(MASS, range(5));
  const options = { bounds, method: dac(), question: { at: 0 } };
  const { explanations } = finish(explain(subject, episodes, options));
  assert.equal(explanations.length, 5);
  for (const { original, counterfactual } of explanations) {
    const [was, would] = [original, counterfactual].map(actionsOf);
    assert.ok(range(3).every((t) => Math.abs(was[t][0] - would[t][0]) > 0.2));
  }
});

function ask(question, { problem = FORCES, ...options } = {}) {
  const { subject, episodes } = subjectFor(problem, [1]);
  const result = finish(explain(subject, episodes, { bounds, budget: 2000, question, ...options }));
  return result.explanations[0] ?? result.noneFound[0];
}

test("questions in a box are answered, or refused in one line", () => {
  for (const method of [mcto(), dac(), randomBaseline()]) {
    const { counterfactual, criteria } = ask(
      { whyNot: "0.5, 3", at: 2, only: "better" },
      { method },
    );
    assert.deepEqual([counterfactual.start, actionsOf(counterfactual)[0]], [2, [0.5, 3]]);
    assert.ok(criteria.realisticness > 0);
  }
  const [taken] = actionsOf(ask({ at: 0 }).original);
  assert.match(
    ask({ whyNot: [taken[0], taken[1] + 0.4], at: 0 }).reason,
    /did take .*, or nearly, at step 0/,
  );
  for (const [question, message] of [
    [{ whyNot: "1" }, /one value for each of action_0 and action_1/],
    [{ whyNot: [0, 6] }, /"action_1" takes a number from 0 to 5, not 6/],
    [{ whyNot: "up,1" }, /"action_0" takes a number from -1 to 1, not "up"/],
    [{ whyNot: ",1" }, /"action_0" takes a number/],
    [{ forbid: ["0"] }, /forbidding needs discrete actions, and this world's are continuous/],
  ])
    assertRefuses(() => ask(question), message);
  assertRefuses(() => ask({}, { method: exact() }), /exact search needs discrete actions/);
});

test("a gap too small to see explains nothing, unless it is asked for", () => {
  const problem = { ...MASS, pay: ({ time }, [a]) => time + 1e-4 * a };
  assert.match(ask({}, { problem }).reason, /changes the mean reward by at least 0\.05$/);
  assert.ok(ask({ leastDifference: 0 }, { problem }).criteria.validity < 2e-4);
});

/** Jumping pays, and is masked at odd places. */
const jumper = defineWorld({
  actions: {
    names: ["move", "jump"],
    heads: [
      ["left", "stay", "right"],
      ["no", "yes"],
    ],
  },
  actionMask: ({ at }) => [true, true, true, true, at % 2 === 0],
  horizon: 5,
  reset: (random) => ({ at: random.integer(4), time: 0 }),
  step: ({ at, time }, [move, jump]) => ({
    next: { at: at + move - 1, time: time + 1 },
    reward: 0.1 * move + jump,
    status: time < 4 ? "running" : "truncated",
  }),
  observe: ({ at }) => [at],
});

function explainJumper(seed, options) {
  const subject = { ...jumper, policy: uniformPolicy(jumper.environment), reward: trueReward() };
  const episodes = play(jumper.environment, subject.policy, [new Random(seed)]);
  const result = finish(explain(subject, episodes, { bounds, seed, budget: 500, ...options }));
  return result.explanations[0] ?? result.noneFound[0];
}

property("with several heads, the mask and the question hold", [methods, seeds], (method, seed) => {
  const { original, counterfactual } = explainJumper(seed, {
    method,
    question: { forbid: ["move=left"] },
  });
  assert.notDeepEqual(actionsOf(counterfactual)[0], actionsOf(original)[0]);
  for (const { state, action } of counterfactual.transitions)
    assert.ok(action[0] !== 0 && (action[1] === 0 || state.at % 2 === 0));
});

test("with several heads, an action goes by its options, and an empty head leaves none", () => {
  const { counterfactual } = explainJumper(0, { question: { whyNot: "right,yes" } });
  assert.deepEqual(actionsOf(counterfactual)[0], [2, 1]);
  const { reason } = explainJumper(0, { question: { forbid: ["jump=no", "jump=yes"] } });
  assert.match(reason, /masked or ruled out/);
  const both = { question: { whyNot: [2, 1], forbid: ["jump=yes"] } };
  assertRefuses(() => explainJumper(0, both), /"jump=yes" is both asked for and forbidden/);
});
