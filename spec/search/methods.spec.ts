import { cartPole, emergency } from "../../env/index.ts";
import { finish } from "../../lib/contracts.ts";
import { softmax } from "../../lib/maths.ts";
import { mean, range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { play, replay, trueReward } from "../../lib/rollout.ts";
import { byCriterion, CRITERIA, PAPER_WEIGHTS } from "../../search/criteria.ts";
import {
  calibrate,
  dac,
  END,
  explain,
  growTree,
  History,
  mcto,
  MCTO_DEFAULTS,
  Problem,
  randomBaseline,
} from "../../search/index.ts";
import { forSearch, MEMO_LIMIT, memoised } from "../../search/subject.ts";
import {
  assert,
  assertClose,
  assertRefuses,
  between,
  fc,
  property,
  seeds,
  test,
} from "../support/harness.ts";
import { streams, tableWorld, uniformPolicy } from "../support/samples.ts";

const bounds = { ...byCriterion(() => [-3, 3]), sparsity: [-40, 0] };
const noise = (label) => new Random(0).fork(label).normal();

/** A world with a made-up policy and reward, which depend on keys alone. */
function subjectIn(world, of = "states") {
  const { key, environment } = world;
  const labelOf = of === "states" ? key : ({ state, action }) => key(state) + action;
  const policy = (states) =>
    states.map((state) => softmax(environment.actions.map((name) => 3 * noise(key(state) + name))));
  return {
    ...world,
    policy,
    reward: { of, score: (batch) => batch.map((item) => noise(labelOf(item))) },
  };
}

function randomWorld(seed) {
  const random = new Random(seed);
  return tableWorld({
    next: range(7).map(() => range(3).map(() => random.integer(7))),
    terminal: [6],
    horizon: 6,
  });
}

const episodesOf = ({ environment, policy }, count, seed = 0) =>
  play(environment, policy, streams(new Random(seed), count));
const explained = (subject, options, count = 2) =>
  finish(explain(subject, episodesOf(subject, count), { bounds, ...options }));
const actionsOf = ({ transitions }) => transitions.map(({ action }) => action);

const METHODS = {
  mcto: mcto({ starts: 8 }),
  "mcto with every other option": mcto({
    starts: 3,
    iterations: 4,
    threshold: 0.2,
    gamma: 0.8,
    expansion: "heuristic",
    simulation: "policy",
  }),
  dac: dac(),
  "dac with every other option": dac({
    deviations: 1,
    continuation: "random",
    endProbability: 0.1,
  }),
  random: randomBaseline(),
};
const worlds = fc.oneof(fc.constantFrom(emergency, cartPole), seeds.map(randomWorld));

for (const [name, method] of Object.entries(METHODS)) {
  property(
    `${name}: an explanation replays, starts from the original's state, deviates and keeps to its length`,
    [
      worlds,
      fc.constantFrom("states", "transitions"),
      fc.oneof(between(1, 5), fc.constant(Infinity)),
      seeds,
    ],
    (world, of, maxSteps, seed) => {
      const subject = subjectIn(world, of);
      const episodes = episodesOf(subject, 2, seed);
      const { explanations, noneFound } = finish(
        explain(subject, episodes, { bounds, method, maxSteps, seed }),
      );
      assert.equal(explanations.length + noneFound.length, 2);
      // A search that is starved of starts and branches may meet nothing but idle steps.
      if (world.name && !name.startsWith("mcto with")) assert.deepEqual(noneFound, []);
      for (const { episode, original, counterfactual, criteria } of explanations) {
        const apart = (a, b) =>
          mean(
            a.transitions.map((x) =>
              Math.min(
                ...b.transitions.map(
                  (y) => world.distance(x.next, y.next) + 0.5 * (x.action !== y.action),
                ),
              ),
            ),
          );
        assertClose(
          criteria.proximity,
          -Math.max(apart(original, counterfactual), apart(counterfactual, original)),
          1e-12,
        );
        const { start, steps, transitions, rewards } = counterfactual;
        const { state, action } = episodes[episode][start];
        assert.deepEqual(replay(world.environment, state, actionsOf(counterfactual)), transitions);
        assert.deepEqual(original.transitions, episodes[episode].slice(start, start + steps));
        assert.notEqual(transitions[0].action, action);
        assert.notEqual(mean(rewards), mean(original.rewards));
        assert.ok(steps >= transitions.length && steps <= maxSteps && steps === original.steps);
        const paid = subject.reward.score(
          of === "states" ? [state, ...transitions.map(({ next }) => next)] : transitions,
        );
        assert.deepEqual(rewards, [...paid, ...range(steps - transitions.length).map(() => 0)]);
      }
    },
    40,
  );

  test(`${name}: a constant reward or a single action ends in none found, with the reason`, () => {
    const reward = { of: "states", score: (states) => states.map(() => 0.1) };
    const flat = explained({ ...subjectIn(emergency), reward }, { method }, 1);
    assert.deepEqual(flat, {
      explanations: [],
      noneFound: [{ episode: 0, reason: "no alternative that was tried changes the mean reward" }],
    });
    const single = explained(
      subjectIn(tableWorld({ next: [[1], [0]], horizon: 4 })),
      { method },
      1,
    );
    assert.match(single.noneFound[0].reason, /single action/);
  });
}

function problemOf(subject, maxSteps) {
  const objective = { bounds, maxSteps, weights: PAPER_WEIGHTS, history: new History() };
  return new Problem(subject, episodesOf(subject, 1)[0], objective);
}

property(
  "given time and no pruning, MCTO finds what brute force finds",
  [seeds],
  (seed) => {
    const problem = problemOf(subjectIn(randomWorld(seed)), 3);
    const below = (path) =>
      problem
        .moves(path)
        .map((move) => problem.extend(path, move))
        .flatMap((next) => [next, ...below(next)]);
    const all = problem.episode
      .flatMap((_, start) => below(problem.original(start, 0)))
      .map((path) => problem.judge(path));
    const best = Math.max(
      ...all.filter(({ contrasts }) => contrasts).map(({ quality }) => quality),
    );
    const found = mcto({ iterations: 200, threshold: 0, exploration: 5 })(
      problem,
      new Random(seed),
    );
    assert.equal(found?.quality ?? -Infinity, best);
  },
  25,
);

test("MCTO prunes unlikely actions, keeps the likeliest if all are, and can end after one step", () => {
  const policy = (states) => states.map(() => [0.7, 0.2, 0.098, 0.002]);
  const subject = {
    ...subjectIn(
      tableWorld({
        next: [
          [0, 1, 1, 1],
          [0, 1, 0, 1],
        ],
        horizon: 4,
      }),
    ),
    policy,
  };
  const episode = replay(subject.environment, { at: 0, time: 0 }, [0, 0, 0, 0]);
  const problem = new Problem(subject, episode, problemOf(subject, 2).objective);
  const treeAt = (threshold) =>
    growTree(problem, 0, { ...MCTO_DEFAULTS, threshold }, new Random(0)).tree;
  const movesOf = ({ children }) => new Set(children.map(({ move }) => move));
  const tree = treeAt(0.003);
  assert.deepEqual([movesOf(tree), tree.pruned, tree.visits], [new Set([1, 2]), [3], 10]);
  const strict = treeAt(0.9);
  assert.deepEqual(
    [movesOf(strict), movesOf(strict.children[0])],
    [new Set([1]), new Set([0, END])],
  );
});

test("MCTO starts from the most important states, and the heuristic opens the best branch first", () => {
  const problem = problemOf(subjectIn(emergency, "transitions"), 1);
  const start = problem.importance.indexOf(Math.max(...problem.importance));
  const root = problem.original(start, 0);
  const best = Math.max(
    ...problem.moves(root).map((move) => problem.judge(problem.extend(root, move)).quality),
  );
  const found = mcto({ starts: 1, iterations: 1, threshold: 0, expansion: "heuristic" })(
    problem,
    new Random(0),
  );
  assert.deepEqual([found.counterfactual.start, found.quality], [start, best]);
});

test("DaC leaves the original for its first steps, even if the policy is certain", () => {
  const policy = (states) => states.map(() => range(9).map((action) => Number(action === 4)));
  const { explanations } = explained(
    { ...subjectIn(emergency), policy },
    { method: dac({ endProbability: 0 }), maxSteps: 5 },
  );
  assert.equal(explanations.length, 2);
  for (const { original, counterfactual } of explanations) {
    const keys = ({ transitions }) => transitions.map(({ next }) => emergency.key(next));
    assert.ok(
      keys(counterfactual)
        .slice(0, 3)
        .every((key, i) => key !== keys(original)[i]),
    );
    assert.ok(
      actionsOf(counterfactual)
        .slice(3)
        .every((action) => action === 4),
    );
  }
});

test("diversity moves a second explanation of one episode away from the first", () => {
  const subject = subjectIn(emergency);
  const [episode] = episodesOf(subject, 1);
  const [first, second] = finish(
    explain(subject, [episode, episode], { bounds, weights: { diversity: 5 } }),
  ).explanations;
  assert.equal(first.criteria.diversity, 0);
  assert.ok(Math.abs(first.original.start - second.original.start) > 30);
});

test("calibration gives every criterion a range, and a reward's scale changes no explanation", () => {
  const [plain, scaled] = [1, 1 / 1024].map((factor) => {
    const base = subjectIn(randomWorld(5));
    const subject = {
      ...base,
      reward: { of: "states", score: (states) => base.reward.score(states).map((r) => factor * r) },
    };
    const calibrated = finish(calibrate(subject, episodesOf(subject, 10)));
    return { calibrated, ...explained(subject, { bounds: calibrated }, 5) };
  });
  assert.ok(CRITERIA.every((name) => plain.calibrated[name][0] < plain.calibrated[name][1]));
  assert.ok(
    plain.calibrated.sparsity[0] <= -8 && plain.calibrated.stateImportance[0] >= -Math.log(3),
  );
  assertClose(scaled.calibrated.validity[1] * 1024, plain.calibrated.validity[1], 1e-9);
  const outlines = ({ explanations }) =>
    explanations.map(({ counterfactual, quality }) => [actionsOf(counterfactual), quality]);
  assert.deepEqual(outlines(scaled), outlines(plain));
});

test("a model sees each key once, until its table is full", () => {
  let asked = 0;
  const score = (states) => states.map((state) => (asked++, state));
  const { reward } = memoised({
    ...subjectIn(emergency),
    key: String,
    reward: { of: "states", score },
  });
  assert.deepEqual([reward.score([0, 1, 0]), reward.score([1, 2]), asked], [[0, 1, 0], [1, 2], 3]);
  reward.score(range(MEMO_LIMIT));
  assert.deepEqual([reward.score([1]), asked], [[1], MEMO_LIMIT + 1]);
});

test("a search within calibration makes no second key, and the world's own reward needs none", () => {
  let keys = 0;
  const key = (state) => String((keys++, state));
  const keysFor = (reward) => {
    keys = 0;
    forSearch(forSearch({ ...subjectIn(emergency), key, reward })).reward.score([{ reward: 1 }]);
    return keys;
  };
  assert.deepEqual([{ of: "states", score: () => [0] }, trueReward()].map(keysFor), [1, 0]);
});

test("a reward that reads the world's own is not memoised across a clock that it depends on", () => {
  const { reward } = memoised({ ...subjectIn(randomWorld(0)), reward: { ...trueReward() } });
  const transition = { state: { at: 0 }, action: 0, next: { at: 1 }, status: "running" };
  assert.deepEqual(
    reward.score([
      { ...transition, reward: 1 },
      { ...transition, reward: 2 },
    ]),
    [1, 2],
  );
});

test("bad models and options are refused", () => {
  const subject = { ...subjectIn(cartPole), policy: uniformPolicy(cartPole.environment) };
  const scoring = (score) => () => explained({ ...subject, reward: { of: "states", score } });
  assertRefuses(
    scoring((states) => states.map(() => NaN)),
    /the reward returned NaN/,
  );
  assertRefuses(
    scoring(() => [1]),
    /returned 1 number for a batch of/,
  );
  assertRefuses(
    () => explained({ ...subject, policy: (states) => states.map(() => [2, 3]) }),
    /add up to 1/,
  );
  assertRefuses(() => explained(subject, { maxSteps: 0 }), /maxSteps/);
  assertRefuses(() => explained(subject, { weights: { valid: 1 } }), /"valid" is not a known key/);
  assertRefuses(
    () => explained(subject, { bounds: { ...bounds, sparsity: [1, 0] } }),
    /low bound is above/,
  );
  assertRefuses(() => mcto({ iterations: 0 }), /"iterations"/);
});
