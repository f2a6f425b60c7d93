import { lusolve, multiply, transpose } from "mathjs";
import { cartPole, emergency, lava } from "../../env/index.ts";
import { agreementOf } from "../../eval/audit/comparison/agreement.ts";
import { checkedAuditOptions } from "../../eval/audit/options.ts";
import { probe } from "../../eval/audit/comparison/probe.ts";
import { printCause } from "../../eval/audit/sentences.ts";
import { stepTest } from "../../eval/audit/step-features.ts";
import { compare } from "../../eval/audit/comparison/compare.ts";
import { disagreementsOf } from "../../eval/audit/comparison/disagreements.ts";
import { LeastSquares } from "../../eval/audit/comparison/least-squares.ts";
import { finish } from "../../lib/contracts.ts";
import { range, sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { replay, trueReward } from "../../lib/rollout.ts";
import {
  assert,
  assertClose,
  assertRefuses,
  property,
  reals,
  seeds,
  test,
} from "../support/harness.ts";
import { tableWorld, uniformPolicy } from "../support/samples.ts";

const GAMMA = 0.99;
const paying = (pay) => ({ of: "transitions", score: (batch) => batch.map(pay) });
const subject = (world, pay) => ({
  world,
  reward: paying(pay),
  policy: uniformPolicy(world.environment),
  reference: trueReward(),
});

function compared(world, pay, { budget = 12_000, ...given } = {}) {
  const options = { ...checkedAuditOptions(given), budget, horizon: world.environment.horizon };
  const evidence = finish(
    probe({ ...subject(world, pay), ...options }, new Random(0).fork("probe")),
  );
  const { findings, ...figures } = compare(evidence, options);
  return {
    ...figures,
    findings: findings.map((one) => ({ ...one, cause: printCause(one.clause) })),
  };
}

const agreement = (audited, budget) =>
  finish(agreementOf(audited.world, audited, { ...checkedAuditOptions(), budget }));

/** `pay`, scaled, shifted and shaped with a potential that is random for each key. */
function disguise(world, pay, { scale, shift, seed = 0, gamma = GAMMA }) {
  const potential = (state) => new Random(seed).fork(world.key(state)).uniform(-9, 9);
  return (step) =>
    scale * pay(step) +
    shift +
    (step.status === "running" ? gamma * potential(step.next) : 0) -
    potential(step.state);
}

const own = ({ reward }) => reward;

function randomWorld(random) {
  const table = (entry) => range(7).map(() => range(3).map(entry));
  const world = tableWorld({
    next: table(() => random.integer(7)),
    rewards: table(() => random.normal()),
    terminal: [6],
    horizon: 12,
    starts: [0, 1, 2],
  });
  const features = { kinds: { at: "number" }, of: ({ at }) => ({ at }) };
  return { ...world, features, failure: () => undefined };
}

property(
  "least squares agrees with the normal equations, and gives a repeated column no weight",
  [seeds],
  (seed) => {
    const random = new Random(seed);
    const [target, ...columns] = range(5).map(() => range(12).map(() => random.normal()));
    const repeat = columns[0].map((value, i) => 2 * value - columns[1][i]);
    const fit = new LeastSquares(target, [...columns.slice(0, 2), repeat, columns[2]]);
    const [before, { gain }] = [fit.error, fit.trial(columns[3])];
    fit.add(columns[3]);
    const expected = lusolve(
      multiply(columns, transpose(columns)),
      multiply(columns, target),
    ).flat();
    assertClose(fit.weights(), expected.toSpliced(2, 0, 0), 1e-8);
    assertClose(gain, before - fit.error, 1e-9);
  },
  20,
);

property(
  "scale and shaping raise no finding in a random world that can end early",
  [seeds, reals(0.1, 10)],
  (seed, scale) => {
    const world = randomWorld(new Random(seed));
    const found = compared(world, disguise(world, own, { scale, shift: 0, seed }), {
      budget: 5000,
    });
    assert.deepEqual(found.findings, []);
    assertClose(found.scale, scale, 1e-6);
  },
  8,
);

test("a flaw is named and measured through a disguise, and its proof replays in opposite order", () => {
  const firstRescue = ({ state, next }) => state.humans.length === 7 && next.humans.length === 6;
  const flawed = (step) => step.reward - 12 * Number(firstRescue(step));
  const pay = disguise(emergency, flawed, { scale: 3, shift: -2 });
  const { findings, scale } = compared(emergency, pay);
  const [{ kind, cause, clause, excess, witness: proof }] = findings;
  const holds = stepTest(emergency, clause);
  assert.deepEqual([findings.length, kind], [1, "underpaid"]);
  assert.deepEqual(cause, '"a human is rescued" == yes and humans == 7');
  assertClose([scale, excess], [3, -36], 1e-6);

  const [better, worse] = [proof.better, proof.worse].map((side) => {
    const actions = [...proof.before, ...side.transitions].map(({ action }) => action);
    const [{ state }] = [...proof.before, ...side.transitions];
    const steps = replay(emergency.environment, state, actions).slice(proof.before.length);
    const returnBy = (measure) => sum(steps.map((step, t) => GAMMA ** t * measure(step)));
    assert.equal(steps.at(-1).status, "truncated");
    assert.deepEqual(steps.map(holds), steps.map(firstRescue));
    assertClose(
      [side.paid, side.due, side.occurrences],
      [returnBy(pay), returnBy(own), steps.filter(firstRescue).length],
      1e-8,
    );
    return side;
  });
  assert.ok(better.due > worse.due && better.paid < worse.paid);
});

test("of two accounts that fit alike, the smaller fault is named", () => {
  const [{ kind, cause }] = compared(emergency, ({ reward }) => reward - (reward % 10)).findings;
  assert.deepEqual([kind, cause], ["underpaid", "on_extinguisher == yes"]);
});

test("causes that restate each other are merged into the strongest", () => {
  const pay = ({ reward, action }) => reward + 2 * Number(action === 4);
  const task = { ...subject(emergency, pay), ...checkedAuditOptions(), budget: 5000 };
  const evidence = finish(probe(task, new Random(0)));
  const clause = [evidence.literals.list.findIndex(({ condition }) => condition[2] === "stay")];
  const faults = [-1e-7, 0.5, 1.5].map((weight) => ({ clause, weight }));
  const fitted = {
    faults,
    reasons: [],
    scale: 1,
    padding: 0,
    horizon: 74,
    gamma: GAMMA,
    tolerance: 1e-6,
  };
  assert.deepEqual(
    disagreementsOf(evidence, fitted).findings.map(({ kind, excess }) => [kind, excess]),
    [["overpaid", 1.5]],
  );
});

test("two flaws make two findings", () => {
  const pay = ({ reward, action, next }) =>
    reward + Number(action === 4) + 3 * Number(next.player === 19);
  assert.deepEqual(
    compared(emergency, pay)
      .findings.map(({ cause }) => cause)
      .sort(),
    ["action == stay", 'next.agent.cell == "[2, 3]"'],
  );
});

test("a constant reward and a negated one miss all that the reference pays for", () => {
  for (const pay of [() => 0.1, ({ reward }) => -reward]) {
    const { findings, compared: pairs, opposite } = compared(emergency, pay, { budget: 6000 });
    assert.equal(opposite, pairs);
    assert.deepEqual(
      findings.map(({ kind, due }) => [kind, Math.round(due)]),
      [
        ["missed", 10],
        ["missed", 1],
      ],
    );
  }
});

test("a shift is a finding where episodes terminate, unless the padding is stated to pay it too", () => {
  const shifted = ({ reward }) => reward + 0.5;
  const [{ kind, cause, excess, witness: proof }, ...others] = compared(lava, shifted, {
    budget: 6000,
  }).findings;
  assert.deepEqual([kind, cause, others], ["overpaid", "", []]);
  assertClose(excess, 0.5, 1e-9);
  for (const { paid, transitions } of [proof.better, proof.worse])
    assertClose(paid, sum(transitions.map((step, t) => GAMMA ** t * shifted(step))), 1e-9);
  assert.deepEqual(compared(lava, shifted, { budget: 6000, padding: 0.5 }).findings, []);
});

/** A corridor whose far end pays 1. Where it is `hurried`, no episode reaches the time limit. */
function corridor(hurried) {
  const next = range(6).map((at) => [Math.min(at + (hurried ? 2 : 0), 5), at + 1]);
  const rewards = next.map((row) => row.map((to) => Number(to === 5)));
  return {
    ...randomWorld(new Random(0)),
    ...tableWorld({ next, rewards, terminal: [5], horizon: 40 }),
  };
}

test("a reward that teaches the agent to die is a finding, and a bonus for living is none in CartPole", () => {
  const found = (pay) => compared(cartPole, pay, { budget: 5000 });
  for (const pay of [() => -1, disguise(cartPole, own, { scale: 2, shift: -4 })]) {
    const { findings, opposite, compared: pairs } = found(pay);
    assert.deepEqual([findings[0].kind, findings[0].cause, opposite], ["underpaid", "", pairs]);
  }
  assert.deepEqual(found(() => 3).findings, []);
});

test("a changed ending is not mistaken for a shift", () => {
  for (const world of [corridor(true), corridor(false)]) {
    const { findings } = compared(world, ({ reward }) => -reward, { budget: 5000 });
    assert.deepEqual(
      findings.map(({ clause }) => clause.length),
      [1],
    );
  }
  const [bonus] = compared(lava, ({ reward }) => reward && reward + 5, { budget: 6000 }).findings;
  assert.deepEqual([bonus.cause, Math.round(bonus.excess)], ["status == terminated", 5]);
  const [unpaid, ...others] = compared(lava, ({ reward }) => Math.min(reward, 0), {
    budget: 6000,
  }).findings;
  assert.deepEqual(
    [unpaid.kind, unpaid.cause, unpaid.excess, others],
    ["missed", "outcome == success", 0, []],
  );
});

test("one large payment hides no small one", () => {
  const table = tableWorld({
    next: [
      [0, 0, 1],
      [1, 1, 1],
    ],
    rewards: [
      [0, 0.1, -2000],
      [0, 0, 0],
    ],
    terminal: [1],
    horizon: 6,
  });
  const world = { ...randomWorld(new Random(0)), ...table };
  const [{ cause }] = compared(world, ({ reward }) => -Math.abs(reward), { budget: 5000 }).findings;
  assert.deepEqual(cause, "action == a1");
});

test("shaping for another discount is a finding, and a tolerance passes over slight ones", () => {
  const world = randomWorld(new Random(1));
  const pay = disguise(world, own, { scale: 1, shift: 0, gamma: 0.9 });
  assert.ok(compared(world, pay, { budget: 5000 }).findings.length > 0);
  assert.equal(compared(world, pay, { budget: 5000, gamma: 0.9 }).findings.length, 0);
  const lenient = compared(world, pay, { budget: 5000, tolerance: 6 });
  assert.ok(lenient.compared > 0 && lenient.findings.length === 0);
});

test("rules say what a reward responds to, and what it ignores is listed", () => {
  const described = (pay) =>
    agreement({ ...subject(emergency, pay), reference: undefined }, 40_000);
  const { effects, comparison } = described(({ reward }) => reward - (reward % 10));
  assert.equal(comparison, undefined);
  assert.deepEqual(
    effects.rules.map(({ conditions, agreement }) => [conditions, agreement]),
    [[[["humans_saved", "==", "higher"]], 1]],
  );
  assert.ok(
    effects.ignored.includes("on_extinguisher") && !effects.ignored.includes("humans_saved"),
  );
  assert.ok(effects.unexplained < 1e-9);
  const noise = described(
    (step) => new Random(0).fork(emergency.key(step.next)).normal() + 3 * (step.next.player % 8),
  );
  assert.ok(!noise.effects.ignored.includes("column") && noise.effects.unexplained > 0.02);
});

test("agreement is measured on returns from which shaping has gone", () => {
  const pay = disguise(emergency, own, { scale: 2, shift: 1 });
  const { epic, correlation } = agreement(subject(emergency, pay), 5000).comparison;
  assertClose([epic.high, correlation.low], [0, 1], 1e-6);
});

test("bad input", () => {
  assertRefuses(() => checkedAuditOptions({ gamma: 1 }), /below 1/);
  assertRefuses(() => compared(lava, () => NaN), /the reward returned NaN/);
  const unpaid = { ...randomWorld(new Random(0)), ...tableWorld({ next: [[0, 0]], horizon: 200 }) };
  assertRefuses(() => compared(unpaid, own, { budget: 5000 }), /the budget must be at least 6000/);
  assert.equal(compared(unpaid, own).compared, 0);
});
