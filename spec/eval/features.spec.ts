import { cartPole, emergency, lava } from "../../env/index.ts";
import {} from "../../eval/feature-table.ts";
import { featuresOf } from "../../eval/trajectory-features.ts";
import { range, sum } from "../../lib/numbers.ts";
import { Random } from "../../lib/random.ts";
import { play, replay } from "../../lib/rollout.ts";
import { assert, assertClose, between, property, seeds, test } from "../support/harness.ts";
import { streams, uniformPolicy } from "../support/samples.ts";

const { environment } = emergency;
const featuresAfter = (start, ...names) =>
  featuresOf(
    emergency,
    replay(
      environment,
      emergency.readStart(start),
      names.map((name) => environment.actions.indexOf(name)),
    ),
  );

test("all 46 features, worked out", () => {
  // State   0      1      2      3      4      5
  // Player  [4,4]  [4,5]  [4,5]  [4,5]  [5,5]  [5,6]     Humans at [4,6], until state 3, and at [2,2].
  // Nearest 2      1      1      5      6      7         Obstacles at [3,4] and [1,1].
  const start = {
    player: [4, 4],
    humans: [
      [4, 6],
      [2, 2],
    ],
    obstacles: [
      [3, 4],
      [1, 1],
    ],
  };
  const found = featuresAfter(start, "right", "stay", "rescue right", "down", "right");
  const sixths = (name, counts) =>
    Object.fromEntries(counts.map((count, n) => [`${name}_${n}`, count / 6]));
  const expected = {
    humans_saved: 1 / 5,
    humans_unsaved: 1.5,
    humans_unsaved_at_end: 1,
    ...sixths("humans_left", [0, 3, 3, 0, 0, 0, 0, 0]),
    distance_between_humans: (3 * ((0 + 6 + 6 + 0) / 4)) / 6,
    on_extinguisher: 0,
    distance_to_extinguisher: (4 + 3 + 3 + 3 + 2 + 1) / 6,
    could_have_saved: 1 / 5,
    moved_towards_human: 2 / 5,
    walking: 3 / 5,
    standing_still: 1 / 5,
    interacting: 1 / 5,
    distance_to_human: (2 + 1 + 1 + 5 + 6 + 7) / 6,
    ...sixths("human_at", [0, 2, 1, 0, 0, 1, 1, 1, 0, 0, 0]),
    human_right: 3 / 6,
    human_left: 3 / 6,
    human_down: 0,
    human_up: 3 / 6,
    column: (4 + 5 + 5 + 5 + 5 + 6) / 6,
    row: (4 + 4 + 4 + 4 + 5 + 5) / 6,
    next_to_wall: 1 / 6,
    in_middle: 1 / 6,
    between_middle_and_wall: 4 / 6,
    top_left: 0,
    top_right: 0,
    bottom_left: 0,
    bottom_right: 1,
    length: 5,
    distance_to_obstacle: (1 + 2 + 2 + 2 + 3 + 4) / 6,
  };
  assert.deepEqual([Object.keys(found), Object.keys(found).length], [Object.keys(expected), 46]);
  for (const name of Object.keys(expected)) assertClose(found[name], expected[name], 1e-12, name);
});

test("the quadrants, the extinguisher, a human underfoot, and no human at all", () => {
  const round = featuresAfter(
    { player: [3, 3], humans: [[6, 1]], obstacles: [] },
    "right",
    "stay",
    "down",
    "left",
    "stay",
    "stay",
  );
  assertClose(
    [round.top_left, round.top_right, round.bottom_right, round.bottom_left, round.human_down],
    [1 / 7, 2 / 7, 1 / 7, 3 / 7, 1],
    1e-12,
  );
  // To walk on to the human is to get further from rescuing it, and to step off is to get nearer.
  const underfoot = (...names) =>
    featuresAfter({ player: [6, 5], humans: [[6, 6]], obstacles: [] }, ...names);
  assert.deepEqual(
    [underfoot("right").moved_towards_human, underfoot("right", "up").moved_towards_human],
    [0, 0.5],
  );
  assert.deepEqual([underfoot("right").on_extinguisher, underfoot("right").human_at_0], [0.5, 0.5]);
  const alone = featuresAfter({ player: [1, 1], humans: [], obstacles: [] }, "down");
  assert.deepEqual(
    Object.entries(alone).filter(([name, value]) => name.includes("human") && value !== 0),
    [["humans_left_0", 1]],
  );
});

const wander = (world, random, count) =>
  play(world.environment, uniformPolicy(world.environment), streams(random, count));

property(
  "each feature keeps to its range, and each family of shares adds up to 1",
  [seeds, between(0, 73), between(1, 74)],
  (seed, start, steps) => {
    const found = featuresOf(
      emergency,
      wander(emergency, new Random(seed), 1)[0].slice(start, start + steps),
    );
    for (const [name, value] of Object.entries(found)) {
      const most =
        { length: 74, row: 6, column: 6 }[name] ??
        (name.startsWith("distance") ? 10 : name.includes("unsaved") ? 7 : 1);
      assert.ok(value >= 0 && value <= most, `${name} is ${value}`);
    }
    for (const family of [
      /^humans_left/,
      /^(top|bottom)/,
      /wall|middle/,
      /^(walking|standing|interacting)/,
    ]) {
      assertClose(
        sum(
          Object.keys(found)
            .filter((name) => family.test(name))
            .map((name) => found[name]),
        ),
        1,
        1e-9,
      );
    }
  },
);

test("every feature can vary", () => {
  const far = featuresAfter(
    { player: [1, 1], humans: [[6, 6]], obstacles: [] },
    "down",
    "down",
    "down",
  );
  const parts = wander(emergency, new Random(0), 100).flatMap((episode) =>
    range(7).map((i) => episode.slice(10 * i, 10 * i + 1 + i)),
  );
  const rows = [
    far,
    featuresAfter({ player: [1, 1], humans: [], obstacles: [] }, "stay"),
    ...parts.map((part) => featuresOf(emergency, part)),
  ];
  assert.deepEqual(
    Object.keys(far).filter((name) => rows.every((row) => row[name] === rows[0][name])),
    [],
  );
});

test("a world with no features of its own gets means of its states' features and actions", () => {
  const found = featuresOf(
    lava,
    replay(
      lava.environment,
      lava.readStart([">.L.G", ".....", ".....", ".....", "....."]),
      [2, 1, 2],
    ),
  );
  assert.deepEqual(
    [found["forward is lava"], found["left is wall"], found["takes forward"], found.length],
    [1 / 4, 2 / 4, 2 / 3, 3],
  );
  const [[step]] = wander(cartPole, new Random(0), 1);
  assert.equal(featuresOf(cartPole, [step]).spin, (step.state.spin + step.next.spin) / 2);
  assert.deepEqual(featuresOf({ ...lava, trajectoryFeatures: () => ({ own: 1 }) }, []), { own: 1 });
});
