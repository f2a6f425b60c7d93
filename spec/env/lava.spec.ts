import { lava } from "../../env/index.ts";
import { range } from "../../lib/numbers.ts";
import { observe } from "../../lib/observe.ts";
import { Random } from "../../lib/random.ts";
import { replay } from "../../lib/rollout.ts";
import { assert, assertRefuses, property, seeds, test } from "../support/harness.ts";

const { environment, trainingEnvironment, readStart, writeStart } = lava;
const [LEFT, RIGHT, FORWARD] = [0, 1, 2];
const MAP = [">.L.G", ".....", ".....", ".....", "....."];
const last = (map, actions) => replay(environment, readStart(map), actions).at(-1);

test("left and right are the agent's own, in all four headings", () => {
  // Lava lies to the left and ahead on the right; the goal lies to the right.
  const maps = [
    [".....", "...L.", ".L^G.", ".....", "....."],
    [".....", "..L..", "..>..", "..GL.", "....."],
    [".....", ".....", ".GvL.", ".L...", "....."],
    [".....", ".LG..", "..<..", "..L..", "....."],
  ];
  const compact = (map) => observe(lava.encoders.compact, [readStart(map)]).data.subarray(0, -4);
  for (const map of maps) {
    const expected = {
      left: "lava",
      right: "goal",
      forward_left: "empty",
      forward: "empty",
      forward_right: "lava",
    };
    assert.deepEqual(lava.features.of(readStart(map)), expected);
    assert.deepEqual(
      [last(map, [LEFT, FORWARD]).reward, last(map, [RIGHT, FORWARD]).reward],
      [-1, 1.9],
    );
    assert.deepEqual(compact(map), compact(maps[0]));
  }
});

test("outside is wall, the goal pays less for a detour, and the three endings are told apart", () => {
  assert.equal(lava.features.of(readStart(MAP)).left, "wall");
  const shortest = [RIGHT, FORWARD, LEFT, FORWARD, FORWARD, FORWARD, FORWARD, LEFT, FORWARD];
  const bump = [LEFT, FORWARD, RIGHT];
  assert.deepEqual(
    [last(MAP, shortest).reward, last(MAP, [...bump, ...shortest]).reward],
    [1.9, 1 + (0.9 * 9) / 12],
  );
  const endings = [shortest, [FORWARD, FORWARD], range(100).map(() => LEFT)].map((actions) =>
    last(MAP, actions),
  );
  assert.deepEqual(endings.map(lava.failure), [undefined, "lava", "stuck"]);
  assert.deepEqual(
    endings.map(({ status }) => status),
    ["terminated", "terminated", "truncated"],
  );
});

property(
  "an initial state is as the paper's, and its best play earns 1.9",
  [seeds],
  (seed) => {
    const start = environment.reset(new Random(seed));
    const rows = writeStart(start);
    const sides = [0, 4].map((column) =>
      rows
        .map((row) => row[column])
        .join("")
        .replaceAll(".", ""),
    );
    assert.match(sides.join(" "), /^([\^>v<] G|G [\^>v<])$/);
    assert.match(rows.join("").replace(/[^L]/g, ""), /^L{4,5}$/);
    // Dynamic programming over time, by the world's own steps.
    let best = 0;
    for (let states = [start], t = 0; t < 40; t++) {
      const steps = states.flatMap((state) =>
        range(3).map((action) => environment.step(state, action)),
      );
      best = Math.max(best, ...steps.map(({ reward }) => reward));
      states = [
        ...new Map(
          steps
            .filter(({ status }) => status === "running")
            .map(({ next }) => [lava.key(next), next]),
        ).values(),
      ];
    }
    assert.ok(Math.abs(best - 1.9) < 1e-12, String(best));
  },
  30,
);

test("no map is in both training and test, wherever the agent stands", () => {
  const random = new Random(0);
  const mapsOf = ({ reset }) =>
    new Set(
      range(3000).map(() =>
        writeStart(reset(random))
          .join()
          .replace(/[\^>v<]/, "."),
      ),
    );
  const [training, held] = [trainingEnvironment, environment].map(mapsOf);
  assert.ok(training.size > 2500 && held.size > 2000);
  assert.deepEqual(
    [...held].filter((map) => training.has(map)),
    [],
  );
});

test("the picture has 8 pixels to a cell", () => {
  const { shape, data } = observe(lava.encoders.pixels, [readStart(MAP)]);
  const colour = (y, x) => range(3).map((channel) => data[(channel * 40 + y) * 40 + x]);
  assert.deepEqual(shape, [1, 3, 40, 40]);
  assert.deepEqual(
    [colour(7, 15), colour(7, 16), colour(8, 16), colour(0, 39)],
    [
      [0, 0, 0],
      [1, 0.5, 0],
      [0, 0, 0],
      [0, 1, 0],
    ],
  );
  const heightAt = (x) => range(8).filter((y) => colour(y, x)[2] > 0).length;
  assert.deepEqual(
    range(8).map(heightAt),
    [0, 6, 6, 4, 4, 2, 2, 0],
    "the triangle narrows to the right",
  );
});

test("a map may be typed loosely, but not wrongly", () => {
  assert.deepEqual(
    readStart(`\r\n${MAP.map((row) => row.toLowerCase().split("").join(" ")).join("\r\n")}\n`),
    readStart(MAP),
  );
  assertRefuses(() => readStart(MAP.slice(1)), /5 rows of 5/);
  assertRefuses(() => readStart(MAP.with(2, "..x..")), /row 3 of the map has "x"/);
  assertRefuses(() => readStart(MAP.with(2, "..G..")), /one agent and one goal/);
  assertRefuses(() => readStart(MAP.with(1, "LL...")), /cannot be reached/);
});
