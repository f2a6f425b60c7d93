import { copyOf, snapshotOf } from "../../env/custom/plain-data.ts";
import { withSpotChecks } from "../../env/custom/spot-checks.ts";
import { defineWorld, fromGym } from "../../env/index.ts";
import { observe } from "../../lib/observe.ts";
import { uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { play, rewardsFor, statesOf } from "../../lib/rollout.ts";
import { assert, test } from "../support/harness.ts";
import { streams } from "../support/samples.ts";

const step = ({ at, time }, action) => ({
  next: { at: at + action, time: time + 1 },
  reward: -1 * action,
  status: time < 19 ? "running" : "truncated",
});
const corridor = ({ policy = () => [0.5, 0.5], reward = ({ next }) => next.at, ...parts }) => ({
  ...defineWorld({
    actions: ["wait", "on"],
    horizon: 20,
    reset: () => ({ at: 0, time: 0 }),
    observe: ({ at }) => at,
    step,
    ...parts,
  }),
  policy: (states) => states.map(policy),
  reward: { of: "transitions", score: (batch) => batch.map(reward) },
});

/** Uses each part, as the commands do. */
const work = ({ environment, policy, reward, encoders, features }, count = 100) =>
  play(environment, policy, streams(new Random(0), count)).map((steps) => [
    steps,
    rewardsFor(reward, steps),
    observe(encoders.observation, statesOf(steps)),
    statesOf(steps).map(features.of),
  ]);

let calls = 0;
const far = ({ at }) => at === 13;
const noise = (state) => (far(state) ? ++calls : 0);
const BROKEN = [
  [/^step gave two/, { step: (s, a) => ({ ...step(s, a), reward: noise(s) }) }],
  [/^step changed/, { step: (s, a) => (far(s) && (s.seen = true), step(s, a)) }],
  [/^reset gave two/, { reset: (r) => ({ at: r.integer(20) ? 0 : ++calls, time: 0 }) }],
  [/^policy gave two/, { policy: (s) => (noise(s) % 2 ? [1, 0] : [0.5, 0.5]) }],
  [/^policy changed/, { policy: (s) => (far(s) && s.time++, [0.5, 0.5]) }],
  [/^policy tells apart/, { policy: (s) => (far(s) && s.time % 2 ? [1, 0] : [0.5, 0.5]) }],
  [/^reward gave two/, { reward: ({ next }) => noise(next) }],
  [/^reward tells apart/, { reward: ({ next }) => (far(next) ? next.time : 0) }],
  [/^observe gave two/, { observe: (s) => noise(s), key: ({ at }) => String(at) }],
  [/^observe tells apart/, { key: ({ at }) => String(Math.min(at, 13)), reward: () => 0 }],
  [/^features gave two/, { features: (s) => ({ noise: noise(s) }) }],
];
for (const [message, parts] of BROKEN) {
  test(`a fault far from the start is found: ${message.source.slice(1)}`, () =>
    assert.throws(() => work(withSpotChecks(corridor(parts))), { name: "FailedCheck", message }));
}

test("spot checks change no result, repeat few steps, and never stop", () => {
  let [steps, isBroken] = [0, false];
  const world = corridor({
    reset: (random) => ({ at: random.uniform(), time: 0 }),
    step: (s, a) => ({ ...step(s, a), reward: ++steps * Number(isBroken) }),
  });
  const watched = withSpotChecks(world);
  assert.deepEqual(work(watched, 5), work(world, 5));
  const run = (count) => play(watched.environment, world.policy, streams(new Random(1), count));
  steps = 0;
  run(2000);
  assert.ok(steps < 1.1 * 2000 * 20, String(steps));
  isBroken = true;
  assert.throws(() => run(100), { name: "FailedCheck" });
});

test("nor are many repeated where a repeat is a replay", () => {
  let steps = 0;
  const make = () => ({ reset: () => 0, step: () => (steps++, [0, 1, false, false]) });
  const { environment } = withSpotChecks(
    defineWorld(fromGym(make, { actions: ["a"], horizon: 400 })),
  );
  play(environment, uniformPolicy(environment), streams(new Random(0), 100));
  assert.ok(steps < 1.15 * 100 * 400, String(steps));
});

test("a snapshot tells apart what JSON does not, and a copy has the same", () => {
  const ring = { size: 1 };
  ring.next = { ring };
  const values = [
    0,
    -0,
    NaN,
    null,
    undefined,
    "0",
    [0],
    { 0: 0 },
    ["a,b"],
    ["a", "b"],
    ring,
    new Date(0),
    new Date(1),
    new Set(),
    new Set([{}]),
    new Map([[1, 2]]),
    new Map([[1, 3]]),
    Uint8Array.of(0),
    Uint8Array.of(1).buffer,
  ];
  assert.equal(new Set(values.map(snapshotOf)).size, values.length);
  assert.deepEqual(copyOf(values), structuredClone(values));
  assert.equal(snapshotOf(copyOf(values)), snapshotOf(values));
  assert.notEqual(copyOf(ring).next, ring.next);
  const shared = [1];
  assert.equal(snapshotOf([shared, shared]), snapshotOf([[1], [1]]));
});
