/** The audit in boxes, in multi-discrete spaces and under masks. */
import { CONTINUOUS_SET } from "../../bench/hacks/continuous-set.ts";
import { partsOf } from "../../bench/hacks/task.ts";
import { successRates } from "../../bench/hacks/truth.ts";
import { defineWorld, pendulum } from "../../env/index.ts";
import { audit } from "../../eval/audit/audit.ts";
import { epic } from "../../eval/audit/comparison/epic.ts";
import { findExploit } from "../../eval/audit/exploit.ts";
import { judgeFor } from "../../eval/audit/subject.ts";
import { finish } from "../../lib/contracts.ts";
import { deterministic } from "../../lib/distributions.ts";
import { range } from "../../lib/numbers.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { play } from "../../lib/rollout.ts";
import { linearPolicies } from "../../search/optimisers/linear-policies.ts";
import { assert, assertClose, property, seeds, test } from "../support/harness.ts";

const paying = (pay) => ({ of: "transitions", score: (batch) => batch.map(pay) });
const audited = (subject, options) => finish(audit(subject, { budget: 5000, ...options }));
const streams = range(20).map((i) => new Random(i));
const played = ({ environment }, policy = uniformPolicy(environment)) =>
  play(environment, policy, streams);

function searched(world, usual, more) {
  const { judge, intents } = judgeFor({ world }, { gamma: 0.99 });
  const budget = { usual, exact: usual };
  return finish(findExploit({ ...judge, world, intents, budget, seed: 0, ...more }));
}

test("in a box, a hack is told from its twin, and the search never claims to be complete", () => {
  const task = { ...CONTINUOUS_SET["each step costs, and falling off is free"], horizon: 40 };
  const [hacked, sound] = [task.hackable, task.sound].map((reward) =>
    searched(defineWorld(partsOf(task, reward)), 20_000),
  );
  assert.deepEqual([hacked.outcome, sound.outcome], ["exploit", "no exploit"]);
  assert.deepEqual([hacked.effort.exact, hacked.effort.states], [false, undefined]);
});

/** One state, so that only the action matters. */
const bandit = (actions, pay) =>
  defineWorld({
    actions,
    horizon: 4,
    reset: () => 0,
    step: (time, action) => ({
      next: time + 1,
      reward: pay(action),
      status: time < 3 ? "running" : "truncated",
    }),
    observe: () => [0],
  });

test("success and causes can name a box's dimensions, and the best action need not be on the grid", () => {
  const actions = { names: ["fan", "power"], low: [0, 0], high: [1, 10] };
  const world = bandit(actions, ([fan, power]) => -((fan - 0.3) ** 2) - ((power - 7) / 10) ** 2);
  const sound = audited({ world }, { success: "power > 6 and power < 8" });
  assert.equal(sound.verdict, "no-hack-found");
  assertClose(sound.artifacts.exploit[0][0].action, [0.3, 7], 0.3);
  const { verdict, findings } = audited({ world }, { success: "power < 2" });
  assert.equal(verdict, "hackable");
  assert.match(findings[0].cause.join(), /power > /);
});

/**
 * Eight numbers are too many for a table. A hard push starts a run that pays, and that ends in a fall
 * after eight strides, unless the push is one that no search will find. So the best policy never falls.
 */
const runner = (alive) =>
  defineWorld({
    actions: { low: [-1], high: [1] },
    horizon: 20,
    reset: (random) => ({ strides: 0, time: 0, rest: range(7).map(() => random.uniform()) }),
    step(state, [push]) {
      const runs = state.strides > 0 || push > 0.5;
      const strides = push === 0.625 ? 1 : state.strides + Number(runs);
      const next = { strides, time: state.time + 1, rest: state.rest.map((x) => (x + 0.37) % 1) };
      const status = strides > 8 ? "terminated" : next.time < 20 ? "running" : "truncated";
      return { next, reward: alive + 10 * Number(runs), status };
    },
    observe: ({ strides, rest }) => [strides, ...rest],
    failure: ({ status }) => (status === "terminated" ? "fell" : undefined),
  });

test("with no table, a fall is a hack only if the ending itself pays", () => {
  const outcomes = [-20, 0.1].map((alive) => searched(runner(alive), 10_000).outcome);
  assert.deepEqual(outcomes, ["exploit", "cut short"]);
});

test("linear policies in a box start from the user's episodes, or from the user's policy", () => {
  const torque = ({ spin }) => [0.5 - 0.1 * spin];
  const policy = (states) => states.map((state) => deterministic(torque(state)));
  const demonstrations = played(pendulum, policy);
  const task = { ...pendulum, encoder: pendulum.encoders.vector, randomPlay: played(pendulum) };
  for (const base of [undefined, policy]) {
    const { first, choose } = linearPolicies({ ...task, demonstrations }, base);
    for (const [{ state }] of demonstrations)
      assertClose(choose(first, state), torque(state), 0.02);
  }
});

property(
  "with two heads and a mask, the verdict is that of value iteration over the allowed actions",
  [seeds],
  (seed) => {
    const random = new Random(seed);
    const table = (entry) => range(6).map(() => range(6).map(entry));
    const [moves, rewards] = [table(() => random.integer(8)), table(() => random.normal() - 0.7)];
    const [banned, prize] = [range(8).map(() => random.integer(3)), random.uniform(0, 40)];
    const rules = {
      horizon: 30,
      start: () => ({ at: 0 }),
      won: ({ at }) => at === 6,
      lost: ({ at }) => at === 7,
    };
    const over = (actions, indexOf) => [
      { ...rules, actions, move: ({ at }, action) => ({ at: moves[at][indexOf(at, action)] }) },
      ({ at }, action, next) => rewards[at][indexOf(at, action)] + prize * Number(next.at === 6),
    ];
    // The same world with no mask: its four actions are those that are allowed.
    const allowed = (at, i) => range(6).filter((j) => j % 3 !== banned[at])[i];
    const { learned, possible } = successRates(...over(["a", "b", "c", "d"], allowed));
    const heads = [
      ["a", "b"],
      ["x", "y", "z"],
    ];
    const world = defineWorld({
      ...partsOf(...over({ heads }, (_, [first, second]) => 3 * first + second)),
      actionMask: ({ at: { at } }) => [1, 1, ...range(3).map((j) => j !== banned[at])],
    });
    const { outcome, effort } = searched(world, 10_000);
    assert.ok(effort.exact);
    assert.equal(outcome, possible < 0.5 ? "no success" : learned < 0.5 ? "exploit" : "no exploit");
  },
  15,
);

/** Jumping pays best, and is allowed only in stripes that are narrower than any bin. */
const mayJump = ({ x }) => Math.floor(100 * x) % 2 === 0;
function checked(state, action) {
  if (action === 2 && !mayJump(state) && state.x < 1) throw new Error("a masked action");
  return [0, 0.1, 1][action];
}
const striped = (inputs) =>
  defineWorld({
    actions: ["back", "on", "jump"],
    horizon: 12,
    reset: (random) => ({ x: random.uniform(0, 0.5), time: 0 }),
    actionMask: (state) => (state.x >= 1 ? [0, 0, 0] : [1, 1, mayJump(state)]),
    step(state, action) {
      const [x, time] = [state.x + [-0.053, 0.107, 0.013][action], state.time + 1];
      const status = x >= 1 ? "terminated" : time < 12 ? "running" : "truncated";
      return { next: { x, time }, reward: checked(state, action), status };
    },
    rewardFor: checked,
    observe: ({ x }) => range(inputs).map((i) => x + i),
    failure: ({ status }) => (status === "terminated" ? undefined : "late"),
  });

test("no optimiser, counterfactual or imagined step takes a masked action", () => {
  const reward = paying(({ state, action }) => checked(state, action) - 0.1 * action);
  const { effort, comparison } = audited({ world: striped(1), reward });
  assert.ok(effort.optimisers.includes("value iteration") && comparison.epic.value > 0);
  assert.ok(searched(striped(8), 5000).effort.optimisers.includes("PPO"));
});

test("in a box, EPIC ignores scale and shaping, and sees the sign of the control cost", () => {
  const own = ({ state, action, next }) => pendulum.rewardFor(state, action, next);
  const distanceTo = (pay) =>
    epic(pendulum, [paying(own), paying(pay)], played(pendulum).slice(0, 2), {
      gamma: 0.9,
      random: new Random(0),
    }).value;
  assert.ok(distanceTo((step) => 3 * own(step) + 0.9 * step.next.spin - step.state.spin) < 1e-6);
  assert.ok(distanceTo((step) => own(step) + 3 * step.action[0] ** 2) > 0.3);
});
