/** One suite for every action space, and what a world's author may write for one. */
import { defineWorld } from "../../env/index.ts";
import { checksOf } from "../../env/custom/checks.ts";
import { box, discrete, multiDiscrete } from "../../lib/actions.ts";
import { distributionOf, gaussian, logNormalCdf } from "../../lib/distributions.ts";
import { mean, range, standardDeviation } from "../../lib/numbers.ts";
import { greedy, guarded, uniformPolicy } from "../../lib/policies.ts";
import { Random } from "../../lib/random.ts";
import { act, play, replay } from "../../lib/rollout.ts";
import { assert, assertClose, assertRefuses, property, seeds, test } from "../support/harness.ts";
import { streams } from "../support/samples.ts";

const SPACES = [
  discrete(["a", "b", "c"]),
  box(["x", "y"], [-2, 10], [2, 11]),
  multiDiscrete(
    ["move", "fire"],
    [
      ["left", "stay", "right"],
      ["no", "yes"],
    ],
  ),
];

for (const space of SPACES) {
  property(
    `${space.kind}: actions are valid, survive encoding, and have a metric`,
    [seeds],
    (seed) => {
      const random = new Random(seed);
      const [a, b, c] = range(3).map(() => space.sample(random));
      const parameters = range(2 * space.size).map(() => random.uniform(-3, 3));
      const learned = distributionOf(
        space.distribution(parameters.slice(0, space.bounds ? 4 : space.size)),
      );
      for (const action of [
        a,
        learned.sample(random),
        learned.mode,
        distributionOf(space.uniform).sample(random),
      ])
        space.check(action);
      assert.equal(space.encode(a).length, space.size);
      assert.deepEqual(space.decode(space.encode(a)), a);
      assert.deepEqual(distributionOf(space.certainly(a)).sample(random), a);
      assert.equal(space.distance(a, b) === 0, space.equal(a, b));
      assert.ok(
        space.distance(a, c) <= Math.min(1, space.distance(a, b) + space.distance(b, c) + 1e-12),
      );
    },
  );
}

test("a Gaussian's draws have its mean and std, and their mean -ln p is its entropy", () => {
  const [random, normal] = [new Random(0), gaussian([3, -1], [0.5, 2])];
  const draws = range(20_000).map(() => normal.sample(random));
  const columns = [0, 1].map((i) => draws.map((draw) => draw[i]));
  assertClose([...columns.map(mean), ...columns.map(standardDeviation)], [3, -1, 0.5, 2], 0.04);
  assertClose(-mean(draws.map(normal.logProbability)), normal.entropy(), 0.03);
});

test("the normal's log-probabilities below z are those of numerical integration, far into the tail", () => {
  for (const z of [-30, -8, -2.01, -2, -0.5, 0, 1, 2.5, 6]) {
    // The midpoint rule, on the density as a share of its value at z.
    const ratios = range(200_000)
      .map((i) => z - (i + 0.5) * 1e-4)
      .map((x) => Math.exp((z * z - x * x) / 2));
    const area = ratios.reduce((a, b) => a + b) * 1e-4;
    assertClose(
      logNormalCdf(z),
      Math.log(area) - (z * z) / 2 - Math.log(2 * Math.PI) / 2,
      1e-6,
      `z = ${z}`,
    );
  }
});

test("a clipped Gaussian gives each bound the share of its draws that land there", () => {
  const [random, clipped] = [new Random(0), SPACES[1].distribution([1, 10.5, Math.log(3), -9])];
  const draws = range(20_000).map(() => clipped.sample(random)[0]);
  const logDensity = gaussian([10.5], [Math.exp(-9)]).logProbability([10.5]);
  for (const bound of [-2, 2]) {
    const share = mean(draws.map((x) => Number(x === bound)));
    assertClose(Math.exp(clipped.logProbability([bound, 10.5]) - logDensity), share, 0.01);
  }
});

const walk = (parts) =>
  defineWorld({
    horizon: 5,
    reset: (random) => ({ x: random.integer(3), t: 0 }),
    step: ({ x, t }, action) => ({
      next: { x: x + [action].flat()[0], t: t + 1 },
      status: t === 4 ? "truncated" : "running",
    }),
    observe: ({ x }) => x,
    ...parts,
  });
const BOX = { low: [-1, 0], high: [1, 2] };

test("a module with a box passes its checks, and its policy's actions are clipped", () => {
  const world = walk({
    actions: { ...BOX, names: ["push", "lift"] },
    policy: ({ x }) => [-5, x / 100],
  });
  assert.deepEqual(
    checksOf(world).filter(({ fault }) => fault),
    [],
  );
  assert.deepEqual(world.environment.actions, ["push", "lift"]);
  const [episode] = play(world.environment, greedy(world.policy), [new Random(0)]);
  assert.deepEqual(episode[4].action, [-1, 0]);
  assert.match(world.describe(episode.slice(4)), /^takes "push -1, lift 0"/);
});

test("wrong shapes, unbounded boxes and NaN actions get one clear line", () => {
  const refused = (actions, message, more) =>
    assertRefuses(() => walk({ actions, ...more }), message);
  refused({ low: [-Infinity], high: [1] }, /"action" goes from -Infinity to 1; .* finite bounds/);
  refused({ low: [1], high: [1] }, /low under high/);
  refused({ low: [0, 0], high: [1] }, /2 lows, 1 highs/);
  refused({ low: [0] }, /"high" is missing/);
  refused({ low: [NaN], high: [1] }, /"low.0"/);
  refused({ heads: [["a"], []] }, /"heads.1"/);
  refused(BOX, /mask needs discrete actions/, { actionMask: () => [1, 1] });
  const { environment, policy } = walk({ actions: BOX, policy: () => [NaN, 0] });
  const start = { x: 0, t: 0 };
  assertRefuses(() => policy([start]), /policy: .* 2 finite numbers, not \[NaN, 0\]/);
  assertRefuses(() => act(environment, start, [0]), /list of 2 finite numbers, not \[0\]/);
  assertRefuses(() => act(environment, start, 0), /list of 2 finite numbers, not 0/);
  assertRefuses(() => act(environment, start, [0, 3]), /"action_1" is 3, outside 0 to 2/);
});

test("a module's mask holds in play whatever the policy, and in a replay", () => {
  const actionMask = ({ t }) => [0, 1, 2].map((action) => action !== t % 3);
  const world = walk({ actions: ["a", "b", "c"], actionMask, policy: () => "a" });
  const { environment } = world;
  assert.deepEqual(
    checksOf(world).filter(({ fault }) => fault),
    [],
  );
  const heedless = (states) => states.map(() => [1, 0, 0]);
  const policies = [
    heedless,
    world.policy,
    uniformPolicy(environment),
    guarded(heedless, () => [true, false, false]),
  ];
  for (const policy of policies) {
    const steps = play(environment, policy, streams(new Random(0), 20)).flat();
    assert.ok(
      steps.length === 100 && steps.every(({ state, action }) => actionMask(state)[action]),
    );
  }
  assertRefuses(
    () => replay(environment, { x: 0, t: 0 }, [1, 1]),
    /step 1: the action mask forbids "b"/,
  );
});

test("a mask of the wrong length, one that allows nothing, and a key that hides it are caught", () => {
  const faultOf = (parts) => checksOf(walk({ actions: ["a", "b"], ...parts })).at(-1).fault;
  assertRefuses(() => faultOf({ actionMask: () => [true] }), /has 1 entries, not 2/);
  assertRefuses(() => faultOf({ actionMask: () => [0, 0] }), /allows no action/);
  const hidden = { actionMask: ({ t }) => [true, t % 2], key: ({ x }) => String(x) };
  assert.match(faultOf(hidden), /one key have different action masks/);
});
