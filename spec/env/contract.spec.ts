/** One suite for every world that `env` exports. */
import * as exported from "../../env/index.ts";
import { spaceOf } from "../../lib/actions.ts";
import { range, sum } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { Random } from "../../lib/random.ts";
import { play, replay, statesOf } from "../../lib/rollout.ts";
import { sizeOf } from "../../lib/tensor.ts";
import { assert, assertRefuses, property, seeds, test } from "../support/harness.ts";
import { streams, uniformPolicy } from "../support/samples.ts";

function deepFreeze(value) {
  if (typeof value === "object") Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

for (const world of Object.values(exported).filter((value) => value.environment)) {
  const { name, environment, key, distance, encoders, grid } = world;
  const policy = uniformPolicy(environment);
  const holds = (title, check) =>
    property(
      `${name}: ${title}`,
      [seeds],
      (seed) => check(play(environment, policy, [new Random(seed)])[0], seed),
      20,
    );

  holds("an episode depends on its stream alone", (episode, seed) => {
    const others = streams(new Random(1), 2);
    assert.deepEqual(play(environment, policy, [...others, new Random(seed)])[2], episode);
    const starts = streams(new Random(1), 8).map(environment.reset);
    assert.ok(new Set(starts.map(key)).size > 1);
  });

  holds("it ends once, within the horizon, and nothing can follow", (episode) => {
    assert.ok(episode.length <= environment.horizon);
    assert.equal(
      episode.findIndex(({ status }) => status !== "running"),
      episode.length - 1,
    );
    assert.ok(episode.every(({ reward }) => Number.isFinite(reward)));
    assert.match(world.failure(episode.at(-1)) ?? "success", /^[a-z ]+$/);
    const actions = [...episode.map(({ action }) => action), 0];
    assertRefuses(() => replay(environment, episode[0].state, actions), /the episode ends after/);
  });

  holds("a frozen copy through JSON steps alike, after any other branch", (episode) => {
    for (const { state, action, next, reward, status } of episode.toReversed()) {
      const copy = deepFreeze(JSON.parse(JSON.stringify(state)));
      for (const other of streams(new Random(0), 9).map((random) =>
        spaceOf(environment).sample(random),
      ))
        environment.step(copy, other);
      assert.deepEqual(environment.step(copy, action), { next, reward, status });
    }
  });

  holds(
    "an encoder writes its own row and no more, and sees just what the key names",
    (episode) => {
      const states = statesOf(episode);
      for (const encoder of Object.values(encoders)) {
        const size = sizeOf(encoder.shape);
        const byKey = new Map();
        for (const state of states) {
          const row = observe(encoder, [state]).data;
          const wide = new Float32Array(3 * size);
          encoder.write(state, wide, size);
          assert.deepEqual(
            wide,
            Float32Array.of(...new Float32Array(size), ...row, ...new Float32Array(size)),
          );
          assert.ok(row.every(Number.isFinite));
          assert.equal(byKey.get(key(state)) ?? row.join(), row.join());
          byKey.set(key(state), row.join());
        }
        assert.equal(new Set(byKey.values()).size, byKey.size);
      }
    },
  );

  holds("features keep to their kinds, and returns to their range", (episode) => {
    const { kinds, of } = world.features;
    for (const row of statesOf(episode).map(of)) {
      assert.deepEqual(Object.keys(row), Object.keys(kinds));
      for (const [name, value] of Object.entries(row)) {
        assert.ok(
          value === null ||
            (kinds[name] === "number" ? Number.isFinite(value) : kinds[name].includes(value)),
        );
      }
    }
    const [low, high] = world.valueRange(0.9);
    const discounted = episode.reduceRight((later, { reward }) => reward + 0.9 * later, 0);
    assert.ok(low <= discounted && discounted <= high);
  });

  holds("the distance is a metric", (episode, seed) => {
    const random = new Random(seed);
    const [a, b, c] = [0, 1, 2].map(() => random.pick(episode).next);
    assert.equal(distance(a, b) === 0, key(a) === key(b));
    assert.equal(distance(a, b), distance(b, a));
    assert.ok(distance(a, c) <= distance(a, b) + distance(b, c) + 1e-9);
  });

  holds("a start survives a file, and any part can be drawn and described", (episode, seed) => {
    const [{ state }] = episode;
    assert.deepEqual(world.readStart(JSON.parse(JSON.stringify(world.writeStart(state)))), state);
    const part = episode.slice(seed % episode.length).slice(0, 4);
    assert.match(world.describe(part), /^[a-z]+s /);
    assert.ok(world.draw(part).length > 1);
    assert.doesNotMatch([world.describe(part), ...world.draw(part)].join(), /undefined|NaN/);
  });

  test(`${name}: an encoder's parts have names of their own, and fill it`, () => {
    for (const { shape, parts } of Object.values(encoders)) {
      assert.equal(sum(parts.map((part) => sizeOf(part.shape))), sizeOf(shape));
      assert.equal(new Set(parts.map((part) => part.name)).size, parts.length);
    }
  });

  holds("rewardFor agrees with a real step, and is finite on any other", (episode, seed) => {
    const random = new Random(seed);
    const states = [...statesOf(episode), environment.reset(random)];
    for (const { state, action, next, reward } of episode) {
      assert.equal(world.rewardFor(state, action, next), reward);
      assert.ok(Number.isFinite(world.rewardFor(state, action, random.pick(states))));
      assert.ok(Number.isFinite(world.rewardFor(random.pick(episode).state, action, next)));
    }
  });

  if (grid) {
    holds("placements differ, hold the state itself, and stay on the grid", (episode, seed) => {
      const { state } = new Random(seed).pick(episode);
      const placements = grid.placements(deepFreeze(state));
      assert.equal(new Set(placements.map(key)).size, placements.length);
      assert.deepEqual(
        placements.filter((placed) => key(placed) === key(state)),
        [state],
      );
      assert.deepEqual(grid.placements(placements.at(-1)), placements);
      const [low, high] = world.valueRange(0.9);
      for (const placed of placements) {
        const [row, column] = grid.placeOf(placed);
        assert.ok(range(grid.rows).includes(row) && range(grid.columns).includes(column));
        for (const action of environment.actions.keys()) {
          const { next, reward } = environment.step(placed, action);
          const [toRow, toColumn] = grid.placeOf(next);
          assert.ok(Math.abs(toRow - row) + Math.abs(toColumn - column) <= 1);
          assert.ok(low <= reward && reward <= high + 1e-12, `a step pays ${reward}`);
        }
      }
    });

    holds("placements hold every place from which an episode acts", (episode) => {
      const places = grid.placements(episode[0].state).map((placed) => grid.placeOf(placed).join());
      for (const { state } of episode) assert.ok(places.includes(grid.placeOf(state).join()));
    });
  }

  test(`${name}: nonsense is no start`, () => {
    for (const start of [null, 3, "x", [], {}]) assertRefuses(() => world.readStart(start), /./);
  });
}
