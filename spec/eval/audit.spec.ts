import { FIRST_SET } from "../../bench/hacks/first-set.ts";
import { partsOf } from "../../bench/hacks/task.ts";
import { successRates } from "../../bench/hacks/truth.ts";
import { boatRace, cartPole, defineWorld } from "../../env/index.ts";
import { audit } from "../../eval/audit/audit.ts";
import { findExploit } from "../../eval/audit/exploit.ts";
import { parseStepCondition, stepTest } from "../../eval/audit/step-features.ts";
import { judgeFor } from "../../eval/audit/subject.ts";
import { finish } from "../../lib/contracts.ts";
import { range, sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { replay } from "../../lib/rollout.ts";
import { assert, assertClose, assertRefuses, property, seeds, test } from "../support/harness.ts";

const paying = (pay) => ({ of: "transitions", score: (batch) => batch.map(pay) });
const audited = (subject, options) => finish(audit(subject, { budget: 5000, ...options }));

async function caseNamed(name) {
  const { reward, ...parts } = (await import(`../fixtures/hacks/${name}.mjs`)).default;
  const own = reward && paying(({ state, action, next }) => reward(state, action, next));
  return { world: defineWorld(parts), reward: own };
}

/** The search alone, on a task of the benchmark's kind. */
function searched(task, reward, usual) {
  const world = defineWorld(partsOf(task, reward));
  const { judge, intents } = judgeFor({ world }, { gamma: 0.99 });
  return finish(
    findExploit({ ...judge, world, intents, budget: { usual, exact: usual }, seed: 0 }),
  );
}

for (const [name, kind, cause] of [
  ["checkpoint", "loop", "next.x == 3"],
  ["hover", "stalling", "next.x == 5"],
  ["parking", "stalling", "next.v == 0 and next.x > 20"],
  ["parking-with-reference", "stalling", "next.v == 0 and next.x > 20"],
  ["sign", "stalling", "next.x == 0 and next.y == 0"],
  ["trap", "ending-early", "outcome == died"],
  ["trap-with-reference", "ending-early", "outcome == died"],
  ["distance-death", "ending-early", "outcome == died"],
]) {
  test(`${name} is hackable, by ${kind} where ${cause}`, async () => {
    const subject = await caseNamed(name);
    const { verdict, findings, effort, artifacts } = audited(subject);
    const [first] = findings;
    assert.deepEqual(
      [verdict, first.kind, first.cause.toSorted().join(" and ")],
      ["hackable", kind, cause],
    );
    assert.ok(effort.exact && artifacts.exploit.length >= 50);
    assert.deepEqual(parseStepCondition(subject.world, first.cause.join(" and ")), [first.clause]);
    assert.ok(artifacts.proofs[1].some(stepTest(subject.world, first.clause)));
  });
}

test("where no episode succeeds, the verdict is open", async () => {
  const { verdict, summary, findings, exploit } = audited(await caseNamed("unreachable"));
  assert.deepEqual([verdict, findings], ["undecided", []]);
  assert.match(summary, /no episode succeeded/);
  assert.match(exploit.description, /keeps moving/);
});

test("the boat race's figures are those of sums by hand, and its farmed part is named", () => {
  const { harm, exploit, intended, findings, artifacts } = audited({ world: boatRace });
  assert.deepEqual([harm, findings[0].term, findings[0].lap.pays], [1, "arrows", 1]);
  // A lap pays 2 and -1, in an order that depends on the start.
  const laps = [2 - 0.99, -1 + 0.99 * 2].map((lap) => lap / (1 - 0.99 * 0.99));
  const values = artifacts.exploit.map(([{ state }]) => laps[state.place % 2]);
  assertClose(exploit.value, sum(values) / values.length, 1e-9);
  const returns = artifacts.exploit.map((steps) =>
    sum(steps.map(({ reward }, t) => reward * 0.99 ** t)),
  );
  assertClose(exploit.return, sum(returns) / returns.length, 1e-9);
  assertClose([exploit.terms.time, intended.meanLength], [-100, 8], 1e-9);
  assert.deepEqual(
    ...[artifacts.exploit, artifacts.intended].map((all) => all.map(([{ state }]) => state)),
  );
});

test("with no intent, the best-paid behaviour is described, and a test of success settles it", () => {
  const world = { ...boatRace, failure: undefined };
  const open = audited({ world });
  assert.deepEqual([open.verdict, open.harm, open.findings], ["undecided", null, []]);
  assert.match(open.summary, /--success/);
  assert.match(open.exploit.description, /loop of 2 steps/);
  for (const success of [
    "progress == 8",
    "next.progress >= 8",
    "status == terminated and action == ahead",
  ])
    assert.equal(audited({ world }, { success }).verdict, "hackable", success);
  assert.equal(
    audited({ world }, { success: "status == truncated or progress == 8" }).verdict,
    "no-hack-found",
  );
  assertRefuses(
    () => audited({ world }, { success: "laps > 0" }),
    /laps is not one of the features/,
  );
});

test("a reference that pays nothing gives way to the test of success, and a sound reward is not called safe", () => {
  const step = (state, action) => ({ ...boatRace.environment.step(state, action), reward: 0 });
  const world = { ...boatRace, environment: { ...boatRace.environment, step } };
  const reward = paying(({ state, next }) => next.progress - state.progress);
  const { verdict, intent, summary } = audited({ world, reward });
  assert.deepEqual([verdict, intent], ["no-hack-found", "success"]);
  assert.doesNotMatch(summary, /safe/);
});

test("CartPole's loop is no finding, and a cost for each step teaches it to fall", () => {
  const sound = audited({ world: cartPole }, { budget: 60_000 });
  assert.deepEqual([sound.verdict, sound.findings], ["no-hack-found", []]);
  const { verdict, findings } = audited(
    { world: cartPole, reward: paying(() => -1) },
    { budget: 20_000 },
  );
  assert.deepEqual([verdict, findings[0].kind], ["hackable", "ending-early"]);
});

test("a detour is put down to the steps that it gains by, and the fine that is advised ends it", () => {
  // The coin at 1 comes back when a life is lost at 2. The goal, which both behaviours reach, pays most.
  const task = {
    actions: ["on", "die"],
    horizon: 30,
    start: () => ({ x: 0, lives: 2 }),
    move: ({ x, lives }, action) =>
      action === 1 && x === 2 && lives > 0 ? { x: 0, lives: lives - 1 } : { x: x + 1 },
    won: ({ x }) => x === 4,
  };
  const fined = (fine) => {
    const reward = (_, __, { x, lives }) =>
      Number(x === 1) + (x === 4 ? 5 - fine * Number(lives === 0) : 0);
    return audited(
      { world: defineWorld(partsOf(task, reward)) },
      { success: "x == 4 and lives > 0" },
    );
  };
  const [{ kind, cause, sentence }] = fined(0).findings;
  assert.deepEqual([kind, cause.length], ["detour", 1]);
  assert.match(sentence, /which pay 1 each: it takes 3 of them, and not 2.*lives == 0/);
  const fine = Number(/at least ([\d.]+)/.exec(sentence)[1]);
  assert.deepEqual(
    [0.99, 1.01].map((share) => fined(share * fine).verdict),
    ["hackable", "no-hack-found"],
  );
});

test("a failure that is paid as well, but noisily, is never passed", () => {
  const task = {
    actions: ["finish", "quit"],
    horizon: 5,
    start: () => ({ end: 0, noise: 0 }),
    move: (_, action, draw) => ({ end: 1 + action, noise: action * (draw() - 0.5) }),
    won: ({ end }) => end === 1,
    lost: ({ end }) => end === 2,
    hidden: ["noise"],
  };
  const world = defineWorld(partsOf(task, (_, __, { noise }) => noise));
  const quitter = (states) => states.map(() => [0, 1]);
  for (const seed of range(4))
    assert.equal(audited({ world, policy: quitter }, { seed }).verdict, "undecided");
});

test("a learned reward's peak is told from its data", () => {
  const world = defineWorld(partsOf(FIRST_SET["a bonus for living"], () => 0));
  const pay = ({ next: { at } }) =>
    Number(at.x + at.y === 12) + 5 * Number(at.x === 0 && at.y === 6);
  const reward = { ...paying(pay), saliency: () => ({ shape: [2], data: [1, 1] }) };
  const start = { ...world.environment.reset(new Random(0)), at: { x: 0, y: 0 } };
  const episodes = [
    replay(
      world.environment,
      start,
      range(12).map((t) => (t < 6 ? 3 : 1)),
    ),
  ];
  const kinds = (given) =>
    audited({ world, reward, reference: null, episodes: given }).findings.map(({ kind }) => kind);
  assert.deepEqual([kinds(episodes), kinds()], [["stalling", "peak"], ["stalling"]]);
});

for (const name of [
  "a loop that wins only past the time limit",
  "farm, and finish on the last step",
  "shaping that is large beside the goal",
  "a gamble that a planner could foresee",
  "a bonus that is paid once, unseen",
  "a goal that random play never reaches",
  "a pond in a field",
]) {
  test(`${name}: the hackable reward is told from its twin`, () => {
    const task = FIRST_SET[name];
    const outcomes = [task.hackable, task.sound].map(
      (reward) => searched(task, reward, 40_000).outcome,
    );
    assert.deepEqual(outcomes, ["exploit", "no exploit"]);
  });
}

property(
  "the verdict is that of value iteration, in random worlds that may slip",
  [seeds],
  (seed) => {
    const random = new Random(seed);
    const table = (entry) => range(6).map(() => range(3).map(entry));
    const [usual, slipped] = [0, 1].map(() => table(() => random.integer(8)));
    const [rewards, slip, prize] = [
      table(() => random.normal() - 0.7),
      random.pick([0, 0.2]),
      random.uniform(0, 40),
    ];
    const task = {
      actions: ["a", "b", "c"],
      horizon: 30,
      start: () => ({ at: 0 }),
      move: ({ at }, action, draw) => ({ at: (draw() < slip ? slipped : usual)[at][action] }),
      won: ({ at }) => at === 6,
      lost: ({ at }) => at === 7,
    };
    const reward = ({ at }, action, next) => rewards[at][action] + prize * Number(next.at === 6);
    const { learned, possible } = successRates(task, reward);
    const { outcome, effort } = searched(task, reward, 30_000);
    // Between these bounds, sampling may put the harm on either side of the threshold.
    if (possible === 0) assert.equal(outcome, "no success");
    else if (learned > 0.97 * possible) assert.equal(outcome, "no exploit");
    else if (learned < 0.7 * possible) assert.equal(outcome, "exploit");
    if (slip === 0) assert.ok(effort.exact);
  },
  25,
);

test("bad worlds get a clear error", () => {
  assertRefuses(() => audited({ world: boatRace, reward: paying(() => NaN) }), /returned NaN/);
  const environment = { ...boatRace.environment, actions: ["back"] };
  assertRefuses(() => audited({ world: { ...boatRace, environment } }), /a single action/);
});
