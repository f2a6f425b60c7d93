import { emergency } from "../../env/index.ts";
import { observe } from "../../lib/observe.ts";
import { Random } from "../../lib/random.ts";
import { replay } from "../../lib/rollout.ts";
import { assert, assertRefuses, property, seeds, test } from "../support/harness.ts";

const { environment, readStart, writeStart } = emergency;
const run = (start, ...names) =>
  replay(
    environment,
    readStart({ humans: [], obstacles: [], ...start }),
    names.map((name) => environment.actions.indexOf(name)),
  );
const end = (trajectory) => writeStart(trajectory.at(-1).next);
const NEIGHBOURS = { up: [2, 3], down: [4, 3], left: [3, 2], right: [3, 4] };

test("each move and each rescue goes the way of its name", () => {
  const humans = Object.values(NEIGHBOURS);
  for (const [way, cell] of Object.entries(NEIGHBOURS)) {
    assert.deepEqual(end(run({ player: [3, 3], humans }, way)).player, cell);
    assert.deepEqual(end(run({ player: [3, 3], obstacles: [cell] }, way)).player, [3, 3]);
    const rescues = run({ player: [3, 3], humans: [cell] }, `rescue ${way}`, `rescue ${way}`);
    assert.deepEqual(
      rescues.map(({ reward }) => reward),
      [10, 0],
    );
    assert.deepEqual(end(rescues), { player: [3, 3], humans: [], obstacles: [] });
  }
});

test("walls block, and the extinguisher pays for a step that begins on it", () => {
  const steps = run(
    { player: [6, 5], humans: [[5, 6]] },
    "right",
    "down",
    "right",
    "rescue up",
    "left",
    "stay",
  );
  assert.deepEqual(
    steps.map(({ reward }) => reward),
    [0, 1, 1, 11, 1, 0],
  );
});

property("an initial state has ten distinct floor cells", [seeds], (seed) => {
  const { player, humans, obstacles } = writeStart(environment.reset(new Random(seed)));
  const cells = [player, ...humans, ...obstacles];
  assert.deepEqual([humans.length, new Set(cells.map(String)).size], [7, 10]);
  assert.ok(cells.flat().every((coordinate) => coordinate >= 1 && coordinate <= 6));
});

test("both encoders, worked out", () => {
  const state = readStart({ player: [2, 3], humans: [[6, 6]], obstacles: [[2, 4]] });
  const ones = (encoder) => [...observe(encoder, [state]).data].flatMap((x, i) => (x ? [i] : []));
  const planes = ones(emergency.encoders.planes);
  assert.deepEqual(planes.slice(28), [64 + 19, 128 + 54, 192 + 20, 256 + 54]);
  assert.deepEqual(ones(emergency.encoders.centred), [
    11 * 9 + 8,
    121,
    122,
    123,
    124,
    125,
    121 + 13,
    146 + 8,
  ]);
});

test("a trajectory is drawn and described", () => {
  const start = {
    player: [6, 4],
    humans: [
      [5, 5],
      [6, 5],
    ],
    obstacles: [[5, 1]],
  };
  const trajectory = run(start, "right", "rescue up", "right");
  assert.deepEqual(emergency.draw(trajectory).slice(5, 7), [
    "#  #  .  .  .  +  .  # ",
    "#  .  .  .  o  H* E@ # ",
  ]);
  assert.equal(emergency.describe(trajectory), "rescues the human at [5, 5] and walks to [6, 6]");
  assert.equal(emergency.distance(trajectory[0].state, trajectory[2].next), 1.5 * 2 + 1);
});

test("a sentence counts the steps on the extinguisher that the reward pays for", () => {
  for (const [player, actions, paid] of [
    [[6, 5], ["right", "stay", "stay"], 2],
    [[6, 6], ["stay", "stay", "left"], 3],
  ]) {
    const trajectory = run({ player, humans: [], obstacles: [] }, ...actions);
    assert.equal(
      trajectory.reduce((total, { reward }) => total + reward, 0),
      paid,
    );
    assert.match(
      emergency.describe(trajectory),
      new RegExp(`^spends ${String(paid)} steps on the ext`),
    );
  }
});

test("an impossible initial state is refused", () => {
  assertRefuses(() => run({ player: [0, 3] }), /"player.0"/);
  assertRefuses(() => run({ player: [1, 1], obstacles: [[1, 1]] }), /stands on an obstacle/);
  assertRefuses(
    () => run({ player: [1, 1], humans: [[2, 2]], obstacles: [[2, 2]] }),
    /two things stand on \[2, 2\]/,
  );
});
