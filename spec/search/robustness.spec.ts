import { finish } from "../../lib/contracts.ts";
import { Random } from "../../lib/random.ts";
import { replay, trueReward } from "../../lib/rollout.ts";
import { byCriterion } from "../../search/criteria.ts";
import { exact, explain, History, Problem } from "../../search/index.ts";
import { WAIT } from "../../search/moves.ts";
import { robustnessOf } from "../../search/robustness.ts";
import { assert, assertClose, test } from "../support/harness.ts";

/** Each step draws one number: "walk" slips below 0.2, "run" below 0.5, and "sit" never. */
function slippery({ slipEnds }) {
  const step = ({ time, luck }, action) => {
    const random = new Random(luck);
    const slips = random.uniform() < [0.2, 0.5, 0][action];
    const status = slips && slipEnds ? "terminated" : time >= 3 ? "truncated" : "running";
    const next = { time: time + 1, luck: random.state };
    return { next, reward: slips ? 0 : [1, 3, 0.75][action], status };
  };
  return {
    environment: { actions: ["walk", "run", "sit"], horizon: 4, step },
    key: () => "",
    distance: () => 0,
    withLuck: (state, random) => ({ ...state, luck: random.state }),
    policy: (states) => states.map(() => [0, 0, 1]),
    reward: trueReward(),
  };
}

const bounds = byCriterion(() => [0, 1]);
const objective = { bounds, weights: byCriterion(() => 1), maxSteps: 4, history: new History() };

/** A start whose first draw lies between `low` and `high`, and whose second is no slip. */
function startWith(low, high) {
  for (let seed = 0; ; seed++) {
    const random = new Random(seed);
    const [luck, first, second] = [random.state, random.uniform(), random.uniform()];
    if (first > low && first < high && second > 0.5) return { time: 0, luck };
  }
}

function sharesOf(subject, start, original, moves) {
  const problem = new Problem(subject, replay(subject.environment, start, original), objective);
  const path = moves.reduce((so, move) => problem.extend(so, move), problem.original(0, 0));
  const { holds, reverses } = robustnessOf(subject, problem.judge(path), 10_000, new Random(1));
  return [holds, reverses];
}

// 0.02 is four standard errors.
test("the shares are the exact probabilities, with common random numbers", () => {
  const subject = slippery({ slipEnds: false });
  // A step of running gains 2 with chance 0.5, loses 1 with 0.3, and ties with 0.2.
  assertClose(sharesOf(subject, startWith(0.5, 1), [0], [1]), [0.5, 0.3], 0.02);
  assertClose(sharesOf(subject, startWith(0.2, 0.5), [0], [1]), [0.3, 0.5], 0.02);
  const twoSteps = [1 - 0.5 * 0.5, 0.5 * 0.5 - 0.2 * 0.2];
  assertClose(sharesOf(subject, startWith(0.5, 1), [0, 0], [1, 1]), twoSteps, 0.02);
});

test("a side that ends sooner is paid 0, and one that outlives its actions follows the policy", () => {
  const subject = slippery({ slipEnds: true });
  // Shown: running slips at once. If it does not, it sits next: 3.75, above any two walks.
  assertClose(sharesOf(subject, startWith(0.2, 0.5), [0, 0], [1, WAIT]), [0.3, 0.5], 0.02);
  // Shown: walking slips at once. If it does not, it gets 1.75 with the policy, above two sits.
  assertClose(sharesOf(subject, startWith(0, 0.2), [2, 2], [0, WAIT]), [0.2, 0.8], 0.02);
});

test("an explanation is replayed just where the world has withLuck, and is otherwise the same", () => {
  const subject = slippery({ slipEnds: false });
  const episode = replay(subject.environment, startWith(0.5, 1), [0]);
  const first = (world, options) =>
    finish(explain(world, [episode], { bounds, method: exact(), ...options })).explanations[0];
  const { luck, ...rest } = first(subject);
  assertClose([luck.replays, luck.holds, luck.reverses], [1000, 0.5, 0.3], 0.06);
  assert.deepEqual(first({ ...subject, withLuck: undefined }), rest);
  assert.deepEqual(first(subject, { replays: 0 }), rest);
});
