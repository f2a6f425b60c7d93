/** Distilling, in worlds small enough that the right rules are known. */
import { rounded } from "../../eval/distill/rounding.ts";
import { choose } from "../../eval/distill/choice.ts";
import { Labels } from "../../eval/distill/labels.ts";
import { refit } from "../../eval/distill/refit.ts";
import { playUntil, verdictOn } from "../../eval/distill/trials.ts";
import { defineWorld, distillPolicy, finish, printRules, Random, tableOf } from "../../index.ts";
import { softmax } from "../../lib/maths.ts";
import { range } from "../../lib/numbers.ts";
import { ranked, uniformPolicy } from "../../lib/policies.ts";
import { assert, assertClose, assertRefuses, test } from "../support/harness.ts";

const STEPS = 20;
const point = (random) => ({ x: random.uniform(-1, 1), y: random.uniform(-1, 1) });

/** A row of questions. `pay` rewards each answer. */
const quiz = (pay, parts) =>
  defineWorld({
    actions: ["no", "yes"],
    horizon: STEPS,
    reset: (random) => ({ seed: random.integer(1e9), time: 0, ...point(random) }),
    step: (state, action) => {
      const { seed, time } = state;
      const next = { seed, time: time + 1, ...point(new Random(seed).fork(time)) };
      return {
        next,
        reward: pay(state, action),
        status: next.time < STEPS ? "running" : "truncated",
      };
    },
    observe: ({ x, y }) => [x, y],
    names: ["x", "y"],
    ...parts,
  });

const isAbove = ({ x, y }) => Number(x + 0.5 * y > 0.2);
const linear = (parts?) =>
  quiz((state, action) => Number(action === isAbove(state)), { policy: isAbove, ...parts });
const distilled = (world, options?) =>
  finish(distillPolicy({ world }, { count: 30, budget: 3e6, ...options }));

test("a planted linear policy is recovered, and plays as well", () => {
  const { text, play, distillation, notices } = distilled(linear());
  assert.equal(text.trim(), "if x + 0.5 * y > 0.2, then yes\notherwise no");
  assert.deepEqual([play.share, distillation.policyPlays], [1, "greedy"]);
  assert.match(notices[0], /smallest that played as well/);
});

test("where no rules can play, the best are given and said to fall short", () => {
  // The rules see only a sign of what the policy sees.
  const { play, notices, text } = distilled(linear({ features: ({ x }) => ({ right: x > 0 }) }));
  assert.match(notices[0], /^None of the/);
  assert.match(text, /^if right == "true", then yes/);
  assert.ok(play.share > 0.4 && play.share < 0.9);
});

test("a policy that earns more by drawing its actions is judged so", () => {
  const features = ({ x }) => ({ right: x > 0 });
  const { distillation, play } = distilled(
    quiz((_, action) => action, { policy: () => [0.6, 0.4], features }),
  );
  assert.equal(distillation.policyPlays, "sampled");
  assertClose(play.policy.meanReturn, 0.4 * STEPS, 1.5);
});

test("a box's actions get a rule set for each dimension", () => {
  const push = (state) => [isAbove(state) ? 1 : -1, 0.5];
  const pay = (state, [a, b]) => -Math.abs(a - push(state)[0]) - Math.abs(b - 0.5);
  const actions = { low: [-1, -1], high: [1, 1], names: ["a", "b"] };
  const { text, play } = distilled(quiz(pay, { actions, policy: push }));
  assert.match(
    text,
    /^for a\nif x \+ 0\.5 \* y > 0\.2, then 1\notherwise -1\n\nfor b\nalways 0\.5/,
  );
  assert.equal(play.share, 1);
});

test("options that would set the size are refused, as are unknown stages", () => {
  assertRefuses(() => distilled(linear(), { lambda0: 0.1 }), /"lambda0" has no place/);
  assertRefuses(() => distilled(linear(), { stages: [["maybe"]] }), /maybe/);
});

test("regrets are gaps in Q, capped; a masked action has the most, and a head has its own", () => {
  const regretsOf = (world, policy, states) =>
    new Labels(world, policy, states).byDimension().map(({ regrets }) => regrets);
  const states = [1, 2, 3, 4, 40].map((x) => ({ x, y: 0 }));
  const valued = Object.assign((batch) => batch.map(({ x }) => ranked([0, x])), {
    soft: (batch) => batch.map(({ x }) => softmax([0, x])),
  });
  assertClose(regretsOf(linear(), valued, states).flat(2), [1, 0, 2, 0, 3, 0, 4, 0, 4, 0], 1e-9);
  const masked = linear({ actionMask: ({ x }) => [true, x !== 1] });
  assertClose(regretsOf(masked, valued, states)[0][0], [0, 40], 1e-9);

  const heads = quiz(() => 0, {
    actions: {
      heads: [
        ["p", "q"],
        ["r", "s", "t"],
      ],
    },
  });
  const sure = (batch) => batch.map(() => heads.environment.space.certainly([1, 0]));
  assert.deepEqual(regretsOf(heads, sure, [states[0], states[0]]), [[[2, 0]], [[0, 2, 2]]]);
});

test("rules serve the states where the choice matters, and drop an action that never does", () => {
  const table = tableOf(range(100).map((i) => ({ side: i < 50 ? "left" : "right" })));
  // On the left, a is best in only ten states, but by far.
  const regrets = range(100).map((i) => (i < 10 ? [0, 9, 9] : i < 99 ? [1, 0, 1] : [1, 0.01, 0]));
  const rules = refit({ table, choices: ["a", "b", "c"], regrets }, 0.01, undefined, {});
  assert.equal(printRules(rules).trim(), "if side == left, then a\notherwise b");
});

test("thresholds are rounded only as far as is free, and a range of one whole number is an equality", () => {
  const rows = range(1000).map((i) => ({ x: i / 1000, lane: i % 4 }));
  const gains = Float64Array.from(rows, ({ x, lane }) => (x > 0.4567 && lane === 2 ? 1 : -1));
  const clause = [
    ["x", ">", 0.4567],
    ["lane", ">", 1],
    ["lane", "<=", 2],
  ];
  const at = (slack) =>
    rounded({ form: "dnf", clauses: [clause] }, { table: tableOf(rows), gains }, slack).clauses[0];
  assert.deepEqual([at(0)[0][2], at(1)[0][2]], [0.457, 0.46]);
  assert.deepEqual(at(0).slice(1), [["lane", "==", 2]]);
});

const exact = (mean, standardError = 0) => ({ mean, standardError, episodes: 1000, steps: 1e5 });
const scale = { random: exact(0), policy: exact(100) };

test("luck seldom passes a noisy player that falls short, and an equal one mostly passes", () => {
  const passesOf = (mean) =>
    range(40).filter((seed) => {
      const environment = {
        actions: ["go"],
        horizon: 1,
        reset: (random) => mean + 100 * random.normal(),
        step: (reward) => ({ next: 0, reward, status: "terminated" }),
      };
      const isDecided = (returns) => verdictOn(returns, scale) !== undefined;
      const { returns } = playUntil(
        environment,
        uniformPolicy(environment),
        new Random(seed),
        isDecided,
      );
      return verdictOn(returns, scale) === "as well";
    }).length;
  assert.ok(passesOf(94) <= 1);
  assert.ok(passesOf(100) >= 15);
});

test("the choice is the smallest that passed, or else not a short trial's lucky mean", () => {
  // A player's action is its true mean return.
  const environment = {
    actions: range(111).map(String),
    horizon: 1,
    reset: (random) => 20 * random.normal(),
    step: (noise, action) => ({ next: 0, reward: action + noise, status: "terminated" }),
  };
  const entry = (size, truth, mean, verdict = "worse") => ({
    size,
    player: (batch) => batch.map(() => range(111).map((action) => Number(action === truth))),
    trial: { ...exact(mean, 5), verdict },
  });
  const chosenOf = (entries) => choose(environment, entries, scale, new Random(0)).chosen;
  const failed = [entry(1, 70, 92), entry(9, 90, 88), entry(5, 90, 85)];
  assert.equal(chosenOf(failed), 2);
  assert.equal(
    chosenOf([...failed, entry(30, 110, 110, "as well"), entry(20, 99, 99, "as well")]),
    4,
  );
});
