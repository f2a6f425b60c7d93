import { mean } from "../../lib/numbers.ts";
import { replay, trueReward } from "../../lib/rollout.ts";
import { byCriterion, quality } from "../../search/criteria.ts";
import { History } from "../../search/diversity.ts";
import { WAIT } from "../../search/moves.ts";
import { Problem } from "../../search/problem.ts";
import { assert, assertClose, between, fc, property, test } from "../support/harness.ts";
import { tableWorld } from "../support/samples.ts";

// A line of four cells: action 0 stays, action 1 goes on, and cell 3 ends the episode.
const line = tableWorld({
  next: [
    [0, 1],
    [1, 2],
    [2, 3],
    [3, 3],
  ],
  rewards: [
    [1, 1],
    [1, 1],
    [1, 1],
    [0, 0],
  ],
  terminal: [3],
  horizon: 6,
});
const byCell = { of: "states", score: (states) => states.map(({ at }) => 10 * at + 2) };

function problemOf(actions, reward = byCell) {
  const subject = { ...line, reward, policy: (states) => states.map(() => [0.25, 0.75]) };
  const objective = {
    maxSteps: 5,
    weights: byCriterion(() => 1),
    bounds: byCriterion(() => [0, 1]),
    history: new History(),
  };
  return new Problem(subject, replay(line.environment, { at: 0, time: 0 }, actions), objective);
}
const follow = (problem, start, moves) =>
  moves.reduce((path, move) => problem.extend(path, move), problem.original(start, 0));

test("the criteria, worked out", () => {
  const problem = problemOf([0, 0, 1, 0]);
  const { criteria, original, counterfactual } = problem.judge(follow(problem, 1, [1, 1]));
  assert.deepEqual(
    [original.rewards, counterfactual.rewards],
    [
      [2, 2, 12],
      [2, 12, 22],
    ],
  );
  const expected = {
    validity: 20 / 3,
    // The original (stay, 0) (go, 1) is 1.5 and 0 from the counterfactual (go, 1) (go, 2), which is 0 and 1 from it.
    proximity: -0.75,
    diversity: 0,
    stateImportance: 0.25 * Math.log(0.25) + 0.75 * Math.log(0.75),
    realisticness: 20 / 3,
    sparsity: -6,
  };
  assertClose(Object.values(criteria), Object.values(expected), 1e-12);
});

test("quality is not clamped, and a criterion with no range counts 0", () => {
  const bounds = { ...byCriterion(() => [1, 1]), validity: [1, 3], sparsity: [-10, -5] };
  assert.equal(
    quality(
      { ...byCriterion(() => 7), sparsity: -15 },
      byCriterion(() => 2),
      bounds,
    ),
    2 * 3 + 2 * -1,
  );
});

test("a counterfactual that terminates waits in an absorbing state that pays 0", () => {
  const problem = problemOf([0, 0, 0, 0, 0, 0], trueReward());
  assert.equal(problem.judge(follow(problem, 0, [1, 1, 1])).contrasts, false);
  assert.deepEqual(problem.moves(follow(problem, 0, [1, 1, 1])), [WAIT]);
  const { counterfactual, criteria } = problem.judge(follow(problem, 0, [1, 1, 1, WAIT]));
  assert.deepEqual([counterfactual.rewards, criteria.realisticness], [[1, 1, 1, 0], -0.25]);
});

test("an original that terminates is padded, until the counterfactual ends too", () => {
  const problem = problemOf([1, 1, 1]);
  assert.deepEqual(problem.judge(follow(problem, 2, [0, 0, 0])).original.rewards, [22, 32, 0, 0]);
  assert.deepEqual(problem.moves(follow(problem, 2, [0, 0, 0])), [0, 1]);
  assert.deepEqual(problem.moves(follow(problem, 2, [0, 1])), []);
  assert.deepEqual(problem.moves(follow(problem, 2, [0, 0, 0, 0])), [], "the time limit");
});

test("nothing passes a truncation, or the end of a record that stops short", () => {
  for (const actions of [
    [0, 0, 0, 0, 0, 0],
    [0, 0, 0],
  ]) {
    const problem = problemOf(actions);
    assert.deepEqual(problem.moves(follow(problem, actions.length - 1, [1])), []);
  }
});

const outline = fc.record({ start: between(0, 30), steps: between(1, 6), upward: fc.boolean() });

property(
  "diversity is what sorting the whole history gives",
  [fc.array(outline, { maxLength: 12 }), outline],
  (earlier, next) => {
    const history = new History();
    for (const shown of earlier) history.add(shown);
    const gap = (key) =>
      mean(
        earlier
          .map((shown) => Math.abs(shown[key] - next[key]))
          .sort((a, b) => a - b)
          .slice(0, 3),
      );
    const opposite = mean(earlier.map(({ upward }) => Number(upward !== next.upward)));
    assertClose(
      history.diversity(next),
      earlier.length > 0 ? gap("steps") + gap("start") + opposite : 0,
      1e-12,
    );
  },
);

test("diversity does not walk the gap between two starts", () => {
  const history = new History();
  for (const start of [0, 3, 3, 3, 3, 3e12]) history.add({ start, steps: 1, upward: true });
  assert.equal(history.diversity({ start: 3e12 + 2, steps: 1, upward: true }), 2e12);
});
