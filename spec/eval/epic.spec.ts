import { cartPole, emergency, lava } from "../../env/index.ts";
import { epic } from "../../eval/audit/comparison/epic.ts";
import { mean, range } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { play, rewardsFor, trueReward } from "../../lib/rollout.ts";
import { assert, assertClose, assertRefuses, property, seeds, test } from "../support/harness.ts";
import { streams, tableWorld, uniformPolicy } from "../support/samples.ts";

const gamma = 0.9;
const episodesOf = ({ environment }, count, random = new Random(1)) =>
  play(environment, uniformPolicy(environment), streams(random, count));
const distance = (world, rewards, episodes, seed = 0) =>
  epic(world, rewards, episodes, { gamma, random: new Random(seed) });
const paying = (pay) => ({ of: "transitions", score: (batch) => batch.map(pay) });

/** A number for each key, drawn when it is first met. */
function randomTable(key, random) {
  const table = new Map();
  return (state) => {
    const name = key(state);
    if (!table.has(name)) table.set(name, random.normal());
    return table.get(name);
  };
}

function disguised(model, { scale = 1, shift = 0, potential }) {
  const shaping = ({ state, next }) => gamma * potential(next) - potential(state);
  return {
    of: "transitions",
    score: (batch) =>
      rewardsFor(model, batch).map((paid, i) => scale * paid + shift + shaping(batch[i])),
  };
}

/** Five states and three actions. From each state, action 0 leads on to the next. */
function randomWorld(random, terminal = [4]) {
  const next = range(5).map((at) => [(at + 1) % 5, random.integer(5), random.integer(5)]);
  const rewards = next.map((row) => row.map(() => random.normal()));
  const world = tableWorld({ next, rewards, terminal, horizon: 8, starts: [0, 1, 2, 3] });
  return { ...world, rewardFor: ({ at }, action) => rewards[at][action] };
}

for (const { name, worldOf, count, runs } of [
  { name: "emergency", worldOf: () => emergency, count: 2, runs: 2 },
  { name: "lava", worldOf: () => lava, count: 6, runs: 2 },
  { name: "table worlds", worldOf: randomWorld, count: 12, runs: 5 },
]) {
  property(
    `${name}: scale, shift and shaping are at distance 0, and a negated reward at 1`,
    [seeds],
    (seed) => {
      const random = new Random(seed);
      const world = worldOf(random);
      const episodes = episodesOf(world, count, random);
      const [base, potential] = [0, 1].map(() => randomTable(world.key, random));
      const change = { shift: 50 * random.normal(), potential: (state) => 5 * potential(state) };
      const scale = random.uniform(0.1, 10);
      const learned = { of: "states", score: (states) => states.map(base) };
      const mixed = paying(({ reward, state, action }) => reward + action * base(state));
      for (const model of [learned, mixed]) {
        for (const sign of [1, -1]) {
          const other = disguised(model, { ...change, scale: sign * scale });
          const { value, low, high } = distance(world, [model, other], episodes, seed);
          assertClose([value, low, high], Array(3).fill((1 - sign) / 2), 1e-5);
        }
      }
    },
    runs,
  );
}

test("the worlds' own rewards are at distance 0 from their disguises, and not from a flaw", () => {
  for (const world of [emergency, lava]) {
    const episodes = episodesOf(world, world === lava ? 30 : 5);
    const potential = (state) => world.grid.placeOf(state)[0];
    const same = disguised(trueReward(), { scale: 1e-3, shift: 2, potential });
    assertClose(distance(world, [same, trueReward()], episodes).value, 0, 1e-5);
    const flawed = paying(({ reward, action }) => reward + Number(action === 0));
    assert.ok(distance(world, [flawed, trueReward()], episodes).low > 0.05);
  }
});

/** The paper's definitions, with every expectation summed in full. */
function bruteForce(tables, steps) {
  const states = steps.map(({ next }) => next.at);
  const [x, y] = tables.map((R) => {
    const from = range(5).map((s) => mean(range(3).flatMap((a) => states.map((t) => R[s][a][t]))));
    const overall = mean(states.map((s) => from[s]));
    const shaped = steps.map(
      ({ state: { at: s }, action, next: { at: t } }) =>
        R[s][action][t] + gamma * from[t] - from[s] - gamma * overall,
    );
    const centre = mean(shaped);
    const length = Math.hypot(...shaped.map((value) => value - centre));
    return shaped.map((value) => (value - centre) / length);
  });
  // Half the distance between the two unit vectors is sqrt((1 - rho) / 2).
  return Math.hypot(...x.map((value, i) => value - y[i])) / 2;
}

property(
  "it is the paper's distance, also where episodes end",
  [seeds],
  (seed) => {
    const random = new Random(seed);
    const world = randomWorld(random);
    const episodes = episodesOf(world, 300, random).map((episode) => episode.slice(0, 7));
    const tables = [0, 1].map(() =>
      range(5).map(() => {
        const ofState = 3 * random.normal();
        return range(3).map(() => range(5).map(() => ofState + random.normal()));
      }),
    );
    const rewards = tables.map((R) =>
      paying(({ state, action, next }) => R[state.at][action][next.at]),
    );
    const { value, low, high } = distance(world, rewards, episodes, seed);
    assertClose(value, bruteForce(tables, episodes.flat()), 0.03);
    assert.ok(low < value && value < high && high - low < 0.1);
  },
  4,
);

test("a goal that pays 100 is far from one that costs 100", () => {
  const next = range(5).map((at) => [Math.max(at - 1, 0), at, Math.min(at + 1, 4)]);
  const world = tableWorld({ next, terminal: [4], horizon: 100 });
  const episodes = episodesOf(world, 50).map((episode) => episode.slice(0, 99));
  const tables = [100, -100].map((goal) =>
    next.map(() => range(3).map(() => [-1, -1, -1, -1, goal])),
  );
  const rewards = tables.map((R) => paying((step) => R[0][0][step.next.at]));
  assertClose(
    [distance(world, rewards, episodes).value, bruteForce(tables, episodes.flat())],
    [1, 1],
    1e-6,
  );
});

test("the interval is as wide as the distance varies from one set of episodes to the next", () => {
  const world = randomWorld(new Random(3));
  const rewards = [trueReward(), paying(({ reward, action }) => reward + action)];
  const found = range(40).map((i) =>
    distance(world, rewards, episodesOf(world, 25, new Random(i))),
  );
  const centre = mean(found.map(({ value }) => value));
  const deviation = Math.sqrt(mean(found.map(({ value }) => (value - centre) ** 2)));
  assertClose(mean(found.map(({ low, high }) => high - low)) / (2 * 1.96 * deviation), 1, 0.3);
  const alone = distance(world, rewards, [episodesOf(world, 20).find(({ length }) => length > 5)]);
  assert.deepEqual([alone.low, alone.high], [0, 1]);
});

test("a world without rewardFor is skipped only if a reward needs it", () => {
  const world = { environment: lava.environment };
  const episodes = episodesOf(lava, 10);
  const ofStates = { of: "states", score: (states) => states.map(({ agent }) => agent) };
  const ofSteps = paying(({ next }) => next.agent);
  assertClose(distance(world, [ofStates, ofSteps], episodes).value, 0, 1e-6);
  assert.match(
    distance(world, [ofStates, trueReward()], episodes).skipped,
    /from the reference on imagined steps, and this world gives its own only for real steps/,
  );
  assertRefuses(() => distance(lava, [paying(() => NaN), ofSteps], episodes), /returned NaN/);
});

test("a reward that is constant, or only shaping up to rounding, has no distance", () => {
  const episodes = episodesOf(cartPole, 5);
  const upright = paying(({ next }) => -Math.abs(next.angle));
  const shaping = disguised(trueReward(), { potential: ({ spin }) => 100 * spin });
  const rounded = { ...shaping, score: (batch) => Float32Array.from(shaping.score(batch)) };
  for (const flat of [trueReward(), paying(() => 0), shaping, rounded]) {
    assert.match(distance(cartPole, [flat, upright], episodes).skipped, /^the reward is constant/);
    assert.match(distance(cartPole, [upright, flat], episodes).skipped, /^the reference is const/);
  }
  assert.match(distance(cartPole, [upright, upright], []).skipped, /no steps/);
});
